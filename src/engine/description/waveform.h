/* What a model file gives under `play`. */
#ifndef AX_ENGINE_WAVEFORM_H
#define AX_ENGINE_WAVEFORM_H

#include <stdbool.h>

#include "support/error.h"

typedef struct ax_waveform {
    const char *where;
    const double *parts; /* All but the noise, for ax_wave_at; never empty. */
    int32_t n_parts_values;
    bool has_noise, has_white;
    double noise_sd, noise_tau_ms, white_intensity;
} ax_waveform;

/* A setting of a mechanism's parameter. */
typedef struct ax_played {
    ax_waveform waveform;
    const char *mechanism, *parameter;
    struct ax_played *next;
    /* For engine/model/playing.h to fill in. */
    const char *variant;
    int32_t number;
} ax_played;

struct ax_field;
struct ax_description;

int64_t ax_count_played(const struct ax_description *description);

/* The numbers live in the reader's arena. */
axil_status ax_read_waveform(const struct ax_field *play, ax_waveform *waveform);

#endif
