: Fires at regular intervals, and on every event that it receives. Each spike is dated `lead` ahead.
NEURON {
    ARTIFICIAL_CELL Pacer
    RANGE start, interval, lead, heard
}
PARAMETER {
    start = -1 (ms) : Negative for a pure relay.
    interval = 1e9 (ms)
    lead = 0 (ms)
}
ASSIGNED { heard (ms) }
INITIAL {
    heard = -1
    if (start >= 0) { net_send(start, 1) }
}
NET_RECEIVE(w) {
    net_event(t + lead)
    if (flag == 1) { net_send(interval, 1) } else { heard = t }
}
