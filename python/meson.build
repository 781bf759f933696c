# The wheel. It holds no extension module, so it serves every version of Python: meson-python tags
# it so because the package is installed as pure, and the launcher is machine code.
python_folder = import('python').find_installation().get_install_dir(pure: true)
library_folder = python_folder / 'axil/lib'

install_subdir('axil', install_dir: python_folder)
subdir('wheel')

exports = meson.current_source_dir() / 'wheel/exports.map'
library_settings = {
  'install_dir': library_folder,
  'link_args': '-Wl,--version-script=' + exports,
  'link_depends': exports,
}
plugin_settings = {'install_dir': library_folder}
command_settings = {'install_dir': library_folder, 'install_rpath': '$ORIGIN'}
