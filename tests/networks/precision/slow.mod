: A gate with a time constant of 10 s at -47.3 mV, and a current that is not linear in the voltage.
NEURON { SUFFIX slow NONSPECIFIC_CURRENT i RANGE g }
PARAMETER { g = 0 (S/cm2) }
ASSIGNED { v (mV) i (mA/cm2) }
STATE { m }
INITIAL { m = 0.5 }
BREAKPOINT {
    SOLVE relax METHOD cnexp
    i = g*m*(v + 80)*(v + 80)*0.02
}
DERIVATIVE relax {
    m' = (1/(1 + exp(-(v + 50)/7)) - m)/(10000*exp(-(v + 47.3)/60))
}
