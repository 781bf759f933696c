#include "engine/model/distances.h"

#include <math.h>

#include "support/memory.h"

static double middle_along_um(const ax_route *route, int32_t index)
{
    return (index + 0.5) / route->n_segments * route->length_um;
}

/* From the section's near end to the node of a position. */
static double node_along_um(const ax_route *route, double x)
{
    if (x <= 0 || x >= 1)
        return x * route->length_um;
    return middle_along_um(route, AX_MIN((int32_t)(x * route->n_segments), route->n_segments - 1));
}

static double distance_um(const ax_route *route, double along_um)
{
    return route->entry_distance_um + fabs(along_um - route->entry_along_um);
}

/* The first section need not be the root, so paths climb to the root and descend elsewhere. */
void ax_measure_routes(ax_route *routes, const int32_t *tree_order, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        routes[i].entry_along_um = i == 0 ? node_along_um(routes, 0.5) : 0;
        routes[i].entry_distance_um = i == 0 ? 0 : NAN;
    }
    for (const ax_route *route = routes; count > 0 && route->parent >= 0;) {
        ax_route *parent = &routes[route->parent];
        parent->entry_along_um = node_along_um(parent, route->parent_x);
        parent->entry_distance_um = distance_um(route, 0);
        route = parent;
    }
    for (int32_t i = 0; i < count; i++) {
        ax_route *route = &routes[tree_order[i]];
        if (!isnan(route->entry_distance_um))
            continue;
        const ax_route *parent = &routes[route->parent];
        route->entry_distance_um = distance_um(parent, node_along_um(parent, route->parent_x));
    }
}

double ax_segment_distance_um(const ax_route *route, int32_t index)
{
    return distance_um(route, middle_along_um(route, index));
}
