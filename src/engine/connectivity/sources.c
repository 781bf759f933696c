#include "engine/connectivity/sources.h"

#include <stdlib.h>
#include <string.h>

#include "engine/connectivity/space.h"
#include "engine/connectivity/stream.h"
#include "engine/model/positions.h"

enum {
    MOST_BITS_PER_SOURCE = 256, /* Beyond that, reading the bits costs more than sorting. */
    MOST_WASTED_TRIALS = 4      /* About the cost of looking into a box's halves. */
};

void ax_source_list_release(ax_source_list *list)
{
    free(list->cell);
    free(list->sorting);
    free(list->is_taken);
    *list = (ax_source_list){0};
}

bool ax_excludes_self(const ax_projection *projection)
{
    return projection->from == projection->to && !projection->random->allows_self;
}

int32_t ax_count_candidates(const axil_model *model, const ax_projection *projection)
{
    int32_t n_from = model->populations[projection->from].count;
    return n_from - (n_from > 0 && ax_excludes_self(projection));
}

static inline bool append(ax_source_list *list, int32_t cell)
{
    if (!AX_RESERVE(list->cell, list->cell_capacity, (int64_t)list->count + 1))
        return false;
    list->cell[list->count++] = cell;
    return true;
}

static bool sort_sources(ax_source_list *list, int32_t limit)
{
    if (list->count < 2)
        return true;
    if (!AX_RESERVE(list->sorting, list->sorting_capacity, 2 * (int64_t)list->count))
        return false;
    for (int32_t i = 0; i < list->count; i++)
        list->sorting[i] = (ax_keyed){list->cell[i], i};
    ax_sort_by_key(list->sorting, list->sorting + list->count, list->count, limit);
    for (int32_t i = 0; i < list->count; i++)
        list->cell[i] = list->sorting[i].key;
    return true;
}

/* Independent trials of one probability. The failures before each success are geometric, so they
 * are skipped in one draw. */
typedef struct trials {
    double skip_scale;
    int32_t at, end; /* The last success, and the first index beyond the trials. */
} trials;

static trials start_trials(double probability, int32_t begin, int32_t end)
{
    return (trials){-1 / log1p(-probability), begin - 1, probability > 0 ? end : begin};
}

static inline bool next_success(trials *t, ax_stream *stream)
{
    double skipped = ax_draw_exponential(stream) * t->skip_scale;
    if (!(skipped < t->end - 1 - t->at))
        return false;
    t->at += 1 + (int32_t)skipped;
    return true;
}

static bool draw_by_probability(double probability, int32_t n_candidates, ax_stream *stream,
                                ax_source_list *list)
{
    for (trials t = start_trials(probability, 0, n_candidates); next_success(&t, stream);)
        if (!append(list, t.at))
            return false;
    return true;
}

/* Floyd's sampling, from Bentley, "A sample of brilliance" (1987). */
static bool draw_by_marking(int32_t in_degree, int32_t n_candidates, ax_stream *stream,
                            ax_source_list *list)
{
    int32_t n_words = n_candidates / 64 + 1;
    if (!AX_RESERVE(list->is_taken, list->taken_capacity, n_words))
        return false;
    uint64_t *is_taken = memset(list->is_taken, 0, (size_t)n_words * sizeof *is_taken);
    for (int32_t newest = n_candidates - in_degree; newest < n_candidates; newest++) {
        int32_t drawn = ax_draw_below(stream, newest + 1);
        int32_t taken = is_taken[drawn / 64] >> drawn % 64 & 1 ? newest : drawn;
        is_taken[taken / 64] |= UINT64_C(1) << taken % 64;
    }
    for (int32_t word = 0; word < n_words; word++)
        for (uint64_t bits = is_taken[word]; bits; bits &= bits - 1)
            list->cell[list->count++] = word * 64 + __builtin_ctzll(bits);
    return true;
}

static void drop_repeats(ax_source_list *list)
{
    int32_t n_kept = 1;
    for (int32_t i = 1; i < list->count; i++)
        if (list->cell[i] != list->cell[n_kept - 1])
            list->cell[n_kept++] = list->cell[i];
    list->count = n_kept;
}

static bool draw_by_in_degree(const ax_random_rule *rule, int32_t n_candidates, ax_stream *stream,
                              ax_source_list *list)
{
    if (!AX_RESERVE(list->cell, list->cell_capacity, rule->in_degree))
        return false;
    if (!rule->allows_repeats && n_candidates / MOST_BITS_PER_SOURCE < rule->in_degree)
        return draw_by_marking(rule->in_degree, n_candidates, stream, list);
    while (list->count < rule->in_degree) {
        while (list->count < rule->in_degree)
            list->cell[list->count++] = ax_draw_below(stream, n_candidates);
        if (!sort_sources(list, n_candidates))
            return false;
        if (!rule->allows_repeats)
            drop_repeats(list);
    }
    return true;
}

