: ExpSyn whose connections learn from every pair of an event and a spike of the cell (Song, Miller
: and Abbott 2000). Traces are brought up to date only by those, so a step costs the same for any
: number of connections.
:
: The POINTERs are the voltage and the threshold that make the cell's spikes. Every WATCH is checked
: before any takes effect, so this one sees the crossing even where the voltage is then reset.
NEURON {
    POINT_PROCESS ExpSynSTDP
    NONSPECIFIC_CURRENT i
    RANGE tau, e, a_plus, a_minus, tau_plus, tau_minus, w_min, w_max
    POINTER post_v, post_threshold
}
DEFINE OUTSIDE 0
DEFINE LISTEN 2
DEFINE CROSSED 3
DEFINE LEARN 4
: An event at the very time of a spike comes first, though rounding makes the clock drift.
CONSTANT { tie = 0.001 (ms) }
PARAMETER {
    tau = 5 (ms) <1e-9, 1e9>
    e = 0 (mV)
    a_plus = 0.01
    a_minus = 0.0105
    tau_plus = 20 (ms) <1e-9, 1e9>
    tau_minus = 20 (ms) <1e-9, 1e9>
    w_min = 0 (uS)
    w_max = 0.01 (uS)
}
ASSIGNED { v (mV) i (nA) post_v (mV) post_threshold (mV) post_trace post_time (ms) }
STATE { g (uS) }
INITIAL {
    g = 0
    post_trace = 0
    post_time = 0
    net_send(0, LISTEN)
}
BREAKPOINT {
    SOLVE decay METHOD cnexp
    i = g*(v - e)
}
DERIVATIVE decay { g' = -g/tau }
FUNCTION changed(old (uS), share) (uS) {
    changed = old + share*w_max
    if (changed < w_min) { changed = w_min }
    if (changed > w_max) { changed = w_max }
}
NET_RECEIVE(weight (uS), trace, last (ms)) {
    LOCAL now, post_now
    now = t
    if (flag == LEARN) { now = t - tie }
    post_now = post_trace*exp((post_time - now)/tau_minus)
    if (flag == OUTSIDE) {
        g = g + weight
        weight = changed(weight, -a_minus*post_now)
        trace = trace*exp((last - t)/tau_plus) + 1
        last = t
    } else if (flag == LISTEN) {
        WATCH (post_v > post_threshold) CROSSED
        : WATCH sees only a crossing.
        if (post_v > post_threshold) { net_send(tie, LEARN) }
    } else if (flag == CROSSED) {
        net_send(tie, LEARN)
    } else {
        post_trace = post_now + 1
        post_time = now
        FOR_NETCONS(its_weight, its_trace, its_last) {
            its_weight = changed(its_weight, a_plus*its_trace*exp((its_last - now)/tau_plus))
        }
    }
}
