: Each connection has a strength, which grows when the membrane rises soon after its event.
NEURON {
    POINT_PROCESS Learner
    NONSPECIFIC_CURRENT i
    RANGE sum
}
ASSIGNED { v (mV) i (nA) sum }
STATE { g (uS) }
INITIAL {
    sum = 0
    net_send(0, 1)
}
BREAKPOINT {
    SOLVE decay METHOD cnexp
    i = g*v
}
DERIVATIVE decay { g' = -g/2 }
NET_RECEIVE(weight (uS), strength, last (ms)) {
    INITIAL {
        strength = 1 + 10*weight
        last = -100
    }
    if (flag == 0) {
        g = g + weight*strength
        last = t
        net_send(0.77, 3)
    } else if (flag == 1) {
        WATCH (v > -55) 2
    } else if (flag == 2) {
        sum = 0
        FOR_NETCONS(w, s, when) {
            s = s + 0.3*exp((when - t)/5)
            sum = sum + w*s
        }
    } else {
        strength = 0.9*strength
    }
}