/* A search for the sources round one cell. */
typedef struct search {
    const ax_random_rule *rule;
    const ax_space *space;
    ax_position centre;
    int32_t excluded; /* A cell, or -1. */
    ax_stream *stream;
    ax_source_list *list;
} search;

static inline double probability_at(const ax_random_rule *rule, double distance_um)
{
    if (rule->falloff == AX_ENDS_AT_RADIUS)
        return distance_um <= rule->length_um ? rule->probability : 0;
    double x = distance_um / rule->length_um;
    return rule->probability * exp(rule->falloff == AX_FALLS_AS_GAUSSIAN ? -x * x / 2 : -x);
}

double ax_sample_probability(const axil_model *model, const ax_projection *projection)
{
    enum { N_PAIRS = 1 << 18, FEWEST_HITS = 100 };
    const ax_population *from = &model->populations[projection->from],
                        *to = &model->populations[projection->to];
    ax_stream stream = ax_stream_of(0, 0);
    double sum = 0;
    for (int32_t i = 0; i < N_PAIRS; i++) {
        const ax_position *source = &from->positions->at[ax_draw_below(&stream, from->count)];
        const ax_position *target = &to->positions->at[ax_draw_below(&stream, to->count)];
        sum += source == target
                   ? 0
                   : probability_at(projection->random, ax_distance_um(source, target));
    }
    return sum < FEWEST_HITS * projection->random->probability ? 0 : sum / N_PAIRS;
}

typedef struct bounds {
    double least, most;
} bounds;

static bounds bound_probability(const search *s, const ax_box *box)
{
    double near_um[3], far_um[3];
    for (int axis = 0; axis < 3; axis++) {
        double below_um = box->low.um[axis] - s->centre.um[axis];
        double above_um = s->centre.um[axis] - box->high.um[axis];
        near_um[axis] = AX_MAX(AX_MAX(below_um, above_um), 0);
        far_um[axis] = AX_MIN(below_um, above_um);
    }
    return (bounds){probability_at(s->rule, ax_length_um(far_um[0], far_um[1], far_um[2])),
                    probability_at(s->rule, ax_length_um(near_um[0], near_um[1], near_um[2]))};
}

/* Tries each cell with the box's highest probability, and keeps a success with the ratio of its
 * own to that. The product is exactly its own. */
static bool draw_in_box(const search *s, const ax_box *box, bounds probability)
{
    trials t = start_trials(probability.most, box->begin, box->end);
    while (next_success(&t, s->stream)) {
        const ax_located_cell *source = &s->space->cells[t.at];
        double needed = ax_draw_share(s->stream) * probability.most;
        bool is_kept = needed < probability.least ||
                       needed < probability_at(s->rule, ax_distance_um(&source->at, &s->centre));
        if (is_kept && source->cell != s->excluded && !append(s->list, source->cell))
            return false;
    }
    return true;
}

/* A box is drawn from as a whole once few of its trials, or at most half, would be wasted. No
 * tail is cut off: far boxes just take one draw each. */
static bool draw_by_distance(const search *s)
{
    int32_t waiting[AX_SPACE_DEPTH] = {1}, n_waiting = 1;
    while (n_waiting > 0) {
        int32_t index = waiting[--n_waiting];
        const ax_box *box = &s->space->boxes[index];
        bounds probability = bound_probability(s, box);
        double wasted = (probability.most - probability.least) * (box->end - box->begin);
        if (2 * index < s->space->n_boxes && wasted > MOST_WASTED_TRIALS &&
            2 * probability.least < probability.most) {
            waiting[n_waiting++] = 2 * index + 1;
            waiting[n_waiting++] = 2 * index;
        } else if (!draw_in_box(s, box, probability)) {
            return false;
        }
    }
    return true;
}

bool ax_draw_sources(const axil_model *model, const ax_projection *projection, int32_t cell,
                     ax_source_list *list)
{
    const ax_random_rule *rule = projection->random;
    ax_stream stream = ax_stream_of(rule->key, cell);
    bool excludes_self = ax_excludes_self(projection);
    list->count = 0;
    if (projection->rule == AX_RULE_DISTANCE) {
        const ax_population *from = &model->populations[projection->from];
        search s = {.rule = rule,
                    .space = from->positions->space,
                    .centre = model->populations[projection->to].positions->at[cell],
                    .excluded = excludes_self ? cell : -1,
                    .stream = &stream,
                    .list = list};
        return draw_by_distance(&s) && sort_sources(list, from->count);
    }
    int32_t n_candidates = ax_count_candidates(model, projection);
    bool drawn = projection->rule == AX_RULE_IN_DEGREE
                     ? draw_by_in_degree(rule, n_candidates, &stream, list)
                     : draw_by_probability(rule->probability, n_candidates, &stream, list);
    /* Candidates are numbered without the cell itself. */
    for (int32_t i = 0; excludes_self && i < list->count; i++)
        list->cell[i] += list->cell[i] >= cell;
    return drawn;
}
