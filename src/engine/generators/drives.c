#include "engine/generators/drives.h"

#include <math.h>

#include "engine/connectivity/stream.h"
#include "engine/description/csv.h"
#include "engine/ensemble/ensemble.h"
#include "engine/model/targets.h"

static axil_status find_sites(const ax_drive_spec *spec, const ax_cell_type *type, ax_sites *sites,
                              axil_error **err)
{
    const ax_label *label = NULL;
    AX_TRY(ax_find_target(type, spec->where, spec->target, &label, err));
    if (label->mechanism->n_connection_values > 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s.target: \"%s\" in cell type \"%s\" (%s) keeps values for each "
                       "connection, and a drive has no connections; make a population with "
                       "\"%s\", and a projection from it, such as \"one_to_one\"",
                       spec->where, spec->target, type->name, label->mechanism->name,
                       ax_generator_name(spec->generator));
    *sites = label->sites;
    return AXIL_OK;
}

static axil_status resolve_sites(const ax_compiler *compiler, const ax_drive_spec *spec,
                                 ax_drive *drive)
{
    axil_model *model = compiler->model;
    const ax_population *to = &model->populations[drive->to];
    ax_sites *sites = AX_NEW(&model->arena, ax_sites, to->n_cell_types);
    if (!sites)
        return ax_out_of_memory(compiler->err);
    drive->sites = sites;
    for (int32_t i = 0; i < AX_MIN(to->n_cell_types, to->count); i++) {
        AX_TRY(find_sites(spec, ax_type_of(model, to, i), &sites[i], compiler->err));
        drive->n_sites += ((to->count - 1 - i) / to->n_cell_types + 1) * (int64_t)sites[i].count;
    }
    return AXIL_OK;
}

static axil_status check_spike(const ax_compiler *compiler, const ax_drive *drive,
                               const ax_site_spike *spike)
{
    const ax_population *to = &compiler->model->populations[drive->to];
    if (spike->cell >= to->count)
        return ax_fail(compiler->err, AXIL_E_INPUT, "cell is %d, but \"%s\" has %d, counted from 0",
                       spike->cell, to->name, to->count);
    int32_t n_sites = ax_driven_sites(compiler->model, drive, spike->cell)->count;
    if (spike->site >= n_sites)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "site is %d, but \"%s\" has %d in cell %d, counted from 0", spike->site,
                       drive->target_label, n_sites, spike->cell);
    return AXIL_OK;
}

static axil_status check_given(const ax_compiler *compiler, const ax_drive_spec *spec,
                               const ax_drive *drive)
{
    int32_t n_cells = compiler->model->populations[drive->to].count;
    if (spec->n_listed_trains >= 0 && spec->n_listed_trains != n_cells)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s.spikes: lists %d trains; expected one for each of the %d cells of "
                       "\"%s\", or one list of times for all",
                       spec->where, spec->n_listed_trains, n_cells, spec->to);
    for (int64_t row = 0; spec->table && row < spec->generator->n_spikes; row++) {
        if (check_spike(compiler, drive, &spec->generator->spikes[row]) == AXIL_OK)
            continue;
        ax_prefix_row(spec->table, spec->lines, row, compiler->err);
        ax_prefix_error(compiler->err, "%s.spikes: ", spec->where);
        return AXIL_E_INPUT;
    }
    return AXIL_OK;
}

static axil_status compile_copies(const ax_compiler *compiler, const ax_drive_spec *spec,
                                  uint64_t key, ax_drive *drive)
{
    axil_model *model = compiler->model;
    AX_TRY(ax_demand_memory(compiler, (ax_need){AX_IN_MODEL,
                                                {1, spec->where, "to"},
                                                1,
                                                "drives",
                                                sizeof(ax_drive) + sizeof(ax_generator),
                                                .is_for_each_copy = true}));
    ax_drive *of_copy = AX_NEW(&model->arena, ax_drive, model->n_copies);
    ax_generator *generators = AX_NEW(&model->arena, ax_generator, model->n_copies);
    if (!of_copy || !generators)
        return ax_out_of_memory(compiler->err);
    for (int32_t copy = 0; copy < model->n_copies; copy++) {
        const ax_drive_spec *own = spec->of_copy ? &spec->of_copy[copy] : spec;
        const ax_generator *generator = drive->generator;
        if (spec->of_copy) {
            AX_TRY(check_given(compiler, own, drive));
            generator = ax_compile_generator(own->generator, 0, &model->arena);
        }
        if (!generator)
            return ax_out_of_memory(compiler->err);
        generators[copy] = *generator;
        generators[copy].key = ax_key_in_trial(key, ax_trial_of(model, copy));
        of_copy[copy] = *drive;
        of_copy[copy].weight = own->weight;
        of_copy[copy].generator = &generators[copy];
    }
    drive->of_copy = of_copy;
    return AXIL_OK;
}

