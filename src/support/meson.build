# The GPU plug-in links these too.
cache_sources = files('cache.c', 'sha256.c')
library_sources += cache_sources
library_sources += files('error.c', 'json_writer.c', 'memory.c', 'process.c', 'sized.c', 'text.c')
library_sources += files('crc32.c', 'memory_limit.c', 'replacement.c')

if get_option('threads')
  library_sources += files('placement.c', 'pool_threads.c')
  library_dependencies += [dependency('threads'), hwloc]
else
  library_sources += files('pool_serial.c')
endif
