/* The ions of a catalogue: their defaults, their valences, and their own two mechanisms. */
#include <math.h>
#include <string.h>

#include "mechanisms/catalogue_parts.h"

static const ax_ion standard_ions[] = {
    {.name = "na", .valence = 1, .defaults = {50, 10, 140}},
    {.name = "k", .valence = 1, .defaults = {-77, 54.4, 2.5}},
    {.name = "ca", .valence = 2, .defaults = {132.4579341637009, 5e-5, 2}},
};

double ax_nernst_mV(double inside_mM, double outside_mM, double valence, double celsius)
{
    /* The SI's defining constants. */
    const double avogadro = 6.02214076e23;
    const double faraday = 1.602176634e-19 * avogadro, gas = 1.380649e-23 * avogadro;
    if (valence == 0)
        return 0;
    if (inside_mM <= 0)
        return 1e6;
    if (outside_mM <= 0)
        return -1e6;
    return 1000 * gas * (celsius + 273.15) / faraday / valence * log(outside_mM / inside_mM);
}

double ax_standard_valence(const char *ion)
{
    for (int i = 0; i < AX_COUNT_OF(standard_ions); i++)
        if (strcmp(standard_ions[i].name, ion) == 0)
            return standard_ions[i].valence;
    return NAN;
}

axil_status ax_check_standard_valences(const ax_syntax *syntax, axil_error **err)
{
    for (const ax_ion_statement *use = syntax->ions; use; use = use->next) {
        double standard = ax_standard_valence(use->name);
        if (islessgreater(use->valence, standard))
            return ax_fail_at(err, use->place,
                              "the VALENCE of %s is %g; expected %g, or another name for the ion",
                              use->name, use->valence, standard);
    }
    return AXIL_OK;
}

/* What some of the files say about one ion. Each is the first such statement, or NULL. */
typedef struct testimony {
    const ax_ion_statement *use, *valence, *other_valence;
} testimony;

static testimony hear_files(const ax_mod_files *files, const char *ion, bool wanted)
{
    testimony heard = {0};
    for (int64_t i = 0; i < files->count; i++) {
        const ax_mod_file *file = &files->items[i];
        if (!file->is_parsed || file->is_wanted != wanted)
            continue;
        for (const ax_ion_statement *use = file->syntax.ions; use; use = use->next) {
            if (strcmp(use->name, ion) != 0)
                continue;
            if (!heard.use)
                heard.use = use;
            if (isnan(use->valence))
                continue;
            if (!heard.valence)
                heard.valence = use;
            else if (!heard.other_valence && use->valence != heard.valence->valence)
                heard.other_valence = use;
        }
    }
    return heard;
}

/* The wanted mechanisms decide. The other files count only if those are silent. */
static axil_status settle_valence(const ax_mod_files *files, ax_ion *ion, axil_error **err)
{
    testimony wanted = hear_files(files, ion->name, true);
    testimony said = wanted.valence ? wanted : hear_files(files, ion->name, false);
    ion->valence = said.valence ? said.valence->valence : 0;
    if (wanted.use && !said.valence)
        return ax_fail_at(err, wanted.use->place,
                          "no file gives the valence of %s; add VALENCE to this USEION statement",
                          ion->name);
    if (wanted.use && said.other_valence)
        return ax_fail_at(err, said.other_valence->place,
                          "the VALENCE of %s is %g here, but %g at %s:%d; expected one value",
                          ion->name, said.other_valence->valence, ion->valence,
                          said.valence->place.source->path, said.valence->place.line);
    return AXIL_OK;
}

static const char *join(ax_arena *arena, const char *first, const char *second)
{
    char *text = AX_NEW(arena, char, (int64_t)(strlen(first) + strlen(second) + 1));
    if (text)
        stpcpy(stpcpy(text, first), second);
    return text;
}

/* A space, which no NMODL name holds, marks the names of Axil's own helpers. */
bool ax_is_nameable(const ax_mechanism *mechanism)
{
    return !strchr(mechanism->name, ' ');
}

/* `meanings` says which of the ion's values stands for each of the template's. The copy lists no
 * ions, so that it does not count as a user of this one. */
