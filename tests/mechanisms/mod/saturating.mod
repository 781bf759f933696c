: derivimplicit on equations that are not linear.
NEURON {
    SUFFIX saturating
    NONSPECIFIC_CURRENT i
}
ASSIGNED { v (mV) i (mA/cm2) drive }
STATE { c d }
INCLUDE "shapes.inc"
INITIAL { c = 0.1 }
BREAKPOINT {
    SOLVE states METHOD derivimplicit
    i = 0.0003*d*(v + 80)
}
DERIVATIVE states {
    drive = logistic(v, -45, 10)
    c' = 3*drive - 4*c/(c + 0.5) - c*d
    d' = c*c - d
}
