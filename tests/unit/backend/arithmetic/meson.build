# The kernels' arithmetic, compiled for each instruction set and as the GPU's single double.
arithmetic_libraries = []
foreach name, flags : instruction_sets + {'scalar': ['-DSCALAR']}
  arithmetic_libraries += static_library(
    'arithmetic-' + name,
    'operations.c',
    c_args: flags + ['-DOPERATE=operate_' + name],
    include_directories: private_includes,
  )
endforeach

test(
  'backend-arithmetic',
  executable(
    'backend-arithmetic',
    'test_arithmetic.c',
    include_directories: private_includes,
    link_with: arithmetic_libraries,
    dependencies: runner_dep,
  ),
  suite: 'unit',
  timeout: 600,
)
