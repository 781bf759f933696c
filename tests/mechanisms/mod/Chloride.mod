: A synapse whose current, in nA, is carried by two ions.
NEURON {
    POINT_PROCESS Chloride
    USEION cl READ ecl WRITE icl VALENCE -1
    USEION ca READ cao WRITE ica
}
ASSIGNED { v (mV) ecl (mV) icl (nA) cao (mM) ica (nA) }
STATE { g (uS) }
BREAKPOINT {
    SOLVE decay METHOD cnexp
    icl = g*(v - ecl)
    ica = 0.01*cao*g*(v - 60)
}
DERIVATIVE decay { g' = -g/3 }
NET_RECEIVE(weight (uS)) { g = g + weight }
