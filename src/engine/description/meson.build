library_sources += files(
  'cell.c',
  'csv.c',
  'csv_header.c',
  'description.c',
  'field.c',
  'json_text.c',
  'location.c',
  'network.c',
  'section.c',
  'settings.c',
  'tables.c',
)
