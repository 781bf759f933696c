: A calcium channel with its own pool, which an alarm opens. Each event puts the alarm off by a
: random time. `rung` has a history, `level` is renewed each step, and `first` is set at the start.
NEURON {
    POINT_PROCESS Alarm
    USEION ca READ cai, ica WRITE cai, ica
    RANGE patience, rung, level, first
    GLOBAL gain
    RANDOM chance
}
PARAMETER {
    patience = 0.3 (ms)
    gain = 1e-4 (uS)
}
ASSIGNED { v (mV) ica (nA) rung level first }
STATE { open cai (mM) }
INITIAL {
    open = 0
    cai = 1e-4
    rung = 0
    first = patience + v
    net_send(patience, 1)
    net_send(0.7, 2)
}
BREAKPOINT {
    SOLVE relax METHOD cnexp
    ica = gain*open*(v - 100)*1e-4/cai
    level = open + cai
}
DERIVATIVE relax {
    open' = -open/0.5
    cai' = 1e-4*open + (1e-4 - cai)/3
}
NET_RECEIVE(w, uses) {
    if (flag == 0) {
        uses = uses + 1
        net_move(t + patience*random_negexp(chance)/uses)
        net_send(0.4, 3)
    } else if (flag == 1) {
        rung = rung + 1
        open = open + 1
        net_send(patience, 1)
    } else if (flag == 2) {
        net_send(0.7, 2)
    } else {
        open = open + w*uses
    }
}
