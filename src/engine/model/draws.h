/* Compiles what a projection draws for each connection: its weight, its delay and its site. */
#ifndef AX_ENGINE_MODEL_DRAWS_H
#define AX_ENGINE_MODEL_DRAWS_H

#include "engine/model/compile.h"

/* `index` is the projection's, whose populations and sites are resolved. */
axil_status ax_compile_draws(const ax_compiler *compiler, int32_t index, ax_projection *out);

#endif
