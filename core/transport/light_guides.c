/* See light_guides.h. */
#include "transport/light_guides.h"

#include "transport/light_tables.h"
#include "transport/wide_colours.h"

/* The equation of a wider cone is too ill-conditioned, and a half space holds it. */
#define WIDEST_CONE_COSINE 0.05f

/* The cone moves back until it holds the whole light. */
static void set_cone(PailLightGuide *guide, float cosine)
{
    guide->cosine = cosine < 0 ? -1 : cosine < WIDEST_CONE_COSINE ? 0 : pail_min(cosine, 0.9999f) - 1e-5f;
    float sine = guide->cosine < 0 ? 1 : sqrtf(1 - guide->cosine * guide->cosine);
    guide->apex = pail_vec3_sub(guide->centre, pail_vec3_scale(guide->axis, guide->radius / sine));
}

static PailLightGuide guide_of_emitter(const PailEmitter *emitter)
{
    PailLightGuide guide = {.centre = emitter->origin,
                            .intensity = pail_vec3_average(emitter->radiance),
                            .axis = emitter->normal};
    if (emitter->shape == PAIL_EMITTER_SPHERE) {
        guide.radius = emitter->sphere.radius;
        set_cone(&guide, emitter->sphere.cone_cosine);
        return guide;
    }
    float tangent = emitter->panel.spread_tangent;
    guide.radius = pail_vec3_length(pail_vec3(emitter->panel.half_width, emitter->panel.half_height, 0));
    guide.intensity *= 2 * emitter->panel.half_width * emitter->panel.half_height;
    if (tangent > 0)
        guide.intensity *= tangent * emitter->panel.spread_scale;
    set_cone(&guide, tangent > 0 ? 1 / sqrtf(1 + tangent * tangent) : 0);
    if (tangent == 0)
        guide.apex = guide.centre;
    return guide;
}

static float strength_at_eye(const PailLightGuide *guide)
{
    return guide->intensity / (pail_vec3_length(guide->centre) + guide->radius + 1e-6f);
}

/* When there is no room, the weakest makes way. */
static void add_guide(PailLightGuides *guides, PailLightGuide guide)
{
    if (guides->count < PAIL_MOST_GUIDED_LIGHTS) {
        guides->items[guides->count++] = guide;
        return;
    }
    guides->has_unknown = true;
    PailLightGuide *weakest = guides->items;
    for (int i = 1; i < guides->count; i++)
        if (strength_at_eye(&guides->items[i]) < strength_at_eye(weakest))
            weakest = &guides->items[i];
    if (strength_at_eye(&guide) > strength_at_eye(weakest))
        *weakest = guide;
}

static void add_triangles(PailLightGuides *guides, const PailLights *lights)
{
    for (int entry = 0; entry < lights->triangles.entry_count; entry++) {
        const PailLightBounds *bounds = &lights->triangles.nodes->bounds;
        PailVec3 aligned = pail_wide3_lane(&bounds->centre, entry);
        float centre[3];
        for (int axis = 0; axis < 3; axis++)
            centre[axis] = pail_vec3_dot(pail_vec3_load(lights->to_aligned.m[axis]), aligned);
        pail_assert(guides->count < PAIL_MOST_GUIDES);
        guides->items[guides->count++] =
            (PailLightGuide){.centre = pail_vec3_load(centre),
                             .radius = pail_vec3_length(pail_wide3_lane(&bounds->extent, entry)),
                             .intensity = bounds->intensity[entry],
                             .cosine = -1};
    }
}

static bool has_procedurals(const PailFrame *frame)
{
    for (int i = 0; i < frame->primitive_count; i++)
        if (frame->primitives[i]->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL)
            return true;
    return false;
}

PailLightGuides *pail_light_guides_new(const PailLights *lights)
{
    PailLightGuides *guides = g_new0(PailLightGuides, 1);
    bool may_hide_lights = has_procedurals(lights->frame);
    guides->has_unknown = lights->shader_count > 0 || may_hide_lights;
    guides->needs_rays = g_hash_table_size(lights->surfaces) > 0 || may_hide_lights;
    for (int i = lights->positional.first_emitter; i < lights->windows.first_emitter - lights->distant_count;
         i++)
        add_guide(guides, guide_of_emitter(&lights->emitters[i]));
    add_triangles(guides, lights);
    for (const PailDistantLight *light = lights->distant; light < lights->distant + lights->distant_count;
         light++) {
        guides->distant += light->constant_term + light->cosine_term + 4 * PAIL_PI * light->dim;
        guides->needs_rays |= lights->emitters[light->emitter].shape == PAIL_EMITTER_DOME;
    }
    return guides;
}
