: Calcium that flows in collects, and is removed.
NEURON {
    SUFFIX pool
    USEION ca READ ica WRITE cai
}
ASSIGNED { ica (mA/cm2) }
STATE { cai (mM) }
INITIAL { cai = 1e-4 }
BREAKPOINT { SOLVE collect METHOD cnexp }
DERIVATIVE collect { cai' = -0.02*ica + (1e-4 - cai)/3 }
