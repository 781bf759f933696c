unit_tests += {'point-neurons': files('test_points.c')}
