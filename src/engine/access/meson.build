library_sources += files(
  'access.c',
  'inject.c',
  'meaning.c',
  'rows.c',
  'sections.c',
  'selector.c',
  'slots.c',
  'transfer.c',
  'variables.c',
  'weights.c',
)
