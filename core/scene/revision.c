/* A revision holds the frame as it was read, but never the revision before it, so a long drag of a light
 * takes no more memory than its last step. */
#include "scene/revision.h"

#include <string.h>

/* A copy of `values` with `added` in place of those of the same names. */
static PailValues values_copy(PailValues values, PailValues added, PailArena *arena)
{
    PailValue *items = pail_arena_array(arena, PailValue, values.count + added.count);
    int count = 0;
    for (int i = 0; i < values.count + added.count; i++) {
        PailValue value = i < values.count ? values.items[i] : added.items[i - values.count];
        if (i < values.count && pail_values_find(added, value.name))
            continue;
        size_t length = (size_t)value.count * pail_value_width(&value);
        if (value.strings)
            value.strings = pail_arena_copy(arena, value.strings, sizeof(char *) * length);
        else
            value.floats = pail_arena_copy(arena, value.floats, sizeof(float) * length);
        items[count++] = value;
    }
    return (PailValues){items, count};
}

static bool same_values(PailValues a, PailValues b)
{
    for (int i = 0; i < a.count && a.count == b.count; i++) {
        const PailValue *x = &a.items[i], *y = &b.items[i];
        size_t length = (size_t)x->count * pail_value_width(x);
        if (x->name != y->name || x->type != y->type || length != (size_t)y->count * pail_value_width(y))
            return false;
        if (x->strings ? memcmp(x->strings, y->strings, sizeof(char *) * length) != 0
                       : memcmp(x->floats, y->floats, sizeof(float) * length) != 0)
            return false;
    }
    return a.count == b.count;
}

static bool same_matrix(const PailMatrix *a, const PailMatrix *b)
{
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): only the same bits give the same results. */
    return memcmp(a, b, sizeof *a) == 0;
}

/* ---- Lights */

/* It has a store of its own, so that its arguments keep their address until the light is edited again. */
typedef struct PailLightEdit {
    PailStore *store;
    PailValues arguments;
    PailMatrix placement;
} PailLightEdit;

static void place_light(PailWorld *revision, int index, PailLight light, const PailLightEdit *edit)
{
    const PailFrame *read = &revision->as_read->frame;
    const PailMatrix *declared = index < read->light_count ? &read->lights[index].instance.shader_to_camera
                                                           : &read->camera.world_to_camera;
    light.instance.arguments = edit->arguments;
    light.instance.shader_to_camera = pail_matrix_multiply(&edit->placement, declared);
    ((PailLight *)revision->frame.lights)[index] = light;
    revision->light_edits[index] = edit;
    pail_store_hold(revision->store, edit->store);
}

void pail_revision_set_light(PailWorld *revision, int index, const PailLight *light,
                             const PailMatrix *placement)
{
    PailStore *store = pail_store_new(NULL);
    PailLightEdit edit = {store, values_copy(light->instance.arguments, (PailValues){0}, store->arena),
                          *placement};
    place_light(revision, index, *light, pail_store_keep(store, edit));
    revision->frame.light_count = MAX(revision->frame.light_count, index + 1);
    pail_store_unref(store);
}

PailMatrix pail_frame_light_placement(const PailFrame *frame, int index)
{
    const PailLightEdit **edits = ((const PailWorld *)frame)->light_edits;
    return edits && edits[index] ? edits[index]->placement : PAIL_MATRIX_IDENTITY;
}

/* `base` gives the geometry, and `edited` the lights. */
static PailWorld *revision_new(const PailWorld *base, const PailWorld *edited, int spare_lights)
{
    const PailWorld *as_read = base->as_read;
    PailStore *store = pail_store_new(as_read->store);
    if (base->restyled)
        pail_store_hold(store, base->restyled);
    PailWorld *revision = pail_store_keep(store, *base);
    int count = edited->frame.light_count;
    PailLight *lights = pail_arena_array(store->arena, PailLight, count + spare_lights);
    revision->store = store;
    revision->frame.lights = lights;
    revision->frame.light_count = count;
    revision->light_edits = pail_arena_array0(store->arena, const PailLightEdit *, count + spare_lights);
    for (int i = 0; i < count; i++) {
        const PailLight *light = &edited->frame.lights[i];
        if (edited->light_edits && edited->light_edits[i]) {
            place_light(revision, i, *light, edited->light_edits[i]);
        } else {
            lights[i] = as_read->frame.lights[i];
            lights[i].muted = light->muted;
            lights[i].removed = light->removed;
        }
    }
    return revision;
}

PailWorld *pail_revision_new(const PailWorld *world, int spare_lights)
{
    return revision_new(world, world, spare_lights);
}

/* ---- Surfaces */

static const PailAttributes *restyled(const PailAttributes *old, const PailRestyling *restyling,
                                      PailArena *arena)
{
    PailShaderInstance surface = restyling->surface;
    PailValues kept = old->surface->shader == surface.shader ? old->surface->arguments : (PailValues){0};
    surface.arguments = values_copy(kept, surface.arguments, arena);
    surface.shader_to_camera = old->surface->shader_to_camera;
    PailAttributes *attributes = pail_arena_copy(arena, old, sizeof *old);
    attributes->surface = pail_arena_copy(arena, &surface, sizeof surface);
    return attributes;
}

