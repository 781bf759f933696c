: Reads each concentration.
NEURON {
    SUFFIX pools
    USEION na READ nai, nao
    USEION k READ ki, ko
    USEION ca READ cai, cao
    USEION cl READ cli, clo VALENCE -1
    NONSPECIFIC_CURRENT i
}
ASSIGNED { nai nao ki ko cai cao cli clo i }
BREAKPOINT { i = 1e-6*(nai + nao + ki + ko + cai + cao + cli + clo) }
