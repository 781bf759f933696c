library_sources += files(
  '../description/drives.c',
  '../description/generators.c',
  '../model/targets.c',
  'describe.c',
  'drives.c',
  'export.c',
  'external.c',
  'generator.c',
  'poisson.c',
  'schedule.c',
)
