: Euler's method, with an array of parameters.
NEURON {
    SUFFIX forward
    NONSPECIFIC_CURRENT i
    RANGE weight
}
PARAMETER { weight[3] }
ASSIGNED { v (mV) i (mA/cm2) }
STATE { x u }
INITIAL { x = 1 }
BREAKPOINT {
    SOLVE states METHOD euler
    i = 0.0001*x^2*(v + 77)
}
DERIVATIVE states {
    x' = -weight[0]*u - 0.1*x
    u' = x*(weight[1] + v/200) - 0.1*weight[2]*u*u*u
}
