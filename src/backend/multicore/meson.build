library_sources += files('build_blocks.c', 'build_cable.c', 'isa.c', 'multicore.c')
library_sources += files('native.c', 'native_compile.c', 'native_open.c')

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mfma'],
  }
endif

foreach name, flags : instruction_sets
  kernel_libraries += static_library(
    'tile-kernels-' + name,
    'kernels/period.c',
    c_args: flags + ['-DAX_ISA_SYMBOL=ax_isa_' + name],
    include_directories: private_includes,
    gnu_symbol_visibility: 'hidden',
  )
endforeach
