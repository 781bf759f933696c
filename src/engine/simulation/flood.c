#include "engine/simulation/flood.h"

#include "engine/ensemble/ensemble.h"
#include "support/memory_limit.h"

/* At least a pending event and its sorted copy. */
enum { BYTES_PER_EVENT = 2 * sizeof(ax_pending_event) };

/* So many need no question to the system. */
static const double few_events = 1e6;

axil_status ax_check_flood(double n_events, double from_ms, double until_ms, axil_error **err)
{
    double bytes = BYTES_PER_EVENT * n_events;
    if (n_events <= few_events || bytes <= ax_memory_limit_bytes())
        return AXIL_OK;
    return ax_fail(err, AXIL_E_MEMORY,
                   "generators cause about %.3g events from %.10g to %.10g ms, which need at least "
                   "%.3g GB of memory, and this process can have %.3g GB",
                   n_events, from_ms, until_ms, bytes / 1e9, ax_memory_limit_bytes() / 1e9);
}

/* The model's drives, and then its projections. */
typedef struct input {
    const ax_generator *generator; /* NULL if there is none. */
    double n_trains;               /* One for each site or connection. */
} input;

static int64_t count_inputs(const axil_model *model)
{
    return (int64_t)model->n_drives + model->n_projections;
}

static input input_of(const axil_model *model, int64_t index, int32_t copy)
{
    if (index < model->n_drives) {
        const ax_drive *drive = ax_drive_in_copy(&model->drives[index], copy);
        return (input){drive->generator, (double)drive->n_sites};
    }
    const ax_projection *projection = &model->projections[index - model->n_drives];
    return (input){ax_generator_in_copy(&model->populations[projection->from], copy),
                   (double)projection->n_connections};
}

double ax_most_generated_events(const axil_sim *sim)
{
    const axil_model *model = sim->model;
    double count = ax_peak_generated_events_per_ms(model) *
                   ax_time_of_step_ms(sim, sim->settings.max_period_steps);
    /* Regular trains all fire at once, however slowly. */
    for (int64_t i = 0; i < count_inputs(model); i++) {
        input one = input_of(model, i, 0);
        count += one.generator ? one.n_trains * model->n_copies : 0;
    }
    return count;
}

typedef struct span {
    double from_ms, until_ms;
} span;

/* Of given spikes, only those that go to every cell are sure to reach every train. */
static bool is_given_to_all(const ax_generator *generator)
{
    return generator->n_spikes > 0 && generator->spikes[0].cell == AX_EVERY;
}

static double count_events(input one, span period)
{
    if (!one.generator)
        return 0;
    double n_spikes = ax_expected_spikes(one.generator, period.from_ms, period.until_ms);
    for (int64_t i = 0; is_given_to_all(one.generator) && i < one.generator->n_spikes; i++) {
        double time_ms = one.generator->spikes[i].time_ms;
        n_spikes += time_ms >= period.from_ms && time_ms < period.until_ms;
    }
    return one.n_trains * n_spikes;
}

/* When in the run its rate is highest, or else when it begins. */
static double find_busiest_ms(const ax_generator *generator, span run)
{
    double time_ms =
        is_given_to_all(generator) ? generator->spikes[0].time_ms : generator->start_ms;
    double peak_per_ms = 0;
    for (int32_t i = 0; i < generator->n_points; i++) {
        if (generator->points[i].per_ms > peak_per_ms) {
            peak_per_ms = generator->points[i].per_ms;
            time_ms = fmax(generator->points[i].time_ms, generator->start_ms);
        }
        if (generator->points[i].time_ms >= fmin(run.until_ms, generator->stop_ms))
            break;
    }
    return fmin(fmax(time_ms, run.from_ms), run.until_ms);
}

typedef struct peak {
    double n_events;
    int64_t input;
    ax_generator_kind kind;
    span period;
} peak;

static peak find_peak(const axil_sim *sim, span run)
{
    const axil_model *model = sim->model;
    /* Meetings end periods too. */
    bool has_meetings = model->ensemble && model->ensemble->spec.n_rules > 0;
    double period_ms = ax_time_of_step_ms(sim, has_meetings ? 1 : sim->settings.max_period_steps);
    peak highest = {0};
    for (int64_t i = 0; i < count_inputs(model); i++) {
        for (int32_t copy = 0; copy < model->n_copies; copy++) {
            input one = input_of(model, i, copy);
            if (!one.generator)
                break;
            double busiest = floor(find_busiest_ms(one.generator, run) / period_ms);
            for (int near = -1; near <= 1; near++) {
                span period = {fmax((busiest + near) * period_ms, run.from_ms),
                               fmin((busiest + near + 1) * period_ms, run.until_ms)};
                double n_events = count_events(one, period);
                if (n_events > highest.n_events)
                    highest = (peak){n_events, i, one.generator->kind, period};
            }
        }
    }
    return highest;
}

static void name_input(const axil_model *model, int64_t index, ax_generator_kind kind,
                       axil_error **err)
{
    const char *key = kind == AX_POISSON   ? "poisson.rate"
                      : kind == AX_REGULAR ? "regular.interval"
                                           : "spikes";
    if (index < model->n_drives) {
        ax_prefix_error(err, "%s: drives[%d].%s: ", model->demand.origin, (int32_t)index, key);
        return;
    }
    const ax_population *from =
        &model->populations[model->projections[index - model->n_drives].from];
    ax_prefix_error(err, "%s: populations.%s.%s: ", model->demand.origin, from->name, key);
}

axil_status ax_foresee_flood(const axil_sim *sim, int64_t until_step, axil_error **err)
{
    const axil_model *model = sim->model;
    if (sim->most_generated_events <= few_events)
        return AXIL_OK;
    peak highest =
        find_peak(sim, (span){axil_sim_time_ms(sim), ax_time_of_step_ms(sim, until_step)});
    double n_events = 0;
    for (int64_t i = 0; i < count_inputs(model); i++)
        for (int32_t copy = 0; copy < model->n_copies; copy++)
            n_events += count_events(input_of(model, i, copy), highest.period);
    if (ax_check_flood(n_events / ax_rank_count(sim->ranks), highest.period.from_ms,
                       highest.period.until_ms, err) == AXIL_OK)
        return AXIL_OK;
    name_input(model, highest.input, highest.kind, err);
    return AXIL_E_INPUT;
}
