/* Compiles all cell types in parallel, each with the records that read it. Neither the result
 * nor the order of warnings depends on the threads. */
#include <stdlib.h>
#include <string.h>

#include "engine/instruments/monitors.h"
#include "engine/model/cell_needs.h"
#include "engine/model/editor.h"
#include "engine/model/firing.h"
#include "support/pool.h"

/* A type with more segments and sites waits for a second round, until all are known to fit. */
enum { LARGEST_IN_FIRST_ROUND = 50000 };

typedef struct type_task {
    bool is_simulated, is_lowered;
    int32_t n_records;
    ax_draft_record *records;
    ax_warnings warnings;
} type_task;

typedef struct type_tasks {
    const ax_compiler *compiler;
    type_task *tasks;
    ax_type_size *sizes;
    ax_cell_type *types;
    bool is_second_round;
} type_tasks;

static axil_status find_recorded_cell(const ax_compiler *compiler, const ax_record_spec *spec,
                                      ax_trace *trace, int32_t *type)
{
    const char *where = spec->variable.where;
    int32_t index = 0;
    AX_TRY(ax_find_population(compiler, spec->population, where, "population", &index));
    const ax_population *population = &compiler->model->populations[index];
    if (population->n_cell_types == 0)
        return ax_fail(
            compiler->err, AXIL_E_INPUT,
            "%s.population: \"%s\" holds given spike trains; only simulated cells can be recorded",
            where, population->name);
    if (spec->cell >= population->count)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s.cell: there is no cell %d; \"%s\" has %d, counted from 0", where,
                       spec->cell, population->name, population->count);
    *type = population->cell_types[spec->cell % population->n_cell_types];
    trace->cell = population->first_cell + spec->cell;
    trace->record = trace->name = ax_arena_text(&compiler->model->arena, spec->name);
    trace->variable = ax_arena_text(&compiler->model->arena, spec->variable.name);
    return trace->name && trace->variable ? AXIL_OK : ax_out_of_memory(compiler->err);
}

static axil_status assign_records(ax_compiler *compiler, type_task *tasks)
{
    const ax_description *description = compiler->description;
    ax_trace *traces = AX_NEW(&compiler->model->arena, ax_trace, description->n_records);
    ax_draft_record *records = AX_NEW(&compiler->scratch, ax_draft_record, description->n_records);
    int32_t *type_of = AX_NEW(&compiler->scratch, int32_t, description->n_records);
    if (!traces || !records || !type_of)
        return ax_out_of_memory(compiler->err);
    compiler->model->n_traces = description->n_records;
    compiler->model->traces = traces;
    for (int32_t i = 0; i < description->n_records; i++) {
        AX_TRY(find_recorded_cell(compiler, &description->records[i], &traces[i], &type_of[i]));
        tasks[type_of[i]].n_records++;
    }
    for (int32_t type = 0; type < description->n_cells; type++) {
        tasks[type].records = records;
        records += tasks[type].n_records;
        tasks[type].n_records = 0;
    }
    for (int32_t i = 0; i < description->n_records; i++) {
        type_task *task = &tasks[type_of[i]];
        task->records[task->n_records++] =
            (ax_draft_record){.spec = &description->records[i], .trace = &traces[i]};
    }
    return AXIL_OK;
}

static axil_status measure(ax_draft *cell, ax_type_size *size)
{
    AX_TRY(ax_assemble_sections(cell));
    AX_TRY(ax_count_segments(cell));
    AX_TRY(ax_count_sites(cell));
    size->segments = cell->all_segments;
    size->sites = cell->all_sites;
    return AXIL_OK;
}

static axil_status run_passes(ax_draft *cell)
{
    AX_TRY(ax_paint_sections(cell));
    AX_TRY(ax_cut_sections(cell));
    AX_TRY(ax_check_varying_values(cell));
    AX_TRY(ax_place_labels(cell));
    AX_TRY(ax_check_firing(cell));
    AX_TRY(ax_aim_at_spike_source(cell));
    AX_TRY(ax_lower_cable(cell));
    AX_TRY(ax_list_instances(cell));
    AX_TRY(ax_fold_leaks(cell));
    AX_TRY(ax_mark_ions(cell));
    AX_TRY(ax_resolve_references(cell));
    AX_TRY(ax_resolve_monitors(cell));
    AX_TRY(ax_add_diffusion(cell));
    AX_TRY(ax_lower_ions(cell));
    AX_TRY(ax_lower_mechanisms(cell));
    AX_TRY(ax_lower_sources(cell));
    AX_TRY(ax_bind_references(cell));
    AX_TRY(ax_bind_monitors(cell));
    AX_TRY(ax_keep_naming(cell));
    return ax_keep_membrane(cell);
}

