#include "engine/ensemble/claims.h"

#include <stdlib.h>

#include "support/error.h"

static int compare_numbers(int32_t a, int32_t b)
{
    return (a > b) - (a < b);
}

static int compare_constants(const void *first, const void *second)
{
    ax_constant a = ((const ax_claim *)first)->constant, b = ((const ax_claim *)second)->constant;
    if (a.kind != b.kind)
        return a.kind < b.kind ? -1 : 1;
    if (a.mechanism_id != b.mechanism_id)
        return compare_numbers(a.mechanism_id, b.mechanism_id);
    return a.column != b.column ? compare_numbers(a.column, b.column)
                                : compare_numbers(a.index, b.index);
}

static int compare_claims(const void *first, const void *second)
{
    const ax_claim *a = first, *b = second;
    int order = compare_constants(a, b);
    return order ? order : compare_numbers(a->variation, b->variation);
}

static const ax_variation *variation_of(const ax_claim *claim, const ax_variation *variations)
{
    for (int32_t i = 0; i < claim->variation; i++)
        variations = variations->next;
    return variations;
}

axil_status ax_settle_claims(ax_claims *claims, const ax_variation *variations, axil_error **err)
{
    qsort(claims->items, (size_t)claims->count, sizeof *claims->items, compare_claims);
    for (int64_t i = 1; i < claims->count; i++) {
        const ax_claim *earlier = &claims->items[i - 1], *later = &claims->items[i];
        if (earlier->variation != later->variation && compare_constants(earlier, later) == 0)
            return ax_fail(err, AXIL_E_INPUT, "%s: " AX_VARIED_TWICE,
                           variation_of(later, variations)->where,
                           variation_of(earlier, variations)->path);
    }
    return AXIL_OK;
}

bool ax_is_claimed(const ax_claims *claims, ax_constant constant)
{
    return bsearch(&(ax_claim){.constant = constant}, claims->items, (size_t)claims->count,
                   sizeof *claims->items, compare_constants) != NULL;
}
