/* What a call of axil_sim_get, axil_sim_set or axil_sim_inject names. Reading a selector checks
 * its form, its population and cells, and its projection; the names within a cell are checked by
 * whoever uses them. Messages begin "selector: <key>: ". */
#ifndef AX_ENGINE_ACCESS_SELECTOR_H
#define AX_ENGINE_ACCESS_SELECTOR_H

#include "engine/connectivity/connections.h"
#include "engine/model/naming.h"

typedef enum { AX_SELECTS_CELLS, AX_SELECTS_PROJECTION, AX_SELECTS_GLOBAL } ax_selector_kind;

typedef struct ax_selector {
    ax_arena arena; /* Also for whatever else lasts as long as the call. */
    ax_selector_kind kind;
    const char *variable; /* NULL if it is not given. */

    /* Values come for each of these, as the innermost index. NULL: all, or the one that a model
     * without an ensemble has. */
    int32_t n_copies;
    const int32_t *copies;

    int32_t projection;
    bool has_connections; /* Or else it means all of the projection's. */
    int32_t n_connections;
    const int64_t *connections;    /* Not negative, and not yet compared with their count. */
    const ax_mechanism *mechanism; /* The model's. */

    int32_t population; /* It may hold given trains. */
    int32_t n_cells;
    const int32_t *cells; /* NULL: all of the population's. */
    /* At most one of the next three is given. */
    ax_site_spec at; /* Its region is NULL if not. */
    ax_region_spec on;
    const char *of;
    int32_t site; /* With `of`; -1 for all of the label's. */
} ax_selector;

/* The caller releases out->arena, also after a failure. */
axil_status ax_read_selector(const axil_model *model, const char *json, ax_selector *out,
                             axil_error **err);

static inline int32_t ax_selected_copy(const ax_selector *selector, int32_t k)
{
    return selector->copies ? selector->copies[k] : k;
}

/* The i-th cell, in the k-th copy. */
static inline ax_cell_ref ax_selected_cell(const ax_selector *selector, int32_t i, int32_t k)
{
    return (ax_cell_ref){selector->population, selector->cells ? selector->cells[i] : i,
                         ax_selected_copy(selector, k)};
}

/* The label that `of` names in one cell type. It holds point processes, and has the `site`. */
axil_status ax_find_selected_label(const ax_selector *selector, const ax_cell_type *type,
                                   const ax_label **out, axil_error **err);

#define ax_refuse_selector(err, ...) ax_fail(err, AXIL_E_INPUT, "selector: " __VA_ARGS__)

#endif
