: Two pools and an ion that diffuse along the cable, fed by its voltage.
NEURON {
    SUFFIX spreading
    USEION x WRITE xi VALENCE 1
}
ASSIGNED { v (mV) diam (um) }
STATE { pool[2] (mM) xi (mM) idle (mM) }
INITIAL {
    pool[0] = diam
    pool[1] = 0
    xi = 1/diam
    idle = diam
}
BREAKPOINT { SOLVE scheme METHOD sparse }
KINETIC scheme {
    COMPARTMENT i, diam*diam*(i + 1) { pool }
    COMPARTMENT diam*diam { xi idle undeclared }
    LONGITUDINAL_DIFFUSION i, 40*diam*diam/(i + 1) { pool }
    LONGITUDINAL_DIFFUSION 25*diam*diam { xi idle }
    ~ pool[0] <-> pool[1] (0.5, 0.1)
    ~ xi << (0.01*(v + 65))
}
