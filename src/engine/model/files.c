/* Lists the files that a model was made from. */
#include "engine/description/table_files.h"
#include "engine/model/compile.h"

/* Returns how many there are, repeats included. */
static size_t list_named_files(const ax_compiler *compiler, const char **paths)
{
    const ax_description *description = compiler->description;
    const ax_catalogue *catalogue = &compiler->model->catalogue;
    size_t count = 0;
    for (int32_t i = 0; i < description->n_cells; i++) {
        if (description->cells[i].morphology.file)
            paths[count++] = description->cells[i].morphology.file;
    }
    for (const ax_table_file *file = description->table_files; file; file = file->earlier)
        paths[count++] = file->path;
    for (int32_t i = 0; i < catalogue->n_files; i++)
        paths[count++] = catalogue->files[i];
    return count;
}

axil_status ax_keep_files(ax_compiler *compiler, const char *model_path)
{
    const ax_description *description = compiler->description;
    axil_model *model = compiler->model;
    int64_t most = (int64_t)description->n_cells + model->catalogue.n_files + 1;
    for (const ax_table_file *file = description->table_files; file; file = file->earlier)
        most++;
    const char **paths = AX_NEW(&compiler->scratch, const char *, most);
    if (!paths)
        return ax_out_of_memory(compiler->err);
    paths[0] = model_path;
    const char **named = paths + (model_path != NULL);
    int32_t n_named = ax_sort_distinct_names(named, list_named_files(compiler, named));
    model->n_files = n_named + (model_path != NULL);
    model->files = ax_copy_names(paths, model->n_files, &model->arena);
    return model->files ? AXIL_OK : ax_out_of_memory(compiler->err);
}
