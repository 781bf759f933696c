: Calcium in shells, with a buffer and a pump that carries current.
NEURON {
    SUFFIX shells
    USEION ca READ cai, ica WRITE cai, ica
    RANGE pumped, binding
}
DEFINE SHELLS 3
UNITS {
    FARADAY = (faraday) (10000 coulomb)
    PI = (pi) (1)
}
PARAMETER { sites = 0.02 }
ASSIGNED { diam (um) cai (mM) ica (mA/cm2) pumped (mA/cm2) before (mA/cm2) binding share[SHELLS] }
STATE { ca[SHELLS] (mM) free[SHELLS] (mM) bound[SHELLS] (mM) pump loaded pair (mM) }
INITIAL {
    FROM i = 0 TO SHELLS - 1 {
        share[i] = 0.02*(i + 1)
        ca[i] = cai
        free[i] = 0.01
        bound[i] = 0.001
    }
    pump = sites
    loaded = 0
    pumped = 0
}
BREAKPOINT {
    SOLVE scheme METHOD sparse
    before = pumped
    ica = pumped
}
KINETIC scheme {
    COMPARTMENT i, diam*diam*share[i] { ca free bound }
    COMPARTMENT PI*diam { pump loaded }
    ~ ca[0] << (-(ica - before)*PI*diam/(2*FARADAY))
    ~ ca[0] + pump <-> loaded (400, 2)
    ~ loaded <-> pump (30, 0)
    pumped = 2*FARADAY*(f_flux - b_flux)/(PI*diam)
    FROM i = 0 TO SHELLS - 2 {
        ~ ca[i] <-> ca[i + 1] (3*(i + 1), 3*(i + 1))
    }
    FROM i = 0 TO SHELLS - 1 {
        ~ ca[i] + free[i] <-> bound[i] (50*diam*diam*share[i], 0.1*diam*diam*share[i])
    }
    ~ 2 ca[2] <-> pair (20, 0.1)
    binding = f_flux
    CONSERVE pump + loaded = sites*PI*diam
    cai = ca[0]
}
