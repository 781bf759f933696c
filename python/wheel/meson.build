executable('axil', 'launcher.c', install: true)

# json-c and hwloc are linked in where the system has their archives and their licences' notices.
fs = import('fs')
objcopy = find_program('objcopy')
carried = {}
foreach name, found : {'json-c': json_c} + (get_option('threads') ? {'hwloc': hwloc} : {})
  original = found.get_variable(pkgconfig: 'libdir', default_value: '') / 'lib@0@.a'.format(name)
  shared_data = found.get_variable(pkgconfig: 'prefix', default_value: '') / 'share'
  notice = ''
  foreach candidate : ['doc/lib@0@-dev/copyright', 'doc/@0@/COPYING', 'licenses/@0@/COPYING']
    if fs.is_file(shared_data / candidate.format(name))
      notice = shared_data / candidate.format(name)
    endif
  endforeach

  usable = fs.is_file(original) and notice != ''
  archive = original
  extras = []
  if usable and name == 'hwloc'
    archive = meson.current_build_dir() / 'libhwloc.a'
    run_command(objcopy, '--redefine-syms', files('hwloc_isolation.syms'), original, archive, check: true)
    extras = [meson.current_source_dir() / 'hwloc_isolation.c']
  endif
  # Not every archive can go into a shared library, or do without further libraries.
  whole = ['-Wl,--whole-archive', archive, '-Wl,--no-whole-archive']
  trial = ['-D_GNU_SOURCE', '-shared', '-fPIC', '-pthread', '-Wl,-z,defs,-z,text', '-Wl,--exclude-libs,ALL']
  usable = usable and run_command(
    cc.cmd_array(), trial, extras, whole, '-lm', '-o', meson.current_build_dir() / 'trial.so',
    check: false,
  ).returncode() == 0

  if usable
    carried += {
      name: declare_dependency(
        dependencies: found.partial_dependency(compile_args: true, includes: true),
        link_with: extras.length() > 0 ? static_library(name + '-isolation', extras) : [],
        link_args: archive,
      ),
    }
    configure_file(
      input: notice,
      output: name + '.LICENSE',
      copy: true,
      install_dir: library_folder,
    )
  else
    warning('Cannot link @0@ in, so this wheel works only where @0@ is installed.'.format(name))
  endif
endforeach
json_c = carried.get('json-c', json_c)
hwloc = carried.get('hwloc', hwloc)
