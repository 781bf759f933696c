emulator_dependencies = [cuda_headers_dep, math, dependency('threads'), cc.find_library('dl')]

emulated_runtime = static_library(
  'emulated-runtime',
  files(
    'compact.c',
    'runtime/allocations.c',
    'runtime/block.c',
    'runtime/calls.c',
    'runtime/copies.c',
    'runtime/devices.c',
    'runtime/errors.c',
    'runtime/fault.c',
    'runtime/fiber.c',
    'runtime/images.c',
    'runtime/launches.c',
    'runtime/region.c',
    'runtime/settings.c',
    'runtime/streams.c',
  ),
  # The fibers' switch does not keep a shadow stack, so it must not claim to.
  c_args: cc.get_supported_arguments('-fcf-protection=none'),
  include_directories: private_includes,
  dependencies: emulator_dependencies,
  gnu_symbol_visibility: 'hidden',
)

gpu_host_code = static_library(
  'gpu-host-code',
  gpu_host_sources,
  include_directories: private_includes,
  dependencies: [builtin_headers_dep, emulator_dependencies],
  gnu_symbol_visibility: 'hidden',
)

# The C library's fma gives the same bits, at the cost of a call.
kernel_flags = []
if host_machine.cpu_family() == 'x86_64' and not meson.is_cross_build()
  has_fma = cc.run('int main(void) { return !__builtin_cpu_supports("fma"); }', name: 'FMA')
  if has_fma.compiled() and has_fma.returncode() == 0
    kernel_flags += '-mfma'
  endif
endif

compiler_words = ''
foreach word : cc.cmd_array() + kernel_flags + ['-I' + meson.current_source_dir()]
  compiler_words += '"@0@",'.format(word)
endforeach
emulated_nvrtc = static_library(
  'emulated-nvrtc',
  'nvrtc.c',
  c_args: '-DAX_COMPILER_WORDS=' + compiler_words,
  include_directories: private_includes,
  gnu_symbol_visibility: 'hidden',
)

kernel_settings = {
  'include_directories': private_includes,
  'dependencies': [builtin_headers_dep, emulator_dependencies],
  'gnu_symbol_visibility': 'hidden',
}
emulated_kernel = static_library('kernel', 'period_kernel.c', c_args: kernel_flags, kwargs: kernel_settings)
# It only has to give wrong results, so it is built the quick way.
faulty_kernel = static_library(
  'faulty-kernel',
  'period_kernel.c',
  c_args: kernel_flags + ['-DAX_MISSING_BARRIER', '-fno-sanitize=all'],
  override_options: ['optimization=1'],
  kwargs: kernel_settings,
)

# Libraries rather than modules, so that a call that the emulator lacks fails to link.
emulated_plugins = {}
foreach name, parts : {
  'axil-gpu': [emulated_kernel, emulated_nvrtc],
  'axil-gpu-missing-barrier': [faulty_kernel, emulated_nvrtc],
  'axil-gpu-real-nvrtc': [emulated_kernel, nvrtc_loader],
}
  plugin = shared_library(name, link_whole: [emulated_runtime, gpu_host_code, parts], dependencies: emulator_dependencies)
  emulated_plugins += {name: plugin}
endforeach
emulated_gpu_plugin = emulated_plugins['axil-gpu']

emulator_test = executable(
  'emulator',
  files('faults_test.c', 'rig.c', 'runtime_test.c', 'sample_kernels.c'),
  include_directories: private_includes,
  link_with: emulated_runtime,
  dependencies: [runner_dep, emulator_dependencies],
)
test('emulator', emulator_test, suite: 'emulator', timeout: 600)

conversions_test = executable(
  'conversions',
  'conversions_test.c',
  include_directories: private_includes,
  dependencies: [runner_dep, emulator_dependencies],
)
test('conversions', conversions_test, suite: 'emulator')

if not meson.is_cross_build()
  test(
    'plugin',
    find_program('python3'),
    args: ['-B', files('test_plugin.py')],
    env: {
      'AXIL': axil.full_path(),
      'AXIL_BUILD': meson.project_build_root(),
      'PYTHONPATH': meson.current_source_dir() / '../miniapp',
    },
    depends: [axil, emulated_gpu_plugin, emulated_plugins['axil-gpu-missing-barrier']],
    suite: 'emulator',
    timeout: 600,
  )
endif
