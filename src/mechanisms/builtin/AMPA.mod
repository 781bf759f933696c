: Exp2Syn with the values of a fast excitatory synapse. All else is alike, so they share kernels.
NEURON {
    POINT_PROCESS AMPA
    NONSPECIFIC_CURRENT i
    RANGE tau1, tau2, e, g
}
PARAMETER {
    tau1 = 0.2 (ms) <1e-9, 1e9>
    tau2 = 2 (ms) <1e-9, 1e9>
    e = 0 (mV)
}
ASSIGNED { v (mV) i (nA) g (uS) per_peak }
STATE { A (uS) B (uS) }

INITIAL {
    LOCAL peak_time
    : NEURON's bounds on the rise, which keep the normalisation finite.
    if (tau1 > 0.9999*tau2) { tau1 = 0.9999*tau2 }
    if (tau1 < 1e-9*tau2) { tau1 = 1e-9*tau2 }
    peak_time = tau1*tau2/(tau2 - tau1)*log(tau2/tau1)
    per_peak = 1/(exp(-peak_time/tau2) - exp(-peak_time/tau1))
}

BREAKPOINT {
    SOLVE decay METHOD cnexp
    g = B - A
    i = g*(v - e)
}

DERIVATIVE decay {
    A' = -A/tau1
    B' = -B/tau2
}

NET_RECEIVE(peak (uS)) {
    A = A + peak*per_peak
    B = B + peak*per_peak
}
