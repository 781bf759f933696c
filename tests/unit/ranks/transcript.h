/* Writes down all that a caller can see of a simulation, so that two can be compared. */
#ifndef AX_TESTS_RANKS_TRANSCRIPT_H
#define AX_TESTS_RANKS_TRANSCRIPT_H

#include <stdio.h>

#include "axil/axil.h"

typedef struct page {
    FILE *file;
    char *text;
    size_t length;
} page;

typedef struct transcript {
    axil_sim *sim;
    axil_error *error;
    int64_t n_traces, n_spikes;
    page answers; /* Statuses, messages and values, which every rank gets. */
    page spikes, samples;
} transcript;

/* It must stay at its address. */
void begin_transcript(transcript *notes, const axil_model *model, axil_sim_options options);

/* The status is that of a call that was given &notes->error. */
axil_status note(transcript *notes, axil_status status);
void note_values(transcript *notes, const char *selector);
void note_results(transcript *notes);

/* Destroys the simulation. The pages' texts are then whole. */
void end_transcript(transcript *notes);

/* Rank 0 must have the results of the first, and the others none. Frees both. */
void compare_transcripts(transcript *alone, transcript *shared, const axil_ranks *ranks);

#endif
