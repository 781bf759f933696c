unit_tests += {
  'cache_test': files('cache_test.c'),
  'memory_test': files('memory_test.c'),
  'sized_test': files('sized_test.c'),
  'text_test': files('text_test.c'),
}
if get_option('threads')
  unit_tests += {'pool_test': files('pool_test.c')}
endif
