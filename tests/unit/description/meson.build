unit_tests += {
  'description_keys': files('description_test.c', 'reading.c'),
  'description_errors': files('errors_test.c', 'reading.c'),
  'csv': files('csv_test.c', 'reading.c'),
  'tables': files('tables_test.c'),
}
