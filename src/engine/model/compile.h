/* Compiles a description into a model, which keeps no pointer into it. */
#ifndef AX_ENGINE_MODEL_COMPILE_H
#define AX_ENGINE_MODEL_COMPILE_H

#include "engine/model/model.h"
#include "engine/model/names.h"

/* Fills a zeroed model, and adds to its warnings. A half-filled one can be destroyed. `path` is
 * the model file's, or NULL. */
axil_status ax_model_compile(const ax_description *description, const char *path,
                             const axil_model_options *options, axil_model *model,
                             axil_error **err);

/* What the steps of ax_model_compile share. Their messages begin with a path in the file. */
typedef struct ax_compiler {
    const ax_description *description;
    axil_model *model;
    int64_t n_ranks; /* That will simulate it; zero if that is not known. */
    ax_arena scratch;
    axil_error **err;
} ax_compiler;

/* The steps, in their order. */
axil_status ax_load_mechanisms(ax_compiler *compiler, const axil_model_options *options);
axil_status ax_compile_populations(ax_compiler *compiler);
axil_status ax_compile_cell_types(ax_compiler *compiler, int64_t threads);
axil_status ax_place_populations(ax_compiler *compiler);
axil_status ax_find_used_mechanisms(ax_compiler *compiler);
axil_status ax_compile_projections(ax_compiler *compiler);
axil_status ax_keep_files(ax_compiler *compiler, const char *model_path);

axil_status ax_find_population(const ax_compiler *compiler, const char *name, const char *where,
                               const char *key, int32_t *out);

#endif
