: Tables so coarse that results depend on how they are built and read.
NEURON {
    SUFFIX tabled
    USEION na READ ena WRITE ina
    RANGE gbar, half, minf, bell
    GLOBAL factor, q10
}
PARAMETER {
    gbar = 0.002 (S/cm2)
    half = -40 (mV)
    q10 = 2
}
ASSIGNED { v (mV) celsius (degC) dt (ms) ena (mV) ina (mA/cm2) factor minf move[2] bell }
STATE { m h }
INCLUDE "shapes.inc"
INITIAL {
    rates(v)
    m = minf
    h = 1
}
BREAKPOINT {
    SOLVE advance
    ina = factor*gbar*m*h*(v - ena)
}
PROCEDURE advance() {
    rates(v)
    bell = hump(v)
    m = m + move[0]*(minf - m)
    h = h + move[1]*(1 - bell - h)*lowest(v)/recovery(v)
}
PROCEDURE rates(v (mV)) {
    TABLE minf, move DEPEND dt, celsius, half FROM -80 TO 0 WITH 8
    factor = q10^((celsius - 22)/10) : Not in the list.
    minf = logistic(v, half, 7)
    move[0] = 1 - exp(-dt*factor/(0.3 + minf))
    move[1] = 1 - exp(-dt*factor)
}
FUNCTION hump(x (mV)) {
    TABLE FROM -60 TO 20 WITH 5
    hump = exp(-((x + 20)/25)^2)
}
FUNCTION_TABLE recovery(v (mV)) (ms)
FUNCTION_TABLE lowest(v (mV))
