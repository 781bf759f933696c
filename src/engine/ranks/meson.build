library_sources += files(
  'collectives.c',
  'costs.c',
  'dry_run.c',
  'exchange.c',
  'fired.c',
  'node.c',
  'ranks.c',
  'share.c',
)
