#include "geometry/bundle.h"

#include "base/assert.h"
#include "geometry/dicer.h"
#include "geometry/stencil.h"
#include "geometry/tabulated_grid.h"

/* A grid has four points or more. */
enum { MOST_GRIDS = PAIL_GRID_MAX_POINTS / 4, MOST_PIECES = 2 * MOST_GRIDS };

/* What a bundle owns. A piece comes after its parent. */
typedef struct {
    PailGrid **grids;
    PailPiece **pieces;
    int grid_count, piece_count;
} Members;

typedef struct {
    PailGrid grid;
    Members members;
} Bundle;

static void free_members(const Members *members)
{
    for (int i = 0; i < members->grid_count; i++)
        pail_grid_free(members->grids[i]);
    for (int i = members->piece_count - 1; i >= 0; i--)
        pail_piece_free(members->pieces[i]);
}

/* ---- Values. Each member is evaluated in turn, and its channels are copied to its place in the bundle's. */

typedef struct {
    const PailGrid *grid;
    int first; /* of its points, among the bundle's */
} Member;

typedef void (*Evaluate)(Member member, const void *argument, float *channels);

PAIL_INLINE void gather(const PailGrid *grid, Evaluate evaluate, const void *argument, int width,
                        float *channels)
{
    const Members *members = &((const Bundle *)grid)->members;
    float on_stack[3 * PAIL_GRID_MAX_POINTS];
    g_autofree float *on_heap = width > 3 ? g_new(float, (size_t)width * grid->stride) : NULL;
    float *values = on_heap ? on_heap : on_stack;
    for (int i = 0, first = 0; i < members->grid_count; first += members->grids[i++]->count) {
        const PailGrid *member = members->grids[i];
        evaluate((Member){member, first}, argument, values);
        for (size_t channel = 0; channel < (size_t)width; channel++)
            memcpy(channels + channel * grid->stride + first, values + channel * member->stride,
                   sizeof(float) * member->count);
    }
    pail_grid_pad(grid, channels, width);
}

/* The other way, for an evaluation that takes channels. */
static void copy_to_member(Member member, const float *channels, int stride, int width, float *own)
{
    for (int channel = 0; channel < width; channel++)
        memcpy(own + channel * member.grid->stride, channels + channel * stride + member.first,
               sizeof(float) * member.grid->count);
    pail_grid_pad(member.grid, own, width);
}

static void member_variable(Member member, const void *which, float *channels)
{
    member.grid->source->variable(member.grid, *(const PailGridVariable *)which, channels);
}

static void find_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    gather(grid, member_variable, &which, which < PAIL_GRID_U ? 3 : 1, channels);
}

static void member_primvar(Member member, const void *primvar, float *channels)
{
    member.grid->source->primvar(member.grid, primvar, channels);
}

static void find_primvar(const PailGrid *grid, const PailValue *primvar, float *channels)
{
    gather(grid, member_primvar, primvar, pail_value_width(primvar), channels);
}

typedef struct {
    const float *channels;
    int stride, axis;
} Input;

static void member_derivative(Member member, const void *argument, float *out)
{
    const Input *input = argument;
    float channel[PAIL_GRID_MAX_POINTS];
    copy_to_member(member, input->channels, input->stride, 1, channel);
    member.grid->source->derivative(member.grid, input->axis, channel, out);
}

static void find_derivative(const PailGrid *grid, int axis, const float *channel, float *out)
{
    gather(grid, member_derivative, &(Input){channel, grid->stride, axis}, 1, out);
}

static void member_weld(Member member, const void *argument, float *normals)
{
    const Input *input = argument;
    copy_to_member(member, input->channels, input->stride, 3, normals);
    member.grid->source->weld(member.grid, normals);
}

static void weld_normals(const PailGrid *grid, float *normals)
{
    gather(grid, member_weld, &(Input){normals, grid->stride, 0}, 3, normals);
}

/* Displacement moves only the bundle's own points. */
static void member_positions(Member member, const void *argument, float *channels)
{
    const int pose = *(const int *)argument;
    if (pose == 0)
        memcpy(channels, member.grid->P, 3 * sizeof(float) * member.grid->stride);
    else
        ((const PailGridClass *)member.grid->source)->positions(member.grid, pose, channels);
}

