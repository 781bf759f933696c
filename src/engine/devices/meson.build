library_sources += files('devices.c', 'loader.c')
library_sources += files(get_option('threads') ? 'topology_hwloc.c' : 'topology_none.c')
library_dependencies += cc.find_library('dl', required: false)
