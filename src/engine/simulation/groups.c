/* Sets up a simulation's groups: their cells, probes, connections and tasks. */
#include <inttypes.h>

#include "engine/connectivity/stream.h"
#include "engine/simulation/copies.h"
#include "engine/simulation/instruments.h"
#include "engine/simulation/partition.h"

/* CUDA's default. More streams than this would wait behind each other. */
enum { DEVICE_QUEUES = 8 };

/* So many copies fill the rows of a tile on any processor. */
enum { ROW_OF_COPIES = 16 };

typedef struct setup {
    axil_sim *sim;
    ax_arena scratch;
    const ax_share *share;
    ax_partition partition;
    ax_incoming incoming;
} setup;

/* Where there are fewer circuits than groups wanted, their copies are divided too. */
static int32_t copies_per_group(const setup *set, int n_wanted)
{
    int32_t n_slices = (n_wanted - 1) / AX_MAX(set->partition.n_groups, 1) + 1;
    int32_t count = (set->share->n_copies - 1) / n_slices + 1;
    return count <= ROW_OF_COPIES ? count : (count + ROW_OF_COPIES - 1) & -ROW_OF_COPIES;
}

static bool assign_copies(const setup *set, ax_circuit *circuit, int32_t per_group,
                          ax_cell_place *places)
{
    axil_sim *sim = set->sim;
    circuit->groups = sim->groups + sim->n_groups;
    for (int32_t done = 0; done < set->share->n_copies; done += per_group, circuit->n_groups++) {
        int32_t g = sim->n_groups++;
        ax_group *group = &sim->groups[g];
        group->circuit = circuit;
        group->copies.first = set->share->first_copy + done;
        group->copies.count = AX_MIN(per_group, set->share->n_copies - done);
        if (!ax_spread_cells(sim->model, &group->arena, group))
            return false;
        for (int32_t i = 0; i < group->n_cells; i++)
            places[ax_serial_of_cell(sim->model, group->cells[i])] =
                (ax_cell_place){g - AX_ELSEWHERE, i};
    }
    return true;
}

static axil_status assign_cells(const setup *set, int n_wanted, axil_error **err)
{
    axil_sim *sim = set->sim;
    const ax_partition *partition = &set->partition;
    int32_t per_group = copies_per_group(set, n_wanted);
    int64_t n_slices = (set->share->n_copies - 1) / per_group + 1;
    ax_cell_place *places = AX_NEW(&sim->arena, ax_cell_place, ax_count_serials(sim->model));
    sim->circuits = AX_NEW(&sim->arena, ax_circuit, partition->n_groups);
    sim->groups = AX_NEW(&sim->arena, ax_group, partition->n_groups * n_slices);
    if (!places || !sim->circuits || !sim->groups)
        return ax_out_of_memory(err);
    sim->n_circuits = partition->n_groups;
    sim->sparse_places = places;
    for (int32_t c = 0; c < sim->n_circuits; c++) {
        sim->circuits[c].cells = partition->cells + partition->first_cell[c];
        sim->circuits[c].n_cells = partition->first_cell[c + 1] - partition->first_cell[c];
        if (!assign_copies(set, &sim->circuits[c], per_group, places))
            return ax_out_of_memory(err);
    }
    return AXIL_OK;
}

/* The traces that need a probe here, keyed by group, and sorted by that and their cell. */
static ax_keyed *order_traces(setup *set, int32_t *count)
{
    const axil_sim *sim = set->sim;
    const axil_model *model = sim->model;
    ax_keyed *traces = AX_NEW(&set->scratch, ax_keyed, 2 * (int64_t)model->n_traces);
    if (!traces)
        return NULL;
    *count = 0;
    for (int32_t i = 0; i < model->n_traces; i++) {
        ax_cell_place place = ax_place_of_trace(sim, &model->traces[i]);
        if (!model->traces[i].is_constant && place.group != AX_ELSEWHERE)
            traces[(*count)++] = (ax_keyed){place.index, i};
    }
    ax_sort_by_key(traces, traces + *count, *count, ax_count_serials(model));
    for (int32_t i = 0; i < *count; i++)
        traces[i].key = ax_place_of_trace(sim, &model->traces[traces[i].index]).group;
    ax_sort_by_key(traces, traces + *count, *count, sim->n_groups);
    return traces;
}

