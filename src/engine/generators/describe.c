#include "engine/generators/describe.h"

#include "engine/generators/drives.h"

void ax_describe_generator(ax_writer *out, const ax_generator *generator)
{
    ax_write_text(out, "generator", ax_generator_name(generator));
    if (generator->kind != AX_POISSON && generator->kind != AX_REGULAR)
        return;
    ax_write_number(out, "peak_rate_Hz", 1000 * ax_peak_spikes_per_ms(generator));
    ax_write_number(out, "start_ms", generator->start_ms);
    ax_write_number(out, "stop_ms", generator->stop_ms);
}

void ax_describe_drives(ax_writer *out, const axil_model *model)
{
    ax_open_bracket(out, "drives", '[');
    for (int32_t i = 0; i < model->n_drives; i++) {
        const ax_drive *drive = &model->drives[i];
        ax_open_bracket(out, NULL, '{');
        ax_write_text(out, "to", model->populations[drive->to].name);
        ax_write_text(out, "target", drive->target_label);
        ax_write_count(out, "sites", drive->n_sites);
        ax_write_number(out, "weight", drive->weight);
        ax_describe_generator(out, drive->generator);
        ax_close_bracket(out, '}');
    }
    ax_close_bracket(out, ']');
}
