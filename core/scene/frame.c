/* Makes frames from worlds, and finds what one frame has in common with the one before. */
#include "scene/frame.h"

#include "base/assert.h"
#include "base/const.h"
#include "base/once_table.h"
#include "base/strings.h"
#include "scene/channels.h"
#include "scene/expansion.h"
#include "scene/primitives.h"

#include <stdatomic.h>

PailFrame *pail_frame_ref(PailFrame *frame)
{
    pail_store_ref(frame->store);
    return frame;
}

void pail_frame_unref(PailFrame *frame)
{
    pail_store_unref(frame->store);
}

/* ---- What has changed */

static bool same_but_for_lights(const PailWorld *a, const PailWorld *b)
{
    for (int kind = 0; kind < PAIL_RECORD_KIND_COUNT; kind++)
        if (kind != PAIL_RECORD_LIGHT && !pail_worlds_share_table(a, b, kind))
            return false;
    return true;
}

static bool same_pose(const PailPose *a, const PailPose *b)
{
    return a->time == b->time && a->shape == b->shape && a->next_shape == b->next_shape &&
           a->blend == b->blend && pail_matrix_equal(&a->object_to_camera, &b->object_to_camera) &&
           pail_matrix_equal(&a->object_to_world, &b->object_to_world);
}

static bool dice_alike(const PailPrimitive *a, const PailPrimitive *b)
{
    if (a->number != b->number || a->key != b->key)
        return false;
    if (a->version == b->version)
        return true;
    bool alike = a->pose_count == b->pose_count && a->flip_normals == b->flip_normals &&
                 a->displacement_radius == b->displacement_radius && a->solid == b->solid &&
                 a->detail_range[0] == b->detail_range[0] && a->detail_range[1] == b->detail_range[1];
    for (int i = 0; alike && i < a->pose_count; i++)
        alike = same_pose(&a->poses[i], &b->poses[i]);
    return alike && pail_attributes_dice_alike(a->attributes, b->attributes);
}

static bool same_geometry(const PailFrame *a, const PailFrame *b)
{
    if (!pail_worlds_share_table(a->world, b->world, PAIL_RECORD_CAMERA) ||
        !pail_worlds_share_table(a->world, b->world, PAIL_RECORD_OPTIONS) ||
        a->primitive_count != b->primitive_count || a->options.channel_count != b->options.channel_count)
        return false;
    /* Any override may name something that a procedural makes. */
    bool same_expansions = pail_worlds_share_table(a->world, b->world, PAIL_RECORD_OVERRIDE);
    for (int i = 0; i < a->primitive_count; i++)
        if (!dice_alike(a->primitives[i], b->primitives[i]) ||
            (!same_expansions && a->primitives[i]->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL))
            return false;
    return true;
}

/* ---- Frames */

static const PailWorld *keep_world(PailStore *store, const PailWorld *world)
{
    PailWorld *copy = pail_world_copy(world);
    pail_store_own(store, copy, (GDestroyNotify)pail_world_free);
    return copy;
}

static GHashTable *index_overrides(const PailWorld *world, PailStore *store)
{
    int count = pail_world_slot_count(world, PAIL_RECORD_OVERRIDE);
    if (count == 0)
        return NULL;
    GHashTable *overrides = g_hash_table_new(g_str_hash, g_str_equal);
    pail_store_own(store, overrides, (GDestroyNotify)g_hash_table_unref);
    for (int i = 0; i < count; i++) {
        const PailRecord *record = pail_world_slot(world, PAIL_RECORD_OVERRIDE, i);
        const PailOverride *override = record->data;
        if (override)
            g_hash_table_insert(overrides, pail_unconst(override->name), pail_unconst(record));
    }
    return overrides;
}

static void add_channels(PailOptions *options, const PailJob *job, PailArena *arena)
{
    if (options->denoise) {
        pail_channels_add_guides(options, arena);
        pail_channels_add_noisy(options, arena);
    }
    if (job->record_overlays && options->hider == PAIL_HIDER_RAYTRACE)
        pail_channels_add_sample_count(options, arena);
}

