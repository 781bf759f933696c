/* Embeds Axil in a C program: a model from text, a run in stages, and results as arrays.
 *
 *     cc embed.c $(pkg-config --cflags --libs axil) -o embed && ./embed
 */
#include <axil/axil.h>
#include <stdio.h>
#include <stdlib.h>

/* A Hodgkin-Huxley soma that gets a current from 20 to 80 ms. */
static const char model_json[] =
    "{\"format\": 1,"
    " \"run\": {\"tstop\": 100, \"sample\": 0.1},"
    " \"cells\": {\"ball\": {"
    "   \"morphology\": {\"sections\": [{\"name\": \"soma\", \"length\": 20, \"diameter\": 20}]},"
    "   \"paint\": [{\"on\": \"soma\", \"insert\": {\"hh\": {}}}],"
    "   \"place\": {"
    "     \"step\": {\"at\": \"soma(0.5)\", \"mechanism\": \"IClamp\","
    "                \"set\": {\"delay\": 20, \"dur\": 60, \"amp\": 0.15}},"
    "     \"spike\": {\"at\": \"soma(0.5)\", \"threshold\": -10}}}},"
    " \"populations\": {\"neuron\": {\"cell\": \"ball\"}},"
    " \"record\": {\"v\": {\"population\": \"neuron\", \"at\": \"soma(0.5)\"}}}";

enum { N_STAGES = 4, CAPACITY = 256 };

static void print_spikes(const axil_model *model, axil_sim *sim)
{
    double time_ms[CAPACITY];
    int32_t population[CAPACITY];
    int64_t cell[CAPACITY];
    const axil_spike_arrays arrays = {.size = sizeof arrays,
                                      .capacity = CAPACITY,
                                      .time_ms = time_ms,
                                      .population = population,
                                      .cell = cell};
    for (int64_t count; (count = axil_sim_take_spikes(sim, &arrays)) > 0;)
        for (int64_t i = 0; i < count; i++)
            printf("%s[%lld] fired at %g ms\n",
                   axil_model_text(model, AXIL_POPULATIONS, population[i]), (long long)cell[i],
                   time_ms[i]);
}

static void print_highest_voltage(axil_sim *sim)
{
    double v_mV[CAPACITY]; /* A sample has a value for each trace, and this model has one. */
    double highest_mV = -1000;
    for (int64_t count; (count = axil_sim_take_traces(sim, CAPACITY, NULL, v_mV)) > 0;)
        for (int64_t i = 0; i < count; i++)
            highest_mV = v_mV[i] > highest_mV ? v_mV[i] : highest_mV;
    printf("The stage to %g ms reached %.1f mV\n", axil_sim_time_ms(sim), highest_mV);
}

static axil_status run_in_stages(const axil_model *model, axil_sim *sim, axil_error **err)
{
    for (int stage = 1; stage <= N_STAGES; stage++) {
        axil_status status = axil_sim_run(sim, axil_model_tstop_ms(model) * stage / N_STAGES, err);
        if (status != AXIL_OK)
            return status;
        print_spikes(model, sim);
        print_highest_voltage(sim);
    }
    return AXIL_OK;
}

int main(void)
{
    const axil_sim_options options = {.size = sizeof options, .threads = 1};
    axil_model *model = NULL;
    axil_sim *sim = NULL;
    axil_error *error = NULL;

    axil_status status = axil_model_parse(model_json, NULL, NULL, &model, &error);
    if (status == AXIL_OK)
        status = axil_sim_create(model, &options, &sim, &error);
    if (status == AXIL_OK)
        status = run_in_stages(model, sim, &error);
    if (status != AXIL_OK)
        (void)fprintf(stderr, "embed: %s\n", axil_error_message(error));

    axil_error_destroy(error);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
    return status == AXIL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
