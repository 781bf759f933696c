: One end of a gap junction, for run_neuron.py.
NEURON { POINT_PROCESS HalfGap  NONSPECIFIC_CURRENT i  RANGE g  POINTER peer }
PARAMETER { g = 0 (uS) }
ASSIGNED { v (mV)  peer (mV)  i (nA) }
BREAKPOINT { i = g*(v - peer) }
