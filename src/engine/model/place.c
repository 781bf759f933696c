/* Finds the sites of `place` entries, and lowers the sources of spikes among them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/ensemble/spec.h"
#include "engine/model/firing.h"

/* Site k lies at (k + 0.5) / n of the region's length. */
static axil_status spread_points(ax_draft *cell, const ax_place_spec *spec, ax_draft_point *points)
{
    ax_selection over;
    AX_TRY(ax_select_region(cell, spec->spread, spec->where, "at.spread", &over));
    double total_um = 0;
    for (int32_t i = 0; i < over.count; i++)
        total_um += cell->sections[over.sections[i]].length_um;
    if (over.count == 0)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s.at.spread: the region has no sections in this cell to spread sites over",
                       spec->where);
    double gap_um = total_um / spec->n_sites, start_um = 0;
    int32_t i = 0;
    for (int32_t k = 0; k < spec->n_sites; k++) {
        double at_um = (k + 0.5) * gap_um;
        while (i + 1 < over.count && at_um - start_um >= cell->sections[over.sections[i]].length_um)
            start_um += cell->sections[over.sections[i++]].length_um;
        double x = (at_um - start_um) / cell->sections[over.sections[i]].length_um;
        points[k].site = (ax_site){over.sections[i], fmin(fmax(x, 0), 1)};
    }
    return AXIL_OK;
}

/* NULL unless the ensemble varies that parameter of the label. */
static const ax_variation *find_variation(const ax_draft *cell, const ax_draft_label *label,
                                          int32_t parameter)
{
    const ax_variation *one = cell->spec->variations;
    while (one && !(one->place && strcmp(one->place, label->spec->label) == 0 &&
                    strcmp(one->variable, label->mechanism->parameters[parameter].name) == 0))
        one = one->next;
    return one;
}

/* A clamp's amp2 acts for its dur2. Gives NULL unless that is zero because nothing sets it. */
static const char *find_forgotten_duration(const ax_draft *cell, const ax_draft_label *label,
                                           const char *amplitude)
{
    if (strncmp(amplitude, "amp", 3) != 0)
        return NULL;
    for (int32_t p = 0; p < label->mechanism->n_parameters; p++) {
        const char *name = label->mechanism->parameters[p].name;
        if (strncmp(name, "dur", 3) == 0 && strcmp(name + 3, amplitude + 3) == 0 &&
            !label->values[p].setting && label->values[p].number == 0 &&
            !find_variation(cell, label, p))
            return name;
    }
    return NULL;
}

static axil_status check_duration(const ax_draft *cell, const ax_draft_label *label,
                                  int32_t parameter)
{
    const ax_mechanism *mechanism = label->mechanism;
    const char *amplitude = mechanism->parameters[parameter].name;
    const char *duration = find_forgotten_duration(cell, label, amplitude);
    if (!duration)
        return AXIL_OK;
    /* In a mechanism of the user's, no duration may well mean no end. */
    bool is_clamp =
        strcmp(mechanism->name, "IClamp") == 0 || strcmp(mechanism->name, "SEClamp") == 0;
    const ax_draft_value value = label->values[parameter];
    if (ax_is_played(value) || (is_clamp && value.number != 0))
        return ax_warn(cell->warnings, cell->err,
                       "%s: %s.set.%s: %shas no effect while %s is 0; set that too, such as to 1e9",
                       cell->origin, label->spec->where, amplitude,
                       ax_is_played(value) ? "the waveform " : "", duration);
    const ax_variation *varied = is_clamp ? find_variation(cell, label, parameter) : NULL;
    if (!varied)
        return AXIL_OK;
    return ax_warn(cell->warnings, cell->err,
                   "%s: %s: has no effect while %s.set.%s is 0; set that too, such as to 1e9",
                   cell->origin, varied->where, label->spec->where, duration);
}

static axil_status read_point_process(ax_draft *cell, ax_draft_label *label)
{
    const ax_place_spec *spec = label->spec;
    AX_TRY(ax_find_mechanism(cell->catalogue, cell->spec, spec->mechanism, true,
                             (ax_key_path){spec->where, "mechanism"}, &label->mechanism,
                             cell->err));
    const ax_mechanism *mechanism = label->mechanism;
    if (!ax_has_sites(spec) && !mechanism->is_artificial)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s.at: is missing; expected a site such as \"soma(0.5)\", since %s is not "
                       "an ARTIFICIAL_CELL",
                       spec->where, mechanism->name);
    label->values = ax_default_values(mechanism, &cell->scratch);
    if (!label->values)
        return ax_out_of_memory(cell->err);
    ax_key_path path = label == ax_point_label(cell) ? (ax_key_path){cell->spec->where, "point"}
                                                     : (ax_key_path){spec->where, "set"};
    AX_TRY(ax_read_parameters(mechanism, spec->parameters, path, label->values, cell->err));
    for (int32_t p = 0; p < mechanism->n_parameters; p++)
        AX_TRY(check_duration(cell, label, p));
    cell->mechanisms[mechanism->id].is_placed = true;
    return AXIL_OK;
}

