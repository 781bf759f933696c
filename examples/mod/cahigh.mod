: A calcium channel that opens only during spikes. The numbers are illustrative, not fitted.
NEURON {
    SUFFIX cahigh
    USEION ca READ eca WRITE ica
    RANGE gbar
}
PARAMETER {
    gbar = 0.001 (S/cm2)
    vhalf = -15 (mV)
    slope = 5 (mV)
    tau = 1 (ms)
}
ASSIGNED { v (mV) eca (mV) ica (mA/cm2) }
STATE { m }

INITIAL { m = steady(v) }
BREAKPOINT {
    SOLVE gate METHOD cnexp
    ica = gbar*m^2*(v - eca)
}
DERIVATIVE gate { m' = (steady(v) - m)/tau }
FUNCTION steady(v (mV)) { steady = 1/(1 + exp((vhalf - v)/slope)) }
