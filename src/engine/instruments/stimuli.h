/* Potentials that a model imposes outside its cells. */
#ifndef AX_ENGINE_INSTRUMENTS_STIMULI_H
#define AX_ENGINE_INSTRUMENTS_STIMULI_H

#include "engine/instruments/cell_list.h"
#include "support/json_writer.h"

typedef struct ax_stimulus {
    ax_cell_list cells;
    ax_stimulus_source source;
    ax_segment_matrix transfer_mV;
    int64_t wave, n_wave_values; /* Among the model's. */
    const double *scale_of_copy; /* NULL unless an ensemble varies it. */
} ax_stimulus;

/* After the cell types. */
axil_status ax_compile_stimuli(ax_compiler *compiler);

/* The currents into a listed cell's nodes that act as the potential does, for a waveform of 1. */
void ax_fill_stimulus_currents(const axil_model *model, const ax_stimulus *stimulus,
                               ax_cell_ref cell, double *currents_nA);

/* describe.c: the member "stimuli" of an object. */
void ax_describe_stimuli(ax_writer *out, const axil_model *model);

#endif
