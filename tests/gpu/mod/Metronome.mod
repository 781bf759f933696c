: Fires `volley` spikes at once, every `interval`. An event puts the next beat off by its weight.
NEURON {
    ARTIFICIAL_CELL Metronome
    RANGE first, interval, volley
}
PARAMETER { first = 0.31 (ms) interval = 0.7 (ms) volley = 1 }
ASSIGNED { next (ms) }
INITIAL {
    next = first
    net_send(first, 1)
}
NET_RECEIVE(pause (ms)) {
    if (flag == 1) {
        FROM k = 1 TO volley { net_event(t) }
        next = t + interval
        net_send(interval, 1)
    } else {
        next = next + pause
        net_move(next)
    }
}
