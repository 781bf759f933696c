library_sources += files(
  'cell_list.c',
  'describe.c',
  'monitors.c',
  'read.c',
  'segments.c',
  'stimuli.c',
  'weights.c',
)
