/* Finds or makes the program for a shader instance.
 *
 * Programs are shared by content. A shader that a frame uses with a few sets of arguments gets a program
 * for each, with the numbers folded in. One that has more reads its numbers at run time, so thousands of
 * instances cost one compilation. That is decided from the frame beforehand, never by the order of work.
 * A light always reads its numbers, so that editing them compiles nothing. */
#include "base/hash.h"
#include "shading/worker.h"

#include <string.h>

enum { MAX_FOLDED_SETS = 32 };

typedef struct {
    int count; /* past the limit, none is folded */
    uint64_t hashes[MAX_FOLDED_SETS + 1];
} FoldedSets;

typedef struct {
    uint64_t hash;
    int count;
    uint64_t words[];
} Key;

/* ---- Which arguments to fold */

static uint64_t bits_of(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static uint64_t hash_numbers(PailValues arguments)
{
    uint64_t hash = 0;
    for (int i = 0; i < arguments.count; i++) {
        const PailValue *value = &arguments.items[i];
        for (int j = 0; value->type != PAIL_TYPE_STRING && j < pail_value_width(value); j++)
            hash = pail_hash_child(hash, bits_of(value->floats[j]));
    }
    return hash;
}

static bool has_set(const FoldedSets *sets, uint64_t hash)
{
    for (int i = 0; i < sets->count; i++)
        if (sets->hashes[i] == hash)
            return true;
    return false;
}

static void count_instance(PailShading *shading, const PailShaderInstance *instance)
{
    if (!instance)
        return;
    FoldedSets *sets = g_hash_table_lookup(shading->folded, instance->shader);
    if (!sets) {
        sets = g_new0(FoldedSets, 1);
        g_hash_table_insert(shading->folded, (void *)instance->shader, sets);
    }
    if (sets->count > MAX_FOLDED_SETS)
        return;
    uint64_t hash = hash_numbers(instance->arguments);
    if (!has_set(sets, hash))
        sets->hashes[sets->count++] = hash;
}

static bool folds_numbers(const PailShading *shading, const PailShaderInstance *instance)
{
    const FoldedSets *sets = g_hash_table_lookup(shading->folded, instance->shader);
    return sets && sets->count <= MAX_FOLDED_SETS && has_set(sets, hash_numbers(instance->arguments));
}

const PailShaderInstance *pail_role_instance(const PailPrimitive *primitive, PailRole role)
{
    const PailAttributes *attributes = primitive->attributes;
    return role == PAIL_ROLE_SURFACE        ? attributes->surface
           : role == PAIL_ROLE_DISPLACEMENT ? attributes->displacement
                                            : attributes->atmosphere;
}

void pail_variants_init(PailShading *shading)
{
    const PailFrame *frame = shading->settings.frame;
    const PailShaderInstance *last[PAIL_ROLE_COUNT] = {NULL};
    shading->variants = pail_variants_new_table(true);
    shading->folded = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (int i = 0; i < frame->primitive_count; i++) {
        for (int role = 0; role < PAIL_ROLE_COUNT; role++) {
            const PailShaderInstance *instance = pail_role_instance(frame->primitives[i], role);
            if (instance != last[role])
                count_instance(shading, last[role] = instance);
        }
    }

    count_instance(shading, frame->options.imager);
}

/* ---- The tables */

static guint key_hash(const void *key)
{
    return (guint)((const Key *)key)->hash;
}

static size_t key_size(int word_count)
{
    return sizeof(Key) + word_count * sizeof(uint64_t);
}

static gboolean key_equal(const void *first, const void *second)
{
    const Key *a = first, *b = second;
    return a->count == b->count && memcmp(a->words, b->words, a->count * sizeof(uint64_t)) == 0;
}

static void key_add(Key *key, uint64_t word)
{
    key->words[key->count++] = word;
    key->hash = pail_hash_child(key->hash, word);
}

static void variant_free(void *data)
{
    PailVariant *variant = data;
    pail_program_free(variant->program);
    g_free(variant);
}

GHashTable *pail_variants_new_table(bool owns)
{
    return g_hash_table_new_full(key_hash, key_equal, owns ? g_free : NULL, owns ? variant_free : NULL);
}

static Key *make_key(PailArena *arena, const PailShader *shader, const PailSpecialisation *specialisation)
{
    const PailBinding *bindings = specialisation->bindings;
    int room = 2 + specialisation->wanted_count;
    for (int i = 0; i < shader->parameter_count; i++)
        room += 1 + (bindings[i].value ? pail_value_width(bindings[i].value) : 0);
    Key *key = pail_arena_alloc(arena, key_size(room));
    key->hash = key->count = 0;
    key_add(key, (uintptr_t)shader);
    key_add(key, specialisation->opaque_input | specialisation->exports_written << 1 |
                     specialisation->exports_all << 2 | specialisation->publishes << 3 |
                     specialisation->skips_body << 4 | specialisation->slice << 5 |
                     specialisation->skips_colour << 7 | specialisation->displaces << 8 |
                     specialisation->wanted_count << 9);
    for (int i = 0; i < specialisation->wanted_count; i++)
        key_add(key, (uintptr_t)specialisation->wanted[i]);
    for (int i = 0; i < shader->parameter_count; i++) {
        const PailValue *value = bindings[i].value;
        if (value || bindings[i].supplied)
            key_add(key, 2 * i + bindings[i].supplied);
        for (int j = 0; value && j < pail_value_width(value); j++)
            key_add(key, value->type == PAIL_TYPE_STRING ? (uintptr_t)value->strings[j]
                                                         : bits_of(value->floats[j]));
    }
    return key;
}

static bool is_self_contained(const PailProgram *program)
{
    for (int i = 0; program && i < program->instruction_count; i++) {
        PailOpcode opcode = program->instructions[i].opcode;
        if (opcode > PAIL_OP_TRANSFORM_NORMAL && opcode != PAIL_OP_PARAMETER && opcode != PAIL_OP_SPACE &&
            opcode != PAIL_OP_INVERT)
            return false;
    }
    return true;
}

static PailVariant *shared_variant(PailShadingWorker *worker, const Key *key, const PailShader *shader,
                                   const PailSpecialisation *specialisation)
{
    PailShading *shading = worker->shading;
    void *kept_key = NULL, *found = NULL;
    g_mutex_lock(&shading->lock);
    if (!g_hash_table_lookup_extended(shading->variants, key, &kept_key, &found)) {
        PailVariant *variant = found = g_new0(PailVariant, 1);
        variant->program = pail_program_new(shader, specialisation, shading->settings.diagnostics);
        variant->self_contained = is_self_contained(variant->program);
        kept_key = g_memdup2(key, key_size(key->count));
        g_hash_table_insert(shading->variants, kept_key, variant);
    }
    g_mutex_unlock(&shading->lock);
    g_hash_table_insert(worker->variants, kept_key, found);
    return found;
}

const PailValue *pail_values_for_parameter(PailValues values, const PailSlVariable *parameter)
{
    const PailValue *value = pail_values_find(values, parameter->name);
    if (!value || (value->type == PAIL_TYPE_STRING) != (parameter->type.base == PAIL_SL_STRING))
        return NULL;
    return pail_value_width(value) == pail_sl_width(parameter->type) ? value : NULL;
}

PailVariant *pail_worker_variant(PailShadingWorker *worker, const PailShaderInstance *instance,
                                 const PailShape *shape, PailSpecialisation specialisation)
{
    const PailShader *shader = instance->shader;
    PailArenaMark mark = pail_arena_mark(worker->scratch);
    PailBinding *bindings = pail_arena_array(worker->scratch, PailBinding, shader->parameter_count);
    bool folds = folds_numbers(worker->shading, instance);
    for (int i = 0; i < shader->parameter_count; i++) {
        const PailValue *argument = pail_values_for_parameter(instance->arguments, shader->variables[i]);
        bool supplied = (shape && pail_values_for_parameter(shape->primvars, shader->variables[i])) ||
                        (argument && !folds && argument->type != PAIL_TYPE_STRING);
        bindings[i] = (PailBinding){supplied ? NULL : argument, supplied};
    }
    specialisation.bindings = bindings;
    const Key *key = make_key(worker->scratch, shader, &specialisation);
    PailVariant *variant = g_hash_table_lookup(worker->variants, key);
    if (!variant)
        variant = shared_variant(worker, key, shader, &specialisation);
    pail_arena_rewind(worker->scratch, mark);
    return variant;
}

/* ---- A primitive's programs */

static bool is_opaque(const PailVariant *variant)
{
    return variant->program && variant->program->opaque;
}

static bool has_lit_opacity(const PailVariant *variant)
{
    return variant->program && variant->program->lit_opacity;
}

static PailRoles find_roles(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    const PailShading *shading = worker->shading;
    const PailAttributes *attributes = primitive->attributes;
    const PailShape *shape = primitive->poses[0].shape;
    const float *opacity = attributes->opacity;
    PailRoles roles = {.primitive = primitive, .number = primitive->number};
    PailSpecialisation wanted = {.opaque_input = opacity[0] == 1 && opacity[1] == 1 && opacity[2] == 1 &&
                                                 !pail_values_find(shape->primvars, shading->names.Os),
                                 .exports_written = true};
    if (attributes->displacement) {
        const PailVariant *variant = roles.variants[PAIL_ROLE_DISPLACEMENT] =
            pail_worker_variant(worker, attributes->displacement, shape, wanted);
        roles.traits.moves_points = variant->program && variant->program->globals[PAIL_GLOBAL_P];
        roles.traits.lit_visibility = variant->program && variant->program->sees_lights;
    } else if (primitive->displacement_radius > 0) {
        PailVariant *variant =
            pail_worker_variant(worker, attributes->surface, shape, (PailSpecialisation){.displaces = true});
        roles.traits.moves_points = variant->program && variant->program->globals[PAIL_GLOBAL_P];
        roles.traits.lit_visibility = roles.traits.moves_points && variant->program->sees_lights;
        roles.displacing_surface = roles.traits.moves_points ? variant : NULL;
    }
    wanted.wanted = shading->output_names;
    wanted.wanted_count = shading->settings.frame->options.output_count;
    wanted.exports_written = attributes->atmosphere && attributes->atmosphere->shader->asks_surface;
    wanted.publishes = shading->lights_ask_surface;
    roles.variants[PAIL_ROLE_SURFACE] = pail_worker_variant(worker, attributes->surface, shape, wanted);
    roles.traits.opaque = is_opaque(roles.variants[PAIL_ROLE_SURFACE]);
    roles.traits.lit_visibility |= has_lit_opacity(roles.variants[PAIL_ROLE_SURFACE]);
    roles.surface = wanted;
    if (attributes->atmosphere) {
        wanted = (PailSpecialisation){.opaque_input = roles.traits.opaque,
                                      .exports_written = wanted.wanted_count > 0};
        roles.variants[PAIL_ROLE_ATMOSPHERE] =
            pail_worker_variant(worker, attributes->atmosphere, shape, wanted);
        roles.traits.opaque &= is_opaque(roles.variants[PAIL_ROLE_ATMOSPHERE]);
        roles.traits.lit_visibility |= has_lit_opacity(roles.variants[PAIL_ROLE_ATMOSPHERE]);
    }
    return roles;
}

static PailRoles *cached_roles(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    if (worker->version != worker->shading->version)
        pail_worker_catch_up(worker);
    PailRoles *cached = &worker->roles[pail_hash((uint32_t)(uintptr_t)primitive) % PAIL_CACHED_ROLES];
    if (cached->primitive != primitive || cached->number != primitive->number)
        *cached = find_roles(worker, primitive);
    return cached;
}

PailRoles pail_worker_roles(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    return *cached_roles(worker, primitive);
}

PailVariant *pail_worker_opacity_variant(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    PailRoles *roles = cached_roles(worker, primitive);
    PailSpecialisation wanted = {.opaque_input = roles->surface.opaque_input,
                                 .publishes = roles->surface.publishes,
                                 .skips_colour = true};
    if (!roles->opacity)
        roles->opacity =
            pail_worker_variant(worker, primitive->attributes->surface, primitive->poses[0].shape, wanted);
    return roles->opacity;
}

PailShadingTraits pail_shading_traits(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    return pail_worker_roles(worker, primitive).traits;
}
