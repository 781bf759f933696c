syntax_sources = files(
  'declarations.c',
  'expressions.c',
  'file.c',
  'formula.c',
  'include.c',
  'lexer.c',
  'parser.c',
  'source.c',
  'statements.c',
  'units.c',
  'verbatim.c',
)
