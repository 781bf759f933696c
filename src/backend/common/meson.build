backend_common_sources = files(
  'census.c',
  'columns.c',
  'mailbox.c',
  'placement.c',
  'settings.c',
  'tiling.c',
)
library_sources += backend_common_sources
