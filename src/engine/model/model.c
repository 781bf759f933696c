/* The public calls that load a model, query it and let it go. */
#include "engine/model/model.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "engine/checkpoint/outline.h"
#include "engine/instruments/monitors.h"
#include "engine/model/layout.h"
#include "support/clock.h"
#include "support/memory_limit.h"
#include "support/sized.h"
#include "support/text.h"

enum { LARGE_DESCRIPTION_BYTES = 1 << 20 };

static const char text_origin[] = "model text";

typedef struct model_source {
    const char *json;
    const char *path, *folder; /* Either may be NULL. */
} model_source;

const char *axil_version(void)
{
    return AXIL_VERSION;
}

void axil_text_destroy(char *text)
{
    free(text);
}

/* Parsing a large file frees many small blocks, which glibc would keep for the whole run. */
static void return_freed_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static axil_status fill_model(axil_model *model, model_source source,
                              const axil_model_options *options, axil_error **err)
{
    ax_description description = {0};
    const char *origin = source.path ? source.path : text_origin;
    axil_status status = ax_description_read(source.json, origin, source.folder, options,
                                             &description, &model->warnings, err);
    if (status == AXIL_OK)
        status = ax_model_compile(&description, source.path, options, model, err);
    if (status == AXIL_OK)
        status = ax_keep_outline(&description, model, err);
    bool is_large = description.arena.held_bytes > LARGE_DESCRIPTION_BYTES;
    ax_arena_release(&description.arena);
    if (is_large)
        return_freed_memory();
    return status;
}

static axil_status check_options(const axil_model_options *options, axil_error **err)
{
    if (options->n_mechanisms < 0 || options->n_mechanisms > INT32_MAX)
        return ax_fail(err, AXIL_E_INPUT,
                       "axil_model_options: n_mechanisms is %" PRId64
                       "; expected a count from 0 to %d",
                       options->n_mechanisms, INT32_MAX);
    if (options->n_ranks < 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "axil_model_options: n_ranks is %" PRId64
                       "; expected a count, or 0 if it is not known",
                       options->n_ranks);
    for (int64_t i = 0; i < options->n_mechanisms; i++) {
        if (!options->mechanisms || !options->mechanisms[i])
            return ax_fail(err, AXIL_E_INPUT,
                           "axil_model_options: path %" PRId64 " of mechanisms is NULL", i);
    }
    return AXIL_OK;
}

/* Under `ulimit`, the cause is a model that does not fit. */
static axil_status blame_limit(const char *origin, axil_status status, axil_error **err)
{
    double limit_bytes = status == AXIL_E_MEMORY ? ax_address_limit_bytes() : INFINITY;
    if (isinf(limit_bytes))
        return status;
    axil_error *cause = err ? *err : NULL;
    const char *message = axil_error_message(cause);
    bool has_origin = strncmp(message, origin, strlen(origin)) == 0;
    ax_set_error(err, "%s%s%s; this process can have %.3g GB", has_origin ? "" : origin,
                 has_origin ? "" : ": ", message, limit_bytes / 1e9);
    axil_error_destroy(cause);
    return AXIL_E_INPUT;
}

static axil_status create_model(model_source source, const axil_model_options *options,
                                double began_seconds, axil_model **out, axil_error **err)
{
    axil_model_options ours;
    AX_TRY(ax_read_sized(&ours, sizeof ours, options, "axil_model_options", err));
    AX_TRY(check_options(&ours, err));
    axil_model *model = calloc(1, sizeof *model);
    if (!model)
        return ax_out_of_memory(err);
    atomic_init(&model->references, 1);
    axil_status status = fill_model(model, source, &ours, err);
    model->load_seconds = ax_now_seconds() - began_seconds;
    if (status == AXIL_OK)
        *out = model;
    else
        axil_model_destroy(model);
    return status;
}

axil_status axil_model_load(const char *path, const axil_model_options *options, axil_model **out,
                            axil_error **err)
{
    if (out)
        *out = NULL;
    if (!path || !out)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", __func__, out ? "path" : "out");
    double began_seconds = ax_now_seconds();
    char *json = NULL;
    size_t length = 0;
    AX_TRY(blame_limit(path, ax_read_text(path, &json, &length, err), err));
    const char *slash = strrchr(path, '/');
    char *folder = slash ? strndup(path, slash == path ? 1 : (size_t)(slash - path)) : NULL;
    axil_status status = slash && !folder ? ax_out_of_memory(err)
                                          : create_model((model_source){json, path, folder},
                                                         options, began_seconds, out, err);
    free(folder);
    free(json);
    return blame_limit(path, status, err);
}

axil_status axil_model_parse(const char *json, const char *folder,
                             const axil_model_options *options, axil_model **out, axil_error **err)
{
    if (out)
        *out = NULL;
    if (!json || !out)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", __func__, out ? "json" : "out");
    axil_status status =
        create_model((model_source){json, NULL, folder}, options, ax_now_seconds(), out, err);
    return blame_limit(text_origin, status, err);
}

const axil_model *ax_model_retain(const axil_model *model)
{
    /* The count is the one part of a model that changes. */
    atomic_fetch_add(&((axil_model *)model)->references, 1);
    return model;
}

void axil_model_destroy(axil_model *model)
{
    if (!model || atomic_fetch_sub(&model->references, 1) > 1)
        return;
    for (int32_t i = 0; i < model->n_cell_types; i++)
        ax_release_layout(model->cell_types[i].naming);
    for (int32_t i = 0; i < model->n_worker_arenas; i++)
        ax_arena_release(&model->worker_arenas[i]);
    ax_arena_release(&model->catalogue.arena);
    ax_arena_release(&model->arena);
    ax_warnings_release(&model->warnings);
    free(model);
}

double axil_model_tstop_ms(const axil_model *model)
{
    return model ? model->run.tstop_ms : 0;
}

int64_t axil_model_copies(const axil_model *model)
{
    return model && model->ensemble ? model->n_copies : 0;
}

int64_t axil_model_count(const axil_model *model, axil_list list)
{
    if (!model)
        return 0;
    switch (list) {
    case AXIL_POPULATIONS:
        return model->n_populations;
    case AXIL_DETECTORS:
        return model->n_detector_labels;
    case AXIL_TRACES:
        return model->n_traces;
    case AXIL_WARNINGS:
        return model->warnings.count;
    case AXIL_FILES:
        return model->n_files;
    case AXIL_MONITORS:
        return model->n_monitors;
    default:
        return 0;
    }
}

const char *axil_model_text(const axil_model *model, axil_list list, int64_t index)
{
    if (index < 0 || index >= axil_model_count(model, list))
        return NULL;
    switch (list) {
    case AXIL_POPULATIONS:
        return model->populations[index].name;
    case AXIL_DETECTORS:
        return model->detector_labels[index];
    case AXIL_TRACES:
        return model->traces[index].name;
    case AXIL_FILES:
        return model->files[index];
    case AXIL_MONITORS:
        return model->monitors[index].name;
    default:
        return model->warnings.messages[index];
    }
}
