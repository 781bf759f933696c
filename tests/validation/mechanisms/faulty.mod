: Does one wrong thing at time `when`. The tests find the line to blame by its comment.
NEURON {
    POINT_PROCESS Faulty
    RANGE misdeed, when, count
}
PARAMETER {
    misdeed = 0
    when = 1 (ms)
    count = 3
}
ASSIGNED {
    square
    factor
    turns
    slots[3]
}
STATE { x y }
INITIAL {
    x = 1
    square = 1
    factor = 1
    net_send(when, 2)
}
BREAKPOINT {
    SOLVE root : misdeed 1
    SOLVE ratio : misdeed 2
}
NONLINEAR root { ~ x * x = square }
LINEAR ratio { ~ factor * y = 1 }
NET_RECEIVE(w) {
    if (flag == 2) {
        if (misdeed == 1) { square = -2 }
        if (misdeed == 2) { factor = 0 }
        if (misdeed == 3) { slots[count] = 1 } : misdeed 3
        WHILE (misdeed == 4) { turns = turns + 1 } : misdeed 4
        if (misdeed == 5) { net_send(-count, 3) } : misdeed 5
        if (misdeed == 6) { net_event(t - count) } : misdeed 6
        if (misdeed == 7) { net_move(t + 1) } : misdeed 7
        if (misdeed == 8) { FROM i = 1 TO 500 * count { net_send(1, 3) } } : misdeed 8
        if (misdeed == 9) { net_send(0, 2) }
    }
}
