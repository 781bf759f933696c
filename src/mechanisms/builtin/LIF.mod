: The membrane of a leaky integrate-and-fire neuron; the capacitance is that of its node. Above the
: threshold it fires, and is held at the reset for a while. An event adds its weight to the voltage.
NEURON {
    POINT_PROCESS LIF
    NONSPECIFIC_CURRENT i
    RANGE leak, rest, bias, threshold, reset, refractory
}
DEFINE OUTSIDE 0
DEFINE FIRE 2
DEFINE LISTEN 3
CONSTANT { clamp = 1e9 (uS) }
PARAMETER {
    leak = 0.01 (uS)
    rest = -65 (mV)
    bias = 0 (nA)
    threshold = -50 (mV)
    reset = -65 (mV)
    refractory = 2 (ms)
}
ASSIGNED { v (mV) i (nA) held }
INITIAL {
    held = 0
    net_send(0, LISTEN)
}
BREAKPOINT { i = leak*(v - rest) - bias + held*clamp*(v - reset) }
NET_RECEIVE(jump (mV)) {
    if (flag == LISTEN) {
        WATCH (v > threshold) FIRE
        if (held) { v = reset }
        held = 0
        : WATCH sees only a crossing.
        if (v > threshold - 1e-9) { net_send(0, FIRE) }
    } else if (flag == FIRE && !held) {
        net_event(t)
        net_send(refractory, LISTEN)
        v = reset
        held = 1
    } else if (flag == OUTSIDE && !held) {
        v = v + jump
    }
}
