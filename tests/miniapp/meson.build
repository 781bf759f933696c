decimal_test = executable(
  'decimal',
  'test_decimal.c',
  decimal_source,
  include_directories: include_directories('../../miniapp'),
  dependencies: runner_dep,
)
test('decimal', decimal_test, suite: 'miniapp', timeout: 600)

# The scripts start the command themselves, which a cross build's programs do not allow.
if not meson.is_cross_build()
  python = find_program('python3')
  scripts = ['arguments', 'bench', 'export', 'formats', 'inputs', 'inspect', 'limits', 'mechanisms', 'mod', 'monitors', 'resume', 'run', 'stopping']
  if can_launch
    scripts += 'launched'
  endif
  foreach name : scripts
    test(
      name,
      python,
      args: ['-B', files('test_@0@.py'.format(name))],
      env: launcher_environment + {'AXIL': axil.full_path()},
      depends: [axil, launcher_programs],
      suite: 'miniapp',
      timeout: 600,
    )
  endforeach
endif
