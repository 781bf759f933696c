# Whole networks through the command, which a cross build's programs do not allow.
if meson.is_cross_build()
  subdir_done()
endif

network_environment = launcher_environment + {
  'AXIL': axil.full_path(),
  'AXIL_BUILD': meson.project_build_root(),
  'PYTHONPATH': meson.current_source_dir() / '../miniapp',
}
network_programs = [axil, launcher_programs]
if cuda_found
  network_environment += {'AXIL_EMULATED_GPU': emulated_gpu_plugin.full_path()}
  network_programs += emulated_gpu_plugin
endif

listing = 'cd "$0" && find . -name "test_*.py" | sort'
foreach file : run_command('sh', '-c', listing, meson.current_source_dir(), check: true).stdout().split()
  test(
    file.substring(7, -3),
    find_program('python3'),
    args: ['-B', files(file)],
    env: network_environment,
    depends: network_programs,
    suite: 'networks',
    timeout: 600,
    priority: 1,
  )
endforeach
