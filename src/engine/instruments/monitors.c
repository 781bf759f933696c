/* Compiles a model's monitors. */
#include "engine/instruments/monitors.h"

#include <math.h>
#include <strings.h>

#include "backend/backend.h"

static axil_status want_columns(const ax_compiler *compiler, ax_monitor *monitor)
{
    axil_model *model = compiler->model;
    monitor->of_type = AX_NEW(&model->arena, ax_type_columns, compiler->description->n_cells);
    if (!monitor->of_type)
        return ax_out_of_memory(compiler->err);
    const ax_population *population = &model->populations[monitor->cells.populations[0]];
    int32_t count = monitor->cells.indices ? monitor->cells.count
                                           : AX_MIN(monitor->cells.count, population->n_cell_types);
    for (int32_t place = 0; place < count; place++) {
        int32_t index = ax_listed_cell(model, &monitor->cells, place).index;
        monitor->of_type[population->cell_types[index % population->n_cell_types]].is_wanted = true;
    }
    return AXIL_OK;
}

/* Some file systems would give both one file. */
static axil_status check_name(const ax_compiler *compiler, const ax_monitor_entry *entry)
{
    for (const ax_monitor_entry *other = compiler->description->monitors; other < entry; other++)
        if (strcasecmp(other->name, entry->name) == 0)
            return ax_fail(compiler->err, AXIL_E_INPUT,
                           "%s: differs from \"%s\" only in case; choose another name",
                           entry->cells.where, other->name);
    return AXIL_OK;
}

static axil_status warn_if_late(const ax_compiler *compiler, const ax_monitor_entry *entry)
{
    const ax_run_settings *run = &compiler->model->run;
    if (round(entry->times.start_ms / run->dt_ms) <= round(run->tstop_ms / run->dt_ms))
        return AXIL_OK;
    return ax_warn(&compiler->model->warnings, compiler->err,
                   "%s: %s.start: is %g ms, so there is no sample up to the tstop of %g ms",
                   compiler->description->origin, entry->cells.where, entry->times.start_ms,
                   run->tstop_ms);
}

static axil_status begin_monitor(const ax_compiler *compiler, const ax_monitor_entry *entry,
                                 ax_monitor *out)
{
    static const char *const sums[] = {
        [AX_OF_ELECTRODES] = "potential", [AX_OF_DIPOLE] = "dipole", [AX_OF_WEIGHTS] = "sum"};
    axil_model *model = compiler->model;
    AX_TRY(check_name(compiler, entry));
    AX_TRY(warn_if_late(compiler, entry));
    *out = (ax_monitor){.name = ax_arena_text(&model->arena, entry->name),
                        .kind = entry->kind,
                        .times = entry->times,
                        .electrodes = entry->electrodes,
                        .total_scale = 1};
    out->variable =
        ax_is_sum(out) ? sums[out->kind] : ax_arena_text(&model->arena, entry->variable.name);
    out->electrodes.at = AX_DUPLICATE(&model->arena, entry->electrodes.at, entry->electrodes.count);
    if (!out->name || !out->variable || !out->electrodes.at)
        return ax_out_of_memory(compiler->err);
    if (out->times.every_ms == 0)
        out->times.every_ms = model->run.sample_ms;
    AX_TRY(ax_compile_cell_list(compiler, &entry->cells, &out->cells));
    return ax_is_sum(out) ? AXIL_OK : want_columns(compiler, out);
}

axil_status ax_begin_monitors(ax_compiler *compiler)
{
    const ax_description *description = compiler->description;
    axil_model *model = compiler->model;
    ax_monitor *monitors = AX_NEW(&model->arena, ax_monitor, description->n_monitors);
    if (!monitors)
        return ax_out_of_memory(compiler->err);
    model->monitors = monitors;
    model->n_monitors = description->n_monitors;
    for (int32_t m = 0; m < model->n_monitors; m++)
        AX_TRY(begin_monitor(compiler, &description->monitors[m], &monitors[m]));
    return AXIL_OK;
}

