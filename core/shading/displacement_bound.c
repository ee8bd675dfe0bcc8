#include "shading/displacement_bound.h"

#include "base/hash.h"

/* A trial dices up to TRIAL_GRIDS grids, spread over the primitive, this much more coarsely than the frame.
 */
enum { TRIAL_GRIDS = 16 };
#define TRIAL_RATE_SCALE 16.0f

/* For the peaks that fall between a trial's points. */
#define TRIAL_MARGIN 1.5f

PailDicer *pail_trial_dicer_new(const PailDicerSettings *dicing)
{
    PailDicerSettings coarse = *dicing;
    coarse.rate_scale = TRIAL_RATE_SCALE;
    return pail_dicer_new(&coarse);
}

PailDisplaced *pail_measure_displacement(PailShadingWorker *worker, PailGrid *grid, PailArena *scratch,
                                         float *distance)
{
    PailArenaMark mark = pail_arena_mark(scratch);
    const float *before = pail_arena_copy(scratch, grid->P, 3 * sizeof(float) * grid->stride);
    PailDisplaced *displaced = pail_shade_displacement(worker, grid);
    float farthest = 0;
    for (int point = 0; point < grid->count; point++) {
        PailVec3 step = pail_vec3_sub(pail_vec3_get(grid->P, grid->stride, point),
                                      pail_vec3_get(before, grid->stride, point));
        farthest = pail_max(pail_vec3_dot(step, step), farthest);
    }
    *distance =
        pail_max(sqrtf(farthest) - 1e-5f * pail_vec3_length(pail_vec3_get(before, grid->stride, 0)), 0);
    pail_arena_rewind(scratch, mark);
    return displaced;
}

typedef struct {
    PailShadingWorker *worker;
    const PailDicer *dicer;
    PailArena *scratch;
} Trial;

static float try_piece(const Trial *trial, const PailPiece *piece, int grids, uint32_t path)
{
    PailRefinement parts = {0};
    pail_piece_refine(trial->dicer, piece, trial->scratch, &parts);
    float farthest = 0;
    if (parts.grid) {
        g_free(pail_measure_displacement(trial->worker, parts.grid, trial->scratch, &farthest));
        pail_grid_free(parts.grid);
    }
    for (int i = 0; i < parts.child_count; i++) {
        /* Deals the grids out among the children, starting at one that the path picks. */
        int turn = (i + (int)(pail_hash(path) % (uint32_t)parts.child_count)) % parts.child_count;
        int share = grids / parts.child_count + (turn < grids % parts.child_count);
        if (share > 0)
            farthest = pail_max(try_piece(trial, parts.children[i], share, pail_hash_pair(path, (uint32_t)i)),
                                farthest);
        pail_piece_free(parts.children[i]);
    }
    return farthest;
}

float pail_displacement_bound(PailShadingWorker *worker, const PailDicer *trial_dicer,
                              const PailPrimitive *primitive, PailArena *scratch)
{
    if (!primitive->attributes->displacement || primitive->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL)
        return primitive->displacement_radius;
    if (!pail_shading_traits(worker, primitive).moves_points)
        return 0;
    if (primitive->displacement_radius > 0)
        return primitive->displacement_radius;
    PailArenaMark mark = pail_arena_mark(scratch);
    PailPiece *piece = pail_piece_new(trial_dicer, primitive, scratch);
    float farthest = piece ? try_piece(&(Trial){worker, trial_dicer, scratch}, piece, TRIAL_GRIDS, 0) : 0;
    g_clear_pointer(&piece, pail_piece_free);
    pail_arena_rewind(scratch, mark);
    return isfinite(farthest) ? TRIAL_MARGIN * farthest : 0;
}
