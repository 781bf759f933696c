unit_tests += {
  'catalogue-files': files('test_files.c', 'fixture.c'),
  'catalogue-ions': files('test_ions.c', 'fixture.c'),
  'catalogue-models': files('test_models.c', 'fixture.c'),
}
