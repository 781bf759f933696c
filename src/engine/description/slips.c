/* Warns of values that are allowed, and that hardly anyone means. */
#include <math.h>
#include <stdio.h>

#include "engine/description/parts.h"
#include "engine/events/steps.h"
#include "engine/instruments/entries.h"

/* Of a sampling interval. More would shift a spectrum visibly. */
static const double most_rounding = 0.01;

static axil_status warn_of_unit(const ax_field *field, double value, const char *seems,
                                const char *unit)
{
    char message[96];
    (void)snprintf(message, sizeof message, "is %g; that looks like %s, but the unit is %s", value,
                   seems, unit);
    return ax_field_warn(field, message);
}

static axil_status check_sample(const ax_field *owner, double sample_ms, double dt_ms)
{
    double rounded_ms = (double)AX_MAX(ax_nearest_step(sample_ms, dt_ms), 1) * dt_ms;
    ax_field sample = ax_member(owner, "sample");
    if (!sample.is_given || fabs(rounded_ms - sample_ms) <= most_rounding * sample_ms)
        return AXIL_OK;
    char message[96];
    (void)snprintf(message, sizeof message,
                   "is %g ms, but samples lie on steps, and come every %g ms", sample_ms,
                   rounded_ms);
    return ax_field_warn(&sample, message);
}

axil_status ax_warn_of_slips(const ax_field *root, const ax_description *description)
{
    const ax_run_settings *settings = &description->run;
    ax_field run = ax_member(root, "run"), monitors = ax_member(root, "monitors");
    ax_field celsius = ax_member(&run, "celsius"), v_init = ax_member(&run, "v_init");
    if (settings->celsius > 200)
        AX_TRY(warn_of_unit(&celsius, settings->celsius, "kelvin", "degrees Celsius"));
    if (settings->v_init_mV < 0 && settings->v_init_mV > -0.2)
        AX_TRY(warn_of_unit(&v_init, settings->v_init_mV, "volts", "mV"));
    AX_TRY(check_sample(&run, settings->sample_ms, settings->dt_ms));
    for (int32_t i = 0; i < description->n_monitors; i++) {
        const ax_monitor_entry *entry = &description->monitors[i];
        ax_field monitor = ax_member(&monitors, entry->name);
        AX_TRY(check_sample(&monitor, entry->times.every_ms, settings->dt_ms));
    }
    return AXIL_OK;
}
