: A train of spikes. An event of positive weight begins it anew unless it is running, and one of
: negative weight ends it. Sums of times are ordered so that they round as NEURON's do.
NEURON {
    ARTIFICIAL_CELL NetStim
    RANGE interval, number, start, noise
    RANDOM ranvar
}
DEFINE OUTSIDE 0
DEFINE SPIKE 1
DEFINE BEGIN 2
PARAMETER {
    interval = 10 (ms)
    number = 10
    start = 50 (ms)
    noise = 0
}
ASSIGNED { running sent }
INITIAL {
    sent = 0
    running = start >= 0 && number > 0
    if (running) { net_send(fmax(start + gap() - regular_part(), 0), BEGIN) }
}
FUNCTION random_share() { random_share = fmin(fmax(noise, 0), 1) }
FUNCTION regular_part() (ms) { regular_part = interval*(1 - random_share()) }
FUNCTION gap() (ms) {
    LOCAL mean, share
    mean = interval
    if (mean <= 0) { mean = 0.01 }
    share = random_share()
    gap = mean
    if (share > 0) { gap = (1 - share)*mean + share*mean*random_negexp(ranvar) }
}
NET_RECEIVE(switch) {
    LOCAL wakes, fires, wait
    wakes = flag == OUTSIDE && switch > 0 && !running && number > 0
    fires = flag == SPIKE && running
    wait = 0
    if (wakes || fires) { wait = gap() }
    if (fires) {
        net_event(t)
        sent = sent + 1
        running = sent < number
    } else if (wakes) {
        wait = wait - regular_part()
        sent = 0
        running = 1
    } else if (flag == BEGIN && running) {
        sent = 0
    } else if (flag == OUTSIDE && switch < 0) {
        running = 0
    }
    if (running && (wakes || flag != OUTSIDE)) { net_send(wait, SPIKE) }
}
