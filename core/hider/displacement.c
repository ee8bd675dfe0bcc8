#include "hider/displacement.h"

#include "base/const.h"

#include "base/strings.h"
#include "shading/displacement_bound.h"

/* Rounding alone carries a point this much past a bound that is exact. */
#define TOLERANCE 1.02f

/* A shader's worst excess. */
typedef struct {
    float measured, declared;
} Excess;

struct PailDisplacer {
    PailDicer *coarse;
    PailDiagnostics *diagnostics;
    GMutex lock;
    GHashTable *excesses; /* by PailShaderInstance */
    GHashTable *guesses;  /* floats, by the primitives that ask for one */
};

PailDisplacer *pail_displacer_new(const PailDicerSettings *dicing)
{
    PailDisplacer *displacer = g_new0(PailDisplacer, 1);
    displacer->coarse = pail_trial_dicer_new(dicing);
    displacer->diagnostics = dicing->diagnostics;
    displacer->excesses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    displacer->guesses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_mutex_init(&displacer->lock);
    return displacer;
}

static int compare_places(const void *a, const void *b)
{
    PailLocation first = ((const PailShaderInstance *)a)->where;
    PailLocation second = ((const PailShaderInstance *)b)->where;
    return first.file == second.file ? first.line - second.line : g_strcmp0(first.file, second.file);
}

void pail_displacer_free(PailDisplacer *displacer)
{
    g_autoptr(GList) shaders = g_list_sort(g_hash_table_get_keys(displacer->excesses), compare_places);
    for (GList *link = shaders; link; link = link->next) {
        const PailShaderInstance *shader = link->data;
        const Excess *excess = g_hash_table_lookup(displacer->excesses, shader);
        char measured[G_ASCII_DTOSTR_BUF_SIZE], declared[G_ASCII_DTOSTR_BUF_SIZE];
        g_autofree char *fault =
            excess->declared > 0
                ? g_strdup_printf("past its bound of %s, so parts may be cut off",
                                  g_ascii_formatd(declared, sizeof declared, "%.3g", excess->declared))
                : g_strdup("and its bound had to be guessed");
        pail_warning(
            displacer->diagnostics, shader->where,
            "displacement \"%s\" moves points by %s in camera space, %s; set Attribute \"displacementbound\"",
            shader->name, g_ascii_formatd(measured, sizeof measured, "%.3g", excess->measured), fault);
    }
    g_hash_table_unref(displacer->excesses);
    g_hash_table_unref(displacer->guesses);
    g_mutex_clear(&displacer->lock);
    pail_dicer_free(displacer->coarse);
    g_free(displacer);
}

static bool asks_for_guess(const PailPrimitive *primitive)
{
    if (!primitive->attributes->displacement || primitive->displacement_radius > 0)
        return false;
    const PailValue *guess =
        pail_values_find(primitive->attributes->others, pail_intern_static("displacementbound:guess"));
    return guess && guess->type != PAIL_TYPE_STRING && guess->count > 0 && guess->floats[0] != 0;
}

/* A guess that was asked for counts as declared, so that only passing it gets a warning. */
static float declared_reach(PailDisplacer *displacer, const PailPrimitive *primitive)
{
    if (!asks_for_guess(primitive))
        return primitive->displacement_radius;
    g_mutex_lock(&displacer->lock);
    const float *guess = g_hash_table_lookup(displacer->guesses, primitive);
    float reach = guess ? *guess : 0;
    g_mutex_unlock(&displacer->lock);
    return reach;
}

float pail_displacer_reach(PailDisplacer *displacer, PailHiderWorker *worker, const PailPrimitive *primitive)
{
    float reach = pail_displacement_bound(worker->shading, displacer->coarse, primitive, worker->scratch);
    if (asks_for_guess(primitive)) {
        g_mutex_lock(&displacer->lock);
        g_hash_table_insert(displacer->guesses, pail_unconst(primitive), g_memdup2(&reach, sizeof reach));
        g_mutex_unlock(&displacer->lock);
    }
    return reach;
}

PailDisplaced *pail_displacer_run(PailDisplacer *displacer, PailHiderWorker *worker, PailGrid *grid)
{
    Excess excess = {.declared = declared_reach(displacer, grid->primitive)};
    PailProfileScope scope = pail_profiler_begin(worker->meter.profiler);
    PailDisplaced *displaced =
        pail_measure_displacement(worker->shading, grid, worker->scratch, &excess.measured);
    pail_profiler_end_displacement(worker->meter.profiler, scope, grid->primitive, excess.measured);
    if (excess.measured > TOLERANCE * excess.declared) {
        const PailAttributes *attributes = grid->primitive->attributes;
        const PailShaderInstance *shader =
            attributes->displacement ? attributes->displacement : attributes->surface;
        g_mutex_lock(&displacer->lock);
        const Excess *worst = g_hash_table_lookup(displacer->excesses, shader);
        if (!worst || excess.measured > worst->measured)
            g_hash_table_insert(displacer->excesses, pail_unconst(shader), g_memdup2(&excess, sizeof excess));
        g_mutex_unlock(&displacer->lock);
    }
    return displaced;
}
