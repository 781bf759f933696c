/* Draws the sources that a random rule connects to one cell. */
#ifndef AX_ENGINE_CONNECTIVITY_SOURCES_H
#define AX_ENGINE_CONNECTIVITY_SOURCES_H

#include "engine/connectivity/sort.h"
#include "engine/model/model.h"

/* Zero-initialised, it is empty. */
typedef struct ax_source_list {
    int32_t count;
    int32_t *cell; /* Rising. */
    ax_keyed *sorting;
    uint64_t *is_taken; /* A bit for each candidate. */
    int64_t cell_capacity, sorting_capacity, taken_capacity;
} ax_source_list;

void ax_source_list_release(ax_source_list *list);

/* Replaces what the list held. False if memory ran out. */
bool ax_draw_sources(const axil_model *model, const ax_projection *projection, int32_t cell,
                     ax_source_list *list);

/* Whether a random rule leaves each cell out of its own sources. */
bool ax_excludes_self(const ax_projection *projection);

/* How many cells a random rule can choose from. */
int32_t ax_count_candidates(const axil_model *model, const ax_projection *projection);

/* Of a rule by distance: the mean probability in a sample of pairs, which needs no search. Zero if
 * the sample is too small to tell. */
double ax_sample_probability(const axil_model *model, const ax_projection *projection);

#endif
