: Reads each kind of ion, so that its values can be recorded.
NEURON {
    SUFFIX ions
    USEION na READ ena
    USEION k READ ek
    USEION ca READ eca
    USEION cl READ ecl VALENCE -1
    NONSPECIFIC_CURRENT i
}
ASSIGNED { ena ek eca ecl i }
BREAKPOINT { i = 1e-6*(ena + ek + eca + ecl) }
