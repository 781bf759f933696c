checkpoint_test = executable(
  'checkpoint',
  files('../../validation/harness.c', 'file_test.c', 'model_test.c', 'resume_test.c', 'rig.c'),
  c_args: [
    '-DOWN_FOLDER="@0@"'.format(meson.current_source_dir()),
    '-DHAS_THREADS=@0@'.format(get_option('threads').to_int()),
  ],
  dependencies: [runner_dep, axil_dep, json_c],
)
test('checkpoint', checkpoint_test, suite: 'unit', timeout: 600)
