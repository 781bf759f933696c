: Integrate and fire. m relaxes towards `drive`, which is above the threshold of 1, so there is
: always a next spike for an input to move.
NEURON {
    ARTIFICIAL_CELL Leaky
    RANGE tau, drive, refractory
}
PARAMETER {
    tau = 2 (ms)
    drive = 1.5
    refractory = 0.7 (ms)
}
ASSIGNED {
    m
    since (ms)
    resting
}
INITIAL {
    m = 0
    since = 0
    resting = 0
    net_send(time_to_fire(), 1)
}
FUNCTION time_to_fire() (ms) {
    if (m >= 1) { time_to_fire = 0 } else { time_to_fire = tau * log((drive - m) / (drive - 1)) }
}
NET_RECEIVE(w) {
    if (flag == 1) {
        net_event(t)
        resting = 1
        net_send(refractory, 2)
    } else if (flag == 2) {
        resting = 0
        m = 0
        since = t
        net_send(time_to_fire(), 1)
    } else if (resting == 0) {
        m = drive + (m - drive) * exp((since - t) / tau) + w
        since = t
        net_move(t + time_to_fire())
    }
}
