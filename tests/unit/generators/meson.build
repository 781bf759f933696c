foreach part : ['errors', 'external', 'runs', 'trains']
  unit_tests += {'generators-' + part: files('test_' + part + '.c', 'rig.c', '../model/fixture.c')}
endforeach
