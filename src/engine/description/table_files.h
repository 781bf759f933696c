/* The files that a description's tables were read from. */
#ifndef AX_ENGINE_TABLE_FILES_H
#define AX_ENGINE_TABLE_FILES_H

typedef struct ax_table_file {
    const struct ax_table_file *earlier;
    const char *path;
} ax_table_file;

#endif
