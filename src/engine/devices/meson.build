library_sources += files('devices.c', 'loader.c')
library_dependencies += cc.find_library('dl', required: false)
