: Makes a passive membrane fire, and holds it down for a time.
NEURON {
    POINT_PROCESS Firer
    NONSPECIFIC_CURRENT i
    RANGE count, falls
}
ASSIGNED { v (mV) i (nA) g (uS) count falls }
INITIAL {
    g = 0
    count = 0
    falls = 0
    net_send(0, 1)
}
BREAKPOINT { i = g*(v + 70) }
NET_RECEIVE(weight (mV)) {
    if (flag == 0) {
        v = v + weight
    } else if (flag == 1) {
        WATCH (v > -50) 2
    } else if (flag == 2) {
        net_event(t)
        count = count + 1
        g = 0.02
        net_send(1.51, 3)
        WATCH (v < -60) 4
        v = -58
    } else if (flag == 3) {
        g = 0
        WATCH (v > -50) 2
    } else {
        falls = falls + 1
    }
}
