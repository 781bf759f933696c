library_sources += files(
  'compile.c',
  'inputs.c',
  'read.c',
  'variants.c',
)