static axil_status list_monitors(const ax_compiler *compiler, int64_t type, ax_draft *cell)
{
    const axil_model *model = compiler->model;
    cell->monitors = AX_NEW(&cell->scratch, ax_draft_monitor, model->n_monitors);
    if (!cell->monitors)
        return ax_out_of_memory(cell->err);
    for (int32_t m = 0; m < model->n_monitors; m++)
        if (!ax_is_sum(&model->monitors[m]) && model->monitors[m].of_type[type].is_wanted)
            cell->monitors[cell->n_monitors++] =
                (ax_draft_monitor){.entry = &compiler->description->monitors[m],
                                   .columns = &model->monitors[m].of_type[type]};
    return AXIL_OK;
}

/* A cell's own capacitances and leaks are worked out again for the back end, unless junctions need
 * them. A few types are not worth that time. */
static bool keeps_membrane(const type_tasks *all, int64_t type)
{
    enum { FEW_TYPES = 4 };
    const ax_description *description = all->compiler->description;
    return description->n_cells <= FEW_TYPES || description->n_junction_sets > 0 ||
           !description->cells[type].morphology.where ||
           all->sizes[type].n_cells * all->compiler->model->n_copies > 1;
}

static axil_status lower_type(const type_tasks *all, int64_t index, ax_draft *cell)
{
    axil_model *model = all->compiler->model;
    AX_TRY(list_monitors(all->compiler, index, cell));
    axil_status status = run_passes(cell);
    if (status == AXIL_OK && model->ensemble)
        status = ax_check_varied_gradients(cell);
    if (status == AXIL_OK && model->ensemble)
        status = ax_vary_Ra(cell, model->n_copies);
    if (!cell->keeps_membrane) {
        ax_lowered_cell *lowered = &cell->type->lowered;
        lowered->capacitance_nF = lowered->leak_uS = lowered->leak_drive_nA = NULL;
        lowered->membrane_source = (ax_membrane_source){ax_fill_membrane, model, cell->type};
    }
    return status;
}

static axil_status compile_type(void *context, int64_t index, int worker, axil_error **err)
{
    const type_tasks *all = context;
    const ax_description *description = all->compiler->description;
    axil_model *model = all->compiler->model;
    type_task *task = &all->tasks[index];
    ax_type_size *size = &all->sizes[index];
    if (task->is_lowered)
        return AXIL_OK;
    ax_draft cell = {
        .spec = &description->cells[index],
        .origin = description->origin,
        .detector_labels = AX_NAMES(model->detector_labels, model->n_detector_labels),
        .catalogue = &model->catalogue,
        .run = &model->run,
        .is_simulated = task->is_simulated,
        .n_records = task->n_records,
        .records = task->records,
        .type = &all->types[index],
        .kept = &model->worker_arenas[worker],
        .keeps_membrane = keeps_membrane(all, index),
        .warnings = &task->warnings,
        .err = err,
    };
    axil_status status = measure(&cell, size);
    task->is_lowered =
        all->is_second_round || size->segments.size + size->sites.size <= LARGEST_IN_FIRST_ROUND;
    if (status == AXIL_OK && task->is_lowered)
        status = lower_type(all, index, &cell);
    ax_arena_release(&cell.scratch);
    return status;
}

/* If memory runs out, the types that were measured by then must explain it. */
static axil_status run_first_round(type_tasks *all, ax_pool *pool)
{
    ax_compiler quiet = *all->compiler;
    quiet.err = NULL;
    const int32_t n_types = quiet.model->n_cell_types;
    axil_status status = ax_pool_run(pool, n_types, compile_type, all, all->compiler->err);
    for (int32_t type = 0; status == AXIL_E_MEMORY && type < n_types; type++)
        if (all->sizes[type].segments.size > 0)
            (void)ax_require_cells(&quiet, &all->sizes[type]);
    return status;
}

