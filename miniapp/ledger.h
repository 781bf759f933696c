/* checkpoints.jsonl, which says how far the files of results had got at each checkpoint.
 *
 * A checkpoint has two lines. The first, its mark, is on disk before the checkpoint is written, as
 * are the rows that it counts. The second, its seal, holds a digest of the checkpoint. A run that
 * is killed between them leaves a last mark without a seal, which is known by its model and time.
 */
#ifndef AX_MINIAPP_LEDGER_H
#define AX_MINIAPP_LEDGER_H

#include "destination.h"
#include "json_access.h"
#include "tables.h"

/* Digests of a model file: of all but its tstop, and of what it records. */
typedef struct ax_model_digests {
    long long whole, recorded;
} ax_model_digests;

/* Removes tstop from the source. False for lack of memory. */
bool ax_digest_model(json_object *source, const axil_model *model, ax_model_digests *digests);

typedef struct ax_mark {
    ax_model_digests model;
    double time_ms, first_ms; /* Of the checkpoint, and of the files' start. */
} ax_mark;

/* Both are false if a file has failed. The mark also keeps the spikes that `rows` holds. */
bool ax_write_mark(ax_output_file *ledger, const ax_mark *mark, const ax_result_files *files,
                   ax_table_file *tables, const ax_tables *rows);
bool ax_write_seal(ax_output_file *ledger, const char *checkpoint_path);

/* What a resumed run keeps of its folder's files. */
typedef struct ax_continuation {
    const char *obstacle; /* Why it keeps nothing, or NULL. */
    off_t *table_bytes;   /* One for each table, or NULL. The caller frees them. */
    off_t ledger_bytes;
    double first_ms;
    bool is_sealed, drops_rows;
} ax_continuation;

/* Changes no file. `resumed` describes the run of --resume; if the files can be continued, `rows`
 * gets the mark's spikes to hold. False for lack of memory. */
bool ax_find_continuation(const ax_arguments *arguments, const ax_result_files *files,
                          const ax_mark *resumed, ax_tables *rows, ax_continuation *found);

#endif
