library_sources += files(
  'selector.c',
)
