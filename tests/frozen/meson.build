# Each client sees its own release's header, and so stands for a program that was compiled then.
foreach release : ['0.1']
  client = executable(
    'client-' + release,
    release / 'client.c',
    include_directories: include_directories(release),
    link_with: libaxil,
    dependencies: math,
  )
  test(
    'client-' + release,
    client,
    args: files(release / 'model/mod/Mirror.mod'),
    workdir: meson.current_build_dir(),
    suite: 'frozen',
    timeout: 600,
  )
  # It must also still compile with the present header.
  executable('recompiled-client-' + release, release / 'client.c', dependencies: [axil_dep, math])
endforeach

if not meson.is_cross_build()
  test(
    'command',
    find_program('python3'),
    args: ['-B', files('test_command.py')],
    env: network_environment,
    depends: axil,
    suite: 'frozen',
    timeout: 600,
  )
endif
