/* What all pieces have in common. Each request about one is handed to its kind of geometry. */
#include "base/assert.h"
#include "base/blocks.h"
#include "geometry/kinds.h"

typedef struct {
    PailBound (*bound)(PailShapeCache *shapes, const PailPrimitive *primitive);
    PailPiece *(*piece_new)(const PailDicer *dicer, const PailPrimitive *primitive, PailArena *scratch);
} Kind;

static PailBound procedural_bound(G_GNUC_UNUSED PailShapeCache *shapes, const PailPrimitive *primitive)
{
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int i = 0; i < primitive->pose_count; i++) {
        const PailPose *pose = &primitive->poses[i];
        bound = pail_bound_union(
            bound, pail_bound_transform(pose->shape->procedural.bound, &pose->object_to_camera));
    }
    return bound;
}

static const Kind kinds[] = {
    [PAIL_SHAPE_SPHERE] = {pail_quadric_bound, pail_quadric_piece_new},
    [PAIL_SHAPE_CONE] = {pail_quadric_bound, pail_quadric_piece_new},
    [PAIL_SHAPE_CYLINDER] = {pail_quadric_bound, pail_quadric_piece_new},
    [PAIL_SHAPE_HYPERBOLOID] = {pail_quadric_bound, pail_quadric_piece_new},
    [PAIL_SHAPE_PARABOLOID] = {pail_quadric_bound, pail_quadric_piece_new},
    [PAIL_SHAPE_DISK] = {pail_quadric_bound, pail_quadric_piece_new},
    [PAIL_SHAPE_TORUS] = {pail_quadric_bound, pail_quadric_piece_new},
    [PAIL_SHAPE_PATCHES] = {pail_patches_bound, pail_patches_piece_new},
    [PAIL_SHAPE_NURBS] = {pail_patches_bound, pail_patches_piece_new},
    [PAIL_SHAPE_SUBDIVISION] = {pail_subdivision_bound, pail_subdivision_piece_new},
    [PAIL_SHAPE_POLYGONS] = {pail_polygons_bound, pail_polygons_piece_new},
    [PAIL_SHAPE_POINTS] = {pail_points_bound, pail_points_piece_new},
    [PAIL_SHAPE_CURVES] = {pail_curves_bound, pail_curves_piece_new},
    [PAIL_SHAPE_BLOBBY] = {pail_blobby_bound, pail_blobby_piece_new},
    [PAIL_SHAPE_PROCEDURAL] = {procedural_bound, NULL},
};

PailBound pail_primitive_bound(PailShapeCache *shapes, const PailPrimitive *primitive)
{
    return kinds[primitive->poses[0].shape->kind].bound(shapes, primitive);
}

PailPiece *pail_piece_new(const PailDicer *dicer, const PailPrimitive *primitive, PailArena *scratch)
{
    const Kind *kind = &kinds[primitive->poses[0].shape->kind];
    if (!kind->piece_new)
        return NULL;
    PailArenaMark mark = pail_arena_mark(scratch);
    PailPiece *piece = kind->piece_new(dicer, primitive, scratch);
    pail_arena_rewind(scratch, mark);
    return piece;
}

size_t pail_piece_bytes(const PailPiece *piece)
{
    return piece ? piece->bytes : 0;
}

PailBound pail_piece_bound(const PailPiece *piece)
{
    return piece->bound;
}

bool pail_piece_faces_away(const PailDicer *dicer, const PailPiece *piece)
{
    return piece->class->faces_away && piece->class->faces_away(dicer, piece);
}

void pail_piece_refine(const PailDicer *dicer, const PailPiece *piece, PailArena *scratch,
                       PailRefinement *result)
{
    PailArenaMark mark = pail_arena_mark(scratch);
    result->grid = NULL;
    result->child_count = 0;
    piece->class->refine(dicer, piece, scratch, result);
    pail_assert(result->child_count <= (result->grid ? 0 : PAIL_PIECE_MAX_CHILDREN));
    pail_arena_rewind(scratch, mark);
}

bool pail_primitive_is_rigid(const PailPrimitive *primitive)
{
    for (const PailPose *pose = primitive->poses; pose < primitive->poses + primitive->pose_count; pose++)
        if (pose->shape != primitive->poses->shape || (pose->blend != 0 && pose->next_shape) ||
            !pail_matrix_is_affine(&pose->object_to_camera))
            return false;
    return true;
}

PailBox pail_primitive_place_box(const PailPrimitive *primitive, PailBox box)
{
    pail_assert(pail_primitive_is_rigid(primitive));
    PailBox placed = PAIL_BOX_EMPTY;
    for (int pose = 0; pose < primitive->pose_count && box.low[0] <= box.high[0]; pose++)
        placed = pail_box_union(placed, pail_box_transform(box, &primitive->poses[pose].object_to_camera));
    return placed;
}

void *pail_piece_alloc(size_t size, const PailPieceClass *class, const PailPrimitive *primitive, uint64_t key)
{
    PailPiece *piece = pail_block_alloc(size);
    *piece = (PailPiece){class, primitive, key, PAIL_BOUND_EMPTY, size};
    return piece;
}

void pail_piece_free(PailPiece *piece)
{
    if (piece && piece->class->clear)
        piece->class->clear(piece);
    pail_block_free(piece);
}
