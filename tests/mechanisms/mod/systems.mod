: LINEAR and NONLINEAR blocks.
NEURON {
    SUFFIX systems
    NONSPECIFIC_CURRENT i
}
ASSIGNED { v (mV) i (mA/cm2) drive }
STATE { x u z r s }
INCLUDE "shapes.inc"
INITIAL {
    look()
    r = 1
    s = 1
    SOLVE balance
}
BREAKPOINT {
    SOLVE look
    SOLVE balance
    SOLVE crossing
    i = 0.0003*(x + r)*(v + 80)
}
PROCEDURE look() { drive = logistic(v, -45, 10) }
LINEAR balance {
    : The first equation lacks the first unknown, so the rows must be exchanged.
    ~ 2*u - z = drive
    ~ x + u + z = 1
    ~ (1 + drive)*x = 3*u + 0.1
}
NONLINEAR crossing {
    ~ r^2 + s^2 = 2 + drive
    ~ s = exp(r - 1)
}
