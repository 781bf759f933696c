: Events and state for each connection
NEURON {
    POINT_PROCESS synapse
    ELECTRODE_CURRENT i
    RANGE tau, e
}
PARAMETER { tau = 2 e = 0 }
ASSIGNED { v i n }
STATE { g }
INITIAL {
    net_send(0, 1)
}
BEFORE BREAKPOINT {
    n = n + 1
}
BREAKPOINT {
    SOLVE decay METHOD euler
    at_time(5)
    i = g*(e - v)
}
DERIVATIVE decay {
    g' = -g/tau
}
NET_RECEIVE(w (uS), trace, last (ms)) {
    INITIAL {
        trace = 1
    }
    if (flag == 0) {
        state_discontinuity(g, g + w*trace)
        last = t
    } else if (flag == 1) {
        WATCH (v > -20) 2, (g < 0) 3
    } else {
        FOR_NETCONS(u, other, then) {
            other = other + exp(then - t)
        }
    }
}
