: Fires when the voltage passes a level, and pulls it back.
NEURON {
    POINT_PROCESS Reset
    RANGE level
}
PARAMETER { level = -50 (mV) }
ASSIGNED { v (mV) }
INITIAL { net_send(0, 2) }
NET_RECEIVE(weight) {
    if (flag == 2) {
        WATCH (v > level) 3
    } else if (flag == 3) {
        net_event(t)
        v = -70
    }
}
