/* Lays out the instruments of one tile. */
#ifndef AX_BACKEND_COMMON_INSTRUMENTS_H
#define AX_BACKEND_COMMON_INSTRUMENTS_H

#include "backend/common/census.h"
#include "backend/common/meter.h"

/* Its arrays begin on cache lines. *out is NULL if the tile has none. False for lack of memory. */
bool ax_build_instruments(ax_tile_plan *plan, ax_arena *arena, ax_instruments **out);

#endif
