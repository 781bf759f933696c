: Each evaluation of the equations counts a timer down, so their number and order both matter.
NEURON {
    SUFFIX countdown
    RANGE timer
}
ASSIGNED { v (mV) dt (ms) timer (ms) supply }
STATE { R G }
INITIAL { timer = 0 supply = 0 }
BREAKPOINT { SOLVE binding METHOD derivimplicit }
DERIVATIVE binding {
    timer = timer - dt
    if (timer < -2.01) { timer = 1.01 }
    if (timer > 0) { supply = 0.11 } else { supply = 0.1 }
    R' = supply*(1 - R) - 0.3*R
    G' = 0.1*R - 0.03*G
}
