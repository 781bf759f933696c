#include "ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "decimal.h"
#include "monitor_columns.h"
#include "paths.h"

enum { SAMPLED_BYTES = 4096, LINE_BYTES = 512, NUMBERS_PER_SPIKE = 5, NO_DIGEST = -1 };

static const char seal_start[] = "{\"checkpoint\": ";

/* FNV-1a, cut to what a JSON reader holds as a whole number. */
static long long extend_digest(long long digest, const void *bytes, size_t size)
{
    uint64_t hash = (uint64_t)digest ^ UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return (long long)(hash >> 1);
}

static bool digest_json(json_object *value, long long *digest)
{
    const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN);
    if (text)
        *digest = extend_digest(*digest, text, strlen(text));
    return text != NULL;
}

/* With their columns, which a table of weights can change. */
static bool digest_monitors(json_object *source, const axil_model *model, long long *digest)
{
    int64_t count = axil_model_count(model, AXIL_MONITORS);
    bool is_whole = count == 0 || digest_json(ax_json_member(source, "monitors"), digest);
    for (int64_t i = 0; is_whole && i < count; i++) {
        json_object *description = ax_describe_monitor(model, i);
        is_whole = description && digest_json(description, digest);
        json_object_put(description);
    }
    return is_whole;
}

bool ax_digest_model(json_object *source, const axil_model *model, ax_model_digests *digests)
{
    json_object *run = ax_json_member(source, "run");
    if (json_object_is_type(run, json_type_object))
        json_object_object_del(run, "tstop");
    const double shape[] = {ax_json_real(run, "sample"), (double)axil_model_copies(model)};
    *digests = (ax_model_digests){.recorded = extend_digest(0, shape, sizeof shape)};
    return digest_json(source, &digests->whole) &&
           digest_json(ax_json_member(source, "record"), &digests->recorded) &&
           digest_monitors(source, model, &digests->recorded);
}

/* Of both ends of a range alone, so that its time does not grow with the file. A checkpoint's
 * checksum of all the rest lies there. Zero for a device, and NO_DIGEST if bytes are missing. */
static long long digest_file(const char *path, off_t start, off_t end)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || start < 0 || end < start)
        return NO_DIGEST;
    if (!S_ISREG(facts.st_mode))
        return 0;
    int descriptor = facts.st_size >= end ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NO_DIGEST;
    char bytes[2 * SAMPLED_BYTES];
    off_t size = end - start < SAMPLED_BYTES ? end - start : SAMPLED_BYTES;
    bool is_read = pread(descriptor, bytes, (size_t)size, start) == size &&
                   pread(descriptor, bytes + size, (size_t)size, end - size) == size;
    close(descriptor);
    return is_read ? extend_digest(end, bytes, 2 * (size_t)size) : NO_DIGEST;
}

static off_t size_of(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 ? facts.st_size : 0;
}

static void make_seal(const char *checkpoint_path, char seal[LINE_BYTES])
{
    (void)snprintf(seal, LINE_BYTES, "%s%lld}", seal_start,
                   digest_file(checkpoint_path, 0, size_of(checkpoint_path)));
}

bool ax_write_seal(ax_output_file *ledger, const char *checkpoint_path)
{
    char *text = ax_output_begin_row(ledger, LINE_BYTES);
    if (!text)
        return false;
    make_seal(checkpoint_path, text);
    ax_output_end_row(ledger, text + strlen(text));
    return ax_output_sync(ledger);
}

/* An array's header is left out of the digest, since it changes as rows are added. */
static char *write_extent(char *text, const char *key, const ax_table_file *table)
{
    off_t start = (off_t)table->header.size, end = table->file.written_bytes;
    return text + snprintf(text, LINE_BYTES,
                           "\"%.*s\": {\"start\": %lld, \"end\": %lld, \"digest\": %lld}, ",
                           NAME_MAX, key, (long long)start, (long long)end,
                           digest_file(table->file.path, start, end));
}

static char *write_spike(char *text, ax_spike_row spike)
{
    text = ax_write_double(text, spike.time_ms);
    text = ax_write_whole(stpcpy(text, ","), (uint64_t)spike.population);
    text = ax_write_whole(stpcpy(text, ","), (uint64_t)spike.cell);
    text = ax_write_whole(stpcpy(text, ","), (uint64_t)spike.detector);
    return ax_write_whole(stpcpy(text, ","), (uint64_t)spike.copy);
}

bool ax_write_mark(ax_output_file *ledger, const ax_mark *mark, const ax_result_files *files,
                   ax_table_file *tables, const ax_tables *rows)
{
    for (int64_t i = 0; i < files->n_tables; i++)
        if (!ax_table_flush(&tables[i]) || !ax_output_sync(&tables[i].file))
            return false;
    int64_t n_held = 0;
    const ax_spike_row *held = ax_held_spikes(rows, &n_held);
    size_t spike_bytes = (size_t)n_held * NUMBERS_PER_SPIKE * (AX_DECIMAL_BYTES + 1);
    char *text =
        ax_output_begin_row(ledger, (size_t)(1 + files->n_tables) * LINE_BYTES + spike_bytes);
    if (!text)
        return false;
    text += snprintf(text, LINE_BYTES,
                     "{\"time_ms\": %.17g, \"first_ms\": %.17g, \"model\": %lld, "
                     "\"recorded\": %lld, \"format\": \"%s\", ",
                     mark->time_ms, mark->first_ms, mark->model.whole, mark->model.recorded,
                     ax_format_name(files->format));
    for (int64_t i = 0; i < files->n_tables; i++)
        text = write_extent(text, ax_file_stem(files, i).text, &tables[i]);
    text = stpcpy(text, "\"held\": [");
    for (int64_t i = 0; i < n_held; i++)
        text = write_spike(stpcpy(text, i > 0 ? "," : ""), held[i]);
    ax_output_end_row(ledger, stpcpy(text, "]}"));
    return ax_output_sync(ledger);
}

