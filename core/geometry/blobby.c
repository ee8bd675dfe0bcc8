/* Blobbies as an octree over a lattice. A piece is made only where the field may cross the surface's level,
 * and keeps only the blobs that reach it. */
#include "geometry/blobby_grid.h"
#include "geometry/dicer.h"
#include "geometry/kinds.h"
#include "geometry/stencil.h"

/* In micropolygon sides. A slanting surface passes through more cells than its area counts. */
static const float cell_size = 1.1f;

/* These keep the lattice's indices small, and what rays see of it, off screen too, to a bearable size. */
static const float most_depth_ratio = 1024, most_depth_ratio_for_rays = 2;
static const float finest_cell = 4e-6f, finest_cell_for_rays = 1 / 512.0f;

static const PailPieceClass piece_class;

static PailBlobbyLattice choose_lattice(const PailDicer *dicer, const PailPrimitive *primitive,
                                        PailBound bound)
{
    bool for_rays = dicer->settings.for_rays;
    float cell = cell_size / (pail_dicer_rate(dicer, primitive).steps_per_pixel * dicer->focal_length);
    float size = pail_vec3_length(pail_bound_size(bound));
    PailBlobbyLattice lattice = {bound.min, cell, dicer->settings.camera->perspective};
    float scale = size;
    if (lattice.is_frustum) {
        float reach = pail_vec3_length(pail_vec3_max(bound.max, pail_vec3_scale(bound.min, -1)));
        scale = pail_max(bound.min.z, reach / (for_rays ? most_depth_ratio_for_rays : most_depth_ratio));
        lattice.origin = pail_vec3(0, 0, scale);
        lattice.spacing = pail_min(cell, 0.1f) * scale;
    }
    if (for_rays)
        lattice.spacing = pail_max(lattice.spacing, size * finest_cell_for_rays);
    lattice.spacing = pail_max(pail_min(lattice.spacing, size / 32), scale * finest_cell);
    return lattice;
}

static float layer_index(const PailBlobbyLattice *lattice, float depth)
{
    float start = lattice->origin.z;
    return (lattice->is_frustum && depth > start ? logf(depth / start) * start : depth - start) /
           lattice->spacing;
}

/* Narrows the piece, across the view, to what lies near `bound`. */
static void narrow(PailBlobbyPiece *piece, PailBound bound)
{
    const PailBlobbyLattice *lattice = &piece->lattice;
    float near = pail_blobby_layer(lattice, piece->low[2] - 1).spacing;
    float far = pail_blobby_layer(lattice, piece->high[2]).spacing;
    for (int axis = 0; axis < 2; axis++) {
        float low = pail_vec3_axis(pail_vec3_sub(bound.min, lattice->origin), axis);
        float high = pail_vec3_axis(pail_vec3_sub(bound.max, lattice->origin), axis);
        piece->low[axis] = MAX(piece->low[axis], (int)pail_min(low / near, low / far) - 2);
        piece->high[axis] = MIN(piece->high[axis], (int)pail_max(high / near, high / far) + 2);
    }
}

static void cover(PailBlobbyPiece *piece, PailBound bound)
{
    piece->low[0] = piece->low[1] = G_MININT;
    piece->high[0] = piece->high[1] = G_MAXINT;
    piece->low[2] = (int)layer_index(&piece->lattice, bound.min.z) - 2;
    piece->high[2] = (int)layer_index(&piece->lattice, bound.max.z) + 2;
    narrow(piece, bound);
}

/* Holds the lattice points from `margin` before the piece's `low` to `margin` less one after its `high`. */
static PailBound lattice_box(const PailBlobbyPiece *piece, int margin)
{
    const PailBlobbyLattice *lattice = &piece->lattice;
    PailBound box = PAIL_BOUND_EMPTY;
    for (int z = 0; z < 2; z++) {
        PailBlobbyLayer layer =
            pail_blobby_layer(lattice, z ? piece->high[2] + margin - 1 : piece->low[2] - margin);
        for (int end = 0; end < 2; end++) {
            const int *indices = end ? piece->high : piece->low;
            int shift = end ? margin - 1 : -margin;
            box = pail_bound_add(
                box, pail_vec3(lattice->origin.x + (float)(indices[0] + shift) * layer.spacing,
                               lattice->origin.y + (float)(indices[1] + shift) * layer.spacing, layer.depth));
        }
    }
    return box;
}

/* Every point of the surface in `box` moves by a blend of the motions of the field's blobs. */
static PailBound sweep(const PailPrimitive *primitive, const PailField *field, PailBound box)
{
    PailBound swept = box;
    for (int pose = 0; pose < primitive->pose_count; pose++)
        for (int i = 0; pose != field->pose && i < field->operation_count; i++)
            if (pail_field_is_blob(&field->operations[i])) {
                PailMatrix motion = pail_field_leaf_motion(field, &field->operations[i], primitive, pose);
                swept = pail_bound_union(swept, pail_bound_transform(box, &motion));
            }
    return swept;
}

