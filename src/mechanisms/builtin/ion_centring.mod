: With Crank-Nicolson, NEURON moves an ion's current to the middle of the step.
: NMODL can only add to a current and has no name for its slope, so the catalogue gives each ion a
: copy in which xi is linked to the current and xo to the slope.
NEURON {
    SUFFIX ion_centring
    USEION x READ xo WRITE xi VALENCE 1
}
ASSIGNED { v (mV) xi xo v_before (mV) share }
BEFORE BREAKPOINT {
    v_before = v
    share = 0.5
}
BREAKPOINT { xi = xi + xo*(v - v_before)*share }
: Exact timing comes to the BREAKPOINT once more, before the next current is known.
BEFORE STEP { share = 0 }
