# The tests check this file on its own, on far more numbers than a simulation gives.
decimal_source = files('decimal.c')

axil = executable(
  'axil',
  decimal_source,
  files(
    'arguments.c',
    'bench.c',
    'console.c',
    'destination.c',
    'devices.c',
    'inspect.c',
    'json_access.c',
    'main.c',
    'mod.c',
    'mod_listing.c',
    'network.c',
    'output_file.c',
    'plot.c',
    'progress.c',
    'report.c',
    'run.c',
    'tables.c',
  ),
  c_args: '-DAX_HAS_THREADS=@0@'.format(get_option('threads').to_int()),
  dependencies: [axil_dep, json_c, math, dependency('threads')],
  install: true,
  kwargs: command_settings,
)
