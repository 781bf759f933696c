: Nernst's equation. The catalogue gives each ion a copy, with that ion in the place of x.
NEURON {
    SUFFIX ion_nernst
    USEION x READ xi, xo WRITE ex VALENCE 1
}
UNITS {
    F = (faraday) (coulomb)
    R = (k-mole) (joule/degC)
}
PARAMETER { valence = 1 }
ASSIGNED { celsius (degC) xi (mM) xo (mM) ex (mV) }
INITIAL { balance() }
BEFORE BREAKPOINT { balance() }

: The limits are NEURON's.
PROCEDURE balance() {
    if (valence == 0) {
        ex = 0
    } else if (xi <= 0) {
        ex = 1e6
    } else if (xo <= 0) {
        ex = -1e6
    } else {
        ex = 1000*R*(celsius + 273.15)/F/valence*log(xo/xi)
    }
}
