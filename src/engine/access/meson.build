library_sources += files(
  'inject.c',
  'selector.c',
  'weights.c',
)
