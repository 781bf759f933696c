: The second sweep of LONGITUDINAL_DIFFUSION, from the root outward.
NEURON {
    SUFFIX diffusion_outward
    POINTER amount, parents_amount, alone, share
}
ASSIGNED { amount parents_amount alone share }
BREAKPOINT { amount = alone + share*parents_amount }
