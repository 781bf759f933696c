/* Makes a back end's kernel source into an ax_kernel_frame, for compiling at run time.
 *
 * Quoted includes are named from INCLUDE_ROOT. Each is written out where it first appears, whatever
 * #if surrounds it. */
#include <stdlib.h>
#include <string.h>

#include "mechanisms/generate/output.h"
#include "support/text.h"

enum { MOST_FILES = 256 };

typedef struct frame {
    const char *root;
    FILE *out;
    int n_files, n_cuts;
    char *paths[MOST_FILES];
} frame;

/* The name in a line such as `#include "name"`, ended in place. NULL for any other line. */
static const char *included_name(char *line)
{
    char *c = line + strspn(line, " \t");
    if (*c++ != '#')
        return NULL;
    c += strspn(c, " \t");
    if (strncmp(c, "include", strlen("include")) != 0)
        return NULL;
    c += strlen("include");
    c += strspn(c, " \t");
    char *end = *c == '"' ? strchr(c + 1, '"') : NULL;
    if (!end)
        return NULL;
    *end = '\0';
    return c + 1;
}

static axil_status write_out(frame *made, const char *path, axil_error **err);

static axil_status include(frame *made, const char *name, axil_error **err)
{
    if (strcmp(name, "builtin_kernels.h") == 0) {
        made->n_cuts++;
        (void)fputs("    ,\n    \"\"\n", made->out);
        return AXIL_OK;
    }
    if (made->n_files == MOST_FILES)
        return ax_fail(err, AXIL_E_INPUT, "more than %d files are included", MOST_FILES);
    char *path = NULL;
    if (asprintf(&path, "%s/%s", made->root, name) < 0)
        return ax_out_of_memory(err);
    for (int i = 0; i < made->n_files; i++) {
        if (strcmp(made->paths[i], path) == 0) {
            free(path);
            return AXIL_OK;
        }
    }
    made->paths[made->n_files++] = path;
    return write_out(made, path, err);
}

static axil_status write_out(frame *made, const char *path, axil_error **err)
{
    char *text = NULL;
    size_t length = 0;
    AX_TRY(ax_read_text(path, &text, &length, err));
    axil_status status = AXIL_OK;
    for (char *cursor = text, *line = NULL; status == AXIL_OK && (line = ax_next_line(&cursor));) {
        const char *name = included_name(line);
        if (name) {
            status = include(made, name, err);
        } else {
            ax_write_literal(made->out, line, strlen(line));
            (void)fputs(" \"\\n\"\n", made->out);
        }
    }
    free(text);
    if (status != AXIL_OK)
        ax_prefix_error(err, "%s: ", path);
    return status;
}

static axil_status write_frame(frame *made, const char *name, const char *input, const char *output,
                               axil_error **err)
{
    AX_TRY(ax_open_output(output, &made->out, err));
    (void)fprintf(made->out,
                  "/* Made by the build. */\n#include \"mechanisms/kernel_set.h\"\n\n"
                  "const ax_kernel_frame %s = {\n    \"\"\n",
                  name);
    axil_status status = write_out(made, input, err);
    if (status == AXIL_OK && made->n_cuts != 1)
        status = ax_fail(err, AXIL_E_INPUT, "%s includes builtin_kernels.h %d times; expected once",
                         input, made->n_cuts);
    (void)fputs("};\n", made->out);
    if (status == AXIL_OK)
        return ax_close_output(output, made->out, err);
    (void)fclose(made->out);
    (void)remove(output);
    return status;
}

/* With Make's escapes. */
static void write_path(FILE *out, const char *path)
{
    for (const char *c = path; *c; c++) {
        if (*c == ' ' || *c == '#' || *c == '$')
            (void)fputc(*c == '$' ? '$' : '\\', out);
        (void)fputc(*c, out);
    }
}

static axil_status write_depfile(const frame *made, const char *input, const char *output,
                                 const char *depfile, axil_error **err)
{
    FILE *out = NULL;
    AX_TRY(ax_open_output(depfile, &out, err));
    write_path(out, output);
    (void)fputs(": ", out);
    write_path(out, input);
    for (int i = 0; i < made->n_files; i++) {
        (void)fputs(" \\\n ", out);
        write_path(out, made->paths[i]);
    }
    (void)fputc('\n', out);
    return ax_close_output(depfile, out, err);
}

static axil_status run(frame *made, int argc, char **argv, axil_error **err)
{
    if (argc != 6)
        return ax_fail(err, AXIL_E_INPUT,
                       "usage: embed_frame NAME INCLUDE_ROOT INPUT OUTPUT DEPFILE");
    made->root = argv[2];
    AX_TRY(write_frame(made, argv[1], argv[3], argv[4], err));
    return write_depfile(made, argv[3], argv[4], argv[5], err);
}

int main(int argc, char **argv)
{
    frame made = {0};
    axil_error *error = NULL;
    axil_status status = run(&made, argc, argv, &error);
    for (int i = 0; i < made.n_files; i++)
        free(made.paths[i]);
    return ax_finish_tool(status, error);
}
