mutation_test = executable(
  'mutation_test',
  files('mutation_test.c', 'nmodl.c'),
  c_args: '-DAX_FUZZ_SEEDS="@0@"'.format(meson.current_source_dir() / 'seeds'),
  dependencies: [runner_dep, internals_dep],
)
test('mutation_test', mutation_test, suite: 'unit', timeout: 600)
