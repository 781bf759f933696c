/* Those of NMODL's own functions that it can express. Each joins a file when that first calls it.
 */
#include <string.h>

#include "mechanisms/compiler/functions.h"

#define FORMULA(name, arguments, value)                                                            \
    {                                                                                              \
        name, "FUNCTION " name arguments "{ " name " = " value "}"                                 \
    }
#define TWO_PI "6.283185307179586"

static const struct {
    const char *name, *text;
} formulas[] = {
    /* The Goldman-Hodgkin-Katz flux, with NEURON's series near zero. */
    {"nrn_ghk", "FUNCTION nrn_ghk(u, inside, outside, z) { LOCAL x, inward, outward\n"
                "    x = z*u/(1000*8.31446261815324*(celsius + 273.15)/96485.33212331001)\n"
                "    if (fabs(x) < 1e-4) { inward = 1 - x/2 outward = 1 + x/2 }\n"
                "    else { inward = x/(exp(x) - 1) outward = -x/(exp(-x) - 1) }\n"
                "    nrn_ghk = 0.001*z*96485.33212331001*(inside*outward - outside*inward) }"},
    FORMULA("factorial", "(n)", "tgamma(floor(n) + 1)"),
    FORMULA("gauss", "(x, mean, width)", "exp(-0.5*((x - mean)/width)^2)/(sqrt(" TWO_PI ")*width)"),
    FORMULA("poisson", "(k, mean)", "mean^k*exp(-mean)/tgamma(floor(k) + 1)"),
    FORMULA("hyperbol", "(x, top, half)", "top*x/(x + half)"),
    FORMULA("revhyperbol", "(x, top, half)", "top*half/(x + half)"),
    FORMULA("sigmoid", "(x, top, half, n)", "top*x^n/(x^n + half^n)"),
    FORMULA("revsigmoid", "(x, top, half, n)", "top*half^n/(x^n + half^n)"),
    FORMULA("harmonic", "(x, period, top, lead)", "top*sin(" TWO_PI "/period*(x + lead))"),
    FORMULA("step", "(x, lag, top)", "top*(x >= lag)"),
    FORMULA("pulse", "(x, lag, top, on)", "top*(x >= lag && x < lag + on)"),
    FORMULA("ramp", "(x, lag, top, rise)", "top*fmin(fmax((x - lag)/rise, 0), 1)"),
    FORMULA("perstep", "(x, lag, period, top)", "top*(x >= lag)*(floor((x - lag)/period) + 1)"),
    FORMULA("perpulse", "(x, lag, top, on, off)",
            "top*(x >= lag && fmod((x - lag)/(on + off), 1)*(on + off) < on)"),
    FORMULA("squarewave", "(x, period, top)", "top*(2*(fmod(x/period, 1) < 0.5) - 1)"),
    FORMULA("sawtooth", "(x, period, top)", "top*fmod(x/period, 1)"),
    FORMULA("revsawtooth", "(x, period, top)", "top*(1 - fmod(x/period, 1))"),
};

void ax_declare_formula(ax_symbols *symbols, const char *name)
{
    ax_unit *unit = symbols->unit;
    for (int i = 0; i < AX_COUNT_OF(formulas); i++) {
        if (strcmp(formulas[i].name, name) != 0)
            continue;
        ax_syntax *syntax = AX_SCRATCH(unit, ax_syntax, 1);
        axil_status status =
            ax_parse_nmodl(name, formulas[i].text, &unit->scratch, syntax, unit->err);
        if (status != AXIL_OK)
            ax_give_up(unit, status);
        ax_declare_routine(symbols, syntax->blocks);
    }
}
