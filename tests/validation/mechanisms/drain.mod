: A leak that depends on a global and on its segment's size.
NEURON {
    SUFFIX drain
    NONSPECIFIC_CURRENT i
    RANGE g
    GLOBAL e
}
PARAMETER {
    g = 1e-4 (S/cm2)
    e = -60 (mV)
}
ASSIGNED { v (mV) i (mA/cm2) diam (um) }
BREAKPOINT { i = g / diam * (v - e) }