static axil_status assign_probes(setup *set, axil_error **err)
{
    axil_sim *sim = set->sim;
    int32_t n_probes = 0;
    const ax_keyed *traces = order_traces(set, &n_probes);
    ax_probe *probes = AX_NEW(&sim->arena, ax_probe, n_probes);
    int32_t *probe_trace = AX_NEW(&sim->arena, int32_t, n_probes);
    if (!traces || !probes || !probe_trace)
        return ax_out_of_memory(err);
    for (int32_t g = 0, probe = 0; g < sim->n_groups; g++) {
        ax_group *group = &sim->groups[g];
        group->probes = probes + probe;
        group->probe_trace = probe_trace + probe;
        for (; probe < n_probes && traces[probe].key == g; probe++) {
            const ax_trace *trace = &sim->model->traces[traces[probe].index];
            probes[probe] = (ax_probe){ax_place_of_trace(sim, trace).index, trace->observable};
            probe_trace[probe] = traces[probe].index;
            group->n_probes++;
        }
    }
    return AXIL_OK;
}

static axil_status check_targets(const axil_model *model, const ax_group *group, axil_error **err)
{
    int64_t n_targets = 0;
    for (int32_t i = 0; i < group->n_cells; i++)
        n_targets += ax_type_of_cell(model, group->cells[i])->lowered.n_targets;
    if (n_targets <= INT32_MAX)
        return AXIL_OK;
    return ax_fail(err, AXIL_E_INPUT,
                   "populations: a group of %d cells has %" PRId64
                   " synapses; expected at most %d, so choose "
                   "a smaller group size",
                   group->n_cells, n_targets, INT32_MAX);
}

axil_status ax_make_group_spec(const axil_sim *sim, const ax_group *group, ax_arena *scratch,
                               ax_group_spec *out, axil_error **err)
{
    const ax_lowered_cell **cells = AX_NEW(scratch, const ax_lowered_cell *, group->n_cells);
    ax_stream_keys *keys = AX_NEW(scratch, ax_stream_keys, group->n_cells);
    if (!cells || !keys)
        return ax_out_of_memory(err);
    for (int32_t i = 0; i < group->n_cells; i++) {
        cells[i] = ax_present_cell(sim, group->cells[i]);
        const ax_cell_ref cell = group->cells[i];
        uint64_t name = ax_number_of_name(sim->model->populations[cell.population].name);
        keys[i] = (ax_stream_keys){(uint32_t)(name ^ (name >> 32)), cell.index,
                                   ax_trial_of(sim->model, cell.copy)};
    }
    *out = (ax_group_spec){.n_cells = group->n_cells,
                           .cells = cells,
                           .stream_keys = keys,
                           .n_probes = group->n_probes,
                           .probes = group->probes,
                           .instruments = group->instruments,
                           .n_connections =
                               (int64_t)group->circuit->connections.count * group->copies.count};
    return AXIL_OK;
}

static axil_status lower_group(const axil_sim *sim, ax_group *group, ax_arena *scratch,
                               axil_error **err)
{
    ax_group_spec spec;
    AX_TRY(ax_make_group_spec(sim, group, scratch, &spec, err));
    AX_TRY(ax_list_junction_ends(sim->model, group->cells, scratch, &spec, err));
    if (!ax_spread_kept(sim->model, group, scratch, &spec))
        return ax_out_of_memory(err);
    ax_backend_failure failure = {0};
    if (!sim->backend->create_group(sim->context, &spec, &group->lowered, &group->layout, &failure))
        return ax_backend_error(sim, &failure, err);
    return AXIL_OK;
}

static axil_status connect_circuit(const setup *set, ax_circuit *circuit, axil_error **err)
{
    const axil_model *model = set->sim->model;
    for (int32_t g = 0; g < circuit->n_groups; g++)
        AX_TRY(check_targets(model, &circuit->groups[g], err));
    AX_TRY(ax_connect_cells(model, &set->incoming, circuit->cells, circuit->n_cells,
                            &circuit->connections, err));
    circuit->connections.first_copy = set->share->first_copy;
    circuit->connections.n_copies = set->share->n_copies;
    return AXIL_OK;
}

