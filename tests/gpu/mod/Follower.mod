: Relaxes towards whatever it points to, and takes that value at once on an event.
NEURON {
    POINT_PROCESS Follower
    POINTER leader
}
ASSIGNED { leader }
STATE { x }
INITIAL { x = leader }
BREAKPOINT { SOLVE follow METHOD cnexp }
DERIVATIVE follow { x' = (leader - x)/0.2 }
NET_RECEIVE(weight) { x = leader }
