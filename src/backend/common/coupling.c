#include "backend/common/coupling.h"

#include <stdlib.h>

typedef struct ax_port_site {
    int32_t cell, node;
    int32_t end; /* In the spec. */
} ax_port_site;

static int compare_nodes(const void *left, const void *right)
{
    const ax_port_site *a = left, *b = right;
    return a->cell != b->cell ? a->cell - b->cell : a->node - b->node;
}

static int compare_ends(const void *left, const void *right)
{
    int order = compare_nodes(left, right);
    return order != 0 ? order
                      : ((const ax_port_site *)left)->end - ((const ax_port_site *)right)->end;
}

static bool begins_port(const ax_port_site *sorted, int32_t i)
{
    return i == 0 || compare_nodes(&sorted[i - 1], &sorted[i]) != 0;
}

static bool list_ports(const ax_group_spec *spec, const ax_port_site *sorted, ax_arena *arena,
                       ax_port_plan *out)
{
    for (int32_t i = 0; i < out->n_bridges; i++)
        out->n_ports += begins_port(sorted, i);
    ax_port_site *sites = AX_NEW(arena, ax_port_site, out->n_ports);
    ax_bridge *bridges = AX_NEW(arena, ax_bridge, out->n_bridges);
    out->ports = AX_NEW(arena, ax_port, out->n_ports);
    if (!sites || !bridges || !out->ports)
        return false;
    for (int32_t i = 0, port = -1; i < out->n_bridges; i++) {
        if (begins_port(sorted, i)) {
            sites[++port] = sorted[i];
            out->ports[port].first_bridge = i;
        }
        out->ports[port].n_bridges++;
    }
    for (int32_t i = 0; i < out->n_bridges; i++) {
        ax_junction_end end = spec->junction_ends[sorted[i].end];
        const ax_port_site wanted = {end.peer_cell, end.peer_node, 0};
        const ax_port_site *peer =
            bsearch(&wanted, sites, (size_t)out->n_ports, sizeof *sites, compare_nodes);
        bridges[i] = (ax_bridge){end.conductance_uS, (int)(peer - sites)};
    }
    out->sites = sites;
    out->bridges = bridges;
    return true;
}

static bool divide_among_tiles(const ax_tiling *tiling, ax_arena *arena, ax_port_plan *out)
{
    int32_t *first_port = AX_NEW(arena, int32_t, tiling->n_tiles + 1);
    bool *joins_next = AX_NEW(arena, bool, tiling->n_tiles);
    if (!first_port || !joins_next)
        return false;
    int32_t port = 0, bridge = 0, last_peer = -1;
    for (int32_t t = 0; t < tiling->n_tiles; t++) {
        for (; port < out->n_ports && out->sites[port].cell < tiling->first_cell[t + 1]; port++)
            for (int32_t n = 0; n < out->ports[port].n_bridges; n++, bridge++)
                last_peer = AX_MAX(last_peer, out->bridges[bridge].peer);
        first_port[t + 1] = port;
        joins_next[t] = last_peer >= port;
    }
    out->first_port = first_port;
    out->joins_next = joins_next;
    return true;
}

bool ax_find_coupling(const ax_group_spec *spec, const ax_tiling *tiling, ax_arena *arena,
                      ax_port_plan *out)
{
    *out = (ax_port_plan){.n_bridges = spec->n_junction_ends};
    if (out->n_bridges == 0)
        return true;
    ax_port_site *sorted = calloc((size_t)out->n_bridges, sizeof *sorted);
    if (!sorted)
        return false;
    for (int32_t i = 0; i < out->n_bridges; i++)
        sorted[i] = (ax_port_site){spec->junction_ends[i].cell, spec->junction_ends[i].node, i};
    qsort(sorted, (size_t)out->n_bridges, sizeof *sorted, compare_ends);
    bool listed = list_ports(spec, sorted, arena, out);
    free(sorted);
    return listed && divide_among_tiles(tiling, arena, out);
}

ax_port_range ax_place_ports(const ax_port_plan *coupling, const ax_tiling *tiling, int32_t tile,
                             const ax_placement *placement)
{
    if (coupling->n_ports == 0)
        return (ax_port_range){0, 0};
    ax_port_range own = {coupling->first_port[tile], coupling->first_port[tile + 1]};
    for (int32_t i = own.first; i < own.end; i++) {
        ax_port_site site = coupling->sites[i];
        coupling->ports[i].slot =
            ax_slot_of(placement, site.cell - tiling->first_cell[tile], site.node);
    }
    return own;
}
