/* Finds or makes the program for a shader instance, and the uniforms for its arguments. Both are keyed by
 * content, so instances that are alike share them wherever they come from. */
#include "shading/point_clouds.h"

#include <string.h>

/* A worker forgets its uniforms when they take more than this. */
enum { MAX_UNIFORM_BYTES = 2 << 20 };

typedef struct {
    uint64_t hash, count;
    uint64_t words[];
} Key;

static guint key_hash(const void *key)
{
    return (guint)(((const Key *)key)->hash >> 32);
}

static size_t key_size(size_t word_count)
{
    return sizeof(Key) + word_count * sizeof(uint64_t);
}

static gboolean key_equal(const void *first, const void *second)
{
    const Key *a = first, *b = second;
    return a->count == b->count && memcmp(a->words, b->words, a->count * sizeof(uint64_t)) == 0;
}

static Key *key_new(PailArena *arena, size_t room)
{
    Key *key = pail_arena_alloc(arena, key_size(room));
    key->hash = key->count = 0;
    return key;
}

static void key_add(Key *key, uint64_t word)
{
    key->words[key->count++] = word;
    key->hash = (key->hash + word) * 0x9e3779b97f4a7c15U; /* cheap, since every run of a shader makes a key */
}

static void variant_free(void *data)
{
    PailVariant *variant = data;
    pail_program_free(variant->program);
    g_free(variant);
}

PailShaderCache *pail_shader_cache_new(void)
{
    PailShaderCache *cache = g_new0(PailShaderCache, 1);
    cache->variants = pail_once_table_new(variant_free);
    cache->skies = pail_once_table_new(g_free);
    cache->point_clouds = pail_once_table_new(pail_cached_cloud_free);
    return cache;
}

void pail_shader_cache_free(PailShaderCache *cache)
{
    pail_once_table_free(cache->variants);
    pail_once_table_free(cache->skies);
    pail_once_table_free(cache->point_clouds);
    g_free(cache);
}

size_t pail_shader_cache_bytes(PailShaderCache *cache)
{
    enum { PROGRAM_BYTES = 16 << 10, SKY_OR_CLOUD_BYTES = 1 << 20 };
    return (size_t)pail_once_table_size(cache->variants) * PROGRAM_BYTES +
           (size_t)(pail_once_table_size(cache->skies) + pail_once_table_size(cache->point_clouds)) *
               SKY_OR_CLOUD_BYTES;
}

unsigned pail_shader_cache_take_count(PailShaderCache *cache)
{
    return atomic_exchange(&cache->specialised, 0);
}

void pail_worker_init_variants(PailShadingWorker *worker)
{
    worker->variants = g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
    worker->uniforms = g_hash_table_new(key_hash, key_equal);
    worker->uniform_memory = pail_arena_new();
}

void pail_worker_clear_variants(PailShadingWorker *worker)
{
    g_hash_table_unref(worker->variants);
    g_hash_table_unref(worker->uniforms);
    pail_arena_free(worker->uniform_memory);
}

/* ---- Programs */

static Key *variant_key(PailArena *arena, const PailShader *shader, const PailSpecialisation *specialisation)
{
    const PailBinding *bindings = specialisation->bindings;
    size_t room = 2 + specialisation->wanted_count;
    for (int i = 0; i < shader->parameter_count; i++)
        room += 1 + (bindings[i].strings ? pail_sl_width(shader->variables[i]->type) : 0);
    Key *key = key_new(arena, room);
    key_add(key, shader->serial);
    key_add(key, specialisation->opaque_input | specialisation->exports_written << 1 |
                     specialisation->exports_all << 2 | specialisation->publishes << 3 |
                     specialisation->skips_body << 4 | specialisation->slice << 5 |
                     specialisation->skips_colour << 7 | specialisation->displaces << 8 |
                     specialisation->classic_lobes << 9 | specialisation->wanted_count << 10);
    for (int i = 0; i < specialisation->wanted_count; i++)
        key_add(key, (uintptr_t)specialisation->wanted[i]);
    for (int i = 0; i < shader->parameter_count; i++) {
        if (bindings[i].strings || bindings[i].from_primvar)
            key_add(key, 2 * i + bindings[i].from_primvar);
        for (int j = 0; bindings[i].strings && j < pail_sl_width(shader->variables[i]->type); j++)
            key_add(key, (uintptr_t)bindings[i].strings[j]);
    }
    return key;
}

static bool is_self_contained(const PailProgram *program)
{
    for (int i = 0; program && i < program->instruction_count; i++) {
        PailOpcode opcode = program->instructions[i].opcode;
        if (opcode > PAIL_OP_TRANSFORM_NORMAL && opcode != PAIL_OP_SPACE && opcode != PAIL_OP_INVERT)
            return false;
    }
    return true;
}

/* Whether the operation needs only P and the primitive, and is cheap enough to run at each edit. A memo's
 * values are recalled in order, so none may lie in a branch that only some points take. */
