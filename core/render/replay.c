#include "render/replay.h"

#include "base/assert.h"
#include "base/const.h"
#include "shading/surface_facts.h"
#include "transport/media.h"

enum { DEPTH_CHANNEL = 4 };

struct PailReplay {
    PailPipeline *pipeline;
    PailVisibility **tiles;
    float **depths;
    PailTileRecord **records;
    atomic_size_t bytes;
    atomic_bool given_up;
};

PailReplay *pail_replay_new(PailPipeline *pipeline)
{
    PailReplay *replay = g_new0(PailReplay, 1);
    replay->pipeline = pipeline;
    pipeline->memos.limit = SIZE_MAX; /* the first picture keeps every memo, or gives up */
    replay->tiles = g_new0(PailVisibility *, pipeline->tiling->count);
    replay->depths = g_new0(float *, pipeline->tiling->count);
    replay->records = g_new0(PailTileRecord *, pipeline->tiling->count);
    return replay;
}

void pail_replay_free(PailReplay *replay)
{
    for (int bucket = 0; bucket < replay->pipeline->tiling->count; bucket++) {
        g_free(replay->tiles[bucket]);
        g_free(replay->depths[bucket]);
        g_free(replay->records[bucket]);
    }
    g_free(replay->tiles);
    g_free(replay->depths);
    g_free(replay->records);
    g_free(replay);
}

/* Every grid that was sampled counts: one that is hidden now may not be once another has moved or faded. */
static bool lights_decide_visibility(const PailRenderThread *thread)
{
    const GPtrArray *grids = thread->hider.tile->grids;
    for (guint i = 1; i < grids->len; i++)
        if (((const PailRasterGrid *)grids->pdata[i])->traits.lit_visibility)
            return true;
    return false;
}

/* Media take far longer than hiding, so a replay keeps no depths for them. */
static bool needs_depths(const PailFrame *frame, const PailRenderThread *thread)
{
    return !frame->options.depth_only && pail_integrator_media(thread->integrator);
}

/* All that counts against the geometry's budget. */
static size_t held_bytes(PailReplay *replay)
{
    return pail_replay_bytes(replay) + pail_ray_cache_bytes(replay->pipeline->context->ray_cache);
}

void pail_replay_keep_tile(PailReplay *replay, PailRenderThread *thread, int bucket,
                           const PailVisibility *visibility)
{
    if (atomic_load(&replay->given_up))
        return;
    pail_visibility_mark_seen(visibility);
    size_t bytes;
    replay->tiles[bucket] = pail_visibility_copy(visibility, &bytes);
    atomic_fetch_add(&replay->bytes, bytes);
    if (thread->hider.transient ||
        held_bytes(replay) > pail_context_geometry_budget(replay->pipeline->context) ||
        lights_decide_visibility(thread) || needs_depths(replay->pipeline->frame, thread)) {
        atomic_store(&replay->given_up, true);
        pail_tree_stop_keeping(replay->pipeline->tree);
    }
}

void pail_replay_keep_depths(PailReplay *replay, int bucket, const float *pixels)
{
    const PailOptions *options = &replay->pipeline->frame->options;
    if (!options->has_depth || atomic_load(&replay->given_up))
        return;
    size_t count = pail_rect_area(pail_tiling_bucket(replay->pipeline->tiling, bucket));
    float *depths = replay->depths[bucket] = g_new(float, count);
    for (size_t pixel = 0; pixel < count; pixel++)
        depths[pixel] = pixels[pixel * options->channel_count + DEPTH_CHANNEL];
    atomic_fetch_add(&replay->bytes, count * sizeof(float));
}

void pail_replay_restore_depths(const PailReplay *replay, int bucket, float *pixels)
{
    const float *depths = replay->depths[bucket];
    size_t count = depths ? pail_rect_area(pail_tiling_bucket(replay->pipeline->tiling, bucket)) : 0;
    for (size_t pixel = 0; pixel < count; pixel++)
        pixels[pixel * replay->pipeline->frame->options.channel_count + DEPTH_CHANNEL] = depths[pixel];
}

void pail_replay_keep_record(PailReplay *replay, int bucket, PailTileRecord *record)
{
    replay->records[bucket] = record;
}

const PailTileRecord *pail_replay_record(const PailReplay *replay, int bucket)
{
    return replay->records[bucket];
}

bool pail_replay_finish(PailReplay *replay)
{
    if (atomic_load(&replay->given_up))
        return false;
    pail_tree_drop_unshaded(replay->pipeline->tree);
    return true;
}

/* Under one displacement shader. It may read the surface's arguments and the colours, and another surface may
 * want other messages from it. */