/* `n_drives_to` counts each population's drives so far. Keyed by that and by the population's name,
 * a drive keeps its trains whatever drives the others. */
static axil_status compile_drive(const ax_compiler *compiler, const ax_drive_spec *spec,
                                 uint32_t *n_drives_to, ax_drive *drive)
{
    axil_model *model = compiler->model;
    AX_TRY(ax_find_population(compiler, spec->to, spec->where, "to", &drive->to));
    if (model->populations[drive->to].n_cell_types == 0)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s.to: \"%s\" holds spike trains; only simulated cells can be driven",
                       spec->where, spec->to);
    uint64_t key = ax_stream_key(model->run.seed, AX_FOR_DRIVES, ax_number_of_name(spec->to));
    key = ax_stream_key(key, AX_FOR_DRIVES, n_drives_to[drive->to]++);
    drive->weight = spec->weight;
    drive->target_label = ax_arena_text(&model->arena, spec->target);
    drive->generator = ax_compile_generator(spec->generator, ax_key_in_trial(key, model->run.trial),
                                            &model->arena);
    if (!drive->target_label || !drive->generator)
        return ax_out_of_memory(compiler->err);
    AX_TRY(resolve_sites(compiler, spec, drive));
    AX_TRY(check_given(compiler, spec, drive));
    if (model->ensemble)
        AX_TRY(compile_copies(compiler, spec, key, drive));
    double n_cells = model->populations[drive->to].count;
    if (ax_is_endless(drive->generator) && !spec->of_copy)
        AX_TRY(ax_demand_memory(compiler, (ax_need){AX_IN_SIMULATION,
                                                    {n_cells, spec->where, "to"},
                                                    n_cells,
                                                    "driven cells",
                                                    AX_BYTES_PER_TRAIN * n_cells,
                                                    .is_for_each_copy = true}));
    if (drive->n_sites == 0)
        return ax_warn(&model->warnings, compiler->err, "%s: %s: drives no synapses",
                       compiler->description->origin, spec->where);
    return AXIL_OK;
}

axil_status ax_compile_drives(ax_compiler *compiler)
{
    axil_model *model = compiler->model;
    int32_t count = compiler->description->n_drives;
    ax_drive *drives = AX_NEW(&model->arena, ax_drive, count);
    uint32_t *n_drives_to = AX_NEW(&compiler->scratch, uint32_t, model->n_populations);
    int32_t *first = AX_NEW(&model->arena, int32_t, model->n_populations);
    if (!drives || !n_drives_to || !first)
        return ax_out_of_memory(compiler->err);
    for (int32_t i = 0; i < count; i++)
        AX_TRY(compile_drive(compiler, &compiler->description->drives[i], n_drives_to, &drives[i]));
    for (int32_t i = 0; i < model->n_populations; i++)
        first[i] = -1;
    for (int32_t i = count - 1; i >= 0; i--) {
        drives[i].next = first[drives[i].to];
        first[drives[i].to] = i;
    }
    model->first_drive = first;
    model->n_drives = count;
    model->drives = drives;
    return AXIL_OK;
}

double ax_drive_events_per_ms(const axil_model *model, int32_t population, int32_t cell)
{
    if (model->n_drives == 0)
        return 0;
    double duration_ms = fmax(model->run.tstop_ms, 1), n_events = 0;
    for (int32_t i = model->first_drive[population]; i >= 0; i = model->drives[i].next) {
        const ax_drive *drive = &model->drives[i];
        n_events += ax_driven_sites(model, drive, cell)->count *
                    ax_expected_spikes(drive->generator, 0, duration_ms);
    }
    return n_events / duration_ms;
}

static double peak_in_copy(const axil_model *model, int32_t copy)
{
    double peak = 0;
    for (int32_t i = 0; i < model->n_drives; i++) {
        const ax_drive *drive = ax_drive_in_copy(&model->drives[i], copy);
        peak += (double)drive->n_sites * ax_peak_spikes_per_ms(drive->generator);
    }
    for (int32_t i = 0; i < model->n_projections; i++) {
        const ax_projection *projection = &model->projections[i];
        const ax_generator *generator =
            ax_generator_in_copy(&model->populations[projection->from], copy);
        if (generator)
            peak += (double)projection->n_connections * ax_peak_spikes_per_ms(generator);
    }
    return peak;
}

double ax_peak_generated_events_per_ms(const axil_model *model)
{
    double peak = 0;
    for (int32_t copy = 0; copy < model->n_copies; copy++)
        peak += peak_in_copy(model, copy);
    return peak;
}
