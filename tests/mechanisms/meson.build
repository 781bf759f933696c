# The script starts the command itself, which a cross build's programs do not allow.
if meson.is_cross_build()
  subdir_done()
endif

language_backends = {'multicore': []}
if cuda_found
  language_backends += {'gpu': [emulated_gpu_plugin]}
endif

foreach backend, plugins : language_backends
  variables = {
    'AXIL': axil.full_path(),
    'AXIL_CACHE': meson.current_build_dir() / 'cache',
    'AXIL_TEST_BACKEND': backend,
    'PYTHONPATH': meson.project_source_root() / 'tools',
  }
  foreach plugin : plugins
    variables += {'AXIL_GPU_PLUGIN': plugin.full_path()}
  endforeach
  foreach script : ['language', 'random_code']
    test(
      script + '-' + backend,
      find_program('python3'),
      args: ['-B', files('test_@0@.py'.format(script))],
      env: variables,
      depends: [axil, plugins],
      suite: 'mechanisms',
      timeout: 900,
    )
  endforeach
endforeach