static void find_positions(const PailGrid *grid, int pose, float *channels)
{
    gather(grid, member_positions, &pose, 3, channels);
}

static void clear(PailGrid *grid)
{
    free_members(&((Bundle *)grid)->members);
}

static const PailGridClass bundle_class = {
    .source = {.variable = find_variable,
               .primvar = find_primvar,
               .derivative = find_derivative,
               .weld = weld_normals},
    .positions = find_positions,
    .clear = clear,
};

/* ---- Dicing */

typedef struct {
    Members members;
    int point_count, face_count;
    size_t bytes;
} Batch;

/* Refines every piece, and those that come of it. False as soon as they are too many. */
static bool dice_all(const PailDicer *dicer, PailArena *scratch, Batch *batch)
{
    Members *members = &batch->members;
    for (int i = 0; i < members->piece_count; i++) {
        if (members->piece_count + PAIL_PIECE_MAX_CHILDREN > MOST_PIECES || members->grid_count == MOST_GRIDS)
            return false;
        PailRefinement parts;
        pail_piece_refine(dicer, members->pieces[i], scratch, &parts);
        batch->bytes += members->pieces[i]->bytes;
        for (int child = 0; child < parts.child_count; child++)
            members->pieces[members->piece_count++] = parts.children[child];
        if (!parts.grid)
            continue;
        pail_assert(!parts.grid->source->keeps && !parts.grid->vertex_points);
        members->grids[members->grid_count++] = parts.grid;
        batch->point_count += parts.grid->count;
        batch->face_count += parts.grid->face_count;
        batch->bytes += parts.grid->bytes;
        if (batch->point_count > PAIL_GRID_MAX_POINTS)
            return false;
    }
    return true;
}

static void join_faces(const Members *members, PailFace *faces)
{
    for (int i = 0, first = 0; i < members->grid_count; first += members->grids[i++]->count) {
        const PailGrid *member = members->grids[i];
        for (const PailFace *face = member->faces; face < member->faces + member->face_count; face++, faces++)
            for (int corner = 0; corner < 4; corner++)
                faces->corners[corner] = (uint16_t)(first + face->corners[corner]);
    }
}

static PailGrid *bundle_new(const PailPiece *piece, const Batch *batch)
{
    Members members = batch->members;
    const size_t grid_bytes = sizeof(PailGrid *) * members.grid_count;
    const size_t piece_bytes = sizeof(PailPiece *) * members.piece_count;
    Bundle *bundle = pail_grid_alloc(sizeof *bundle, &bundle_class, piece, batch->point_count,
                                     grid_bytes + piece_bytes + sizeof(PailFace) * batch->face_count);
    PailGrid *grid = &bundle->grid;
    char *end = pail_grid_extra(grid);
    members.grids = pail_grid_append(&end, members.grids, grid_bytes);
    members.pieces = pail_grid_append(&end, members.pieces, piece_bytes);
    bundle->members = members;
    join_faces(&members, (PailFace *)end);
    grid->faces = (PailFace *)end;
    grid->face_count = batch->face_count;
    grid->uniform_index = members.grids[0]->uniform_index;
    grid->bytes += batch->bytes;
    find_positions(grid, 0, grid->P);
    return grid;
}

bool pail_bundle_dice(const PailDicer *dicer, const PailPiece *piece, PailPiece *const *parts, int count,
                      PailArena *scratch, PailRefinement *result)
{
    pail_assert(count <= MOST_PIECES);
    PailGrid *grids[MOST_GRIDS];
    PailPiece *pieces[MOST_PIECES];
    Batch batch = {.members = {grids, memcpy(pieces, parts, sizeof(PailPiece *) * count), 0, count}};
    const bool fits = dice_all(dicer, scratch, &batch);
    if (fits && batch.members.grid_count > 0)
        result->grid = bundle_new(piece, &batch);
    else
        free_members(&batch.members);
    /* Rays keep their grids for the whole frame, and tiny surfaces are far larger than their values. */
    if (result->grid && dicer->settings.for_rays && !dicer->settings.displaces) {
        PailGrid *bundle = result->grid;
        result->grid = pail_grid_tabulate(bundle, piece);
        pail_grid_free(bundle);
    }
    return fits;
}
