unit_tests += {
  'model-errors': files('test_errors.c', 'fixture.c'),
  'model-ions': files('test_ions.c', 'fixture.c'),
  'model-lowering': files('test_lowering.c', 'fixture.c'),
  'model-mechanisms': files('test_mechanisms.c', 'fixture.c'),
  'model-network': files('test_network.c', 'fixture.c'),
}
