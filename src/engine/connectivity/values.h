/* Draws the weights, delays and sites of one cell's connections. */
#ifndef AX_ENGINE_CONNECTIVITY_VALUES_H
#define AX_ENGINE_CONNECTIVITY_VALUES_H

#include "engine/description/wiring.h"
#include "engine/model/model.h"

/* For every kind but AX_DRAW_BY_DISTANCE. */
void ax_draw_values(const ax_distribution *distribution, int32_t cell, double *values,
                    int32_t count);

void ax_draw_sites(const ax_site_choice *choice, int32_t cell, int32_t n_sites, int32_t *sites,
                   int32_t count);

#endif
