# nvcc runs as a custom target, which sees header changes with any version of Meson.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('gpu'))
cuda_found = false
if not nvcc.found()
  subdir_done()
endif

# nvcc's dry run names the toolkit's folders, wherever and however it was installed.
cuda_include_flags = []
cuda_library_dirs = []
dry_run = run_command(nvcc, '--dryrun', '-c', files('compact.cu'), check: false)
foreach word : dry_run.stderr().split('"')
  if word.startswith('-I') and not word.contains('\n')
    cuda_include_flags += ['-isystem', word.substring(2)]
  elif word.startswith('-L') and not word.contains('\n') and not word.endswith('stubs')
    cuda_library_dirs += word.substring(2)
  endif
endforeach
cuda_headers_dep = declare_dependency(compile_args: cuda_include_flags)

# Loading kernels through the runtime came with CUDA 12.8.
cudart = cc.find_library('cudart_static', dirs: cuda_library_dirs, required: get_option('gpu'))
cuda_found = cudart.found() and cc.has_header_symbol(
  'cuda_runtime_api.h',
  'cudaLibraryLoadData',
  dependencies: cuda_headers_dep,
  required: get_option('gpu'),
)
if not cuda_found
  subdir_done()
endif

# Machine code for each architecture, and PTX for any other from the first on.
architectures = get_option('gpu_architectures')
nvcc_flags = ['-I' + meson.project_source_root() / 'src', '--fmad=false', '-O3']
if get_option('werror')
  nvcc_flags += ['-Werror', 'all-warnings']
endif
architecture_flags = ['-gencode=arch=compute_@0@,code=compute_@0@'.format(architectures[0])]
foreach architecture : architectures
  architecture_flags += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
endforeach
nvcc_command = [nvcc, nvcc_flags, '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']

gpu_kernel_source = files('kernels/period.cu')
kernel_image = custom_target(
  input: gpu_kernel_source,
  depends: builtin_headers,
  output: 'period.fatbin',
  depfile: 'period.d',
  command: nvcc_command + architecture_flags + ['-I' + builtin_headers_folder, '--fatbin'],
)
gpu_frame = custom_target(
  input: gpu_kernel_source,
  output: 'period_frame.c',
  depfile: 'period_frame.d',
  command: [embed_frame, 'ax_gpu_frame', meson.project_source_root() / 'src', '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
)
kernel_image_object = custom_target(
  input: ['kernel_image.S', kernel_image],
  output: 'kernel_image.o',
  command: [cc.cmd_array(), '-fPIC', '-DAX_KERNEL_IMAGE="@INPUT1@"', '-c', '@INPUT0@', '-o', '@OUTPUT@'],
)
compaction = custom_target(
  input: 'compact.cu',
  output: 'compact.o',
  depfile: 'compact.d',
  command: nvcc_command + architecture_flags + ['-c', '-Xcompiler=-fPIC,-fvisibility=hidden'],
)

# The emulated device builds these same files.
gpu_host_sources = [
  files(
    'blocks.c',
    'compile.c',
    'device.c',
    'emissions.c',
    'group.c',
    'image.c',
    'jobs.c',
    'period.c',
    'plugin.c',
    'program.c',
    'revise.c',
    'values.c',
    'window.c',
  ),
  files('../../mechanisms/kernel_set.c', '../../support/memory.c'),
  backend_common_sources,
  cache_sources,
  gpu_frame,
]

nvrtc_folder = cuda_library_dirs.length() > 0 ? cuda_library_dirs[0] : ''
nvrtc_loader = static_library(
  'nvrtc-loader',
  'nvrtc.c',
  c_args: '-DAX_CUDA_LIBRARY_FOLDER="@0@"'.format(nvrtc_folder),
  include_directories: private_includes,
  dependencies: [cuda_headers_dep, cc.find_library('dl')],
  gnu_symbol_visibility: 'hidden',
)
