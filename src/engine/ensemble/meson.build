library_sources += files(
  'claims.c',
  'compile.c',
  'gradients.c',
  'inputs.c',
  'read.c',
  'variants.c',
)