static bool is_pointwise_operation(const PailInstruction *instruction, int depth)
{
    switch (instruction->opcode) {
    case PAIL_OP_GLOBAL:
        return instruction->immediate >= PAIL_GLOBAL_P;
    case PAIL_OP_RECALL:
        return depth == 0;
    case PAIL_OP_CELL_NOISE:
    case PAIL_OP_AMBIENT:
    case PAIL_OP_DIFFUSE:
    case PAIL_OP_SPECULAR:
    case PAIL_OP_SPACE:
    case PAIL_OP_INVERT:
    case PAIL_OP_NEXT_LIGHT:
    case PAIL_OP_LIGHT:
    case PAIL_OP_LIGHT_MESSAGE:
        return true;
    default:
        return instruction->opcode <= PAIL_OP_TRANSFORM_NORMAL;
    }
}

static bool is_pointwise(const PailProgram *program)
{
    for (int index = 0, depth = 0; index < program->instruction_count; index++) {
        const PailInstruction *instruction = &program->instructions[index];
        PailOpcode opcode = instruction->opcode;
        depth += (opcode == PAIL_OP_IF || opcode == PAIL_OP_LOOP) -
                 (opcode == PAIL_OP_END_IF || opcode == PAIL_OP_REPEAT);
        if (!is_pointwise_operation(instruction, depth))
            return false;
    }
    return true;
}

static PailVariant *shared_variant(const PailShadingSettings *settings, const Key *key,
                                   const PailShader *shader, const PailSpecialisation *specialisation)
{
    PailOnceEntry *entry = pail_once_table_entry(settings->cache->variants, key, key_size(key->count));
    PailOnceScope scope;
    if (pail_once_begin(&entry->once, &scope)) {
        PailVariant *variant = entry->value = g_new0(PailVariant, 1);
        variant->program = pail_program_new(shader, specialisation, settings->diagnostics);
        variant->self_contained = is_self_contained(variant->program);
        variant->is_pointwise = variant->program && is_pointwise(variant->program);
        atomic_fetch_add(&settings->cache->specialised, 1);
        if (shader->bakes)
            atomic_store(&settings->cache->has_baking_shader, true);
        pail_once_end(&scope, true);
    }
    return entry->value;
}

static PailBinding bind_parameter(const PailShaderInstance *instance, const PailShape *shape, int index)
{
    const PailSlVariable *parameter = instance->shader->variables[index];
    if (shape && pail_values_for_parameter(shape->primvars, parameter))
        return (PailBinding){.from_primvar = true};
    const PailValue *argument = parameter->type.base == PAIL_SL_STRING
                                    ? pail_values_for_parameter(instance->arguments, parameter)
                                    : NULL;
    return (PailBinding){.strings = argument ? argument->strings : NULL};
}

PailVariant *pail_worker_variant(PailShadingWorker *worker, const PailShaderInstance *instance,
                                 const PailShape *shape, PailSpecialisation specialisation)
{
    const PailShader *shader = instance->shader;
    PailArenaMark mark = pail_arena_mark(worker->scratch);
    PailBinding *bindings = pail_arena_array(worker->scratch, PailBinding, shader->parameter_count);
    for (int i = 0; i < shader->parameter_count; i++)
        bindings[i] = bind_parameter(instance, shape, i);
    specialisation.bindings = bindings;
    const Key *key = variant_key(worker->scratch, shader, &specialisation);
    PailVariant *variant = g_hash_table_lookup(worker->variants, key);
    if (!variant) {
        variant = shared_variant(&worker->shading->settings, key, shader, &specialisation);
        g_hash_table_insert(worker->variants, g_memdup2(key, key_size(key->count)), variant);
    }
    pail_arena_rewind(worker->scratch, mark);
    return variant;
}

/* ---- Uniforms */

static int number_count(const PailValue *argument)
{
    return argument->type == PAIL_TYPE_STRING ? 0 : pail_value_width(argument);
}

static Key *uniforms_key(PailArena *arena, const PailProgram *program, PailValues arguments)
{
    size_t room = 1;
    for (int i = 0; i < arguments.count; i++)
        room += 1 + number_count(&arguments.items[i]);
    Key *key = key_new(arena, room);
    key_add(key, (uintptr_t)program);
    for (int index = 0; index < arguments.count; index++) {
        const PailValue *argument = &arguments.items[index];
        key_add(key, (uintptr_t)argument->name);
        for (int i = 0, count = number_count(argument); i < count; i++) {
            uint32_t bits;
            memcpy(&bits, &argument->floats[i], sizeof bits);
            key_add(key, bits);
        }
    }
    return key;
}

const float *pail_worker_uniforms(PailShadingWorker *worker, const PailProgram *program,
                                  const PailShaderInstance *instance)
{
    PailArenaMark mark = pail_arena_mark(worker->scratch);
    const Key *key = uniforms_key(worker->scratch, program, instance->arguments);
    float *outputs = g_hash_table_lookup(worker->uniforms, key);
    if (!outputs) {
        if (pail_arena_size(worker->uniform_memory) > MAX_UNIFORM_BYTES) {
            g_hash_table_remove_all(worker->uniforms);
            pail_arena_free(worker->uniform_memory);
            worker->uniform_memory = pail_arena_new();
        }
        outputs =
            pail_arena_array(worker->uniform_memory, float, pail_preshader_output_count(&program->preshader));
        pail_preshader_run(program, instance->arguments, worker->scratch, outputs);
        g_hash_table_insert(worker->uniforms,
                            pail_arena_copy(worker->uniform_memory, key, key_size(key->count)), outputs);
    }
    pail_arena_rewind(worker->scratch, mark);
    return outputs;
}
