project(
  'axil',
  'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DAXIL_VERSION="@0@"'.format(meson.project_version()),
  # Only explicit multiply-adds are fused, so that no result depends on what was inlined where.
  '-ffp-contract=off',
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wvla', '-Wformat-security'),
  language: 'c',
)

math = cc.find_library('m')
json_c = dependency('json-c', version: '>=0.15', required: false)
hwloc = get_option('threads') ? dependency('hwloc', version: '>=2.1', required: false) : declare_dependency()
if not json_c.found() or not hwloc.found()
  error('''Axil needs pkg-config, and the development files of json-c (0.15 or later) and hwloc (2.1 or later).
    Debian, Ubuntu:  apt install pkg-config libjson-c-dev libhwloc-dev
    Fedora, RHEL:    dnf install pkgconf json-c-devel hwloc-devel
    conda:           conda install -c conda-forge pkg-config json-c libhwloc libxml2-devel zlib''')
endif

# Where and how the library, the plug-in and the command are installed. A wheel has its own ways.
library_settings = {'version': meson.project_version()}
plugin_settings = {}
command_settings = {'install_rpath': get_option('prefix') / get_option('libdir')}
if get_option('wheel')
  subdir('python')
endif

public_includes = include_directories('include')
private_includes = include_directories('include', 'src')

subdir('src')
subdir('miniapp')
subdir('examples')

check = dependency('check', required: get_option('tests'))
if check.found()
  subdir('tests')
endif
