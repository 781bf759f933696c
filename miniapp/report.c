#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "console.h"

/* getrusage would not do for the peak: it inherits that of the program that started this one. */
static int64_t process_status_bytes(const char *key)
{
    FILE *file = fopen("/proc/self/status", "re");
    if (!file)
        return 0;
    int64_t kibibytes = 0;
    char line[256];
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtoll(line + strlen(key), NULL, 10);
    (void)fclose(file);
    return kibibytes * 1024;
}

int64_t ax_resident_bytes(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    return process_status_bytes("VmRSS:");
}

json_object *ax_make_report(const axil_sim *sim, int64_t setup_resident_bytes)
{
    char *text = NULL;
    if (axil_sim_report(sim, &text, NULL) != AXIL_OK)
        return NULL;
    json_object *report = json_tokener_parse(text);
    axil_text_destroy(text);
    int64_t peak_bytes = process_status_bytes("VmHWM:");
    if (report && ax_json_set_real(report, "time_ms", axil_sim_time_ms(sim)) &&
        ax_json_set(report, "setup_resident_bytes", json_object_new_int64(setup_resident_bytes)) &&
        ax_json_set(report, "peak_resident_bytes", json_object_new_int64(peak_bytes)))
        return report;
    json_object_put(report);
    return NULL;
}

static void print_count(json_object *report, const char *key, const char *noun, const char *after)
{
    long long count = ax_json_whole(report, key);
    printf("%lld %s%s%s", count, noun, ax_plural(count), after);
}

static void print_ranks(json_object *report)
{
    json_object *exchange = ax_json_member(report, "exchange");
    if (!exchange)
        return;
    printf("Ranks      %lld; rank 0 has ", ax_json_whole(report, "ranks"));
    if (ax_json_member(exchange, "own_copies"))
        printf("%lld of the copies, with ", ax_json_whole(exchange, "own_copies"));
    print_count(exchange, "own_cells", "cell", " and ");
    print_count(exchange, "own_connections", "connection", "\n");
    printf("Exchange   %.1f spikes and %.0f bytes a period, %.3f s of waiting\n",
           ax_json_real(exchange, "spikes_per_period"), ax_json_real(exchange, "bytes_per_period"),
           ax_json_real(exchange, "wait_seconds"));
}

void ax_print_summary(json_object *report, bool has_detectors)
{
    if (ax_json_flag(ax_json_member(report, "exchange"), "dry_run"))
        printf("Dry run    Only rank 0's cells ran, and the other ranks' spikes were made up.\n"
               "           The results are not the model's; only time and memory mean anything.\n");
    printf("Network    ");
    print_count(report, "cells", "cell", ", ");
    print_count(report, "compartments", "compartment", ", ");
    print_count(report, "connections", "connection", "\n");
    if (ax_json_member(report, "copies"))
        printf("Ensemble   %lld cop%s of that\n", ax_json_whole(report, "copies"),
               ax_json_whole(report, "copies") == 1 ? "y" : "ies");
    printf("Back end   %s (%s), ", ax_json_text(report, "backend"),
           ax_json_text(report, "processor"));
    print_count(report, "threads", "thread", "\n");
    if (ax_json_member(report, "gpu_problem"))
        printf("           The GPU was passed over: %s\n", ax_json_text(report, "gpu_problem"));
    print_ranks(report);
    printf("Simulated  %s ms: ", ax_json_text(report, "time_ms"));
    print_count(report, "steps", "step", " in ");
    print_count(report, "periods", "period", "\n");
    if (ax_json_whole(report, "period_steps") == 1 && !ax_json_flag(report, "overlapped"))
        printf("           Periods are single steps without overlap, which is slow:\n"
               "           a delay between cells is shorter than two steps.\n");
    printf("Activity   ");
    print_count(report, "spikes", "spike", ", ");
    print_count(report, "events", "event", "\n");
    if (!has_detectors)
        printf("           No cell has a detector. To get spikes, place a \"threshold\".\n");
    printf("Wall time  %.3f s to set up, %.3f s to run\n", ax_json_real(report, "setup_seconds"),
           ax_json_real(report, "run_seconds"));
}