static ax_mechanism *copy_template(ax_arena *arena, const ax_mechanism *template, const char *name,
                                   int32_t ion, const ax_ion_value meanings[AX_CURRENT])
{
    ax_mechanism *copy = AX_NEW(arena, ax_mechanism, 1);
    ax_link *links = AX_NEW(arena, ax_link, template->n_links);
    double *global_values = AX_NEW(arena, double, template->n_globals);
    if (!name || !copy || !links || !global_values)
        return NULL;
    for (int32_t i = 0; i < template->n_links; i++) {
        links[i] = template->links[i];
        links[i].value = meanings[links[i].value];
        links[i].field = ion * AX_FIELDS_PER_ION + (int32_t)links[i].value;
    }
    for (int32_t i = 0; i < template->n_globals; i++)
        global_values[i] = template->global_values[i];
    *copy = *template;
    copy->name = name;
    copy->n_ions = 0;
    copy->links = links;
    copy->global_values = global_values;
    return copy;
}

/* False for lack of memory. */
static bool equip_ion(ax_arena *arena, ax_ion_templates templates, ax_ion *ion, int32_t index)
{
    static const ax_ion_value as_written[] = {AX_REVERSAL, AX_INSIDE, AX_OUTSIDE};
    static const ax_ion_value as_sums[] = {[AX_INSIDE] = AX_CURRENT, [AX_OUTSIDE] = AX_SLOPE};
    const char **names = ion->value_names;
    names[AX_REVERSAL] = join(arena, "e", ion->name);
    names[AX_INSIDE] = join(arena, ion->name, "i");
    names[AX_OUTSIDE] = join(arena, ion->name, "o");
    names[AX_CURRENT] = join(arena, "i", ion->name);
    ax_mechanism *nernst = copy_template(
        arena, templates.nernst, join(arena, ion->name, " reversal potential"), index, as_written);
    for (int32_t i = 0; nernst && i < nernst->n_globals; i++)
        if (strcmp(nernst->globals[i].name, "valence") == 0)
            nernst->global_values[i] = ion->valence;
    ion->nernst = nernst;
    ion->centring = copy_template(arena, templates.centring,
                                  join(arena, ion->name, " current centring"), index, as_sums);
    return names[AX_REVERSAL] && names[AX_INSIDE] && names[AX_OUTSIDE] && names[AX_CURRENT] &&
           ion->nernst && ion->centring;
}

/* Its index. `ions` has room for a new one. */
static int32_t find_or_add_ion(ax_ion *ions, int32_t *n_ions, const char *name)
{
    for (int32_t i = 0; i < *n_ions; i++)
        if (strcmp(ions[i].name, name) == 0)
            return i;
    ions[*n_ions] = (ax_ion){.name = name, .defaults = {0, 1, 1}};
    return (*n_ions)++;
}

static void link_mechanism(ax_mechanism *mechanism, ax_ion *ions, int32_t *n_ions)
{
    for (int32_t i = 0; i < mechanism->n_ions; i++)
        find_or_add_ion(ions, n_ions, mechanism->ions[i].name);
    for (int32_t i = 0; i < mechanism->n_links; i++) {
        ax_link *link = &mechanism->links[i];
        int32_t ion = find_or_add_ion(ions, n_ions, mechanism->ions[link->ion].name);
        link->field = ion * AX_FIELDS_PER_ION + (int32_t)link->value;
    }
}

axil_status ax_gather_ions(const ax_mod_files *files, ax_ion_templates templates,
                           ax_catalogue *catalogue, axil_error **err)
{
    int64_t most_ions = AX_COUNT_OF(standard_ions);
    for (int64_t i = 0; i < files->count; i++) {
        const ax_mod_file *file = &files->items[i];
        most_ions += file->mechanism ? file->mechanism->n_ions : 0;
        if (file->is_wanted)
            AX_TRY(ax_check_standard_valences(&file->syntax, err));
    }
    ax_ion *ions = AX_NEW(&catalogue->arena, ax_ion, most_ions);
    if (!ions)
        return ax_out_of_memory(err);
    memcpy(ions, standard_ions, sizeof standard_ions);
    int32_t n_ions = AX_COUNT_OF(standard_ions);
    for (int64_t i = 0; i < files->count; i++) {
        if (files->items[i].mechanism)
            link_mechanism(files->items[i].mechanism, ions, &n_ions);
        for (int32_t k = 0; k < files->items[i].n_variants; k++)
            link_mechanism(files->items[i].variants[k], ions, &n_ions);
    }

    for (int32_t i = AX_COUNT_OF(standard_ions); i < n_ions; i++)
        AX_TRY(settle_valence(files, &ions[i], err));
    for (int32_t i = 0; i < n_ions; i++)
        if (!equip_ion(&catalogue->arena, templates, &ions[i], i))
            return ax_out_of_memory(err);
    catalogue->ions = ions;
    catalogue->n_ions = n_ions;
    return AXIL_OK;
}
