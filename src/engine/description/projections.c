/* Reads projections. */
#include <math.h>

#include "engine/description/parts.h"
#include "engine/description/wiring.h"

static axil_status warn_of_column(const ax_field *field)
{
    return ax_field_warn(field, "has no effect, since the edge file has this column");
}

/* An edge file's columns override these. */
static axil_status read_weight_and_delay(const ax_field *field, ax_projection_spec *projection)
{
    ax_field weight = ax_member(field, "weight"), delay = ax_member(field, "delay");
    const ax_edge_table *edges = &projection->edges;
    projection->weight = projection->delay_ms = NAN;
    if (weight.is_given || !edges->weight)
        AX_TRY(ax_read_drawn_value(&weight, AX_ANY_NUMBER, &projection->weight,
                                   &projection->drawn_weight));
    if (weight.is_given && edges->weight) {
        projection->drawn_weight = NULL;
        AX_TRY(warn_of_column(&weight));
    }
    if (delay.is_given || !edges->delay_ms)
        AX_TRY(ax_read_delay(&delay, &projection->delay_ms, &projection->drawn_delay));
    if (delay.is_given && edges->delay_ms) {
        projection->drawn_delay = NULL;
        AX_TRY(warn_of_column(&delay));
    }
    return AXIL_OK;
}

static axil_status read_site_weight(const ax_field *field, void *weight)
{
    return ax_read_number(field, AX_NOT_NEGATIVE, weight);
}

static axil_status read_site_weights(const ax_field *site, ax_projection_spec *projection)
{
    if (!ax_is(site, json_type_object))
        return ax_expected(site, "\"random\", or {\"weights\": [one for each site]}");
    AX_TRY(AX_CHECK_KEYS(site, "weights"));
    ax_field weights = ax_member(site, "weights");
    AX_TRY(AX_READ_ITEMS(&weights, AX_ELEMENTS, read_site_weight, projection->site_weights,
                         projection->n_site_weights));
    double sum = 0;
    for (int32_t i = 0; i < projection->n_site_weights; i++)
        sum += projection->site_weights[i];
    if (sum > 0 && isfinite(sum))
        return AXIL_OK;
    return ax_expected(&weights, "a number for each site, with a finite, positive sum");
}

static axil_status read_site(const ax_field *site, ax_projection_spec *projection)
{
    if (!ax_is_text(site, "random"))
        AX_TRY(read_site_weights(site, projection));
    projection->draws_sites = !projection->edges.site;
    return projection->draws_sites ? AXIL_OK : warn_of_column(site);
}

axil_status ax_read_projection_spec(const ax_field *field, void *projection_spec)
{
    ax_projection_spec *projection = projection_spec;
    ax_field edges = ax_member(field, "edges");
    if (edges.is_given)
        return ax_refuse(&edges,
                         "a model file names its edges as \"rule\": {\"file\": \"edges.csv\"}");
    AX_TRY(AX_CHECK_KEYS(field, "from", "to", "target", "rule", "weight", "delay", "detector",
                         "site"));
    ax_field from = ax_member(field, "from"), to = ax_member(field, "to"),
             target = ax_member(field, "target"), detector = ax_member(field, "detector"),
             rule = ax_member(field, "rule"), site = ax_member(field, "site");
    AX_TRY(ax_read_where(field, &projection->where));
    AX_TRY(ax_read_string(&from, &projection->from));
    AX_TRY(ax_read_string(&to, &projection->to));
    AX_TRY(ax_read_string(&target, &projection->target));
    if (detector.is_given)
        AX_TRY(ax_read_string(&detector, &projection->detector));
    AX_TRY(ax_read_rule(&rule, projection));
    AX_TRY(read_weight_and_delay(field, projection));
    return site.is_given ? read_site(&site, projection) : AXIL_OK;
}
