: A calcium leak that calcium closes.
NEURON {
    SUFFIX sensor
    USEION ca READ cai, eca WRITE ica
}
ASSIGNED { v (mV) cai (mM) eca (mV) ica (mA/cm2) }
STATE { open }
INITIAL { open = 1 }
BREAKPOINT {
    SOLVE close METHOD cnexp
    ica = 1e-5*open*(v - eca)
}
DERIVATIVE close { open' = 1 - open*(1 + 1000*cai) }
