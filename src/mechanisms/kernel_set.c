#include "mechanisms/kernel_set.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define PHASE_NAMES(phase, name) {#phase, #name},
static const struct {
    const char *constant, *word;
} phases[AX_N_PHASES] = {AX_PHASES(PHASE_NAMES)};

/* Names and paths stay out of the text, so that equal kernels share an entry in the cache. */
static bool write_kernels(FILE *out, const ax_mechanism *const *members, int32_t n_members)
{
    for (int32_t n = 0; n < n_members; n++)
        if (members[n]->kernels &&
            fprintf(out, "\n#define AX_NAME(phase) k%" PRId32 "_##phase\n%s\n#undef AX_NAME\n", n,
                    members[n]->kernels) < 0)
            return false;
    return true;
}

static bool list_kernels(FILE *out, const ax_mechanism *const *members, int32_t n_members)
{
    if (fputs("\n#define AX_SET_KERNELS(X)", out) < 0)
        return false;
    for (int32_t n = 0; n < n_members; n++)
        for (int phase = 0; phase < AX_N_PHASES; phase++)
            if (members[n]->has_kernel[phase] &&
                fprintf(out, " \\\n    X(%" PRId32 ", %s, k%" PRId32 "_%s, %d)", n,
                        phases[phase].constant, n, phases[phase].word,
                        members[n]->is_ordered && !members[n]->keeps_to_itself[phase]) < 0)
                return false;
    return fputs("\n", out) >= 0;
}

static bool list_members(FILE *out, const ax_mechanism *const *members, int32_t n_members)
{
    if (fputs("\n#define AX_SET_MEMBERS(X)", out) < 0)
        return false;
    for (int32_t n = 0; n < n_members; n++)
        if (fprintf(out, " \\\n    X(%" PRId32 ", 0x%016" PRIx64 "ULL)", n,
                    members[n]->kernel_key) < 0)
            return false;
    return fputs("\n", out) >= 0;
}

char *ax_write_kernel_set(ax_kernel_frame frame, const ax_mechanism *const *members,
                          int32_t n_members, ax_kernel_mode mode)
{
    static const char *const definitions[] = {[AX_FOR_DEFAULTS] = "",
                                              [AX_FOR_EXACT_TIMING] = "#define AX_EXACT_TIMING 1\n",
                                              [AX_FOR_SINGLE_PRECISION] =
                                                  "#define AX_SINGLE_PRECISION 1\n"};
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    /* The members come last, since the build cuts builtin_keys.h from the end. */
    bool written = fputs(definitions[mode], out) >= 0 && fputs(frame.before, out) >= 0 &&
                   write_kernels(out, members, n_members) &&
                   list_kernels(out, members, n_members) && list_members(out, members, n_members) &&
                   fputs(frame.after, out) >= 0;
    if (fclose(out) == 0 && written)
        return text;
    free(text);
    return NULL;
}