static axil_status set_columns(const ax_compiler *compiler, const char *where, const char *key,
                               int64_t count, ax_monitor *monitor)
{
    if (count == 0)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s: has no columns, as it finds no cell or no such segment", where);
    if ((double)count * compiler->model->n_copies > INT32_MAX)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s: has %.0f columns, over all copies; expected at most %d", where,
                       (double)count * compiler->model->n_copies, INT32_MAX);
    monitor->n_columns = (int32_t)count;
    /* A row lies in a group's results and on its way out, with its probes or in limbs. */
    double bytes =
        ax_is_sum(monitor) ? 2 * sizeof(double) * AX_LIMBS : 3 * sizeof(double) + sizeof(ax_probe);
    return ax_demand_memory(compiler, (ax_need){AX_IN_SIMULATION,
                                                {(double)count, where, key},
                                                (double)count,
                                                "columns",
                                                bytes * (double)count,
                                                .is_for_each_copy = true});
}

/* Copies of a cell may share them. */
static axil_status require_weights(const ax_compiler *compiler, const ax_monitor *monitor,
                                   const char *where, const char *key, int32_t n_channels)
{
    double n_nodes = ax_count_listed_nodes(compiler->model, &monitor->cells);
    double count = n_nodes * ceil((double)n_channels / AX_BLOCK_CHANNELS) * AX_BLOCK_CHANNELS;
    return ax_demand_memory(compiler, (ax_need){AX_IN_SIMULATION,
                                                {count, where, key},
                                                count,
                                                "weights",
                                                .bytes = count * sizeof(double)});
}

static axil_status count_columns(const ax_compiler *compiler, const char *where,
                                 ax_monitor *monitor)
{
    axil_model *model = compiler->model;
    int64_t *first = AX_NEW(&model->arena, int64_t, (int64_t)monitor->cells.count + 1);
    if (!first)
        return ax_out_of_memory(compiler->err);
    monitor->first_column = first;
    for (int32_t place = 0; place < monitor->cells.count; place++) {
        const ax_type_columns *own =
            ax_columns_in(model, monitor, ax_listed_cell(model, &monitor->cells, place));
        first[place + 1] = first[place] + own->count;
        monitor->unit = monitor->unit ? monitor->unit : own->unit;
    }
    return set_columns(compiler, where, "population", first[monitor->cells.count], monitor);
}

/* Limbs lie on fixed grids, so weights in any unit are brought near 1. */
static double scale_of(const ax_segment_matrix *weights)
{
    double largest = 0;
    for (int64_t i = 0; i < weights->n_rows * weights->row_length; i++)
        largest = fmax(largest, fabs(weights->numbers[i]));
    return isnormal(largest) ? ldexp(1, ilogb(largest)) : 1;
}

static axil_status finish_monitor(const ax_compiler *compiler, const ax_monitor_entry *entry,
                                  ax_monitor *monitor)
{
    const char *where = entry->cells.where;
    if (!ax_is_sum(monitor))
        return count_columns(compiler, where, monitor);
    if (monitor->kind == AX_OF_WEIGHTS) {
        AX_TRY(require_weights(compiler, monitor, where, "weights", entry->weights.n_rows));
        AX_TRY(ax_compile_matrix(compiler, &monitor->cells, &entry->weights, where, "weights",
                                 &monitor->weights));
        monitor->total_scale = scale_of(&monitor->weights);
        return set_columns(compiler, where, "weights", monitor->weights.n_rows, monitor);
    }
    const bool is_dipole = monitor->kind == AX_OF_DIPOLE;
    monitor->unit = is_dipole ? "nA*um" : "mV";
    const char *key = is_dipole ? "dipole" : "electrodes";
    const int32_t n_channels = is_dipole ? 3 : monitor->electrodes.count;
    AX_TRY(require_weights(compiler, monitor, where, key, n_channels));
    AX_TRY(ax_check_places(compiler, &monitor->cells, where, key, !is_dipole));
    return set_columns(compiler, where, key, n_channels, monitor);
}

axil_status ax_finish_monitors(ax_compiler *compiler)
{
    for (int32_t m = 0; m < compiler->model->n_monitors; m++)
        AX_TRY(finish_monitor(compiler, &compiler->description->monitors[m],
                              (ax_monitor *)&compiler->model->monitors[m]));
    return AXIL_OK;
}
