library_sources += files(
  'failure.c',
  'groups.c',
  'held.c',
  'partition.c',
  'period.c',
  'queue.c',
  'report.c',
  'results.c',
  'simulation.c',
  'spikes.c',
)