static axil_status place_label(ax_draft *cell, ax_draft_label *label)
{
    const ax_place_spec *spec = label->spec;
    if (spec->mechanism)
        AX_TRY(read_point_process(cell, label));
    label->points = AX_NEW(&cell->scratch, ax_draft_point, spec->n_sites);
    if (!label->points)
        return ax_out_of_memory(cell->err);
    if (!ax_has_sites(spec))
        return AXIL_OK;
    if (!spec->sites)
        return spread_points(cell, spec, label->points);
    for (int32_t k = 0; k < spec->n_sites; k++)
        AX_TRY(ax_find_site(cell, spec->sites[k], spec->where, "at", &label->points[k].site));
    return AXIL_OK;
}

axil_status ax_count_sites(ax_draft *cell)
{
    int64_t n_sites = 0;
    ax_factor most = {0, cell->spec->where, "place"};
    for (int32_t i = 0; i < cell->spec->n_places; i++) {
        const ax_place_spec *spec = &cell->spec->places[i];
        const char *key = spec->sites ? "at" : "at.count";
        most = ax_larger_factor(most, (ax_factor){spec->n_sites, spec->where, key});
        n_sites += spec->n_sites;
        if (n_sites > AX_MAX_SITES_PER_CELL)
            return ax_fail(cell->err, AXIL_E_INPUT,
                           "%s.%s: with these %d sites the cell passes the limit of %d",
                           spec->where, key, spec->n_sites, AX_MAX_SITES_PER_CELL);
    }
    cell->all_sites = (ax_factor){(double)n_sites, most.where, most.key};
    return AXIL_OK;
}

axil_status ax_place_labels(ax_draft *cell)
{
    int32_t n_labels = cell->spec->n_places;
    cell->labels = AX_NEW(&cell->scratch, ax_draft_label, n_labels);
    cell->labels_by_name = AX_NEW(&cell->scratch, ax_named_index, n_labels);
    if (!cell->labels || !cell->labels_by_name)
        return ax_out_of_memory(cell->err);
    for (int32_t i = 0; i < n_labels; i++) {
        cell->labels[i].spec = &cell->spec->places[i];
        cell->labels_by_name[i] = (ax_named_index){cell->spec->places[i].label, i};
        AX_TRY(place_label(cell, &cell->labels[i]));
    }
    qsort(cell->labels_by_name, (size_t)n_labels, sizeof *cell->labels_by_name, ax_compare_names);
    return AXIL_OK;
}

static const ax_draft_label *label_by_name(const ax_draft *cell, int32_t rank)
{
    return &cell->labels[cell->labels_by_name[rank].index];
}

/* Numbers the mechanism's labels that are sources, after those numbered so far. */
static axil_status lower_emitters(ax_draft *cell, ax_instances *instances, int32_t *detector_label)
{
    ax_lowered_cell *lowered = &cell->type->lowered;
    int32_t *source = AX_NEW(cell->kept, int32_t, instances->count);
    if (!source)
        return ax_out_of_memory(cell->err);
    instances->source = source;
    for (int32_t i = 0; i < instances->count; i++)
        source[i] = -1;
    for (int32_t i = 0; i < cell->spec->n_places; i++) {
        const ax_draft_label *label = label_by_name(cell, i);
        if (label->mechanism != instances->mechanism ||
            !ax_is_source(label->mechanism, label->spec->n_sites))
            continue;
        int32_t number = lowered->n_detectors + lowered->n_emitters++;
        source[label->points[0].instance->lowered] = number;
        detector_label[number] = ax_names_find(cell->detector_labels, label->spec->label);
    }
    return AXIL_OK;
}

axil_status ax_lower_sources(ax_draft *cell)
{
    ax_lowered_cell *lowered = &cell->type->lowered;
    int32_t n_sources = 0;
    for (int32_t i = 0; i < cell->spec->n_places; i++) {
        lowered->n_detectors += !cell->labels[i].mechanism;
        n_sources += ax_is_source(cell->labels[i].mechanism, cell->labels[i].spec->n_sites);
    }
    ax_detector *detectors = AX_NEW(cell->kept, ax_detector, lowered->n_detectors);
    int32_t *detector_label = AX_NEW(cell->kept, int32_t, n_sources);
    if (!detectors || !detector_label)
        return ax_out_of_memory(cell->err);
    lowered->detectors = detectors;
    cell->type->detector_label = detector_label;
    for (int32_t i = 0, number = 0; i < cell->spec->n_places; i++) {
        const ax_draft_label *label = label_by_name(cell, i);
        if (label->mechanism)
            continue;
        detectors[number] =
            (ax_detector){ax_node_at(cell, label->points[0].site), label->spec->threshold_mV};
        detector_label[number++] = ax_names_find(cell->detector_labels, label->spec->label);
    }
    for (int32_t id = 0; id < cell->catalogue->n_mechanisms; id++) {
        ax_instances *instances = cell->mechanisms[id].lowered;
        if (instances && instances->mechanism->emits_spikes)
            AX_TRY(lower_emitters(cell, instances, detector_label));
    }
    return AXIL_OK;
}
