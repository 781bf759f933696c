/* Lays out a census's mailboxes. */
#include "backend/common/columns.h"

/* Where an instance's connections lie among the group's kept ones. */
typedef struct kept_range {
    int32_t first, count;
} kept_range;

static kept_range connections_of(const ax_tile_plan *plan, const ax_instances *own, int32_t cell,
                                 int32_t instance)
{
    if (!plan->spec->first_kept || own->first_target < 0)
        return (kept_range){0};
    const int32_t *first =
        plan->spec->first_kept + plan->first_target[cell] + own->first_target + instance;
    return (kept_range){first[0], first[1] - first[0]};
}

static int capacity_of(const ax_tile_plan *plan, const ax_instances *own, kept_range kept)
{
    if (!own->mechanism->sends_to_itself)
        return 0;
    int64_t shares = own->mechanism->is_artificial ? 2 : (int64_t)kept.count + 1;
    shares = AX_MAX(shares, plan->settings->spare_shares / own->count);
    return (int)AX_MIN(plan->settings->self_event_room * shares, INT32_MAX);
}

typedef struct totals {
    int64_t n_rows, n_events;
} totals;

/* Only counts, if `mail` is NULL. Padding shares row 0. */
static totals place_boxes(const ax_tile_plan *plan, const ax_census *census, ax_mailboxes *mail)
{
    totals sum = {.n_rows = 1};
    for (int32_t c = 0; c < plan->placement.n_cells; c++) {
        const ax_instances *own = census->of_cell[c];
        for (int32_t i = 0; own && i < own->count; i++) {
            kept_range kept = connections_of(plan, own, c, i);
            ax_mailbox box = {.first_event = sum.n_events,
                              .first_row = sum.n_rows,
                              .capacity = capacity_of(plan, own, kept),
                              .n_connections = kept.count};
            sum.n_events += box.capacity;
            sum.n_rows += (int64_t)kept.count + 1;
            if (!mail)
                continue;
            *ax_mailbox_at(mail, census->position[census->first[c] + i]) = box;
            double *weights = AX_MAIL(double, mail, weights) + box.first_row;
            for (int32_t k = 0; k < kept.count; k++)
                weights[k] = plan->spec->kept_weights[kept.first + k];
        }
    }
    return sum;
}

/* Gives the array's offset. Each begins on a cache line, so due times can be read as vectors. */
static int64_t add_array(int64_t *n_bytes, int64_t count, size_t element_bytes)
{
    int64_t offset = (*n_bytes + AX_CACHE_LINE_BYTES - 1) & -(int64_t)AX_CACHE_LINE_BYTES;
    *n_bytes = offset + count * (int64_t)element_bytes;
    return offset;
}

ax_mailboxes *ax_build_mailboxes(const ax_tile_plan *plan, const ax_census *census,
                                 int64_t n_positions, ax_arena *arena)
{
    totals sum = place_boxes(plan, census, NULL);
    ax_mailboxes header = {.n_values = census->mechanism->n_connection_values};
    const int64_t beyond_any_memory = (int64_t)1 << 48;
    if (sum.n_events > beyond_any_memory || header.n_values > beyond_any_memory / sum.n_rows)
        return NULL;
    int64_t n_bytes = sizeof header;
    header.due_ms = add_array(&n_bytes, n_positions, sizeof(double));
    header.boxes = add_array(&n_bytes, n_positions, sizeof(ax_mailbox));
    header.weights = add_array(&n_bytes, sum.n_rows, sizeof(double));
    header.values = add_array(&n_bytes, sum.n_rows * header.n_values, sizeof(double));
    header.events = add_array(&n_bytes, sum.n_events, sizeof(ax_self_event));
    header.n_bytes = n_bytes;
    ax_mailboxes *mail = ax_arena_array(arena, n_bytes, 1, AX_CACHE_LINE_BYTES);
    if (mail) {
        *mail = header;
        place_boxes(plan, census, mail);
    }
    return mail;
}
