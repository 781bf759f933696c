# The package in the source tree, over this build's library. AXIL_PYTHON names a Python with numpy.
# A sanitizer's library cannot be loaded into a plain Python, nor a cross build's into this machine's.
if meson.is_cross_build() or get_option('b_sanitize') != 'none'
  subdir_done()
endif

named_python = run_command('sh', '-c', 'printf %s "${AXIL_PYTHON:-python3}"', check: true).stdout()
test_python = find_program(named_python, required: false)
if not test_python.found() or run_command(test_python, '-c', 'import numpy', check: false).returncode() != 0
  reason = 'The Python tests are skipped: @0@ cannot import numpy. Set AXIL_PYTHON at meson setup.'.format(named_python)
  message(reason)
  test('python', find_program('sh'), args: ['-c', 'echo "$0"; exit 77', reason], suite: 'python')
  subdir_done()
endif

scripts = {'frozen': '../frozen/test_package.py'}
foreach file : run_command('sh', '-c', 'cd "$0" && echo test_*.py', meson.current_source_dir(), check: true).stdout().split()
  scripts += {file.substring(5, -3): file}
endforeach
foreach name, file : scripts
  test(
    name,
    test_python,
    args: ['-B', files(file)],
    env: network_environment + {
      'AXIL_LIBRARY': libaxil.full_path(),
      'PYTHONPATH': meson.project_source_root() / 'python',
      'PYTHONDONTWRITEBYTECODE': '1',
    },
    depends: [libaxil, network_programs],
    suite: 'python',
    timeout: 600,
    priority: 1,
  )
endforeach
