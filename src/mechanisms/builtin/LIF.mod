: The membrane of a leaky integrate-and-fire neuron; the capacitance is that of its node. Above the
: threshold it fires, and is held at the reset for a while. An event adds its weight to the voltage.
NEURON {
    POINT_PROCESS LIF
    NONSPECIFIC_CURRENT i
    RANGE leak, v_rest, bias, v_threshold, v_reset, refractory
}
DEFINE OUTSIDE 0
DEFINE FIRE 2
DEFINE LISTEN 3
CONSTANT { clamp = 1e9 (uS) }
PARAMETER {
    leak = 0.01 (uS)
    v_rest = -65 (mV)
    bias = 0 (nA)
    v_threshold = -50 (mV)
    v_reset = -65 (mV)
    refractory = 2 (ms) <0, 1e9>
}
ASSIGNED { v (mV) i (nA) held }
INITIAL {
    held = 0
    net_send(0, LISTEN)
}
BREAKPOINT { i = leak*(v - v_rest) - bias + held*clamp*(v - v_reset) }
NET_RECEIVE(jump (mV)) {
    if (flag == LISTEN) {
        WATCH (v > v_threshold) FIRE
        if (held) { v = v_reset }
        held = 0
        : WATCH sees only a crossing.
        if (v > v_threshold - 1e-9) { net_send(0, FIRE) }
    } else if (flag == FIRE && !held) {
        net_event(t)
        net_send(refractory, LISTEN)
        v = v_reset
        held = 1
    } else if (flag == OUTSIDE && !held) {
        v = v + jump
    }
}
