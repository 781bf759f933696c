unit_tests += {'shares_test': files('test_shares.c')}

if can_launch
  test(
    'on_ranks_test',
    find_program('env'),
    args: [
      launcher,
      '-n',
      '3',
      executable(
        'on_ranks_test',
        ['test_on_ranks.c', 'transcript.c'],
        dependencies: [runner_dep, internals_dep, mpi.as_system()],
      ),
    ],
    env: {'AXIL_MPI_PLUGIN': mpi_plugin.full_path(), 'CK_FORK': 'no'},
    # A rank that yields to another test waits a whole time slice for each message.
    is_parallel: false,
    priority: -1,
    depends: mpi_plugin,
    suite: 'unit',
    timeout: 600,
  )
endif
