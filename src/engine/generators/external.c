#include "engine/generators/external.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "engine/generators/generator.h"
#include "engine/model/names.h"
#include "engine/simulation/simulation.h"

static bool is_external(const ax_population *population)
{
    return population->generator && population->generator->kind == AX_EXTERNAL;
}

bool ax_list_externals(ax_externals *externals, const axil_model *model, ax_arena *arena,
                       int64_t step)
{
    if (externals->items)
        return true;
    int32_t count = 0;
    for (int32_t i = 0; i < model->n_populations; i++)
        count += is_external(&model->populations[i]);
    externals->items = AX_NEW(arena, ax_external, count);
    if (!externals->items)
        return false;
    for (int32_t i = 0; i < model->n_populations; i++)
        if (is_external(&model->populations[i]))
            externals->items[externals->count++] =
                (ax_external){.population = &model->populations[i], .asked_step = step};
    return true;
}

static int compare_with_name(const void *name, const void *external)
{
    return strcmp(name, ((const ax_external *)external)->population->name);
}

static axil_status refuse_population(const axil_model *model, const char *name, axil_error **err)
{
    ax_names names = AX_NAMES(model->populations, model->n_populations);
    if (ax_names_find(names, name) >= 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "population \"%s\" takes no generator; expected one with \"external\": true",
                       name);
    const char *nearest = ax_names_nearest(names, name);
    if (!nearest)
        return ax_fail(err, AXIL_E_INPUT, "there is no population \"%s\"", name);
    return ax_fail(err, AXIL_E_INPUT, "there is no population \"%s\"; the nearest is \"%s\"", name,
                   nearest);
}

axil_status axil_sim_set_generator(axil_sim *sim, const char *population,
                                   axil_generator_fn generate, void *context, axil_error **err)
{
    if (!sim || !population)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", __func__, sim ? "population" : "sim");
    if (sim->is_running)
        return ax_fail(err, AXIL_E_INPUT, "%s: called during a run", __func__);
    const ax_externals *externals = &sim->feed.externals;
    ax_external *external = bsearch(population, externals->items, (size_t)externals->count,
                                    sizeof *external, compare_with_name);
    if (!external)
        return refuse_population(sim->model, population, err);
    external->generate = generate;
    external->context = context;
    return AXIL_OK;
}

static axil_status check_spikes(const ax_externals *externals, const double *time_ms,
                                const int64_t *cell, int64_t count, axil_error **err)
{
    if (count < 0)
        return ax_fail(err, AXIL_E_INPUT, "count is %" PRId64 "; expected zero or more", count);
    if (count > 0 && (!time_ms || !cell))
        return ax_fail(err, AXIL_E_INPUT, "%s is NULL", time_ms ? "cell" : "time_ms");
    int32_t n_cells = externals->asked->population->count;
    for (int64_t i = 0; i < count; i++) {
        if (!(time_ms[i] >= externals->from_ms && time_ms[i] < externals->until_ms))
            return ax_fail(err, AXIL_E_INPUT,
                           "time %" PRId64 " is %.17g ms; expected one from %.17g ms up to, but "
                           "not with, %.17g ms",
                           i, time_ms[i], externals->from_ms, externals->until_ms);
        if (cell[i] < 0 || cell[i] >= n_cells)
            return ax_fail(err, AXIL_E_INPUT,
                           "cell %" PRId64 " is %" PRId64 ", but the population has %d, counted "
                           "from 0",
                           i, cell[i], n_cells);
    }
    return AXIL_OK;
}

static axil_status check_copies(const axil_model *model, const int64_t *copy, int64_t count,
                                axil_error **err)
{
    for (int64_t i = 0; copy && i < count; i++)
        if (copy[i] < 0 || copy[i] >= model->n_copies)
            return ax_fail(err, AXIL_E_INPUT,
                           "copy %" PRId64 " is %" PRId64 ", but the model has %d, counted from 0",
                           i, copy[i], model->n_copies);
    return AXIL_OK;
}

static axil_status add_spikes(const axil_sim *sim, const double *time_ms, const int64_t *cell,
                              const int64_t *copy, int64_t count, axil_error **err)
{
    ax_external *asked = sim->feed.externals.asked;
    AX_TRY(check_spikes(&sim->feed.externals, time_ms, cell, count, err));
    AX_TRY(check_copies(sim->model, copy, count, err));
    if (!AX_RESERVE(asked->spikes, asked->capacity, asked->count + count))
        return ax_out_of_memory(err);
    /* Adding zero turns -0 into 0, as reading a file does. */
    for (int64_t i = 0; i < count; i++)
        asked->spikes[asked->count++] =
            (ax_answer){time_ms[i] + 0.0, asked->population->first_source + (int32_t)cell[i],
                        copy ? (int32_t)copy[i] : AX_EVERY_COPY};
    return AXIL_OK;
}

