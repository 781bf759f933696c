: The membrane of an adaptive exponential integrate-and-fire neuron (Brette and Gerstner 2005); the
: capacitance is that of its node. Above the peak it fires, and is held at the reset for a while.
: An event adds its weight to the voltage.
NEURON {
    POINT_PROCESS AdEx
    NONSPECIFIC_CURRENT i
    RANGE leak, v_rest, bias, v_threshold, slope, v_peak, v_reset, refractory, a, b, tau_w
}
DEFINE OUTSIDE 0
DEFINE FIRE 2
DEFINE LISTEN 3
CONSTANT {
    clamp = 1e9 (uS)
    shortest_tau = 1 (ms)
    most_rise = 300 (mV ms)
}
PARAMETER {
    leak = 0.03 (uS)
    v_rest = -70.6 (mV)
    bias = 0 (nA)
    v_threshold = -50.4 (mV)
    slope = 2 (mV) <1e-9, 1e9>
    v_peak = -40 (mV)
    v_reset = -70.6 (mV)
    refractory = 0 (ms) <0, 1e9>
    a = 0.004 (uS)
    b = 0.0805 (nA)
    tau_w = 144 (ms) <1e-9, 1e9>
}
ASSIGNED { v (mV) dt (ms) i (nA) held v_before (mV) upswing (mV) gain }
STATE { w (nA) }
INITIAL {
    w = 0
    held = 0
    net_send(0, LISTEN)
}
FUNCTION least(x, y) {
    least = y
    if (x < y) { least = x }
}

: The exponential's tangent. Where it outruns the step, its gain would turn the implicit step round,
: and its size would throw the voltage out of range. Both bounds recede as dt shrinks.
BEFORE BREAKPOINT {
    LOCAL growth
    growth = exp(least((v - v_threshold)/slope, 100))
    upswing = least(slope*growth, most_rise/dt)
    gain = least(growth, shortest_tau/dt)
    v_before = v
}
BREAKPOINT {
    SOLVE adapt METHOD cnexp
    i = leak*(v - v_rest - upswing - gain*(v - v_before)) + w - bias + held*clamp*(v - v_reset)
}
DERIVATIVE adapt {
    LOCAL target
    target = a*(least(v, v_peak) - v_rest)
    w' = (target - w)/tau_w
}

NET_RECEIVE(jump (mV)) {
    if (flag == LISTEN) {
        WATCH (v > v_peak) FIRE
        if (held) { v = v_reset }
        held = 0
        : WATCH sees only a crossing.
        if (v > v_peak - 1e-9) { net_send(0, FIRE) }
    } else if (flag == FIRE && !held) {
        net_event(t)
        net_send(refractory, LISTEN)
        v = v_reset
        w = w + b
        held = 1
    } else if (flag == OUTSIDE && !held) {
        v = v + jump
    }
}
