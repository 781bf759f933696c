: The fourth-order Runge-Kutta method, on equations that depend on time.
NEURON {
    SUFFIX pendulum
    NONSPECIFIC_CURRENT i
}
ASSIGNED { v (mV) i (mA/cm2) }
STATE { p q }
INITIAL { p = 1 }
BREAKPOINT {
    SOLVE states METHOD runge
    i = 0.0001*p^2*(v + 77)
}
DERIVATIVE states {
    p' = q
    q' = -sin(p)*(1 + v/200) - 0.05*q + 0.2*cos(2*t)
}
