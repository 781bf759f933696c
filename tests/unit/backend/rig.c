#include "rig.h"

#include <stdlib.h>
#include <string.h>

#include "engine/devices/devices.h"
#include "random.h"
#include "runner.h"

static int64_t count_one(const ax_mechanism *mechanism)
{
    (void)mechanism;
    return 1;
}

static void share_global(const ax_mechanism *mechanism, ax_conditions conditions, double *scratch,
                         double *shared)
{
    scratch[0] = conditions.dt_ms;
    shared[0] = 2 * mechanism->global_values[0];
}

static void add_global(const ax_mechanism *mechanism, ax_conditions conditions,
                       const double *parameters, double *scratch, double *constants)
{
    scratch[0] = conditions.dt_ms;
    constants[0] = parameters[0] + mechanism->global_values[0];
}

static const ax_setup_calls setup = {count_one, share_global, add_global};
static const ax_parameter gain = {.name = "gain"};
static ax_link links[] = {{.value = AX_REVERSAL, .is_read = true, .field = AX_REVERSAL},
                          {.value = AX_INSIDE, .is_read = true, .field = AX_INSIDE}};

/* The second state takes events as digits. A connection's gives its weight, and sends a 7 for 5 ms
 * later. */
static const char mixer_kernels[] =
    "AX_KERNEL void AX_NAME(currents)(const ax_step *step, ax_instance at) {\n"
    "    ax_add_current(at, ax_constant(at, 0), ax_link_value(at, 0) + ax_link_value(at, 1));\n"
    "}\n"
    "AX_KERNEL void AX_NAME(advance)(const ax_step *step, ax_instance at) {\n"
    "    ax_set_state(at, 0, ax_state(at, 0) * 0.5 + ax_voltage(at) + step->shared[0]);\n"
    "    if (ax_is_recorded(at)) ax_set_output(at, 0, ax_voltage(at));\n"
    "}\n"
    "AX_KERNEL void AX_NAME(receive)(const ax_step *step, ax_instance at) {\n"
    "    ax_real flag = ax_splat(step->flag), digit = flag;\n"
    "    if (step->flag == 0) digit = ax_connection_value(at, ax_splat(step->connection), 0);\n"
    "    ax_set_state(at, 1, ax_state(at, 1) * 10.0 + digit);\n"
    "    ax_send(step, at, ax_equal(flag, ax_splat(0)), ax_splat(step->t_ms + 5), ax_splat(7), "
    "1);\n"
    "}\n";

static const char follower_kernels[] =
    "AX_KERNEL void AX_NAME(advance)(const ax_step *step, ax_instance at) {\n"
    "    ax_set_state(at, 0, ax_state(at, 0) + ax_pointee(at, 0));\n"
    "}\n";

static const ax_mechanism mechanisms[] = {
    {.name = "mixer",
     .id = MIXER,
     .n_parameters = 1,
     .parameters = &gain,
     .n_links = 2,
     .links = links,
     .n_constants = 1,
     .n_states = 2,
     .n_outputs = 1,
     .n_scratch = 1,
     .n_shared_scratch = 1,
     .setup = &setup,
     .receives_events = true,
     .sends_to_itself = true,
     .can_fault = true,
     .n_connection_values = 1,
     .has_kernel = {[AX_CURRENTS] = true, [AX_ADVANCE] = true, [AX_RECEIVE] = true},
     .kernels = mixer_kernels,
     .kernel_key = 1},
    {.name = "follower",
     .id = FOLLOWER,
     .is_point = true,
     .is_ordered = true,
     .n_pointers = 1,
     .n_states = 1,
     .has_kernel = {[AX_ADVANCE] = true},
     .kernels = follower_kernels,
     .kernel_key = 2}};

/* In every third cell. The others share its tile's array. */
static bool has_live_reversal(int32_t number)
{
    return number % 3 == 0;
}

