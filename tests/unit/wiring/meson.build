unit_tests += {
  'wiring-draws': files('test_draws.c', 'networks.c', '../model/fixture.c'),
  'wiring-errors': files('test_errors.c', '../model/fixture.c'),
  'wiring-tables': files('test_tables.c', 'networks.c', '../model/fixture.c'),
}
