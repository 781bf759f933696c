unit_tests += {
  'engine-events': files('test_events.c'),
  'engine-groups': files('test_groups.c'),
  'engine-held': files('test_held.c'),
  'engine-simulation': files('test_simulation.c'),
}
