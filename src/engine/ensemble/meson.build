library_sources += files(
  'claims.c',
  'compile.c',
  'inputs.c',
  'read.c',
  'variants.c',
)
