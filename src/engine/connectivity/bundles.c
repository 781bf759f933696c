#include "engine/connectivity/bundles.h"

#include <stdlib.h>

#include "engine/connectivity/values.h"
#include "engine/model/positions.h"

void ax_bundle_room_release(ax_bundle_room *room)
{
    ax_source_list_release(&room->sources);
    free(room->site);
    free(room->weight);
    free(room->delay_ms);
    *room = (ax_bundle_room){0};
}

static void point_at_edges(const ax_edges *edges, ax_bundle *b)
{
    b->first = edges->first[b->cell];
    b->count = (int32_t)(edges->first[b->cell + 1] - b->first);
    b->source = edges->source + b->first;
    b->site = edges->site ? edges->site + b->first : NULL;
    b->weight = edges->weight ? edges->weight + b->first : NULL;
    b->delay_ms = edges->delay_ms ? edges->delay_ms + b->first : NULL;
}

/* For the rules that draw nothing. */
static void follow_rule(const axil_model *model, ax_bundle *b)
{
    const ax_projection *p = b->projection;
    int32_t n_from = model->populations[p->from].count;
    if (p->rule == AX_RULE_EDGES) {
        point_at_edges(&p->edges, b);
    } else if (p->rule == AX_RULE_ALL) {
        b->count = n_from;
        b->stride = 1;
    } else if (p->rule == AX_RULE_ONE_TO_ONE) {
        b->count = 1;
        b->first = b->cell;
    } else {
        /* More sources than cells wrap round several times. */
        b->stride = model->populations[p->to].count;
        b->first = (b->cell + b->stride - p->shift) % b->stride;
        b->count = (int32_t)((n_from - b->first + b->stride - 1) / b->stride);
    }
}

double ax_expected_in_bundle(const axil_model *model, const ax_projection *projection, int32_t cell)
{
    if (projection->n_connections == 0)
        return 0;
    if (projection->random)
        return (double)projection->n_connections / model->populations[projection->to].count;
    ax_bundle b = {.projection = projection, .cell = cell};
    follow_rule(model, &b);
    return b.count;
}

static void conduct(const axil_model *model, const ax_bundle *b, double *delay_ms)
{
    const ax_projection *p = b->projection;
    const ax_position *from = model->populations[p->from].positions->at;
    const ax_position *to = &model->populations[p->to].positions->at[b->cell];
    const ax_distribution *d = p->drawn_delay;
    for (int32_t n = 0; n < b->count; n++) {
        double travel_ms = ax_distance_um(&from[ax_source_in(b, n)], to) / d->scale;
        delay_ms[n] = AX_MIN(d->least + travel_ms, d->most);
    }
}

/* Each part has a stream of its own, so it is the same whichever others are drawn. */
static bool draw_parts(const axil_model *model, int parts, ax_bundle_room *room, ax_bundle *b)
{
    const ax_projection *p = b->projection;
    if (p->site_choice && (parts & AX_WITH_SITES)) {
        if (!AX_RESERVE(room->site, room->site_capacity, b->count))
            return false;
        ax_draw_sites(p->site_choice, b->cell, b->sites->count, room->site, b->count);
        b->site = room->site;
    }
    if (p->drawn_weight && (parts & AX_WITH_WEIGHTS)) {
        if (!AX_RESERVE(room->weight, room->weight_capacity, b->count))
            return false;
        ax_draw_values(p->drawn_weight, b->cell, room->weight, b->count);
        b->weight = room->weight;
    }
    if (p->drawn_delay && (parts & AX_WITH_DELAYS)) {
        if (!AX_RESERVE(room->delay_ms, room->delay_capacity, b->count))
            return false;
        if (p->drawn_delay->kind == AX_DRAW_BY_DISTANCE)
            conduct(model, b, room->delay_ms);
        else
            ax_draw_values(p->drawn_delay, b->cell, room->delay_ms, b->count);
        b->delay_ms = room->delay_ms;
    }
    return true;
}

bool ax_expand_bundle(const axil_model *model, const ax_projection *projection, int32_t cell,
                      int parts, ax_bundle_room *room, ax_bundle *out)
{
    *out = (ax_bundle){.projection = projection, .cell = cell};
    if (projection->sites)
        out->sites = &projection->sites[cell % model->populations[projection->to].n_cell_types];
    if (projection->n_connections == 0)
        return true;
    if (projection->random) {
        if (!ax_draw_sources(model, projection, cell, &room->sources))
            return false;
        out->count = room->sources.count;
        out->source = room->sources.cell;
    } else {
        follow_rule(model, out);
    }
    return draw_parts(model, parts, room, out);
}
