/* Gap junctions as kernels see them, in the part of C that CUDA shares.
 *
 * A port is a node with junctions. After each step it publishes its voltage, for its peers' next
 * step. Steps alternate between two rows of voltages, so that no tile overwrites what another has
 * yet to read. */
#ifndef AX_BACKEND_PORTS_H
#define AX_BACKEND_PORTS_H

#include "backend/failure_keys.h"

typedef struct ax_port {
    int slot; /* In its tile. */
    int first_bridge, n_bridges;
} ax_port;

/* One end of a junction. */
typedef struct ax_bridge {
    double conductance_uS;
    int peer; /* A port of the group. */
} ax_bridge;

/* A group's. */
typedef struct ax_junctions {
    const ax_port *ports;
    const ax_bridge *bridges;
    double *published_mV;
    int n_ports;
} ax_junctions;

/* The voltages after so many steps of a batch. */
AX_COMMON double *ax_published_row(ax_junctions all, int steps_done)
{
    return all.published_mV + (steps_done % 2 ? all.n_ports : 0);
}

AX_COMMON void ax_add_junction_currents(ax_junctions all, ax_port port, int step, double *shunt_uS,
                                        double *drive_nA)
{
    const double *peer_mV = ax_published_row(all, step);
    double conductance_uS = 0, current_nA = 0;
    for (int i = port.first_bridge; i < port.first_bridge + port.n_bridges; i++) {
        conductance_uS += all.bridges[i].conductance_uS;
        current_nA += all.bridges[i].conductance_uS * peer_mV[all.bridges[i].peer];
    }
    shunt_uS[port.slot] += conductance_uS;
    drive_nA[port.slot] += current_nA;
}

#endif
