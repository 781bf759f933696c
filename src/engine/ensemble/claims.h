/* Which constants of a cell type vary, and by which path. No two paths may reach the same one. */
#ifndef AX_ENGINE_ENSEMBLE_CLAIMS_H
#define AX_ENGINE_ENSEMBLE_CLAIMS_H

#include "engine/ensemble/spec.h"
#include "engine/model/model.h"

typedef struct ax_claim {
    ax_constant constant; /* For Ra, AX_UNCHANGING with the section as its index. */
    int32_t variation;    /* Counted along the type's list. */
} ax_claim;

typedef struct ax_claims {
    int64_t count;
    ax_claim *items;
} ax_claims;

/* Sorts them, and refuses two variations that claim one constant. */
axil_status ax_settle_claims(ax_claims *claims, const ax_variation *variations, axil_error **err);

/* Once they are settled. */
bool ax_is_claimed(const ax_claims *claims, ax_constant constant);

#endif
