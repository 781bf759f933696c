: derivimplicit on linear equations.
NEURON {
    SUFFIX stiff
    NONSPECIFIC_CURRENT i
}
ASSIGNED { v (mV) i (mA/cm2) drive }
STATE { m n }
INCLUDE "shapes.inc"
INITIAL {
    drive = logistic(v, -45, 10)
    m = drive
}
BREAKPOINT {
    SOLVE states METHOD derivimplicit
    i = 0.0005*n*(v + 80)
}
DERIVATIVE states {
    drive = logistic(v, -45, 10)
    m' = 90*(drive - m) + 5*n
    n' = m - 2*n
}
