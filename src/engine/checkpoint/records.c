/* What the parts of a checkpoint share. */
#include "engine/checkpoint/parts.h"

axil_status ax_misfit(const ax_resume *resume, ax_section_kind kind)
{
    return ax_fail(resume->err, AXIL_E_INPUT,
                   "its %s section does not fit this model; expected a file as Axil wrote it",
                   ax_tag_of(kind));
}

axil_status ax_read_records(ax_resume *resume, ax_section_kind kind, ax_record_reader *read,
                            void *context)
{
    ax_input *in = &resume->input;
    for (int64_t i = 0; i < in->n_sections; i++) {
        if (in->sections[i].kind != kind)
            continue;
        ax_cursor from;
        AX_TRY(ax_read_extent(in, in->sections[i].contents, &from, resume->err));
        while (from.left > 0 && !from.is_spoilt)
            AX_TRY(read(resume, &from, context));
        if (from.is_spoilt)
            return ax_misfit(resume, kind);
    }
    return AXIL_OK;
}

/* The last population that begins at or before the number. Those without any come before it. */
static int32_t find_population(const axil_model *model, int32_t number, bool is_source)
{
    int32_t low = 0, high = model->n_populations - 1;
    while (low < high) {
        int32_t middle = high - (high - low) / 2;
        const ax_population *population = &model->populations[middle];
        if ((is_source ? population->first_source : population->first_cell) <= number)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

ax_cell_ref ax_cell_of_number(const axil_model *model, int32_t number)
{
    int32_t population = find_population(model, number, false);
    return (ax_cell_ref){population, number - model->populations[population].first_cell};
}

int32_t ax_population_of_source(const axil_model *model, int32_t source)
{
    return find_population(model, source, true);
}