/* The last mark with the checkpoint's seal, and a last mark without any. Either may be NULL. */
typedef struct candidates {
    char *sealed, *unsealed;
    off_t whole_bytes; /* A killed run may have left a part of a line after these. */
} candidates;

static bool read_candidates(FILE *file, const char *seal, candidates *found)
{
    char *line = NULL;
    size_t capacity = 0;
    errno = 0;
    for (ssize_t size; (size = getline(&line, &capacity, file)) > 0 && line[size - 1] == '\n';) {
        found->whole_bytes += size;
        line[size - 1] = '\0';
        char *before = found->unsealed;
        found->unsealed = NULL;
        if (before && strcmp(line, seal) == 0) {
            free(found->sealed);
            found->sealed = before;
            continue;
        }
        free(before);
        if (strncmp(line, seal_start, strlen(seal_start)) != 0) {
            found->unsealed = line;
            line = NULL;
        }
    }
    bool has_memory = errno != ENOMEM;
    free(line);
    return has_memory;
}

static json_object *choose_mark(const candidates *lines, const ax_mark *resumed)
{
    if (lines->sealed)
        return json_tokener_parse(lines->sealed);
    json_object *mark = lines->unsealed ? json_tokener_parse(lines->unsealed) : NULL;
    if (ax_json_whole(mark, "model") == resumed->model.whole &&
        ax_json_real(mark, "time_ms") == resumed->time_ms)
        return mark;
    json_object_put(mark);
    return NULL;
}

static ax_spike_row read_spike(json_object *numbers, size_t first)
{
    return (ax_spike_row){json_object_get_double(json_object_array_get_idx(numbers, first)),
                          json_object_get_int(json_object_array_get_idx(numbers, first + 1)),
                          json_object_get_int(json_object_array_get_idx(numbers, first + 2)),
                          json_object_get_int(json_object_array_get_idx(numbers, first + 3)),
                          json_object_get_int(json_object_array_get_idx(numbers, first + 4))};
}

static bool are_spikes_of(const axil_model *model, json_object *numbers)
{
    for (size_t i = 0; i < ax_json_length(numbers); i += NUMBERS_PER_SPIKE) {
        ax_spike_row spike = read_spike(numbers, i);
        if (spike.cell < 0 || spike.copy < 0 ||
            !axil_model_text(model, AXIL_POPULATIONS, spike.population) ||
            !axil_model_text(model, AXIL_DETECTORS, spike.detector))
            return false;
    }
    return true;
}

static const char *find_obstacle(const ax_arguments *arguments, const ax_result_files *files,
                                 const ax_mark *resumed, json_object *mark)
{
    if (!mark || !are_spikes_of(files->model, ax_json_member(mark, "held")))
        return "they are not from the run that wrote the checkpoint";
    if (ax_find_format(ax_json_text(mark, "format")) != arguments->format)
        return "they have another --format";
    if (ax_json_whole(mark, "recorded") != resumed->model.recorded)
        return "what is recorded has changed";
    for (int64_t i = 0; i < files->n_tables; i++) {
        json_object *extent = ax_json_member(mark, ax_file_stem(files, i).text);
        long long digest =
            digest_file(ax_result_path(arguments, files, i).text, ax_json_whole(extent, "start"),
                        ax_json_whole(extent, "end"));
        if (digest == NO_DIGEST || digest != ax_json_whole(extent, "digest"))
            return "a file has been changed or removed";
    }
    return NULL;
}

static bool follow_mark(const ax_arguments *arguments, const ax_result_files *files,
                        json_object *mark, ax_tables *rows, ax_continuation *found)
{
    found->table_bytes = calloc((size_t)files->n_tables, sizeof *found->table_bytes);
    if (!found->table_bytes)
        return false;
    json_object *held = ax_json_member(mark, "held");
    found->first_ms = ax_json_real(mark, "first_ms");
    for (int64_t i = 0; i < files->n_tables; i++) {
        found->table_bytes[i] =
            ax_json_whole(ax_json_member(mark, ax_file_stem(files, i).text), "end");
        /* Held spikes lie beyond the mark, and are written again. */
        if (i != AX_SPIKES_FILE || ax_json_length(held) == 0)
            found->drops_rows |=
                size_of(ax_result_path(arguments, files, i).text) > found->table_bytes[i];
    }
    for (size_t i = 0; i < ax_json_length(held); i += NUMBERS_PER_SPIKE)
        if (!ax_hold_spike(rows, read_spike(held, i)))
            return false;
    return true;
}

bool ax_find_continuation(const ax_arguments *arguments, const ax_result_files *files,
                          const ax_mark *resumed, ax_tables *rows, ax_continuation *found)
{
    ax_path path = ax_result_path(arguments, files, AX_LEDGER_FILE);
    char seal[LINE_BYTES];
    make_seal(arguments->resume, seal);
    candidates lines = {0};
    FILE *file = size_of(path.text) > 0 ? fopen(path.text, "re") : NULL;
    bool has_memory = !file || read_candidates(file, seal, &lines);
    if (file)
        (void)fclose(file);

    json_object *mark = choose_mark(&lines, resumed);
    *found = (ax_continuation){.obstacle = find_obstacle(arguments, files, resumed, mark),
                               .first_ms = resumed->time_ms};
    if (has_memory && !found->obstacle) {
        found->ledger_bytes = lines.whole_bytes;
        found->is_sealed = lines.sealed != NULL;
        has_memory = follow_mark(arguments, files, mark, rows, found);
    }
    json_object_put(mark);
    free(lines.sealed);
    free(lines.unsealed);
    return has_memory;
}
