#include "engine/model/compile.h"

#include "engine/ensemble/ensemble.h"
#include "engine/generators/drives.h"
#include "engine/instruments/monitors.h"
#include "engine/instruments/stimuli.h"
#include "engine/junctions/spec.h"
#include "engine/model/network_needs.h"

static void count_compartments(axil_model *model)
{
    for (int32_t i = 0; i < model->n_populations; i++) {
        const ax_population *population = &model->populations[i];
        for (int32_t k = 0; k < population->n_cell_types; k++)
            model->n_compartments += ax_count_cells_of_entry(population, k) *
                                     ax_type_of(model, population, k)->n_compartments;
    }
}

static axil_status run_steps(ax_compiler *compiler, const char *path,
                             const axil_model_options *options)
{
    AX_TRY(ax_load_mechanisms(compiler, options));
    AX_TRY(ax_begin_ensemble(compiler, options->unvaried != 0));
    AX_TRY(ax_compile_populations(compiler));
    AX_TRY(ax_check_copies(compiler));
    AX_TRY(ax_begin_monitors(compiler));
    AX_TRY(ax_compile_cell_types(compiler, options->threads));
    count_compartments(compiler->model);
    AX_TRY(ax_place_populations(compiler));
    AX_TRY(ax_find_used_mechanisms(compiler));
    AX_TRY(ax_compile_projections(compiler));
    AX_TRY(ax_require_weights_and_delays(compiler));
    AX_TRY(ax_compile_drives(compiler));
    AX_TRY(ax_compile_junctions(compiler));
    AX_TRY(ax_require_coupled_cells(compiler));
    AX_TRY(ax_compile_stimuli(compiler));
    AX_TRY(ax_finish_monitors(compiler));
    AX_TRY(ax_finish_ensemble(compiler));
    return ax_keep_files(compiler, path);
}

axil_status ax_model_compile(const ax_description *description, const char *path,
                             const axil_model_options *options, axil_model *model, axil_error **err)
{
    ax_compiler compiler = {
        .description = description, .model = model, .n_ranks = options->n_ranks, .err = err};
    model->run = description->run;
    model->demand.origin = ax_arena_text(&model->arena, description->origin);
    if (!model->demand.origin)
        return ax_out_of_memory(err);
    axil_status status = run_steps(&compiler, path, options);
    ax_arena_release(&compiler.scratch);
    if (status != AXIL_OK)
        ax_prefix_error(err, "%s: ", description->origin);
    return ax_explain_shortage(&model->demand, options->n_ranks, status, err);
}
