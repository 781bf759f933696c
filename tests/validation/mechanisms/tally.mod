: A calcium synapse that keeps count. `history` depends on the order of all its events, and `roll` on
: the order of its connections.
NEURON {
    POINT_PROCESS Tally
    USEION ca READ eca WRITE ica
    RANGE gain, history, roll
}
PARAMETER { gain = 0 (uS) }
ASSIGNED {
    v (mV)
    eca (mV)
    ica (nA)
    history
    roll
}
STATE { g (uS) }
INITIAL {
    g = 0
    history = 0
    roll = 0
}
BREAKPOINT {
    SOLVE closing METHOD cnexp
    ica = g * (v - eca)
}
DERIVATIVE closing { g' = -g / 0.5 }
NET_RECEIVE(w, uses, heard) {
    INITIAL { uses = 10 }
    uses = uses + 1
    history = history / 2 + w * uses + heard
    heard = 0
    g = g + gain * w / uses
    roll = 0
    FOR_NETCONS(other_w, other_uses, other_heard) {
        other_heard = other_heard + 1
        roll = roll / 2 + other_w * other_uses
    }
}
