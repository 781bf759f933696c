# These tools run during the build, so they are compiled for the machine that builds.
is_cross = meson.is_cross_build()
add_languages('c', native: is_cross)
tool_settings = {
  'native': is_cross,
  'c_args': ['-D_GNU_SOURCE', '-ffp-contract=off'],
  'include_directories': private_includes,
  'dependencies': meson.get_compiler('c', native: is_cross).find_library('m'),
  'override_options': ['c_std=c11'],
}
tool_support = static_library(
  'tool-support',
  files('output.c', '../../support/error.c', '../../support/memory.c', '../../support/text.c'),
  kwargs: tool_settings,
)

# embed_frame NAME INCLUDE_ROOT INPUT OUTPUT DEPFILE
embed_frame = executable(
  'embed_frame',
  'embed_frame.c',
  link_with: tool_support,
  kwargs: tool_settings,
)

compile_builtins = executable(
  'compile_builtins',
  ['compile_builtins.c', is_cross ? nmodl_sources : []],
  link_with: [is_cross ? [] : nmodl, tool_support],
  kwargs: tool_settings,
)
builtin_headers = custom_target(
  'builtin-headers',
  input: builtin_files + builtin_files_left_to_nvrtc,
  output: ['builtin_kernels.h', 'builtin_keys.h', 'builtin_sources.h'],
  command: [compile_builtins, '@OUTPUT@', builtin_files.length().to_string(), '@INPUT@'],
)
builtin_headers_folder = meson.current_build_dir()
builtin_headers_dep = declare_dependency(
  sources: builtin_headers,
  include_directories: include_directories('.'),
)
