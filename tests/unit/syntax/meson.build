unit_tests += {
  'formula_test': files('formula_test.c'),
  'grammar_test': files('grammar_test.c', 'outline.c'),
  'include_test': files('include_test.c', 'outline.c'),
  'syntax_errors_test': files('syntax_errors_test.c', 'outline.c'),
  'units_test': files('units_test.c', 'outline.c'),
  'verbatim_test': files('verbatim_test.c', 'outline.c'),
}
