: A calcium channel with three states, which starts from their balance.
NEURON {
    SUFFIX markov
    USEION ca READ eca, cai WRITE ica
    RANGE gbar
}
PARAMETER { gbar = 0.002 (S/cm2) }
ASSIGNED { v (mV) eca (mV) cai (mM) ica (mA/cm2) }
STATE { closed open blocked }
INITIAL { SOLVE scheme STEADYSTATE sparse }
BREAKPOINT {
    SOLVE scheme METHOD sparse
    ica = gbar*open*(v - eca)
}
KINETIC scheme {
    ~ closed <-> open (exp((v + 25)/14), 0.8*exp(-(v + 25)/30))
    ~ open <-> blocked (40*cai, 0.05)
    CONSERVE closed + open + blocked = 1
}