axil_status axil_sim_emit(axil_sim *sim, const double *time_ms, const int64_t *cell,
                          const int64_t *copy, int64_t count, axil_error **err)
{
    if (!sim)
        return ax_fail(err, AXIL_E_INPUT, "%s: sim is NULL", __func__);
    ax_externals *externals = &sim->feed.externals;
    if (!externals->asked)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s: no generator is being asked; between runs, use axil_sim_inject",
                       __func__);
    /* The run must hear of a failure even if the generator does not pass it on. */
    if (externals->refusal == AXIL_OK)
        externals->refusal = add_spikes(sim, time_ms, cell, copy, count, &externals->reason);
    if (externals->refusal == AXIL_OK)
        return AXIL_OK;
    return ax_fail(err, externals->refusal, "the generator of \"%s\": %s",
                   externals->asked->population->name, axil_error_message(externals->reason));
}

static axil_status judge_answer(const ax_externals *externals, bool is_cancelled, axil_error **err)
{
    const char *name = externals->asked->population->name;
    if (externals->refusal != AXIL_OK)
        return ax_fail(err, externals->refusal, "the generator of \"%s\": %s", name,
                       axil_error_message(externals->reason));
    if (is_cancelled)
        return ax_fail(
            err, AXIL_E_CANCELLED,
            "the generator of \"%s\" cancelled the run, when asked for %.10g to %.10g ms", name,
            externals->from_ms, externals->until_ms);
    return AXIL_OK;
}

static axil_status ask(axil_sim *sim, ax_external *external, int64_t end_step, axil_error **err)
{
    ax_externals *externals = &sim->feed.externals;
    int64_t count_before = external->count;
    externals->asked = external;
    externals->from_ms = ax_time_of_step_ms(sim, external->asked_step);
    externals->until_ms = ax_time_of_step_ms(sim, end_step);
    int32_t result =
        external->generate(sim, externals->from_ms, externals->until_ms, external->context);
    axil_status status = judge_answer(externals, result != 0, err);
    axil_error_destroy(externals->reason);
    *externals = (ax_externals){.items = externals->items, .count = externals->count};
    if (status == AXIL_OK)
        external->asked_step = end_step;
    else
        external->count = count_before;
    return status;
}

static axil_status check_generators(const ax_externals *externals, axil_error **err)
{
    for (int32_t i = 0; i < externals->count; i++)
        if (!externals->items[i].generate)
            return ax_fail(err, AXIL_E_INPUT,
                           "population \"%s\" is external, and has no generator; set one with "
                           "axil_sim_set_generator in C or Simulation.set_generator in Python, or "
                           "give the population \"poisson\", \"regular\" or \"spikes\" instead",
                           externals->items[i].population->name);
    return AXIL_OK;
}

axil_status ax_ask_generators(axil_sim *sim, int64_t end_step, axil_error **err)
{
    const ax_externals *externals = &sim->feed.externals;
    int64_t period_steps = sim->settings.max_period_steps;
    if (externals->count == 0 || end_step <= sim->feed.fed_step)
        return AXIL_OK;
    AX_TRY(check_generators(externals, err));
    /* Cut at the periods, so that ranks which stopped asking at different times get the same
     * questions. */
    for (int64_t step = sim->feed.fed_step; step < end_step;) {
        step = AX_MIN(step - step % period_steps + period_steps, end_step);
        for (int32_t i = 0; i < externals->count; i++)
            if (externals->items[i].asked_step < step)
                AX_TRY(ask(sim, &externals->items[i], step, err));
    }
    return AXIL_OK;
}

void ax_drop_answers(ax_externals *externals, double end_ms)
{
    for (int32_t i = 0; i < externals->count; i++) {
        ax_external *external = &externals->items[i];
        int64_t n_kept = 0;
        for (int64_t k = 0; k < external->count; k++)
            if (external->spikes[k].time_ms >= end_ms)
                external->spikes[n_kept++] = external->spikes[k];
        external->count = n_kept;
    }
}

void ax_seek_externals(ax_externals *externals, int64_t step)
{
    for (int32_t i = 0; i < externals->count; i++) {
        ax_external *external = &externals->items[i];
        free(external->spikes);
        *external = (ax_external){.population = external->population,
                                  .generate = external->generate,
                                  .context = external->context,
                                  .asked_step = step};
    }
}
