TITLE Gates, tables and trivial C
NEURON {
    SUFFIX channel
    USEION k READ ek WRITE ik
    NONSPECIFIC_CURRENT i
    RANGE gbar, g
    GLOBAL minf, tau
    POINTER other
    THREADSAFE
}
UNITS {
    (mV) = (millivolt)
    F = (faraday) (10000 coulomb)
    R = (k-mole) -> (mV-coulomb/degC)
}
CONSTANT { q10 = 3 }
PARAMETER {
    gbar = 0.01 (S/cm2) <0, 1e9>
    half = -40 (mV)
}
ASSIGNED { v (mV) ek ik i g minf tau other celsius }
STATE { m FROM 0 TO 1 h START 1 <1e-3> n }
LOCAL scale
COMMENT
A seed for the fuzzer, and no real channel.
ENDCOMMENT
INITIAL {
    scale = q10^((celsius - 22 (degC))/10)
    rates(v)
    m = minf
}
BREAKPOINT {
    SOLVE gates METHOD cnexp
    SOLVE slow METHOD derivimplicit
    g = gbar*m^3*h
    ik = g*(v - ek)
    i = n*F/R*trap(v - other, 10)
}
DERIVATIVE gates {
    rates(v)
    m' = (minf - m)/tau
    h' = measured(v)*(1 - h) - h*scale
}
DERIVATIVE slow {
    n' = m - n*n
}
PROCEDURE rates(v (mV)) {
    TABLE minf, tau DEPEND half, celsius FROM -100 TO 100 WITH 200
    minf = 1/(1 + exp(-(v - half)/5))
    tau = 1 + trap(v, 3)
    VERBATIM
    /* An early exit. */
    if (_lv > 0 && tau != 1) return 0;
    tau += 1/2; printf("%g\n", tau);
    ENDVERBATIM
}
FUNCTION trap(x, y) {
    if (fabs(x/y) < 1e-6) {
        trap = y
    } else if (!(x > 500) || y == 0) {
        trap = x/(exp(x/y) - 1)
    } else {
        trap = 0
    }
}
FUNCTION_TABLE measured(v (mV)) (/ms)
