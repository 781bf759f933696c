: A potassium channel that calcium opens. The numbers are illustrative, not fitted.
NEURON {
    SUFFIX kslow
    USEION ca READ cai
    USEION k READ ek WRITE ik
    RANGE gbar, g
}
PARAMETER {
    gbar = 0.001 (S/cm2)
    half = 0.005 (mM)
}
ASSIGNED { v (mV) cai (mM) ek (mV) ik (mA/cm2) g (S/cm2) }

BREAKPOINT {
    g = gbar*cai^2/(cai^2 + half^2)
    ik = g*(v - ek)
}
