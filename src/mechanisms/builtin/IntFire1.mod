: A leaky sum of weights, which is brought up to date only by events. It fires above 1, and then
: ignores its input for a while.
NEURON {
    ARTIFICIAL_CELL IntFire1
    RANGE tau, refrac, m
}
PARAMETER {
    tau = 10 (ms) <1e-9, 1e9>
    refrac = 5 (ms)
}
ASSIGNED { m updated (ms) deaf }
INITIAL {
    m = 0
    updated = t
    deaf = 0
}
NET_RECEIVE(jump) {
    if (flag != 0) {
        m = 0
        updated = t
        deaf = 0
    } else if (!deaf) {
        m = m*exp((updated - t)/tau) + jump
        updated = t
        deaf = m > 1
        if (deaf) {
            m = 2 : NEURON's mark of a spike.
            net_send(refrac, 1)
            net_event(t)
        }
    }
}
