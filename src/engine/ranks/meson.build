library_sources += files('collectives.c', 'ranks.c')
