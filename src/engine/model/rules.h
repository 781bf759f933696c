/* Checks a rule against its two populations, and keeps what expanding it needs. */
#ifndef AX_ENGINE_MODEL_RULES_H
#define AX_ENGINE_MODEL_RULES_H

#include "engine/description/wiring.h"
#include "engine/model/compile.h"

/* Given out->from and out->to, fills `rule`, `shift`, `edges`, `random` and both counts. `key`
 * is that of the rule's streams. */
axil_status ax_compile_rule(const ax_compiler *compiler, const ax_projection_spec *spec,
                            uint64_t key, ax_projection *out);

/* Copies a distribution, which may be NULL, into the model. */
axil_status ax_keep_distribution(const ax_compiler *compiler, const ax_distribution *given,
                                 uint64_t key, const ax_distribution **out);

/* `key` is the part of the projection that needs them. */
axil_status ax_require_positions(const ax_compiler *compiler, const ax_projection_spec *spec,
                                 const ax_projection *projection, const char *key);

/* Puts an edge's place in front of the message, and returns AXIL_E_INPUT. */
axil_status ax_blame_edge(const ax_compiler *compiler, const ax_projection_spec *spec,
                          int64_t edge);

/* Of a rule's count, which may be an estimate: so many that it will not make fewer. */
double ax_count_sure_connections(const ax_projection_spec *spec, double count);

/* A need for so many of a projection's connections, but for its bytes. */
ax_need ax_connection_need(const ax_projection_spec *spec, double count);

#endif
