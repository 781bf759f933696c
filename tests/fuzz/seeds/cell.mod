: Self-events and random numbers
NEURON {
    ARTIFICIAL_CELL cell
    RANGE interval
    RANDOM stream
}
PARAMETER { interval = 10 }
ASSIGNED { level history[2] }
INITIAL {
    level = normrand(0, 1)
    net_send(wait(), 1)
}
FUNCTION wait() {
    wait = interval*random_negexp(stream)
}
PROCEDURE remember(x) {
    history[1] = history[0]
    history[INT(x)] = x
}
NET_RECEIVE(w) {
    remember(w)
    if (flag) {
        net_event(t)
        net_send(wait(), 1)
    } else {
        net_move(t + exprand(w))
    }
}
