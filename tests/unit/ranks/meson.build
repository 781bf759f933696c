unit_tests += {'shares_test': files('test_shares.c')}

mpirun = find_program('mpirun', required: false)
if mpi.found() and mpirun.found()
  test(
    'on_ranks_test',
    mpirun,
    args: [
      '-n',
      '3',
      executable(
        'on_ranks_test',
        ['test_on_ranks.c', 'transcript.c'],
        dependencies: [runner_dep, internals_dep, mpi.as_system()],
      ),
    ],
    env: {
      'AXIL_MPI_PLUGIN': mpi_plugin.full_path(),
      'CK_FORK': 'no',
      # Open MPI does not free all that it takes.
      'LSAN_OPTIONS': 'detect_leaks=0',
      'OMPI_ALLOW_RUN_AS_ROOT': '1',
      'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
      # Three ranks on any machine, and through its memory alone.
      'OMPI_MCA_btl': 'self,vader',
      'OMPI_MCA_pml': 'ob1',
      'OMPI_MCA_mpi_yield_when_idle': '1',
      'OMPI_MCA_rmaps_base_oversubscribe': '1',
      'PRTE_MCA_rmaps_default_mapping_policy': ':oversubscribe',
    },
    depends: mpi_plugin,
    suite: 'unit',
    timeout: 600,
  )
endif
