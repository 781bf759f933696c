#include "engine/model/draws.h"

#include "engine/connectivity/stream.h"
#include "engine/model/rules.h"

static axil_status check_drawn_delay(const ax_compiler *compiler, const ax_projection_spec *spec,
                                     const ax_projection *projection)
{
    axil_model *model = compiler->model;
    if (spec->drawn_delay->kind == AX_DRAW_BY_DISTANCE)
        AX_TRY(ax_require_positions(compiler, spec, projection, "delay.velocity"));
    /* Spikes that are known in advance do not shorten the period. */
    if (model->populations[projection->from].n_cell_types == 0 ||
        projection->min_delay_ms >= 2 * model->run.dt_ms)
        return AXIL_OK;
    return ax_warn(&model->warnings, compiler->err,
                   "%s: %s.delay: can be as short as %g ms, so cells exchange spikes after every "
                   "step of %g ms; a higher \"min\" runs faster",
                   compiler->description->origin, spec->where, projection->min_delay_ms,
                   model->run.dt_ms);
}

static axil_status check_site_weights(const ax_compiler *compiler, const ax_projection_spec *spec,
                                      const ax_projection *projection)
{
    const ax_population *to = &compiler->model->populations[projection->to];
    for (int32_t i = 0; i < to->n_cell_types; i++) {
        int32_t n_sites = projection->sites[i].count;
        if (n_sites > 0 && n_sites != spec->n_site_weights)
            return ax_fail(compiler->err, AXIL_E_INPUT,
                           "%s.site.weights: has %d, but \"%s\" has %d in cell type \"%s\"; "
                           "expected one for each site",
                           spec->where, spec->n_site_weights, spec->target, n_sites,
                           ax_type_of(compiler->model, to, i)->name);
    }
    return AXIL_OK;
}

static bool tabulate_sites(const double *weights, int32_t count, ax_arena *arena,
                           ax_site_choice *out)
{
    double *share_up_to = AX_NEW(arena, double, count);
    int32_t *guide = AX_NEW(arena, int32_t, count);
    if (!share_up_to || !guide)
        return false;
    double sum = 0;
    for (int32_t i = 0; i < count; i++)
        share_up_to[i] = sum += weights[i];
    /* The last share is then exactly 1, which ends every search. */
    for (int32_t i = 0; i < count; i++)
        share_up_to[i] /= sum;
    for (int32_t k = 0, site = 0; k < count; k++) {
        while (share_up_to[site] <= (double)k / count)
            site++;
        guide[k] = site;
    }
    out->n_weights = count;
    out->share_up_to = share_up_to;
    out->guide = guide;
    return true;
}

static axil_status compile_site_choice(const ax_compiler *compiler, const ax_projection_spec *spec,
                                       uint64_t key, ax_projection *out)
{
    ax_arena *arena = &compiler->model->arena;
    ax_site_choice *choice = AX_NEW(arena, ax_site_choice, 1);
    if (!choice)
        return ax_out_of_memory(compiler->err);
    choice->key = key;
    out->site_choice = choice;
    if (spec->n_site_weights == 0)
        return AXIL_OK;
    if (!tabulate_sites(spec->site_weights, spec->n_site_weights, arena, choice))
        return ax_out_of_memory(compiler->err);
    return check_site_weights(compiler, spec, out);
}

axil_status ax_compile_draws(const ax_compiler *compiler, int32_t index, ax_projection *out)
{
    const ax_projection_spec *spec = &compiler->description->projections[index];
    uint64_t seed = compiler->model->run.seed, object = (uint64_t)index;
    AX_TRY(ax_keep_distribution(compiler, spec->drawn_weight,
                                ax_stream_key(seed, AX_FOR_WEIGHTS, object), &out->drawn_weight));
    AX_TRY(ax_keep_distribution(compiler, spec->drawn_delay,
                                ax_stream_key(seed, AX_FOR_DELAYS, object), &out->drawn_delay));
    if (spec->drawn_delay)
        AX_TRY(check_drawn_delay(compiler, spec, out));
    if (!spec->draws_sites)
        return AXIL_OK;
    return compile_site_choice(compiler, spec, ax_stream_key(seed, AX_FOR_SITES, object), out);
}
