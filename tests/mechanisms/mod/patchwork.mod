: Blocks that come twice, a LOCAL that hides a name, C that reaches past an argument, and SCoP's functions.
NEURON {
    SUFFIX patchwork
    NONSPECIFIC_CURRENT i
    RANGE outer, curves, waves, flux
}
ASSIGNED { v (mV) i (mA/cm2) outer curves waves flux gain }
INITIAL { gain = 2 }
INITIAL { gain = gain + 1 }
BREAKPOINT { i = gain*1e-4*(v + 60) }
LOCAL gain
BREAKPOINT {
    SOLVE sample
    gain = 0.5
    i = i*gain
}
PROCEDURE sample() {
    keep(7)
    curves = gauss(t, 2, 1) + poisson(3, t + 1) + hyperbol(t, 2, 1) + revhyperbol(t, 1, 3)
    curves = curves + sigmoid(t, 1, 2, 3) + revsigmoid(t, 2, 1, 2) + harmonic(t, 3, 1, 0.2)
    waves = step(t, 1.1, 1) + pulse(t, 2.1, 2, 1) + ramp(t, 0.6, 3, 2) + perstep(t, 0.3, 1.07, 0.4)
    waves = waves + perpulse(t, 0.3, 1, 0.53, 0.4) + squarewave(t, 1.13, 0.7)
    waves = waves + sawtooth(t, 1.21, 1) + revsawtooth(t, 0.83, 2)
    flux = nrn_ghk(v, 1e-4, 2, 2) + factorial(4)
    FROM j = 1 TO 5 {
        flux = flux + j
        if (j > t) {
            VERBATIM
            if (!cvode_active_) break;
            ENDVERBATIM
        }
    }
    flux = 2*flux
}
PROCEDURE keep(outer) {
    VERBATIM
    outer = _louter + v;
    if (v > 900) hoc_execerror("too high", 0);
    ENDVERBATIM
}
