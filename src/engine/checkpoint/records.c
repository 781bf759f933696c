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

ax_saved_serial ax_take_serial(const ax_resume *resume, ax_cursor *from, int32_t least,
                               int32_t count)
{
    int32_t n_saved = AX_MAX(resume->moment.n_copies, 1);
    int32_t serial = ax_take_int(from, least, count * n_saved - 1);
    if (serial < 0 || ax_is_branching(resume))
        return (ax_saved_serial){serial, 0, resume->sim->model->n_copies};
    return (ax_saved_serial){serial / n_saved, serial % n_saved, serial % n_saved + 1};
}
