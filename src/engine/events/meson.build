library_sources += files('batch.c', 'calendar.c', 'injected.c')
