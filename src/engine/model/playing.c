#include "engine/model/playing.h"

#include <stdlib.h>
#include <string.h>

#include "engine/description/waveform.h"

static int compare_played(const void *first, const void *second)
{
    const ax_played *a = *(ax_played *const *)first, *b = *(ax_played *const *)second;
    int order = strcmp(a->mechanism, b->mechanism);
    return order != 0 ? order : strcmp(a->parameter, b->parameter);
}

/* Such as "pas playing e with noise playing g". NULL without memory. */
static const char *name_variant(const ax_variant_request *variant, ax_arena *arena)
{
    static const char playing[] = " playing ", with_noise[] = " with noise";
    size_t most = strlen(variant->mechanism) + 1;
    for (int32_t i = 0; i < variant->n_plays; i++)
        most += sizeof playing + strlen(variant->plays[i].parameter) + sizeof with_noise;
    char *name = AX_NEW(arena, char, (int64_t)most);
    char *end = name ? stpcpy(name, variant->mechanism) : NULL;
    for (const ax_play *play = variant->plays; name && play < variant->plays + variant->n_plays;
         play++)
        end = stpcpy(stpcpy(stpcpy(end, playing), play->parameter),
                     play->has_noise ? with_noise : "");
    return name;
}

/* From a cell type's sorted settings of one mechanism. False without memory. */
static bool describe_variant(ax_played *const *settings, int32_t count, ax_arena *arena,
                             ax_variant_request *variant)
{
    ax_play *plays = AX_NEW(arena, ax_play, count);
    if (!plays)
        return false;
    *variant = (ax_variant_request){.mechanism = settings[0]->mechanism, .plays = plays};
    for (int32_t i = 0; i < count; i++) {
        if (i == 0 || compare_played(&settings[i - 1], &settings[i]) != 0)
            plays[variant->n_plays++].parameter = settings[i]->parameter;
        const ax_waveform *waveform = &settings[i]->waveform;
        plays[variant->n_plays - 1].has_noise |= waveform->has_noise || waveform->has_white;
    }
    variant->name = name_variant(variant, arena);
    for (int32_t i = 0; i < count; i++)
        settings[i]->variant = variant->name;
    return variant->name != NULL;
}

static bool is_requested(const ax_catalogue_request *request, const char *name)
{
    for (int32_t i = 0; i < request->n_variants; i++)
        if (strcmp(request->variants[i].name, name) == 0)
            return true;
    return false;
}

/* `sorted` has room for the cell's settings. False without memory. */
static bool request_for_cell(const ax_cell_spec *cell, ax_played **sorted, ax_arena *arena,
                             ax_variant_request *variants, ax_catalogue_request *request)
{
    int32_t count = 0;
    for (ax_played *played = cell->played; played; played = played->next)
        sorted[count++] = played;
    qsort(sorted, (size_t)count, sizeof(ax_played *), compare_played);
    for (int32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(sorted[first]->mechanism, sorted[end]->mechanism) == 0)
            end++;
        ax_variant_request *variant = &variants[request->n_variants];
        if (!describe_variant(sorted + first, end - first, arena, variant))
            return false;
        request->n_variants += !is_requested(request, variant->name);
    }
    return true;
}

axil_status ax_request_variants(ax_compiler *compiler, ax_catalogue_request *request)
{
    const ax_description *description = compiler->description;
    int64_t count = ax_count_played(description);
    ax_played **sorted = AX_NEW(&compiler->scratch, ax_played *, count);
    ax_variant_request *variants = AX_NEW(&compiler->scratch, ax_variant_request, count);
    bool has_memory = sorted && variants;
    request->variants = variants;
    for (int32_t i = 0; has_memory && i < description->n_cells; i++)
        has_memory =
            request_for_cell(&description->cells[i], sorted, &compiler->scratch, variants, request);
    return has_memory ? AXIL_OK : ax_out_of_memory(compiler->err);
}

static axil_status make_room(const ax_compiler *compiler, ax_mechanism *variant, ax_played *played)
{
    /* Kernels find shared values by an int, and the mechanism's tables come first. */
    const int32_t most = 1 << 30;
    if (played->waveform.n_parts_values > most - variant->n_wave_values)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s: with this one, the waveforms of %s pass the limit of %d points",
                       played->waveform.where, variant->name, most / 2);
    played->number = variant->n_wave_values + 1;
    variant->n_wave_values += played->waveform.n_parts_values;
    return AXIL_OK;
}

static axil_status copy_parts(const ax_compiler *compiler, ax_mechanism *variant, ax_played *played)
{
    if (!variant->waves)
        variant->waves = AX_NEW(&compiler->model->catalogue.arena, double, variant->n_wave_values);
    if (!variant->waves)
        return ax_out_of_memory(compiler->err);
    memcpy(variant->waves + played->number - 1, played->waveform.parts,
           (size_t)played->waveform.n_parts_values * sizeof *variant->waves);
    return AXIL_OK;
}

static axil_status warn_of_kept_value(const ax_compiler *compiler, ax_mechanism *variant,
                                      ax_played *played)
{
    for (int32_t p = 0; p < variant->n_parameters; p++) {
        const ax_parameter *parameter = &variant->parameters[p];
        if (parameter->kept_value &&
            (strcmp(parameter->name, played->parameter) == 0 ||
             (parameter->alias && strcmp(parameter->alias, played->parameter) == 0)))
            return ax_warn(&compiler->model->warnings, compiler->err,
                           "%s: %s: the INITIAL block of %s works out %s from %s, so %s keeps its "
                           "value of time 0 and does not follow the waveform",
                           compiler->description->origin, played->waveform.where, variant->name,
                           parameter->kept_value, played->parameter, parameter->kept_value);
    }
    return AXIL_OK;
}

/* A draw is held for the whole step, as if tau were at least half of that. */
static axil_status warn_of_fast_noise(const ax_compiler *compiler, ax_mechanism *variant,
                                      ax_played *played)
{
    (void)variant;
    const ax_waveform *waveform = &played->waveform;
    const double dt_ms = compiler->model->run.dt_ms;
    if (!waveform->has_noise || waveform->noise_tau_ms >= dt_ms)
        return AXIL_OK;
    return ax_warn(&compiler->model->warnings, compiler->err,
                   "%s: %s: the noise's tau of %g ms is below the dt of %g ms, so it acts too "
                   "strongly; use a smaller dt, or \"white\" with the intensity sd*sqrt(2*tau)",
                   compiler->description->origin, waveform->where, waveform->noise_tau_ms, dt_ms);
}

/* An unknown mechanism is passed over, and refused with its cell type. */
static axil_status visit_played(const ax_compiler *compiler,
                                axil_status (*visit)(const ax_compiler *, ax_mechanism *,
                                                     ax_played *))
{
    for (int32_t i = 0; i < compiler->description->n_cells; i++) {
        for (ax_played *one = compiler->description->cells[i].played; one; one = one->next) {
            ax_mechanism *variant = ax_catalogue_find(&compiler->model->catalogue, one->variant);
            if (variant)
                AX_TRY(visit(compiler, variant, one));
        }
    }
    return AXIL_OK;
}

axil_status ax_fill_variants(ax_compiler *compiler)
{
    AX_TRY(visit_played(compiler, make_room));
    AX_TRY(visit_played(compiler, warn_of_kept_value));
    AX_TRY(visit_played(compiler, warn_of_fast_noise));
    return visit_played(compiler, copy_parts);
}
