: cnexp is asked for an equation that is not linear, so NEURON solves the block in another way.
NEURON {
    SUFFIX fallback
    NONSPECIFIC_CURRENT i
}
ASSIGNED { v (mV) i (mA/cm2) }
STATE { u w }
INITIAL {
    u = 0.2
    w = 0
}
BREAKPOINT {
    SOLVE states METHOD cnexp
    i = 0.001*w*(v + 20)
}
DERIVATIVE states {
    w' = (u - w)/0.5
    u' = 2/(1 + exp(-(v + 40)/9)) - 3*u/(u + 0.5)
}