static axil_status connect_shared_circuit(void *context, int64_t task, int worker, axil_error **err)
{
    (void)worker;
    const setup *set = context;
    ax_circuit *circuit = &set->sim->circuits[task];
    return circuit->n_groups > 1 ? connect_circuit(set, circuit, err) : AXIL_OK;
}

static void release_kept(ax_circuit *circuit)
{
    ax_arena_release(&circuit->connections.kept.arena);
    circuit->connections.kept = (ax_kept_connections){0};
}

static axil_status build_group(void *context, int64_t task, int worker, axil_error **err)
{
    (void)worker;
    const setup *set = context;
    const axil_sim *sim = set->sim;
    ax_group *group = &sim->groups[task];
    ax_circuit *circuit = group->circuit;
    /* Connections first: the back end can then reuse the memory that sorting them needed. */
    if (circuit->n_groups == 1)
        AX_TRY(connect_circuit(set, circuit, err));
    if (!ax_spread_targets(sim->model, &group->arena, group) || !ax_equip_group(sim, group) ||
        !ax_calendar_init(&group->calendar, &circuit->connections, sim->settings.dt_ms,
                          sim->settings.exact_timing, sim->settings.max_period_steps))
        return ax_out_of_memory(err);
    group->calendar.copies = group->copies;
    ax_arena scratch = {0};
    axil_status status = lower_group(sim, group, &scratch, err);
    ax_arena_release(&scratch);
    if (circuit->n_groups == 1)
        release_kept(circuit);
    return status;
}

/* Preparing comes first in a group, which leaves the tiles to even out the end of a period. */
static axil_status list_tasks(axil_sim *sim, axil_error **err)
{
    int64_t n_tasks = 0;
    for (int32_t g = 0; g < sim->n_groups; g++)
        n_tasks += 1 + (int64_t)sim->groups[g].layout.n_host_tasks;
    ax_task *tasks = AX_NEW(&sim->arena, ax_task, n_tasks);
    if (!tasks)
        return ax_out_of_memory(err);
    for (int32_t g = 0; g < sim->n_groups; g++)
        for (int32_t i = AX_PREPARE_TASK; i < sim->groups[g].layout.n_host_tasks; i++)
            tasks[sim->n_tasks++] = (ax_task){g, i};
    sim->tasks = tasks;
    return AXIL_OK;
}

static axil_status set_up(setup *set, int64_t group_size, axil_error **err)
{
    axil_sim *sim = set->sim;
    int n_groups = ax_pool_size(sim->pool);
    if (ax_is_on_device(sim))
        n_groups = AX_MIN(n_groups, DEVICE_QUEUES);
    AX_TRY(ax_partition_cells(sim->model, set->share, n_groups, group_size, &sim->arena,
                              &set->partition, err));
    AX_TRY(ax_list_incoming(sim->model, &set->scratch, &set->incoming, err));
    AX_TRY(assign_cells(set, n_groups, err));
    AX_TRY(assign_probes(set, err));
    if (sim->n_groups > sim->n_circuits)
        AX_TRY(ax_pool_run(sim->pool, sim->n_circuits, connect_shared_circuit, set, err));
    AX_TRY(ax_pool_run(sim->pool, sim->n_groups, build_group, set, err));
    for (int32_t c = 0; c < sim->n_circuits; c++)
        release_kept(&sim->circuits[c]);
    return list_tasks(sim, err);
}

axil_status ax_create_groups(axil_sim *sim, const ax_share *share, int64_t group_size,
                             axil_error **err)
{
    setup set = {.sim = sim, .share = share};
    axil_status status = set_up(&set, group_size, err);
    ax_arena_release(&set.scratch);
    return status;
}

void ax_destroy_groups(axil_sim *sim)
{
    for (int32_t g = 0; g < sim->n_groups; g++) {
        ax_group *group = &sim->groups[g];
        sim->backend->destroy_group(group->lowered);
        ax_arena_release(&group->arena);
        ax_calendar_release(&group->calendar);
        ax_batch_scratch_release(&group->scratch);
        ax_batch_buffer_release(&group->buffers[0]);
        ax_batch_buffer_release(&group->buffers[1]);
    }
    for (int32_t c = 0; c < sim->n_circuits; c++)
        ax_connections_release(&sim->circuits[c].connections);
    sim->n_circuits = sim->n_groups = 0;
    sim->n_tasks = 0;
}
