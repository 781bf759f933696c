: Fires at random intervals. An event puts the next spike off.
NEURON {
    ARTIFICIAL_CELL Ticker
    RANGE due, stream
    RANDOM draws
}
PARAMETER { stream = 1 }
ASSIGNED { due (ms) }
INITIAL {
    random_setids(draws, stream, 7, 0)
    random_setseq(draws, 5)
    due = 1 + random_uniform(draws)
    net_send(due, 1)
}
NET_RECEIVE(weight (ms)) {
    if (flag == 0) {
        due = due + weight
        net_move(due)
    } else {
        net_event(t)
        due = t + 1 + 2*random_negexp(draws)
        net_send(due - t, 1)
    }
}
