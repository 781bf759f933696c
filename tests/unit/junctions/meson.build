unit_tests += {'export': files('test_export.c'), 'coupling': files('test_coupling.c')}