static void choose_numbers(cell *c, int seed)
{
    double *arrays[] = {c->capacitance_nF, c->leak_uS,     c->drive_nA,
                        c->gain,           c->reversal_mV, c->inside_mM};
    uint64_t state = 1 + (uint64_t)abs(seed);
    for (size_t a = 0; a < sizeof arrays / sizeof arrays[0]; a++)
        for (int node = 0; node < N_NODES; node++)
            arrays[a][node] =
                seed <= 0 && node > 0 ? arrays[a][0] : 1 + (double)random_below(&state, 999) / 999;
    c->pointee = (ax_observable){.mechanism = AX_FIXED_VALUE, .value = seed + 0.5};
}

static cell *make_cell(int32_t number, int seed)
{
    static const ax_detector detector = {.node = 5, .threshold_mV = 10};
    cell *c = calloc(1, sizeof *c);
    ck_assert_ptr_nonnull(c);
    for (int node = 0; node < N_NODES; node++) {
        c->nodes[node] = node;
        c->parent[node] = (node + 1) / 2 - 1;
        c->axial_uS[node] = node > 0;
    }
    choose_numbers(c, seed);
    c->gains.each = c->gain;
    c->fields[AX_REVERSAL] = (ax_node_field){has_live_reversal(number), {.each = c->reversal_mV}};
    c->fields[AX_INSIDE].initial.each = c->inside_mM;
    c->instances[MIXER] = (ax_instances){.mechanism = &mechanisms[MIXER],
                                         .count = N_NODES,
                                         .node = c->nodes,
                                         .scale.all = 1,
                                         .parameters = &c->gains};
    c->instances[FOLLOWER] = (ax_instances){.mechanism = &mechanisms[FOLLOWER],
                                            .count = 1,
                                            .first_target = -1,
                                            .node = c->nodes,
                                            .scale.all = 1,
                                            .pointees = &c->pointee};
    c->lowered = (ax_lowered_cell){.n_nodes = N_NODES,
                                   .height = 5,
                                   .parent = c->parent,
                                   .axial_uS = c->axial_uS,
                                   .capacitance_nF = c->capacitance_nF,
                                   .leak_uS = c->leak_uS,
                                   .leak_drive_nA = c->drive_nA,
                                   .n_mechanisms = 2,
                                   .mechanisms = c->instances,
                                   .n_targets = N_NODES,
                                   .fields = c->fields,
                                   .n_detectors = 1,
                                   .detectors = &detector};
    return c;
}

/* All that changes in a cell, but for its digits and weights. */
static int32_t list_probes(int32_t c, ax_probe *probes)
{
    ax_probe *next = probes;
    for (int32_t node = 0; node < N_NODES; node++) {
        *next++ = (ax_probe){c, {.mechanism = AX_VOLTAGE, .index = node}};
        *next++ = (ax_probe){c, {.mechanism = MIXER, .index = node, .column = MIXTURE}};
        if (has_live_reversal(c))
            *next++ = (ax_probe){c, {.mechanism = AX_FIELD, .index = node, .column = AX_REVERSAL}};
    }
    *next++ = (ax_probe){c, {.mechanism = FOLLOWER}};
    if (c == N_CELLS - 1)
        *next++ = (ax_probe){c, {.mechanism = MIXER, .index = 7, .column = COPY_OF_V}};
    return (int32_t)(next - probes);
}

static const ax_backend *choose_backend(void)
{
    const char *name = getenv("AXIL_TEST_BACKEND");
    if (!name || strcmp(name, "gpu") != 0)
        return &ax_multicore_backend;
    int32_t n_devices = 0;
    ax_backend_failure reason = {0};
    const ax_plugin *plugin = ax_find_gpus(&n_devices, &reason);
    ck_assert_msg(plugin, "%s", reason.message);
    return plugin->backend;
}

