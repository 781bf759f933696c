: Follows a voltage elsewhere, adds to another mechanism's state, and notes when each block runs.
NEURON {
    POINT_PROCESS Electrode
    ELECTRODE_CURRENT i
    POINTER far, sink
    RANGE calls, smooth, at_start, after_start, before_current, before_step, after_solve, noise, stream
    RANDOM draws
}
PARAMETER { stream = 1 }
ASSIGNED { v (mV) i (nA) far (mV) sink calls smooth at_start after_start before_current before_step after_solve noise }
BEFORE INITIAL { at_start = v + 1 }
INITIAL {
    calls = 0
    smooth = at_start
    noise = 0
    random_setids(draws, stream, 2, 3)
    random_setseq(draws, 0)
}
AFTER INITIAL { after_start = smooth + far }
BEFORE BREAKPOINT { before_current = v + t }
AFTER SOLVE {
    after_solve = v + t
    sink = sink + 0.0001*dt*(1 + sin(t))
}
BEFORE STEP { before_step = v + t + noise }
BREAKPOINT {
    SOLVE shake
    : These remember both of the evaluations in a step.
    calls = calls + 1
    smooth = smooth + 0.02*(v - smooth)
    i = 0.002*(far - v) - 0.00002*smooth + 0.01*noise
}
PROCEDURE shake() {
    noise = 0.9*noise + 0.3*random_normal(draws)
    noise = noise + 0.1*random_uniform(draws, -1, 1)
}