static bool displaces_alike(const PailAttributes *before, const PailAttributes *after)
{
    for (int i = 0; i < 3; i++)
        if (before->color[i] != after->color[i] || before->opacity[i] != after->opacity[i])
            return false;
    return pail_shader_calls(after->displacement->shader, "surface")
               ? pail_shader_instances_equal(before->surface, after->surface)
               : before->surface->shader == after->surface->shader;
}

/* Whether the hits on `was` are those on `is`, which has the same geometry. */
static bool hides_alike(PailShadingWorker *const workers[2], const PailPrimitive *was,
                        const PailPrimitive *is)
{
    const PailAttributes *before = was->attributes, *after = is->attributes;
    /* What a procedural expands to has attributes of its own. */
    if (is->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL ||
        (after->displacement && !displaces_alike(before, after)))
        return false;
    PailShadingTraits old = pail_shading_traits(workers[0], was), now = pail_shading_traits(workers[1], is);
    bool surface_displaces = !after->displacement && (old.moves_points || now.moves_points);
    return !surface_displaces && old.opaque && now.opaque && !now.lit_visibility &&
           !(pail_surface_facts(workers[1], is).tinted_ior > 0);
}

/* The primitives of `after` by the ones that they replace, or NULL unless all hide alike. */
static GHashTable *find_replacements(const PailRenderScene *before, const PailRenderScene *after)
{
    pail_assert(before->frame->geometry_version == after->frame->geometry_version);
    PailShadingWorker *workers[] = {pail_shading_worker_new(before->shading, NULL),
                                    pail_shading_worker_new(after->shading, NULL)};
    GHashTable *replacements = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < after->frame->primitive_count && replacements; i++) {
        const PailPrimitive *was = before->frame->primitives[i], *is = after->frame->primitives[i];
        if (was->version == is->version || hides_alike(workers, was, is))
            g_hash_table_insert(replacements, pail_unconst(was), pail_unconst(is));
        else
            g_clear_pointer(&replacements, g_hash_table_unref);
    }
    pail_shading_worker_free(workers[0]);
    pail_shading_worker_free(workers[1]);
    return replacements;
}

/* A grid comes once for each tile that sees it. */
static void visit_grids(const PailReplay *replay, void (*visit)(PailRasterGrid *grid, void *user), void *user)
{
    for (int bucket = 0; bucket < replay->pipeline->tiling->count; bucket++) {
        const PailVisibility *tile = replay->tiles[bucket];
        for (int grid = 0; grid < tile->grid_count; grid++)
            if (tile->grids[grid])
                visit(tile->grids[grid], user);
    }
}

static void replace_surface(PailRasterGrid *grid, void *replacements)
{
    const PailPrimitive *replacement = g_hash_table_lookup(replacements, grid->primitive);
    if (replacement)
        grid->primitive = grid->grid->primitive = replacement;
}

static void free_memo(PailRasterGrid *grid, void *memos)
{
    ((PailMemoBudget *)memos)->bytes -= pail_shading_memo_bytes(grid->memo);
    g_clear_pointer(&grid->memo, pail_shading_memo_free);
}

bool pail_replay_resurface(PailReplay *replay, const PailRenderScene *scene)
{
    if (pail_frame_has_media(scene->frame))
        return false;
    g_autoptr(GHashTable) replacements = find_replacements(replay->pipeline->scene, scene);
    if (!replacements)
        return false;
    visit_grids(replay, replace_surface, replacements);
    visit_grids(replay, free_memo, &replay->pipeline->memos);
    pail_pipeline_move(replay->pipeline, scene);
    return true;
}

static void mark_unshaded(PailRasterGrid *grid, G_GNUC_UNUSED void *user)
{
    pail_once_reset(&grid->shaded);
}

void pail_replay_rewind(PailReplay *replay)
{
    visit_grids(replay, mark_unshaded, NULL);
    PailMemoBudget *memos = &replay->pipeline->memos;
    size_t budget = pail_context_geometry_budget(replay->pipeline->context);
    memos->limit = budget - MIN(held_bytes(replay) - memos->bytes, budget);
}

static void forget_lights(PailRasterGrid *grid, void *memos)
{
    size_t before = pail_shading_memo_bytes(grid->memo);
    pail_shading_memo_forget_lights(grid->memo);
    ((PailMemoBudget *)memos)->bytes -= before - pail_shading_memo_bytes(grid->memo);
}

void pail_replay_forget_lights(PailReplay *replay)
{
    visit_grids(replay, forget_lights, &replay->pipeline->memos);
}

const PailVisibility *pail_replay_tile(const PailReplay *replay, int bucket)
{
    return replay->tiles[bucket];
}

size_t pail_replay_bytes(PailReplay *replay)
{
    return atomic_load(&replay->bytes) + atomic_load(&replay->pipeline->memos.bytes) +
           pail_tree_bytes(replay->pipeline->tree);
}