static void open_backend(rig *r, double global)
{
    r->backend = choose_backend();
    r->global = global;
    for (int id = 0; id < 2; id++) {
        r->own[id] = mechanisms[id];
        r->own[id].global_values = &r->global;
        r->by_id[id] = &r->own[id];
    }
    ax_backend_settings settings = {.dt_ms = 1,
                                    .v_limit_mV = 1000,
                                    .mechanisms = r->by_id,
                                    .n_mechanisms = 2,
                                    .n_fields = AX_FIELDS_PER_ION,
                                    .self_event_room = 1,
                                    .sample_steps = N_STEPS,
                                    .max_period_steps = N_STEPS,
                                    .n_workers = 1};
    MUST(r, open, &settings, &r->context);
}

rig *create_rig(const int *seeds, double global)
{
    enum { N_KEPT = 2 * N_CELLS * N_NODES };
    rig *r = calloc(1, sizeof *r);
    ck_assert_ptr_nonnull(r);
    open_backend(r, global);
    double weights[N_KEPT];
    for (int32_t n = 0; n < N_KEPT; n++) {
        r->first_kept[n / 2 + 1] = n + 1;
        weights[n] = 1 + n % 2;
    }
    r->spec = (ax_group_spec){.n_cells = N_CELLS,
                              .cells = r->lowered,
                              .stream_keys = r->keys,
                              .probes = r->probes,
                              .first_kept = r->first_kept,
                              .kept_weights = weights,
                              .n_connections = N_KEPT};
    for (int32_t c = 0; c < N_CELLS; c++) {
        r->cells[c] = make_cell(c, seeds[c]);
        r->lowered[c] = &r->cells[c]->lowered;
        r->spec.n_probes += list_probes(c, r->probes + r->spec.n_probes);
    }
    MUST(r, create_group, r->context, &r->spec, &r->group, &r->layout);
    ck_assert_int_gt(r->layout.n_tiles, 2);
    r->spec.kept_weights = NULL;
    reset_rig(r);
    return r;
}

void destroy_rig(rig *r)
{
    r->backend->destroy_group(r->group);
    r->backend->close(r->context);
    for (int32_t c = 0; c < N_CELLS; c++)
        free(r->cells[c]);
    free(r);
}

void update_rig(rig *r, const int *old_seeds, const int *seeds)
{
    cell *replaced[N_CELLS] = {0};
    for (int32_t c = 0; c < N_CELLS; c++) {
        if (seeds[c] == old_seeds[c])
            continue;
        replaced[c] = r->cells[c];
        r->cells[c] = make_cell(c, seeds[c]);
        r->lowered[c] = &r->cells[c]->lowered;
    }
    MUST(r, update_cells, r->group, &r->spec);
    for (int32_t c = 0; c < N_CELLS; c++)
        free(replaced[c]);
}

static ax_period_results run_batch(rig *r, const ax_batch *batch)
{
    ax_period_results results = {0};
    MUST(r, prepare, r->group, batch);
    MUST(r, dispatch, r->group);
    for (int32_t task = 0; task < r->layout.n_host_tasks; task++)
        MUST(r, run_host_task, r->group, task, 0);
    MUST(r, collect, r->group, &results);
    ck_assert(!results.health.failed);
    r->step = batch->first_step + batch->n_steps;
    return results;
}

ax_period_results reset_rig(rig *r)
{
    return run_batch(r, &(ax_batch){0});
}

ax_period_results run_rig(rig *r, int32_t target)
{
    ax_event event = {(double)r->step, 1};
    ax_delivery delivery = {.target = target, .n_events = 1};
    int32_t first_delivery[N_CELLS + 1];
    for (int32_t t = 0; t <= r->layout.n_tiles; t++)
        first_delivery[t] = target < r->layout.first_target[t];
    return run_batch(r, &(ax_batch){.first_step = r->step,
                                    .clock_ms = (double)r->step,
                                    .n_steps = N_STEPS,
                                    .n_events = target >= 0,
                                    .n_deliveries = target >= 0,
                                    .events = &event,
                                    .deliveries = &delivery,
                                    .first_delivery = first_delivery});
}
