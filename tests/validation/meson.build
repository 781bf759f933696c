# The whole suite runs once on each instruction set. AXIL_ISA is a cap, so naming a set that the
# processor lacks would repeat a narrower one.
validated_sets = ['baseline']
if host_machine.cpu_family() == 'x86_64'
  foreach name, feature : {'avx2': 'avx2', 'avx512': 'avx512dq'}
    probe = 'int main(void) { return !__builtin_cpu_supports("@0@"); }'.format(feature)
    if meson.is_cross_build() or cc.run(probe, name: name).returncode() != 1
      validated_sets += name
    endif
  endforeach
endif
# The sets share their source but for the arithmetic, whose unit test runs on each.
if get_option('b_sanitize') != 'none'
  validated_sets = [validated_sets[-1]]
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

# Long tests have priority, here and elsewhere, so that no core idles at the end.
foreach name : validated_sets
  variables = {'AXIL_TEST_BACKEND': 'multicore', 'AXIL_ISA': name}
  test('multicore-' + name, validation, env: variables + cache, suite: 'validation', timeout: 1800, priority: 2)
endforeach

if get_option('b_sanitize') == 'thread'
  foreach part : ['same-bits', 'process', 'mixed', 'wiring', 'setting', 'health', 'emitters']
    variables = {'AXIL_TEST_BACKEND': 'multicore', 'CK_RUN_CASE': part}
    test('threaded-' + part, validation, env: variables + cache, suite: 'validation', timeout: 1800, priority: 2)
  endforeach
endif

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
      priority: part == 'same-bits' ? 2 : 0,
    )
  endforeach
endif
