library_sources += files(
  'bundles.c',
  'connections.c',
  'payloads.c',
  'placer.c',
  'sort.c',
  'sources.c',
  'space.c',
  'values.c',
  'walk.c',
)
