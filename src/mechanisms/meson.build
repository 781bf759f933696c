subdir('syntax')
subdir('compiler')

# From a .mod file to kernels' source. The build's own tools need this much too.
nmodl_sources = [syntax_sources, compiler_sources, files('kernel_set.c')]
nmodl = static_library(
  'nmodl',
  nmodl_sources,
  include_directories: private_includes,
  gnu_symbol_visibility: 'hidden',
)
kernel_libraries += nmodl

# In the order of ax_builtin_sources.
builtin_files = files(
  'builtin/pas.mod',
  'builtin/IClamp.mod',
  'builtin/SEClamp.mod',
  'builtin/AlphaSynapse.mod',
  'builtin/ExpSyn.mod',
  'builtin/Exp2Syn.mod',
  'builtin/hh.mod',
  'builtin/NetStim.mod',
  'builtin/IntFire1.mod',
  'builtin/AMPA.mod',
  'builtin/NMDA.mod',
  'builtin/GABA.mod',
  'builtin/ExpCurrent.mod',
  'builtin/ExpSynSTP.mod',
  'builtin/StartingVoltage.mod',
  'builtin/LIF.mod',
  'builtin/AdEx.mod',
  'builtin/ion_nernst.mod',
  'builtin/ion_centring.mod',
  'builtin/diffusion_inward.mod',
  'builtin/diffusion_outward.mod',
)
# The GPU's one kernel has 128 registers. With these too it would spill, and slow every model.
builtin_files_left_to_nvrtc = files('builtin/ExpSynSTDP.mod')
subdir('generate')

library_sources += files('catalogue.c', 'catalogue_files.c', 'catalogue_ions.c')
library_dependencies += builtin_headers_dep