static axil_status run_tasks(type_tasks *all, ax_pool *pool)
{
    axil_model *model = all->compiler->model;
    int32_t n_workers = pool ? ax_pool_size(pool) : 1;
    model->worker_arenas = AX_NEW(&model->arena, ax_arena, n_workers);
    if (!model->worker_arenas)
        return ax_out_of_memory(all->compiler->err);
    model->n_worker_arenas = n_workers;
    AX_TRY(run_first_round(all, pool));
    for (int32_t type = 0; type < model->n_cell_types; type++) {
        AX_TRY(ax_require_cells(all->compiler, &all->sizes[type]));
        all->is_second_round |= !all->tasks[type].is_lowered;
    }
    if (all->is_second_round)
        AX_TRY(ax_pool_run(pool, model->n_cell_types, compile_type, all, all->compiler->err));
    for (int32_t type = 0; type < model->n_cell_types; type++)
        AX_TRY(ax_require_lowered(all->compiler, &all->sizes[type], &all->types[type]));
    return ax_require_unlike_types(all->compiler, all->sizes);
}

static axil_status count_cells(const ax_compiler *compiler, const type_tasks *all)
{
    for (int32_t p = 0; p < compiler->description->n_populations; p++) {
        const ax_population_spec *spec = &compiler->description->populations[p];
        int32_t index = 0;
        AX_TRY(ax_find_population(compiler, spec->name, spec->where, "name", &index));
        const ax_population *population = &compiler->model->populations[index];
        for (int32_t k = 0; k < population->n_cell_types; k++) {
            all->tasks[population->cell_types[k]].is_simulated = true;
            ax_type_size *size = &all->sizes[population->cell_types[k]];
            size->n_cells += ax_count_cells_of_entry(population, k);
            size->count =
                ax_larger_factor(size->count, (ax_factor){population->count, spec->where, "count"});
        }
    }
    return AXIL_OK;
}

static int compare_warnings(const void *first, const void *second)
{
    char **a = *(char **const *)first, **b = *(char **const *)second;
    int by_text = strcmp(*a, *b);
    return by_text != 0 ? by_text : (a > b) - (a < b);
}

/* Types that share a morphology file repeat its warnings. This keeps the first of each. */
static axil_status remove_repeated_warnings(ax_compiler *compiler)
{
    ax_warnings *list = &compiler->model->warnings;
    char ***sorted = AX_NEW(&compiler->scratch, char **, list->count);
    if (!sorted)
        return ax_out_of_memory(compiler->err);
    for (int64_t i = 0; i < list->count; i++)
        sorted[i] = &list->messages[i];
    qsort((void *)sorted, (size_t)list->count, sizeof *sorted, compare_warnings);
    for (int64_t i = list->count - 1; i > 0; i--) {
        if (strcmp(*sorted[i - 1], *sorted[i]) == 0) {
            free(*sorted[i]);
            *sorted[i] = NULL;
        }
    }
    int64_t n_kept = 0;
    for (int64_t i = 0; i < list->count; i++) {
        if (list->messages[i])
            list->messages[n_kept++] = list->messages[i];
    }
    list->count = n_kept;
    return AXIL_OK;
}

static axil_status collect_warnings(ax_compiler *compiler, type_task *tasks)
{
    ax_warnings *list = &compiler->model->warnings;
    for (int32_t type = 0; type < compiler->model->n_cell_types; type++) {
        ax_warnings *own = &tasks[type].warnings;
        if (!AX_RESERVE(list->messages, list->capacity, list->count + own->count))
            return ax_out_of_memory(compiler->err);
        for (int64_t i = 0; i < own->count; i++)
            list->messages[list->count++] = own->messages[i];
        own->count = 0;
    }
    return remove_repeated_warnings(compiler);
}

axil_status ax_compile_cell_types(ax_compiler *compiler, int64_t threads)
{
    int32_t n_types = compiler->description->n_cells;
    type_tasks all = {
        .compiler = compiler,
        .tasks = AX_NEW(&compiler->scratch, type_task, n_types),
        .sizes = AX_NEW(&compiler->scratch, ax_type_size, n_types),
        .types = AX_NEW(&compiler->model->arena, ax_cell_type, n_types),
    };
    if (!all.tasks || !all.sizes || !all.types)
        return ax_out_of_memory(compiler->err);
    compiler->model->n_cell_types = n_types;
    compiler->model->cell_types = all.types;
    AX_TRY(assign_records(compiler, all.tasks));
    AX_TRY(count_cells(compiler, &all));

    ax_pool *pool = NULL;
    if (n_types > 1)
        AX_TRY(ax_pool_create(threads, &pool, compiler->err));
    axil_status status = run_tasks(&all, pool);
    ax_pool_destroy(pool);
    if (status == AXIL_OK)
        status = collect_warnings(compiler, all.tasks);
    for (int32_t type = 0; type < n_types; type++)
        ax_warnings_release(&all.tasks[type].warnings);
    return status;
}
