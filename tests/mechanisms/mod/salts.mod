: An ion for each of NEURON's rules on reversal potentials.
NEURON {
    SUFFIX salts
    USEION fixed READ efixed WRITE ifixed VALENCE 1 : It stays as painted.
    USEION once READ eonce, oncei WRITE ionce VALENCE 2 : Nernst's equation applies at the start.
    USEION cl READ ecl, icl WRITE cli VALENCE -1 : It applies in every step.
    USEION own READ owni WRITE eown VALENCE 1 : The file sets it.
    USEION k READ ik WRITE ko : Another mechanism reads it.
}
ASSIGNED { v (mV) efixed ifixed eonce oncei ionce ecl icl owni eown ik }
STATE { cli (mM) ko (mM) }
INITIAL { eown = -10*owni }
BREAKPOINT {
    SOLVE states METHOD cnexp
    ifixed = 0.0002*(v - efixed)
    ionce = 0.0001*oncei*(v - eonce)
    eown = -10*owni + cli
}
DERIVATIVE states {
    cli' = 20*icl + (6 - cli)/10
    ko' = 15*ik + (3 - ko)/8
}
