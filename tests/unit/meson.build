# Each folder adds its programs: unit_tests += {'name': files(...)}.
unit_tests = {}
subdir('support')
subdir('syntax')
subdir('compiler')
subdir('description')
subdir('morphology')
subdir('catalogue')
subdir('model')
subdir('engine')
subdir('backend')
subdir('wiring')
subdir('generators')
subdir('ranks')
subdir('checkpoint')
subdir('junctions')
subdir('neurons')

foreach name, sources : unit_tests
  program = executable(name, sources, dependencies: [runner_dep, internals_dep])
  test(name, program, suite: 'unit', timeout: 600)
endforeach
