: Calcium that enters, and is pumped back to its resting level.
NEURON {
    SUFFIX pool
    USEION ca READ ica WRITE cai
}
ASSIGNED { ica (mA/cm2) }
STATE { cai (mM) }
INITIAL { cai = 1e-4 }
BREAKPOINT { SOLVE pump METHOD cnexp }
DERIVATIVE pump { cai' = -0.1 * ica + (1e-4 - cai) / 5 }
