# Plug-ins that libaxil must refuse.
refused_plugins = []
foreach name, flags : {
  'other-interface': ['-DINTERFACE=(AX_BACKEND_VERSION+1)', '-DRELEASE=AXIL_VERSION'],
  'other-release': ['-DINTERFACE=AX_BACKEND_VERSION', '-DRELEASE="0.0.0"'],
}
  refused_plugins += shared_module(
    name,
    'other_version.c',
    c_args: flags,
    include_directories: private_includes,
  )
endforeach

test(
  'gpu-changes',
  executable('changes', unit_tests['backend-changes'], dependencies: [runner_dep, internals_dep]),
  env: {'AXIL_TEST_BACKEND': 'gpu', 'AXIL_GPU_PLUGIN': emulated_gpu_plugin.full_path()},
  depends: emulated_gpu_plugin,
  suite: 'gpu',
  timeout: 600,
)

# The scripts start the command themselves, which a cross build's programs do not allow.
if meson.is_cross_build()
  subdir_done()
endif

scripts = ['cache', 'choice', 'failures', 'results', 'transfers']
plugins = [emulated_gpu_plugin, emulated_plugins['axil-gpu-real-nvrtc'], refused_plugins]
is_sanitized = get_option('b_sanitize') != 'none'
# These two spend their time in compilers and in kernels built at run time, which no sanitizer sees.
# Nor does it see what nvcc makes, which is all that the real plug-in adds to the emulated ones.
if not is_sanitized
  scripts += ['compile', 'mechanisms']
  plugins += gpu_plugin
endif

foreach name : scripts
  test(
    'gpu-' + name,
    find_program('python3'),
    args: ['-B', files('test_@0@.py'.format(name))],
    env: {
      'AXIL': axil.full_path(),
      'AXIL_BUILD': meson.project_build_root(),
      'AXIL_NVCC': nvcc.full_path(),
      'AXIL_SANITIZED': is_sanitized ? '1' : '',
      'AXIL_STRICTLY_BUILT': get_option('werror') ? ' '.join(architectures) : '',
      'AXIL_CUDA_LIBRARIES': ':'.join(cuda_library_dirs),
      'PYTHONPATH': '@0@/../miniapp:@0@/../mechanisms'.format(meson.current_source_dir()),
    },
    depends: [axil, plugins],
    suite: 'gpu',
    timeout: 900,
    priority: 2,
  )
endforeach
