fuzz_seeds = '-DAX_FUZZ_SEEDS="@0@"'.format(meson.current_source_dir() / 'seeds')

foreach name, sources : {'mutation_test': ['files.c', 'nmodl.c'], 'swap_test': []}
  program = executable(
    name,
    [name + '.c', 'promises.c', sources],
    c_args: fuzz_seeds,
    dependencies: [runner_dep, internals_dep],
  )
  test(name, program, suite: 'unit', timeout: 600)
endforeach

allocators = ['malloc', 'calloc', 'realloc', 'reallocarray', 'aligned_alloc', 'posix_memalign']
allocators += ['strdup', 'strndup', 'asprintf', 'vasprintf', 'open_memstream']
allocation_test = executable(
  'allocation_test',
  'allocation_test.c',
  c_args: fuzz_seeds,
  link_args: '-Wl,--wrap=' + ',--wrap='.join(allocators),
  dependencies: [runner_dep, internals_dep],
)
test('allocation_test', allocation_test, suite: 'unit', timeout: 600)
