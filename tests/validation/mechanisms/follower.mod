: Injects a current that follows two pointees and the potassium outside. `charge` is a parameter
: that runs down.
NEURON {
    POINT_PROCESS Follower
    USEION k READ ko, ek
    ELECTRODE_CURRENT i
    POINTER first, second
    RANGE charge
    GLOBAL gain
}
PARAMETER {
    charge = 1
    gain = 1e-3 (nA)
}
ASSIGNED { ko (mM) ek (mV) i (nA) first second }
BREAKPOINT {
    SOLVE run_down
    i = gain * (first + second / 60 + charge + ko + ek / 80)
}
PROCEDURE run_down() { charge = 0.99 * charge }
