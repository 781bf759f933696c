library_sources += files(
  'build_arrays.c',
  'build_blocks.c',
  'build_cable.c',
  'build_fields.c',
  'build_positions.c',
  'isa.c',
  'linking.c',
  'lockstep.c',
  'multicore.c',
  'reset.c',
  'revise.c',
  'state.c',
)
library_sources += files('native.c', 'native_compile.c', 'native_open.c')

library_sources += custom_target(
  'multicore-frame',
  input: 'kernels/mechanisms.c',
  output: 'frame.c',
  depfile: 'frame.d',
  command: [
    embed_frame,
    'ax_multicore_frame',
    meson.project_source_root() / 'src',
    '@INPUT@',
    '@OUTPUT@',
    '@DEPFILE@',
  ],
)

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
    files('kernels/mechanisms.c', 'kernels/period.c'),
    c_args: flags + ['-DAX_ISA_SYMBOL=ax_isa_' + name, '-DAX_TABLES_SYMBOL=ax_tables_' + name],
    include_directories: private_includes,
    dependencies: builtin_headers_dep,
    gnu_symbol_visibility: 'hidden',
  )
endforeach
