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

/* It is in the last population that begins at or before it. Those without cells come earlier. */
ax_cell_ref ax_cell_of_number(const axil_model *model, int32_t number)
{
    int32_t low = 0, high = model->n_populations - 1;
    while (low < high) {
        int32_t middle = high - (high - low) / 2;
        if (model->populations[middle].first_cell <= number)
            low = middle;
        else
            high = middle - 1;
    }
    return (ax_cell_ref){low, number - model->populations[low].first_cell};
}
