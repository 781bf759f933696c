: Sets its node's voltage at time 0, to the mean plus a uniform and a normal deviation.
NEURON {
    POINT_PROCESS StartingVoltage
    RANGE mean, width, sd
    RANDOM stream
}
PARAMETER {
    mean = -65 (mV)
    width = 0 (mV)
    sd = 0 (mV)
}
ASSIGNED { v (mV) drawn (mV) }
INITIAL {
    drawn = mean + width*(random_uniform(stream) - 0.5)
    drawn = drawn + sd*random_normal(stream)
    net_send(0, 2)
}
NET_RECEIVE(weight) { v = drawn }
