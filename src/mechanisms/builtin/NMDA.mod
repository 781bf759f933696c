: A slow Exp2Syn whose conductance magnesium blocks at low voltages (Jahr and Stevens 1990).
NEURON {
    POINT_PROCESS NMDA
    NONSPECIFIC_CURRENT i
    RANGE tau1, tau2, e, mg, g
}
PARAMETER {
    tau1 = 2 (ms) <1e-9, 1e9>
    tau2 = 100 (ms) <1e-9, 1e9>
    e = 0 (mV)
    mg = 1 (mM)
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
    g = (B - A)/(1 + mg/3.57*exp(-0.062*v))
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
