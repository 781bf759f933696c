library_sources += files(
  'coupling.c',
  'ends.c',
  'lag.c',
  'read.c',
  'repeats.c',
  'sets.c',
  'sites.c',
)
