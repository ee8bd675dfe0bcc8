/* Chooses the programs for a primitive's shaders, and finds what they prove with its arguments. */
#include "base/assert.h"
#include "base/hash.h"
#include "shading/worker.h"

const PailShaderInstance *pail_role_instance(const PailPrimitive *primitive, PailRole role)
{
    const PailAttributes *attributes = primitive->attributes;
    return role == PAIL_ROLE_SURFACE        ? attributes->surface
           : role == PAIL_ROLE_DISPLACEMENT ? attributes->displacement
                                            : attributes->atmosphere;
}

static PailVariant *variant_for(PailShadingWorker *worker, const PailBoundShaders *bound, PailRole role,
                                PailSpecialisation specialisation)
{
    const PailPrimitive *primitive = bound->primitive;
    return pail_worker_variant(worker, pail_role_instance(primitive, role), primitive->poses[0].shape,
                               specialisation);
}

static bool holds(PailShadingWorker *worker, const PailProgram *program, const PailShaderInstance *instance,
                  PailCondition condition)
{
    if (condition == PAIL_ALWAYS || condition == PAIL_NEVER)
        return condition == PAIL_ALWAYS;
    pail_assert(condition < program->preshader.condition_count);
    return pail_worker_uniforms(worker, program, instance)[program->preshader.uniform_count + condition] != 0;
}

static void bind_displacement(PailShadingWorker *worker, PailBoundShaders *bound, bool opaque_input)
{
    const PailAttributes *attributes = bound->primitive->attributes;
    if (!attributes->displacement && !(bound->primitive->displacement_radius > 0))
        return;
    PailRole role = attributes->displacement ? PAIL_ROLE_DISPLACEMENT : PAIL_ROLE_SURFACE;
    PailVariant *variant = variant_for(
        worker, bound, role,
        attributes->displacement ? (PailSpecialisation){.opaque_input = opaque_input, .exports_written = true}
                                 : (PailSpecialisation){.displaces = true});
    const PailProgram *program = variant->program;
    bound->traits.moves_points = program && holds(worker, program, pail_role_instance(bound->primitive, role),
                                                  program->sets[PAIL_GLOBAL_P]);
    if (attributes->displacement)
        bound->variants[PAIL_ROLE_DISPLACEMENT] = variant;
    else if (bound->traits.moves_points)
        bound->displacing_surface = variant;
    else
        return;
    bound->traits.lit_visibility = program && program->sees_lights;
}

/* For the surface, and then the atmosphere. */
static void bind_colour(PailShadingWorker *worker, PailBoundShaders *bound, PailRole role,
                        PailSpecialisation specialisation)
{
    bound->variants[role] = variant_for(worker, bound, role, specialisation);
    const PailProgram *program = bound->variants[role]->program;
    bool opaque =
        program && holds(worker, program, pail_role_instance(bound->primitive, role), program->opaque);
    bound->traits.opaque &= opaque;
    bound->traits.lit_visibility |= program && program->lit_opacity && !opaque;
}

static PailVariant *opacity_variant(PailShadingWorker *worker, const PailBoundShaders *bound)
{
    return variant_for(worker, bound, PAIL_ROLE_SURFACE,
                       (PailSpecialisation){.opaque_input = bound->surface.opaque_input,
                                            .publishes = bound->surface.publishes,
                                            .classic_lobes = bound->surface.classic_lobes,
                                            .skips_colour = true});
}

static PailVariant *bounce_variant(PailShadingWorker *worker, const PailBoundShaders *bound)
{
    PailSpecialisation specialisation = bound->surface;
    specialisation.wanted_count = 0;
    return variant_for(worker, bound, PAIL_ROLE_SURFACE, specialisation);
}

PailVariant *pail_worker_slice(PailShadingWorker *worker, const PailBoundShaders *bound, PailSlice slice)
{
    PailSpecialisation specialisation = bound->surface;
    specialisation.slice = slice;
    return variant_for(worker, bound, PAIL_ROLE_SURFACE, specialisation);
}

