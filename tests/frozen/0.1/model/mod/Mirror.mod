: A current that follows two pointees, a table and an array.
NEURON {
    POINT_PROCESS Mirror
    NONSPECIFIC_CURRENT i
    POINTER far, other
    RANGE share
    GLOBAL gain
}
PARAMETER {
    gain = 1
    share[2]
}
ASSIGNED { v (mV) i (nA) far other }
FUNCTION_TABLE bend(v)
BREAKPOINT { i = gain*(share[0]*(v - far) + share[1]*other)*bend(v) }
