unit_tests += {'compiler_test': files('compiler_test.c')}