void pail_restyle_primitives(const PailWorld *world, const PailPrimitive **primitives, int count,
                             PailArena *primitive_arena, PailArena *attribute_arena)
{
    for (int r = 0; r < world->restyling_count; r++) {
        const PailRestyling *restyling = &world->restylings[r];
        const PailAttributes *old = NULL, *new = NULL;
        for (int i = 0; i < count; i++) {
            if (strcmp(primitives[i]->attributes->name, restyling->object) != 0)
                continue;
            if (primitives[i]->attributes != old) {
                old = primitives[i]->attributes;
                new = restyled(old, restyling, attribute_arena);
            }
            PailPrimitive *copy = pail_arena_copy(primitive_arena, primitives[i], sizeof *copy);
            copy->attributes = new;
            primitives[i] = copy;
        }
    }
}

/* Starts again from the primitives as they were read. `added` may be NULL. */
static void apply_restylings(PailWorld *revision, const PailWorld *edited, const PailRestyling *added)
{
    PailStore *store = pail_store_new(NULL);
    PailArena *arena = store->arena;
    PailRestyling *restylings = pail_arena_array(arena, PailRestyling, edited->restyling_count + 1);
    PailValues earlier = {0};
    int count = 0;
    for (int i = 0; i < edited->restyling_count; i++) {
        PailRestyling old = edited->restylings[i];
        if (added && old.object == added->object) {
            earlier = old.surface.shader == added->surface.shader ? old.surface.arguments : earlier;
            continue;
        }
        old.surface.arguments = values_copy(old.surface.arguments, (PailValues){0}, arena);
        restylings[count++] = old;
    }
    if (added) {
        restylings[count] = *added;
        restylings[count++].surface.arguments = values_copy(earlier, added->surface.arguments, arena);
    }
    revision->restylings = restylings;
    revision->restyling_count = count;

    const PailFrame *read = &revision->as_read->frame;
    const PailPrimitive **primitives =
        pail_arena_copy(arena, read->primitives, sizeof(void *) * read->primitive_count);
    pail_restyle_primitives(revision, primitives, read->primitive_count, arena, arena);
    revision->frame.primitives = primitives;
    revision->restyled = store;
    pail_store_hold(revision->store, store);
    pail_store_unref(store);
}

bool pail_revision_restyle(PailWorld *revision, const PailRestyling *restyling)
{
    apply_restylings(revision, revision, restyling);
    const PailFrame *frame = &revision->frame;
    for (int i = 0; i < frame->primitive_count; i++)
        if (strcmp(frame->primitives[i]->attributes->name, restyling->object) == 0 ||
            frame->primitives[i]->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL)
            return true;
    return false;
}

/* ---- The camera */

PailWorld *pail_revision_from(const PailWorld *world, const PailMatrix *world_to_camera,
                              const PailWorld *shown)
{
    PailRereading rereading = {world->ordinal, *world_to_camera, NULL};
    if (shown && shown->as_read != world->as_read &&
        same_matrix(&shown->frame.camera.world_to_camera, world_to_camera))
        rereading.result = (PailWorld *)pail_frame_ref((PailFrame *)&shown->as_read->frame);
    else
        pail_scene_read(world->reader, &rereading);
    PailWorld *fresh = rereading.result, *revision = NULL;
    if (!fresh)
        return NULL;
    if (fresh->frame.light_count == world->as_read->frame.light_count) {
        revision = revision_new(fresh, world, 0);
        if (world->restyling_count > 0)
            apply_restylings(revision, world, NULL);
    }
    pail_store_unref(fresh->store);
    return revision;
}

/* ---- Sharing */

bool pail_frame_same_reading(const PailFrame *a, const PailFrame *b)
{
    return ((const PailWorld *)a)->as_read == ((const PailWorld *)b)->as_read;
}

static bool same_geometry(const PailWorld *a, const PailWorld *b)
{
    if (a->as_read != b->as_read || a->restyling_count != b->restyling_count)
        return false;
    for (int i = 0; i < a->restyling_count; i++) {
        const PailRestyling *x = &a->restylings[i], *y = &b->restylings[i];
        if (x->object != y->object || x->surface.shader != y->surface.shader ||
            !same_values(x->surface.arguments, y->surface.arguments))
            return false;
    }
    return true;
}

PailWorld *pail_revision_sharing(const PailWorld *world, const PailWorld *shown)
{
    PailWorld *revision = revision_new(same_geometry(world, shown) ? shown : world, world, 0);
    for (int i = 0; shown->light_edits && i < MIN(world->frame.light_count, shown->frame.light_count); i++) {
        const PailLightEdit *is = revision->light_edits[i], *was = shown->light_edits[i];
        if (is && was && same_matrix(&is->placement, &was->placement) &&
            same_values(is->arguments, was->arguments))
            place_light(revision, i, revision->frame.lights[i], was);
    }
    return revision;
}
