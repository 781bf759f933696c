library_sources = []
library_dependencies = [math, json_c]
kernel_libraries = []

subdir('support')
subdir('mechanisms')
subdir('backend/common')
subdir('backend/multicore')
subdir('backend/gpu')
subdir('engine')

# Unit tests link this archive, since the shared library hides everything but the public calls.
internals = static_library(
  'axil-internals',
  library_sources,
  include_directories: private_includes,
  dependencies: library_dependencies,
  link_whole: kernel_libraries,
  gnu_symbol_visibility: 'hidden',
)
internals_dep = declare_dependency(
  link_with: internals,
  include_directories: private_includes,
  dependencies: library_dependencies,
)

libaxil = shared_library(
  'axil',
  link_whole: internals,
  dependencies: library_dependencies,
  soversion: 0,
  install: true,
  kwargs: library_settings,
)
axil_dep = declare_dependency(link_with: libaxil, include_directories: public_includes)

if not get_option('wheel')
  install_headers('../include/axil/axil.h', subdir: 'axil')
  import('pkgconfig').generate(
    libaxil,
    name: 'Axil',
    filebase: 'axil',
    description: 'A simulator of networks of multi-compartment neurons',
  )
endif

# Built here so that it lies beside libaxil, which looks for it there. The CUDA runtime is linked
# in, so it needs only the driver.
if cuda_found
  gpu_plugin = shared_module(
    'axil-gpu',
    [gpu_host_sources, kernel_image_object, compaction],
    include_directories: private_includes,
    link_with: nvrtc_loader,
    dependencies: [
      builtin_headers_dep,
      cuda_headers_dep,
      cudart,
      math,
      dependency('threads'),
      cc.find_library('dl'),
      cc.find_library('rt'),
    ],
    link_args: ['-lstdc++', '-Wl,--exclude-libs,ALL'],
    gnu_symbol_visibility: 'hidden',
    install: true,
    kwargs: plugin_settings,
  )
endif

# Likewise. Meson would take the build machine's MPI for a cross build.
mpi = dependency('mpi', language: 'c', required: get_option('mpi').disable_auto_if(meson.is_cross_build()))
if mpi.found()
  mpi_plugin = shared_module(
    'axil-mpi',
    'mpi/plugin.c',
    include_directories: private_includes,
    dependencies: mpi.as_system(),
    gnu_symbol_visibility: 'hidden',
    install: true,
    kwargs: plugin_settings,
  )
endif
