/* A small network as plain lists of connections and spikes, and three ways to write its model. */
#ifndef AX_VALIDATION_WIRING_H
#define AX_VALIDATION_WIRING_H

#include "harness.h"

enum { N_TRAINS = 7, N_CELLS = 5, N_PROJECTIONS = 6, MOST_ROWS = 40, N_SPIKES = 60 };
enum { SOURCE, CELL, SITE, WEIGHT, DELAY, N_COLUMNS };

#define WIRING_TSTOP_MS 8.0

/* Every delay is at least this, so until then nothing has arrived. */
#define LEAST_DELAY_MS 0.5

extern const char *const column_names[N_COLUMNS];

typedef struct edge_list {
    int count;
    double columns[N_COLUMNS][MOST_ROWS];
} edge_list;

/* The trains "in" reach the cells "net" at the labels "syn", which has three sites, and "tally". */
typedef struct wiring {
    edge_list projections[N_PROJECTIONS];
    int n_spikes; /* The model has this many of the next two. */
    double spike_ms[N_SPIKES], spike_train[N_SPIKES];
} wiring;

typedef enum {
    AS_FILES,
    AS_TABLES,
    WITH_RULES /* Tables for the random projections, and rules for the others. */
} wiring_form;

wiring random_wiring(uint64_t seed);
axil_model *model_of_wiring(const wiring *net, wiring_form form);

#endif
