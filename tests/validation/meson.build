# The whole suite runs once in each of these environments. AXIL_ISA is a cap: a processor without
# that instruction set uses the best one it has.
validated_backends = {'multicore-avx512': {'AXIL_TEST_BACKEND': 'multicore', 'AXIL_ISA': 'avx512'}}
# The sets share their source but for the arithmetic, whose unit test runs on each.
if get_option('b_sanitize') == 'none'
  validated_backends += {
    'multicore-baseline': {'AXIL_TEST_BACKEND': 'multicore', 'AXIL_ISA': 'baseline'},
    'multicore-avx2': {'AXIL_TEST_BACKEND': 'multicore', 'AXIL_ISA': 'avx2'},
  }
endif

validation = executable(
  'validation',
  files(
    'closed_form_test.c',
    'connection_test.c',
    'convergence_test.c',
    'emitter_test.c',
    'event_test.c',
    'fault_test.c',
    'harness.c',
    'health_test.c',
    'interface_test.c',
    'mixed_test.c',
    'network.c',
    'network_text.c',
    'neuron_test.c',
    'process_test.c',
    'random_test.c',
    'reference.c',
    'same_bits_test.c',
    'selector_test.c',
    'setting_test.c',
    'suite.c',
    'variables.c',
    'wiring.c',
    'wiring_test.c',
  ),
  c_args: [
    '-DCASES_FOLDER="@0@"'.format(meson.current_source_dir() / 'cases'),
    '-DMECHANISMS_FOLDER="@0@"'.format(meson.current_source_dir() / 'mechanisms'),
    '-DHAS_THREADS=@0@'.format(get_option('threads').to_int()),
  ],
  dependencies: [runner_dep, axil_dep, json_c, dependency('threads')],
)

cache = {'AXIL_CACHE': meson.current_build_dir() / 'cache'}

foreach name, variables : validated_backends
  test(name, validation, env: variables + cache, suite: 'validation', timeout: 1800)
endforeach

if cuda_found
  emulated = {'AXIL_TEST_BACKEND': 'gpu', 'AXIL_GPU_PLUGIN': emulated_gpu_plugin.full_path()}
  parts = ['convergence', 'neuron', 'events', 'connections', 'wiring', 'process', 'fork', 'interface']
  parts += ['selectors', 'setting']
  # Emulation under a sanitizer is too slow for the long parts.
  if get_option('b_sanitize') == 'none'
    parts += ['same-bits', 'closed-form', 'random', 'health', 'emitters', 'faults', 'mixed']
  endif
  foreach part : parts
    test(
      'emulated-gpu-' + part,
      validation,
      env: emulated + cache + {'CK_RUN_CASE': part},
      depends: emulated_gpu_plugin,
      suite: 'validation',
      timeout: 1800,
    )
  endforeach
endif
