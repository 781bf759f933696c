/* Compiles the built-in mechanisms into the headers that kernel_set.h describes, and writes their
 * text as builtin_sources.h. Each file is compiled with every choice of options, so that no run of
 * built-in mechanisms needs a C compiler. The GPU's set leaves out the last few files, and the
 * variants that play waveforms. */
#include <stdlib.h>
#include <string.h>

#include "mechanisms/compiler/compiler.h"
#include "mechanisms/generate/output.h"
#include "mechanisms/kernel_set.h"
#include "support/text.h"

enum { N_CHOICES = 4, FIRST_INPUT = 5 };

static const char heading[] = "/* Made by the build from src/mechanisms/builtin. */\n";

/* The commonest uses of waveforms. */
static const struct {
    const char *mechanism;
    ax_play play;
} variants[] = {{"IClamp", {"amp", false}},
                {"IClamp", {"amp", true}},
                {"SEClamp", {"amp1", false}},
                {"SEClamp", {"amp1", true}}};

typedef struct builtin_file {
    const char *name, *path, *text;
    bool is_point;
} builtin_file;

typedef struct builtins {
    ax_arena arena;
    int32_t n_files, n_members, n_gpu_members;
    builtin_file *files;
    const ax_mechanism **members;
} builtins;

static void add_unless_repeated(builtins *all, const ax_mechanism *mechanism)
{
    for (int32_t n = 0; n < all->n_members; n++)
        if (all->members[n]->kernel_key == mechanism->kernel_key)
            return;
    all->members[all->n_members++] = mechanism;
}

static axil_status compile_choice(builtins *all, const char *path, builtin_file *file, int choice,
                                  const ax_play *play, axil_error **err)
{
    ax_compile_options options = {.use_tables = choice & 1,
                                  .crank_nicolson = choice & 2,
                                  .is_builtin = true,
                                  .n_plays = play != NULL,
                                  .plays = play};
    ax_mechanism *mechanism = AX_NEW(&all->arena, ax_mechanism, 1);
    if (!mechanism)
        return ax_out_of_memory(err);
    ax_syntax syntax = {0};
    AX_TRY(ax_parse_nmodl(path, file->text, &all->arena, &syntax, err));
    ax_warnings warnings = {0};
    axil_status status =
        ax_compile_mechanism(&syntax, options, &all->arena, mechanism, &warnings, err);
    ax_warnings_release(&warnings);
    AX_TRY(status);
    file->name = mechanism->name;
    file->is_point = mechanism->is_point;
    add_unless_repeated(all, mechanism);
    return AXIL_OK;
}

static axil_status compile_file(builtins *all, const char *path, axil_error **err)
{
    char *text = NULL;
    size_t length = 0;
    AX_TRY(ax_read_text(path, &text, &length, err));
    builtin_file *file = &all->files[all->n_files++];
    file->path = path;
    file->text = ax_arena_text(&all->arena, text);
    free(text);
    if (!file->text)
        return ax_out_of_memory(err);
    for (int choice = 0; choice < N_CHOICES; choice++)
        AX_TRY(compile_choice(all, path, file, choice, NULL, err));
    return AXIL_OK;
}

static axil_status compile_variants(builtins *all, builtin_file *file, axil_error **err)
{
    for (int i = 0; i < AX_COUNT_OF(variants); i++)
        for (int choice = 0; choice < N_CHOICES; choice++)
            if (strcmp(variants[i].mechanism, file->name) == 0)
                AX_TRY(compile_choice(all, file->path, file, choice, &variants[i].play, err));
    return AXIL_OK;
}

static axil_status write_kernels(const char *path, const char *gpu_set, const char *whole_set,
                                 axil_error **err)
{
    FILE *out = NULL;
    AX_TRY(ax_open_output(path, &out, err));
    (void)fprintf(out,
                  "%s/* NOLINTBEGIN */\n#ifdef AX_GPU_INSTANCE_H\n%s#else\n%s#endif\n"
                  "/* NOLINTEND */\n",
                  heading, gpu_set, whole_set);
    return ax_close_output(path, out, err);
}

static axil_status write_keys(const char *path, const char *gpu_set, axil_error **err)
{
    FILE *out = NULL;
    AX_TRY(ax_open_output(path, &out, err));
    (void)fprintf(out, "%s%s", heading, strstr(gpu_set, "#define AX_SET_MEMBERS"));
    return ax_close_output(path, out, err);
}

static axil_status write_sets(const builtins *all, const char *kernels_path, const char *keys_path,
                              axil_error **err)
{
    ax_kernel_frame frame = {"", ""};
    char *gpu_set = ax_write_kernel_set(frame, all->members, all->n_gpu_members, AX_FOR_DEFAULTS);
    char *whole_set = ax_write_kernel_set(frame, all->members, all->n_members, AX_FOR_DEFAULTS);
    axil_status status = gpu_set && whole_set ? write_kernels(kernels_path, gpu_set, whole_set, err)
                                              : ax_out_of_memory(err);
    if (status == AXIL_OK)
        status = write_keys(keys_path, gpu_set, err);
    free(gpu_set);
    free(whole_set);
    return status;
}

static axil_status write_sources(const builtins *all, const char *path, axil_error **err)
{
    FILE *out = NULL;
    AX_TRY(ax_open_output(path, &out, err));
    (void)fputs(heading, out);
    (void)fputs("static const struct {\n    const char *name;\n    bool is_point;\n"
                "    const char *text;\n} ax_builtin_sources[] = {\n",
                out);
    for (const builtin_file *file = all->files; file < all->files + all->n_files; file++) {
        (void)fprintf(out, "    {\"%s\", %d,\n", file->name, file->is_point);
        ax_write_literal(out, file->text, strlen(file->text));
        (void)fputs("},\n", out);
    }
    (void)fputs("};\n", out);
    return ax_close_output(path, out, err);
}

static axil_status run(builtins *all, int argc, char **argv, axil_error **err)
{
    if (argc <= FIRST_INPUT)
        return ax_fail(err, AXIL_E_INPUT,
                       "usage: compile_builtins KERNELS KEYS SOURCES N_FOR_GPU FILE...");
    all->files = AX_NEW(&all->arena, builtin_file, argc);
    all->members = AX_NEW(&all->arena, const ax_mechanism *,
                          N_CHOICES *((int64_t)argc + AX_COUNT_OF(variants)));
    if (!all->files || !all->members)
        return ax_out_of_memory(err);
    long n_gpu_files = strtol(argv[4], NULL, 10);
    for (int i = FIRST_INPUT; i < argc; i++) {
        AX_TRY(compile_file(all, argv[i], err));
        if (all->n_files <= n_gpu_files)
            all->n_gpu_members = all->n_members;
    }
    for (int32_t i = 0; i < all->n_files; i++)
        AX_TRY(compile_variants(all, &all->files[i], err));
    AX_TRY(write_sets(all, argv[1], argv[2], err));
    return write_sources(all, argv[3], err);
}

int main(int argc, char **argv)
{
    builtins all = {0};
    axil_error *error = NULL;
    axil_status status = run(&all, argc, argv, &error);
    ax_arena_release(&all.arena);
    return ax_finish_tool(status, error);
}
