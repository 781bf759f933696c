/* Models with one kind of cell, and their connections as plain lists. */
#ifndef AX_TESTS_WIRING_NETWORKS_H
#define AX_TESTS_WIRING_NETWORKS_H

#include "../model/fixture.h"

/* `syn` has five sites. `plastic` has two, and keeps its connections. */
#define CELLS                                                                                      \
    "'cells': {'c': {" STICK ", 'place': {'spike': {'at': 'soma(0.5)', 'threshold': 0},"           \
    "'syn': {'at': {'spread': 'dend', 'count': 5}, 'mechanism': 'ExpSyn'},"                        \
    "'plastic': {'at': ['soma(0.5)', 'dend(0.5)'], 'mechanism': 'ExpSynSTDP'}}}}"

AX_PRINTF(1, 2) axil_model *load_formatted(const char *format, ...);

typedef struct edge {
    int32_t source, cell, site;
    double weight, delay_ms;
} edge;

typedef struct edge_list {
    int64_t count, capacity;
    edge *edges;
} edge_list;

/* By cell. The caller frees `edges`. */
edge_list list_edges(const axil_model *model, int32_t projection);

#endif
