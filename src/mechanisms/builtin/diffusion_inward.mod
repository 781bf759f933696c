: LONGITUDINAL_DIFFUSION is a backward Euler step on the tree of segments. This is its sweep from
: the tips inward: the model lists the instances in that order, and sets the pointers.
NEURON {
    SUFFIX diffusion_inward
    RANGE own_reach, parents_reach, gained_loss, gained_supply, alone, share
    POINTER amount, volume, rate, parents_volume, parents_rate, parents_loss, parents_supply
}
PARAMETER {
    : One over a segment's length times the distance to the other's middle; zero without a parent.
    own_reach (/um2)
    parents_reach (/um2)
}
ASSIGNED { amount volume rate parents_volume parents_rate parents_loss parents_supply }
STATE {
    gained_loss gained_supply : From the segments beyond.
    alone share : The new amount is alone + share * the parent's.
}
BREAKPOINT {
    LOCAL exchange, outward, inward, loss
    exchange = (rate + parents_rate)/2
    outward = own_reach*exchange/volume
    inward = parents_reach*exchange/parents_volume
    loss = 1/dt + gained_loss + outward
    alone = (amount/dt + gained_supply)/loss
    share = outward/loss
    parents_loss = parents_loss + inward*(1 - share)
    parents_supply = parents_supply + inward*alone
    gained_loss = 0
    gained_supply = 0
}