/* Prunes the field of `draft`, and returns a piece that holds it, or NULL if it has no surface. */
static PailPiece *finish_piece(PailBlobbyPiece draft, PailBound limit, PailArena *scratch)
{
    PailField field;
    PailInterval values = pail_field_prune(&draft.field, lattice_box(&draft, 2), scratch, &field);
    if (values.high < PAIL_BLOBBY_LEVEL * 0.999f || values.low > PAIL_BLOBBY_LEVEL * 1.001f)
        return NULL;
    PailBound box = lattice_box(&draft, 1);
    box = pail_bound_pad(box, 0.01f * pail_blobby_layer(&draft.lattice, draft.high[2]).spacing);
    box = (PailBound){pail_vec3_max(box.min, limit.min), pail_vec3_min(box.max, limit.max)};
    if (pail_bound_is_empty(box))
        return NULL;
    draft.piece.bound = sweep(draft.piece.primitive, &field, box);

    size_t operation_bytes = sizeof *field.operations * field.operation_count;
    size_t operand_bytes = sizeof *field.operands * field.operand_count;
    PailBlobbyPiece *piece = pail_piece_alloc(sizeof draft + operation_bytes + operand_bytes, &piece_class,
                                              draft.piece.primitive, draft.piece.key);
    char *end = (char *)(piece + 1);
    *piece = draft;
    piece->field = field;
    piece->field.operations = pail_grid_append(&end, field.operations, operation_bytes);
    piece->field.operands = pail_grid_append(&end, field.operands, operand_bytes);
    return &piece->piece;
}

/* Where to halve each side, between whole units of cells, or its `low` to leave it whole. A piece that widens
 * much has a loose bound, so it is cut in depth alone. Otherwise pieces are kept near to cubes. */
static void choose_cuts(const PailBlobbyPiece *piece, int unit, int cuts[3])
{
    int units[3];
    for (int axis = 0; axis < 3; axis++)
        units[axis] = (piece->high[axis] - piece->low[axis] + unit - 1) / unit;
    int most = MAX(units[0], MAX(units[1], units[2]));
    bool widens = units[2] > 1 && pail_blobby_layer(&piece->lattice, piece->high[2]).spacing >
                                      1.5f * pail_blobby_layer(&piece->lattice, piece->low[2]).spacing;
    for (int axis = 0; axis < 3; axis++) {
        bool is_cut = widens ? axis == 2 : 2 * units[axis] >= most;
        cuts[axis] = piece->low[axis] + (is_cut ? units[axis] / 2 * unit : 0);
    }
}

static void split(const PailBlobbyPiece *piece, int unit, PailArena *scratch, PailRefinement *result)
{
    int cuts[3];
    choose_cuts(piece, unit, cuts);
    for (int octant = 0; octant < 8; octant++) {
        PailBlobbyPiece child = *piece;
        child.arena = NULL;
        child.piece.key = pail_hash_child(piece->piece.key, octant);
        for (int axis = 0; axis < 3; axis++)
            (octant >> axis & 1 ? child.low : child.high)[axis] = cuts[axis];
        narrow(&child, piece->reach);
        if (child.low[0] >= child.high[0] || child.low[1] >= child.high[1] || child.low[2] >= child.high[2])
            continue;
        PailArenaMark mark = pail_arena_mark(scratch);
        PailPiece *finished = finish_piece(child, piece->piece.bound, scratch);
        pail_arena_rewind(scratch, mark);
        if (finished)
            result->children[result->child_count++] = finished;
    }
}

static void refine(G_GNUC_UNUSED const PailDicer *dicer, const PailPiece *base, PailArena *scratch,
                   PailRefinement *result)
{
    const PailBlobbyPiece *piece = (const PailBlobbyPiece *)base;
    bool is_block = true;
    for (int axis = 0; axis < 3; axis++)
        is_block &= piece->high[axis] - piece->low[axis] <= PAIL_BLOBBY_BLOCK;
    if (!is_block || !pail_blobby_dice(piece, scratch, &result->grid))
        split(piece, is_block ? 1 : PAIL_BLOBBY_BLOCK, scratch, result);
}

static void clear(PailPiece *piece)
{
    PailArena *arena = ((PailBlobbyPiece *)piece)->arena;
    if (arena)
        pail_arena_free(arena);
}

static const PailPieceClass piece_class = {.refine = refine, .clear = clear};

/* A point of the net may lie a cell from the surface, and no cell is more than a small part of the whole. */
static PailBound surface_bound(const PailField *field)
{
    PailBound bound = pail_field_bound(field);
    return pail_bound_is_empty(bound) ? bound
                                      : pail_bound_pad(bound, pail_vec3_length(pail_bound_size(bound)) / 16);
}

PailBound pail_blobby_bound(G_GNUC_UNUSED PailShapeCache *shapes, const PailPrimitive *primitive)
{
    g_autoptr(PailArena) arena = pail_arena_new();
    PailField field;
    /* Faulty code is bounded by the whole view, so that it is met, and reported, when it is to be diced. */
    if (!pail_field_compile(primitive, NULL, arena, &field))
        return (PailBound){{-1e15f, -1e15f, -1e15f}, {1e15f, 1e15f, 1e15f}};
    return sweep(primitive, &field, surface_bound(&field));
}

PailPiece *pail_blobby_piece_new(const PailDicer *dicer, const PailPrimitive *primitive, PailArena *scratch)
{
    PailBlobbyPiece root = {
        .piece = {&piece_class, primitive, primitive->key, .bound = PAIL_BOUND_EMPTY},
        .arena = pail_arena_new(),
    };
    PailPiece *piece = NULL;
    if (pail_field_compile(primitive, dicer->settings.diagnostics, root.arena, &root.field)) {
        PailBound bound = pail_field_bound(&root.field);
        if (!pail_bound_is_empty(bound) && pail_vec3_length(pail_bound_size(bound)) > 1e-12f) {
            root.lattice = choose_lattice(dicer, primitive, bound);
            root.reach = bound;
            cover(&root, bound);
            piece = finish_piece(root, surface_bound(&root.field), scratch);
        }
    }
    if (!piece)
        pail_arena_free(root.arena);
    return piece;
}
