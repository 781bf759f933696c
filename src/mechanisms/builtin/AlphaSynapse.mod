: A conductance that starts at onset, peaks at gmax one tau later, and ends after ten.
NEURON {
    POINT_PROCESS AlphaSynapse
    NONSPECIFIC_CURRENT i
    RANGE onset, tau, gmax, e, g
}
PARAMETER {
    onset = 0 (ms)
    tau = 0.1 (ms) <1e-9, 1e9>
    gmax = 0 (uS)
    e = 0 (mV)
}
ASSIGNED { v (mV) i (nA) g (uS) }
BREAKPOINT {
    LOCAL age
    age = (t - onset)/tau
    g = 0
    if (0 <= age && age <= 10) { g = gmax*age*exp(1 - age) }
    i = g*(v - e)
}
