: ExpSyn with short-term depression and facilitation (Tsodyks, Pawelzik and Markram 1998). Each
: connection has its own resources, which only its events bring up to date.
NEURON {
    POINT_PROCESS ExpSynSTP
    NONSPECIFIC_CURRENT i
    RANGE tau, e, U, tau_rec, tau_facil
}
PARAMETER {
    tau = 3 (ms) <1e-9, 1e9>
    e = 0 (mV)
    U = 0.5 <1e-9, 1>
    tau_rec = 800 (ms) <0, 1e9>
    tau_facil = 0 (ms) <0, 1e9>
}
ASSIGNED { v (mV) i (nA) }
STATE { g (uS) }
BREAKPOINT {
    SOLVE decay METHOD cnexp
    i = g*(v - e)
}
DERIVATIVE decay { g' = -g/tau }
FUNCTION left(elapsed (ms), lifetime (ms)) {
    left = 0
    if (lifetime > 0) { left = exp(-elapsed/lifetime) }
}
NET_RECEIVE(weight (uS), use, spent, last (ms)) {
    LOCAL released
    use = use*left(t - last, tau_facil)
    use = use + U*(1 - use)
    spent = spent*left(t - last, tau_rec)
    released = use*(1 - spent)
    spent = spent + released
    last = t
    g = g + weight*released
}
