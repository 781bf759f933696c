: A current that jumps by an event's weight, and decays. A positive weight depolarises.
NEURON {
    POINT_PROCESS ExpCurrent
    NONSPECIFIC_CURRENT i
    RANGE tau
}
PARAMETER { tau = 5 (ms) <1e-9, 1e9> }
ASSIGNED { i (nA) }
STATE { input (nA) }
BREAKPOINT {
    SOLVE decay METHOD cnexp
    i = -input
}
DERIVATIVE decay { input' = -input/tau }
NET_RECEIVE(jump (nA)) { input = input + jump }
