#include "shading/surface_facts.h"

#include "base/hash.h"
#include "geometry/primvars.h"
#include "shading/partial_run.h"

static void find_tint(const PailPartialResults *results, PailSurfaceFacts *facts)
{
    const PailPartialValue *absorption = results->absorption;
    bool is_even = pail_partial_is_constant(results->interior_ior) && !pail_partial_all_are(absorption, 3, 0);
    for (int i = 0; i < 3; i++)
        is_even &= pail_partial_is_constant(absorption[i]) && absorption[i].base >= 0 &&
                   absorption[i].base < INFINITY;
    if (!is_even)
        return;
    facts->tinted_ior = results->interior_ior.base;
    facts->absorption = pail_vec3(absorption[0].base, absorption[1].base, absorption[2].base);
}

static void find_emission(const PailPartialResults *results, PailSurfaceFacts *facts)
{
    const PailPartialValue *emission = results->emission;
    facts->may_emit = !pail_partial_all_are(emission, 3, 0);
    facts->emits_evenly = facts->may_emit;
    /* What is negative or boundless is left to the shader, which names it in a warning. */
    for (int i = 0; i < 3; i++)
        facts->emits_evenly &=
            pail_partial_is_constant(emission[i]) && emission[i].base >= 0 && emission[i].base < 1e30f;
    facts->radiance = pail_vec3(emission[0].base, emission[1].base, emission[2].base);
}

/* A ray skips a clear part altogether, so that must neither shine, nor scatter, nor bound a solid of glass.
 */
static PailCut cut_of(const PailPartialResults *results)
{
    if (pail_partial_all_are(results->Oi, 3, 1))
        return PAIL_CUT_OPAQUE;
    bool is_absent = pail_partial_all_are(results->Oi, 3, 0) && pail_partial_all_are(results->Ci, 3, 0) &&
                     pail_partial_all_are(results->emission, 3, 0) && !results->scatters &&
                     pail_partial_all_are(&results->interior_ior, 1, 0);
    return is_absent ? PAIL_CUT_CLEAR : PAIL_CUT_UNKNOWN;
}

static uint64_t hash_lookup(uint64_t hash, const PailInstruction *lookup, const PailPartialValue *operands)
{
    for (int i = 0; i < lookup->operand_count; i++)
        hash =
            pail_hash_floats(hash, (const float[]){operands[i].base, operands[i].by_s, operands[i].by_t}, 3);
    for (int i = 0; i < lookup->argument_count; i++)
        hash = pail_hash_child(hash, (uintptr_t)lookup->arguments[i].name);
    return pail_hash_child(hash, lookup->result_count);
}

static PailCutOutFacts try_as_mask(PailPartialRun partial, int lookup)
{
    PailCutOutFacts facts = {.lookup = lookup};
    partial.lookup = &partial.variant->program->instructions[lookup];
    PailPartialResults results;
    for (int texel = 0; texel < 2; texel++) {
        partial.texel = (float)texel;
        results = pail_run_partially(&partial);
        if (!results.lookup_operands)
            return facts;
        facts.at_texel[texel] = cut_of(&results);
        facts.needs_slopes |= results.takes_derivatives;
    }
    if (facts.at_texel[0] != facts.at_texel[1])
        facts.key = hash_lookup(pail_hash_child(facts.at_texel[0], facts.at_texel[1]), partial.lookup,
                                results.lookup_operands) |
                    1;
    return facts;
}

static PailCutOutFacts find_cut_out(const PailPartialRun *partial)
{
    const PailProgram *program = partial->variant->program;
    PailCutOutFacts facts = {0};
    for (int i = 0; i < program->instruction_count && !facts.key; i++) {
        PailArenaMark mark = pail_arena_mark(partial->worker->scratch);
        if (program->instructions[i].opcode == PAIL_OP_TEXTURE)
            facts = try_as_mask(*partial, i);
        pail_arena_rewind(partial->worker->scratch, mark);
    }
    return facts.key ? facts : (PailCutOutFacts){0};
}

/* Of all that a partial run reads. */
static uint64_t facts_key(const PailPartialRun *partial, bool opaque)
{
    const PailProgram *program = partial->variant->program;
    const PailPrimitive *primitive = partial->primitive;
    bool has_own_opacity = pail_shape_primvar(primitive->poses[0].shape, "Os", 3) != NULL;
    uint64_t key = pail_hash_floats(pail_hash_child((uintptr_t)program, 2 * opaque + has_own_opacity),
                                    primitive->attributes->opacity, 3);
    return pail_hash_floats(key,
                            pail_worker_uniforms(partial->worker, program, primitive->attributes->surface),
                            pail_preshader_output_count(&program->preshader)) |
           1;
}

/* Of the surface shader by itself. Instances share theirs by the thousand. */
static PailSurfaceFacts shader_facts(const PailPartialRun *partial, bool opaque)
{
    PailShadingWorker *worker = partial->worker;
    uint64_t key = facts_key(partial, opaque);
    PailCachedFacts *cached = &worker->facts[(key >> 32) % G_N_ELEMENTS(worker->facts)];
    if (cached->key != key) {
        PailArenaMark mark = pail_arena_mark(worker->scratch);
        *cached = (PailCachedFacts){.key = key};
        PailPartialResults results = pail_run_partially(partial);
        find_emission(&results, &cached->facts);
        find_tint(&results, &cached->facts);
        if (!opaque)
            cached->facts.cut_out = find_cut_out(partial);
        pail_arena_rewind(worker->scratch, mark);
    }
    return cached->facts;
}

PailSurfaceFacts pail_surface_facts(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    const PailAttributes *attributes = primitive->attributes;
    const PailShader *shader = attributes->surface->shader;
    if (!shader || !(pail_shader_calls(shader, "emission") || pail_shader_calls(shader, "bsdf")))
        return (PailSurfaceFacts){0};
    PailPartialRun partial = {worker, primitive, .variant = pail_worker_bounce_variant(worker, primitive)};
    if (!partial.variant->program)
        return (PailSurfaceFacts){0};
    PailShadingTraits traits = pail_shading_traits(worker, primitive);
    PailSurfaceFacts facts = shader_facts(&partial, traits.opaque);
    facts.emits_evenly &= !attributes->atmosphere;
    facts.cut_out.needs_slopes |= attributes->displacement != NULL;
    if (attributes->atmosphere || traits.moves_points || attributes->area_light ||
        attributes->shadow_opacity == PAIL_SHADOW_OS || primitive->solid)
        facts.cut_out = (PailCutOutFacts){0};
    return facts;
}
