library_sources += files(
  '../description/npy.c',
  '../description/npy_header.c',
  'coupling.c',
  'ends.c',
  'lag.c',
  'read.c',
  'repeats.c',
  'sets.c',
  'sites.c',
)
