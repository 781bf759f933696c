/* Drives: a train for every site of a label in every cell of a population, without connections. */
#ifndef AX_ENGINE_GENERATORS_DRIVES_H
#define AX_ENGINE_GENERATORS_DRIVES_H

#include "engine/generators/generator.h"
#include "engine/model/compile.h"

typedef struct ax_drive_spec {
    const char *where, *to, *target;
    double weight;
    const ax_generator *generator;       /* Its spikes are in the order given. */
    int32_t n_listed_trains;             /* -1 unless there is a list with one for each cell. */
    const char *table;                   /* The name or the path of the spikes' table, or NULL. */
    const int32_t *lines;                /* Of its rows; NULL unless it is a text file. */
    const struct ax_drive_spec *of_copy; /* NULL unless an ensemble varies it. */
} ax_drive_spec;

typedef struct ax_drive {
    int32_t to;   /* A population of simulated cells. */
    int32_t next; /* The next drive to that population, or -1. Not in a copy's. */
    const char *target_label;
    const ax_sites *sites; /* For each entry of its cell_types; empty where no cell is of it. */
    double weight;
    const ax_generator *generator;  /* Never an external one. */
    int64_t n_sites;                /* In all cells. */
    const struct ax_drive *of_copy; /* NULL without an ensemble. */
} ax_drive;

static inline const ax_drive *ax_drive_in_copy(const ax_drive *drive, int32_t copy)
{
    return drive->of_copy ? &drive->of_copy[copy] : drive;
}

/* NULL for cells, and for given spikes that all copies have. */
static inline const ax_generator *ax_generator_in_copy(const ax_population *population,
                                                       int32_t copy)
{
    return population->of_copy ? &population->of_copy[copy] : population->generator;
}

/* After the cell types. */
axil_status ax_compile_drives(ax_compiler *compiler);

static inline const ax_sites *ax_driven_sites(const axil_model *model, const ax_drive *drive,
                                              int32_t cell)
{
    return &drive->sites[cell % model->populations[drive->to].n_cell_types];
}

/* The events that drives bring one cell, as a rough mean over the model's duration. */
double ax_drive_events_per_ms(const axil_model *model, int32_t population, int32_t cell);

/* The events that all Poisson and regular generators cause at their highest rates, in all copies.
 */
double ax_peak_generated_events_per_ms(const axil_model *model);

#endif
