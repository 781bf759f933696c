: The squid axon's sodium, potassium and leak currents (Hodgkin and Huxley, 1952).
NEURON {
    SUFFIX hh
    USEION na READ ena WRITE ina
    USEION k READ ek WRITE ik
    NONSPECIFIC_CURRENT il
    RANGE gnabar, gkbar, gl, el, gna, gk
}
PARAMETER {
    gnabar = 0.12 (S/cm2)
    gkbar = 0.036 (S/cm2)
    gl = 0.0003 (S/cm2)
    el = -54.3 (mV)
}
ASSIGNED {
    v (mV) celsius (degC) ena (mV) ek (mV)
    gna (S/cm2) gk (S/cm2) ina (mA/cm2) ik (mA/cm2) il (mA/cm2)
    m_steady m_tau (ms) h_steady h_tau (ms) n_steady n_tau (ms)
}
STATE { m h n }

INITIAL {
    find_gates(v)
    m = m_steady
    h = h_steady
    n = n_steady
}

BREAKPOINT {
    SOLVE relax METHOD cnexp
    gna = gnabar*m^3*h
    gk = gkbar*n^4
    ina = gna*(v - ena)
    ik = gk*(v - ek)
    il = gl*(v - el)
}

DERIVATIVE relax {
    find_gates(v)
    m' = (m_steady - m)/m_tau
    h' = (h_steady - h)/h_tau
    n' = (n_steady - n)/n_tau
}

PROCEDURE find_gates(u (mV)) {
    LOCAL speed, opening, total
    TABLE m_steady, m_tau, h_steady, h_tau, n_steady, n_tau DEPEND celsius FROM -100 TO 100 WITH 200
    speed = 3^((celsius - 6.3)/10)

    opening = bernoulli(-(u + 40)/10)
    total = opening + 4*exp(-(u + 65)/18)
    m_steady = opening/total
    m_tau = 1/(speed*total)

    opening = 0.07*exp(-(u + 65)/20)
    total = opening + 1/(1 + exp(-(u + 35)/10))
    h_steady = opening/total
    h_tau = 1/(speed*total)

    opening = 0.1*bernoulli(-(u + 55)/10)
    total = opening + 0.125*exp(-(u + 65)/80)
    n_steady = opening/total
    n_tau = 1/(speed*total)
}

: A series takes over near the removable singularity.
FUNCTION bernoulli(x) {
    if (fabs(x) < 1e-6) {
        bernoulli = 1 - x/2
    } else {
        bernoulli = x/(exp(x) - 1)
    }
}