/* No shader's colours are known yet, so any medium may. A surface must say so. */
static bool may_tint_backdrop(const PailFrame *frame)
{
    const char *attribute = pail_intern_static("shade:tintsbackdrop");
    bool may = frame->options.medium;
    for (int i = 0; i < frame->primitive_count && !may; i++) {
        const PailAttributes *attributes = frame->primitives[i]->attributes;
        const PailValue *tints = pail_values_find(attributes->others, attribute);
        may = pail_primitive_has_media(frame->primitives[i]) ||
              (tints && tints->floats && tints->floats[0] != 0);
    }
    return may && !frame->options.depth_only;
}

static void view_geometry(PailFrame *frame, const PailFrame *earlier)
{
    static atomic_uint_fast64_t last_version;
    PailStore *store = frame->geometry = pail_store_new(NULL);
    pail_store_own(frame->store, store, (GDestroyNotify)pail_store_unref);
    const PailWorld *world = keep_world(store, frame->world);
    const PailWorldOptions *given = pail_world_options(world);
    frame->number = given->frame_number;
    frame->where = given->where;
    frame->options = given->options;
    pail_options_follow_job(&frame->options, world->job);
    add_channels(&frame->options, world->job, store->arena);
    frame->coordinate_systems = given->coordinate_systems;
    frame->coordinate_system_count = given->coordinate_system_count;
    G_GNUC_UNUSED bool resolved =
        pail_camera_resolve(pail_world_record(world, given->camera)->data, pail_world_sizing_job(world),
                            store->arena, &frame->camera, &frame->options.crop, NULL);
    pail_assert(resolved);
    frame->overrides = index_overrides(world, store);
    frame->expanded_attributes = pail_once_table_new((GDestroyNotify)g_ptr_array_unref);
    pail_store_own(store, frame->expanded_attributes, (GDestroyNotify)pail_once_table_free);
    frame->primitives =
        pail_primitives_new(frame, world, NULL, store->arena, store->arena, &frame->primitive_count);
    if (may_tint_backdrop(frame))
        pail_channels_add_backdrop_tint(&frame->options, store->arena);
    frame->geometry_version = earlier && same_geometry(earlier, frame)
                                  ? earlier->geometry_version
                                  : atomic_fetch_add(&last_version, 1) + 1;
}

/* Only lights that shine everywhere leave their slots empty, and those come after all that light sets index.
 */
static void list_lights(PailFrame *frame)
{
    GArray *lights = g_array_sized_new(FALSE, FALSE, sizeof(PailLight), 1);
    pail_store_own(frame->store, lights, (GDestroyNotify)g_array_unref);
    for (int slot = 0; slot < pail_world_slot_count(frame->world, PAIL_RECORD_LIGHT); slot++) {
        const PailLight *light = pail_world_slot(frame->world, PAIL_RECORD_LIGHT, slot)->data;
        if (!light)
            continue;
        pail_assert(light->everywhere || (guint)slot == lights->len);
        PailLight listed = *light;
        listed.slot = slot;
        g_array_append_val(lights, listed);
    }
    frame->lights = (const PailLight *)lights->data;
    frame->light_count = (int)lights->len;
}

PailFrame *pail_frame_new(const PailWorld *world, const PailFrame *earlier)
{
    bool relit = earlier && same_but_for_lights(earlier->world, world);
    PailStore *store = pail_store_new(relit ? earlier->geometry : NULL);
    PailFrame *frame = pail_arena_array(store->arena, PailFrame, 1);
    *frame = relit ? *earlier : (PailFrame){0};
    frame->store = store;
    frame->world = keep_world(store, world);
    if (world->job && world->job->interactive) {
        frame->contents = pail_contents_cache_inherit(earlier ? earlier->contents : NULL, world->job);
        pail_store_own(store, frame->contents, (GDestroyNotify)pail_contents_cache_unref);
    }
    if (!relit)
        view_geometry(frame, earlier);
    list_lights(frame);
    return frame;
}
