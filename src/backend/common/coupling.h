/* Turns a group's junction ends into ports, and finds the tiles that must keep step. */
#ifndef AX_BACKEND_COUPLING_H
#define AX_BACKEND_COUPLING_H

#include "backend/common/ports.h"
#include "backend/common/tiling.h"

/* Zero-initialised, this has no junctions. */
typedef struct ax_port_plan {
    int32_t n_ports, n_bridges;
    ax_port *ports; /* By cell and node. */
    const ax_bridge *bridges;
    const struct ax_port_site *sites;
    const int32_t *first_port; /* n_tiles + 1 entries. */
    /* By tile: a junction joins this or an earlier tile to a later one. */
    const bool *joins_next;
} ax_port_plan;

/* False for lack of memory. */
bool ax_find_coupling(const ax_group_spec *spec, const ax_tiling *tiling, ax_arena *arena,
                      ax_port_plan *out);

typedef struct ax_port_range {
    int32_t first, end;
} ax_port_range;

/* Gives a tile's ports their slots. */
ax_port_range ax_place_ports(const ax_port_plan *coupling, const ax_tiling *tiling, int32_t tile,
                             const ax_placement *placement);

#endif
