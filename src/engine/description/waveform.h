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

struct ax_field;

/* The numbers live in the reader's arena. */
axil_status ax_read_waveform(const struct ax_field *play, ax_waveform *waveform);

#endif
