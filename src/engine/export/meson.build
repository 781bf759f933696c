library_sources += files('connections.c', 'export.c', 'rows.c')
