# Each test program defines test_suite(); the runner supplies main.
runner_dep = declare_dependency(
  link_with: static_library('runner', 'runner.c', dependencies: check),
  include_directories: include_directories('.'),
  dependencies: [check, math],
)

# No test touches the user's own cache of compiled mechanisms.
add_test_setup('default', env: {'AXIL_CACHE': meson.current_build_dir() / 'cache'}, is_default: true)

# Every test starts its ranks with these words, which the scripts find in AXIL_LAUNCHER.
launcher_environment = {}
launcher_programs = []
mpirun = find_program('mpirun', required: false)
can_launch = mpi.found() and mpirun.found()
if can_launch
  launcher = [
    # Open MPI does not free all that it takes.
    'LSAN_OPTIONS=detect_leaks=0',
    'OMPI_ALLOW_RUN_AS_ROOT=1',
    'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1',
    # Any number of ranks on any machine, and through its memory alone.
    'OMPI_MCA_btl=self,vader',
    'OMPI_MCA_pml=ob1',
    'OMPI_MCA_mpi_yield_when_idle=1',
    'OMPI_MCA_rmaps_base_oversubscribe=1',
    'PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe',
    'OMPI_MCA_odls_base_sigkill_timeout=0',
    mpirun.full_path(),
    # Drops the launcher's own account of a rank that failed.
    '--quiet',
  ]
  launcher_environment = {'AXIL_LAUNCHER': 'env "@0@"'.format('" "'.join(launcher))}
  launcher_programs = [mpi_plugin]
endif

subdir('unit')
subdir('fuzz')
if cuda_found
  subdir('emulator')
  subdir('gpu')
endif
subdir('validation')
subdir('mechanisms')
subdir('miniapp')
subdir('networks')
subdir('frozen')
subdir('python')