static PailSpecialisation for_atmosphere(const PailBoundShaders *bound, bool opaque_input)
{
    return (PailSpecialisation){.opaque_input = opaque_input,
                                .exports_written = bound->surface.wanted_count > 0};
}

/* An edit may bring the surface into view, or let light through it. */
static void prepare_for_edits(PailShadingWorker *worker, const PailBoundShaders *bound)
{
    PailVariant *surface = bound->variants[PAIL_ROLE_SURFACE];
    if (!surface->program)
        return;
    bool may_change_opacity =
        surface->program->opaque != PAIL_ALWAYS && surface->program->opaque != PAIL_NEVER;
    if (may_change_opacity && bound->variants[PAIL_ROLE_ATMOSPHERE])
        for (int opaque = 0; opaque < 2; opaque++)
            variant_for(worker, bound, PAIL_ROLE_ATMOSPHERE, for_atmosphere(bound, opaque));
    if (atomic_load(&surface->prepared_for_edits) || atomic_exchange(&surface->prepared_for_edits, true))
        return;
    pail_worker_slice(worker, bound, PAIL_SLICE_RECORDING);
    pail_worker_slice(worker, bound, PAIL_SLICE_LIT);
    bounce_variant(worker, bound);
    if (surface->program->opaque != PAIL_ALWAYS)
        opacity_variant(worker, bound);
}

/* Only a light that runs within such a surface can read what it has written. */
static bool writes_parameters(const PailShader *shader)
{
    bool writes = false;
    for (int i = 0; i < shader->parameter_count; i++)
        writes |= shader->variables[i]->written && shader->variables[i]->output;
    return writes;
}

static PailBoundShaders bind_shaders(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    const PailShading *shading = worker->shading;
    const PailAttributes *attributes = primitive->attributes;
    const float *opacity = attributes->opacity;
    PailBoundShaders bound = {.primitive = primitive, .number = primitive->number, .traits.opaque = true};
    bound.surface = (PailSpecialisation){
        .opaque_input = opacity[0] == 1 && opacity[1] == 1 && opacity[2] == 1 &&
                        !pail_values_find(primitive->poses[0].shape->primvars, shading->names.Os),
        .exports_written = attributes->atmosphere && attributes->atmosphere->shader->asks_surface,
        .publishes = shading->lights_ask_surface,
        .classic_lobes = shading->settings.frame->options.integrator.bounces_diffuse &&
                         !(shading->lights_ask_surface && writes_parameters(attributes->surface->shader)),
        .wanted = shading->output_names,
        .wanted_count = shading->output_name_count,
    };
    bind_displacement(worker, &bound, bound.surface.opaque_input);
    bind_colour(worker, &bound, PAIL_ROLE_SURFACE, bound.surface);
    if (attributes->atmosphere)
        bind_colour(worker, &bound, PAIL_ROLE_ATMOSPHERE, for_atmosphere(&bound, bound.traits.opaque));
    if (shading->settings.editable)
        prepare_for_edits(worker, &bound);
    return bound;
}

/* The number tells a procedural's primitive from an earlier one at its address. */
static PailBoundShaders *cached_binding(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    if (worker->version != worker->shading->version)
        pail_worker_catch_up(worker);
    PailBoundShaders *cached =
        &worker->bound[pail_hash((uint32_t)(uintptr_t)primitive) % PAIL_CACHED_BINDINGS];
    if (cached->primitive != primitive || cached->number != primitive->number)
        *cached = bind_shaders(worker, primitive);
    return cached;
}

PailBoundShaders pail_worker_bind(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    return *cached_binding(worker, primitive);
}

PailVariant *pail_worker_opacity_variant(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    PailBoundShaders *bound = cached_binding(worker, primitive);
    if (!bound->opacity)
        bound->opacity = opacity_variant(worker, bound);
    return bound->opacity;
}

PailVariant *pail_worker_bounce_variant(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    PailBoundShaders *bound = cached_binding(worker, primitive);
    if (!bound->bounce)
        bound->bounce = bounce_variant(worker, bound);
    return bound->bounce;
}

PailShadingTraits pail_shading_traits(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    return cached_binding(worker, primitive)->traits;
}
