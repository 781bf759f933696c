: cnexp and a solved PROCEDURE, with arrays, loops and a private copy of v.
NEURON {
    SUFFIX stepped
    USEION k READ ek WRITE ik
    RANGE gbar, total, halvings, seen
    GLOBAL shift, scratch
}
DEFINE N 3
UNITS {
    FARADAY = (faraday) (kilocoulombs)
    R = (k-mole) (joule/degC)
    PI = (pi) (1)
}
PARAMETER {
    gbar = 0.001 (S/cm2)
    shift = 0 (mV)
    celsius = 99 (degC) : Ignored, as is the next.
    ek = 12 (mV)
}
ASSIGNED { v (mV) ik (mA/cm2) scratch total halvings seen (mV) bins[N] }
STATE { a b climb held }
INCLUDE "shapes.inc"
INITIAL {
    a = logistic(v, -40, 8)
    b = 0.5
    FROM i = 0 TO N - 1 { bins[i] = 0 }
}
BREAKPOINT {
    SOLVE coupled METHOD cnexp
    SOLVE by_hand METHOD after_cvode
    ik = gbar*(a^2*b + 0.2*held)*(v - ek)
}
DERIVATIVE coupled {
    scratch = FARADAY/(R*(273.15 + celsius))
    a' = (logistic(v + shift, -40, 1/(3*scratch)) - a)/(1 + 2*exp(-((v + 50)/23)^2))
    b' = 0.3*(1 - b) - a*b
    climb' = PI/10
}
PROCEDURE by_hand() {
    LOCAL rest, k
    rest = fabs(v) + 1
    halvings = 0
    WHILE (rest > 3) {
        rest = rest/2
        halvings = halvings + 1
    }
    k = fmod(halvings, N)
    bins[k] = bins[k] + dt
    total = 0
    FROM i = 0 TO N - 1 { total = total + (i + 1)*bins[i] }
    v = v + 10
    look()
    if (v < -45) {
        VERBATIM
        return 0;
        ENDVERBATIM
    }
    held = held + (1 - exp(-dt/4))*(1 - held)
}
PROCEDURE look() { seen = v }
