# Each test program defines test_suite(); the runner supplies main.
runner_dep = declare_dependency(
  link_with: static_library('runner', 'runner.c', dependencies: check),
  include_directories: include_directories('.'),
  dependencies: [check, math],
)

# No test touches the user's own cache of compiled mechanisms.
add_test_setup('default', env: {'AXIL_CACHE': meson.current_build_dir() / 'cache'}, is_default: true)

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
subdir('python')
