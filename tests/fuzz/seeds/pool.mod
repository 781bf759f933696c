: Reactions, arrays and systems of equations
DEFINE N 3
NEURON {
    SUFFIX pool
    USEION ca READ ica, cao WRITE cai VALENCE 2
}
PARAMETER { kf = 2 kb = 0.1 total = 1 }
ASSIGNED { ica cai cao diam share[N] }
STATE { c[N] free bound x y }
INITIAL {
    LOCAL k
    k = 0
    while (k < N) {
        share[k] = 1/(k + 1)
        k = k + 1
    }
    FROM i = 0 TO N - 1 BY 1 {
        c[i] = cai
    }
    SOLVE start
    SOLVE balance
    SOLVE scheme STEADYSTATE sparse
}
BREAKPOINT {
    SOLVE scheme METHOD sparse
}
KINETIC scheme {
    COMPARTMENT i, diam*share[i] {c}
    COMPARTMENT diam {free bound}
    ~ c[0] << (-ica)
    FROM i = 0 TO N - 2 {
        ~ c[i] <-> c[i + 1] (kf, kb)
    }
    ~ 2c[0] + free <-> bound (kf, kb)
    x = f_flux - b_flux
    ~ c[N/2] -> (kb)
    CONSERVE free + bound = total
    cai = c[0]
}
LINEAR start {
    ~ kf*free - kb*bound = 0
    ~ free + bound = total
}
NONLINEAR balance SOLVEFOR x, y {
    ~ x*x + y = 2
    ~ x = y
}
AFTER SOLVE {
    y = cao
}
