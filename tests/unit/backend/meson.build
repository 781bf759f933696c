unit_tests += {
  'backend-changes': files('rig.c', 'test_changes.c'),
  'backend-exponential': files('test_exponential.c'),
  'backend-mailbox': files('test_mailbox.c'),
  'backend-multicore': files('test_multicore.c'),
  'backend-native': files('test_native.c'),
  'backend-placement': files('test_placement.c'),
}
subdir('arithmetic')
