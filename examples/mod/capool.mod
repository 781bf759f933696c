: Calcium in a shell under the membrane, which the current fills and pumps empty.
NEURON {
    SUFFIX capool
    USEION ca READ ica WRITE cai
    RANGE depth
    GLOBAL tau, rest
}
UNITS { F = (faraday) (coulomb) }
PARAMETER {
    depth = 1 (um)
    tau = 50 (ms)
    rest = 5e-5 (mM)
}
ASSIGNED { ica (mA/cm2) }
STATE { cai (mM) }

INITIAL { cai = rest }
BREAKPOINT { SOLVE pool METHOD cnexp }
DERIVATIVE pool { cai' = -(10000)*ica/(2*F*depth) + (rest - cai)/tau }
