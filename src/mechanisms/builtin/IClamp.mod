: One pulse of current into the cell.
NEURON {
    POINT_PROCESS IClamp
    ELECTRODE_CURRENT i
    RANGE del, dur, amp
}
PARAMETER { del (ms) dur (ms) amp (nA) }
ASSIGNED { i (nA) }
BREAKPOINT {
    i = 0
    if (del <= t && t < del + dur) { i = amp }
}
