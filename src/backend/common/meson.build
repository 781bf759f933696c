backend_common_sources = files(
  'atlas.c',
  'census.c',
  'columns.c',
  'coupling.c',
  'failure.c',
  'group.c',
  'instruments.c',
  'mailbox.c',
  'placement.c',
  'settings.c',
  'shelf.c',
  'state.c',
  'tiling.c',
)
library_sources += backend_common_sources
