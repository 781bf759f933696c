: An ideal source behind a resistance, which holds three voltages in turn and then lets go.
NEURON {
    POINT_PROCESS SEClamp
    ELECTRODE_CURRENT i
    RANGE rs, dur1, amp1, dur2, amp2, dur3, amp3, vc
}
PARAMETER {
    rs = 1 (megohm) <1e-9, 1e9>
    dur1 (ms) amp1 (mV)
    dur2 (ms) amp2 (mV)
    dur3 (ms) amp3 (mV)
}
ASSIGNED { v (mV) i (nA) vc (mV) conductance (uS) }
BREAKPOINT {
    SOLVE measure METHOD after_cvode
    vc = 0
    conductance = 0
    if (t < dur1 + dur2 + dur3) {
        conductance = 1/rs
        vc = amp3
        if (t < dur1 + dur2) { vc = amp2 }
        if (t < dur1) { vc = amp1 }
    }
    measure()
}
: Again after the solve: with a small rs, only the new voltage gives the current that flowed.
PROCEDURE measure() { i = conductance*(vc - v) }
