library_sources += files(
  'describe.c',
  'drives.c',
  'export.c',
  'external.c',
  'generator.c',
  'poisson.c',
  'schedule.c',
)
