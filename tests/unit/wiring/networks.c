#include "networks.h"

#include <stdarg.h>
#include <stdio.h>

#include "engine/connectivity/bundles.h"

axil_model *load_formatted(const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): wrong where a file is built twice. */
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ck_assert_int_lt(length, sizeof text);
    return load(text);
}

edge_list list_edges(const axil_model *model, int32_t projection)
{
    const ax_projection *p = &model->projections[projection];
    edge_list list = {0};
    ax_bundle_room room = {0};
    for (int32_t cell = 0; cell < model->populations[p->to].count; cell++) {
        ax_bundle b;
        if (!ax_expand_bundle(model, p, cell, AX_WITH_ALL, &room, &b) ||
            !AX_RESERVE(list.edges, list.capacity, list.count + b.count))
            ck_abort_msg("out of memory");
        for (int32_t n = 0; n < b.count; n++)
            list.edges[list.count++] = (edge){ax_source_in(&b, n), cell, ax_site_in(&b, n),
                                              ax_weight_in(&b, n), ax_delay_in(&b, n)};
    }
    ax_bundle_room_release(&room);
    return list;
}
