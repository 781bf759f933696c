: Each event opens a conductance for a while, by less the more often its connection has been used.
: What it passes is calcium.
NEURON {
    POINT_PROCESS Gate
    USEION ca WRITE ica
    RANGE width, g
}
PARAMETER { width = 0.4 (ms) }
ASSIGNED { v (mV) ica (nA) g (uS) }
INITIAL { g = 0 }
BREAKPOINT { ica = g*(v - 40) }
NET_RECEIVE(weight (uS), uses) {
    INITIAL { uses = 1 }
    if (flag == 0) {
        g = g + weight/uses
        net_send(width, uses)
        uses = uses + 1
    } else {
        g = g - weight/flag
    }
}
