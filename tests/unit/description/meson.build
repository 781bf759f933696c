unit_tests += {
  'description_keys': files('description_test.c', 'reading.c'),
  'description_errors': files('errors_test.c', 'reading.c'),
  'csv': files('csv_test.c', 'reading.c'),
  'tables': files('tables_test.c'),
}

# It replaces malloc, as the sanitizers do.
if get_option('b_sanitize') == 'none' and meson.get_compiler('c').has_function('__libc_malloc')
  unit_tests += {'json_memory': files('json_memory_test.c')}
endif
