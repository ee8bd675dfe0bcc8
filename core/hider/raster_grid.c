#include "hider/raster_grid.h"

#include "base/assert.h"
#include "base/blocks.h"
#include "base/const.h"
#include "geometry/lattice.h"
#include "hider/raster_kernel.h"

/* How far the kernels may write past the last vertex. */
#define SPILL (PAIL_LANES * sizeof(PailFloat4))

typedef struct {
    PailBox box; /* of the valid ones */
    bool all_valid;
} VertexRange;

static PailVec3 vertex_position(const PailGrid *grid, const float *channels, int vertex)
{
    if (!grid->vertex_points)
        return pail_vec3_get(channels, grid->stride, vertex);
    return pail_vec3_add(pail_vec3_get(channels, grid->stride, grid->vertex_points[vertex]),
                         grid->vertex_offsets[vertex]);
}

static PailGrid posed_offsets(const PailGrid *grid, int pose)
{
    PailGrid posed = *grid;
    if (posed.offset_stride)
        posed.vertex_offsets += pose * posed.offset_stride;
    return posed;
}

/* Gives each vertex that is behind the eye, or not finite, NaNs, and adds the others to `range`. */
static void drop_invalid(const PailView *view, const PailGrid *grid, const float *channels,
                         PailFloat4 *vertices, int count, VertexRange *range)
{
    for (int vertex = 0; vertex < count; vertex++) {
        PailFloat4 cell = vertices[vertex];
        float w = pail_view_homogeneous(view, vertex_position(grid, channels, vertex))[3];
        if (w > 0 && fabsf(cell[0]) < PAIL_FARTHEST_VERTEX && fabsf(cell[1]) < PAIL_FARTHEST_VERTEX) {
            range->box = pail_box_add(range->box, cell);
        } else {
            vertices[vertex] = pail_float4(NAN);
            range->all_valid = false;
        }
    }
}

static PailVertexChannels vertex_channels(const PailGrid *grid, const float *channels, PailArena *scratch)
{
    if (!grid->vertex_points)
        return (PailVertexChannels){channels, grid->stride, grid->count};
    const PailGrid copy = *grid; /* which no store can change */
    const int stride = pail_wide_pad(copy.vertex_count);
    float *placed = pail_arena_array(scratch, float, 3 * stride);
    for (int vertex = 0; vertex < copy.vertex_count; vertex++)
        pail_vec3_set(placed, stride, vertex, vertex_position(&copy, channels, vertex));
    return (PailVertexChannels){placed, stride, copy.vertex_count};
}

static void project_pose(const PailView *view, const PailRasterGrid *raster, const float *channels, int pose,
                         PailArena *scratch, VertexRange *range)
{
    const PailGrid grid = posed_offsets(raster->grid, pose);
    PailFloat4 *vertices = raster->vertices + pose * raster->vertex_count;
    PailArenaMark mark = pail_arena_mark(scratch);
    PailBox box;
    if (PAIL_KERNEL_CHOOSE(pail_raster_kernels)
            ->project(view, vertex_channels(&grid, channels, scratch), raster->extent.near, vertices, &box))
        range->box = pail_box_union(range->box, box);
    else
        drop_invalid(view, &grid, channels, vertices, raster->vertex_count, range);
    pail_arena_rewind(scratch, mark);
}

static VertexRange project(const PailView *view, PailRasterGrid *raster, PailArena *scratch)
{
    const PailGrid *grid = raster->grid;
    VertexRange range = {PAIL_BOX_EMPTY, true};
    project_pose(view, raster, grid->P, 0, scratch, &range);
    for (int pose = 1; pose < raster->primitive->pose_count; pose++) {
        PailArenaMark mark = pail_arena_mark(scratch);
        float *channels = pail_arena_array(scratch, float, 3 * grid->stride);
        pail_grid_pose(grid, pose, scratch, channels);
        project_pose(view, raster, channels, pose, scratch, &range);
        pail_arena_rewind(scratch, mark);
    }
    return range;
}

/* Whether a face is in front of the eye in every pose and, unless `front_winding` is 0, turned to it in some.
 */
static bool face_can_show(const PailRasterGrid *raster, PailFace face, float front_winding)
{
    bool turned = front_winding == 0;
    for (int pose = 0; pose < raster->primitive->pose_count; pose++) {
        const PailFloat4 *vertices = raster->vertices + pose * raster->vertex_count;
        PailFloat4 first = vertices[face.corners[2]] - vertices[face.corners[0]];
        PailFloat4 second = vertices[face.corners[3]] - vertices[face.corners[1]];
        float area = first[0] * second[1] - first[1] * second[0];
        if (isnan(area))
            return false;
        turned = turned || area * front_winding > 0;
    }
    return turned;
}

/* 0 if both sides show. The far side of a solid is needed to tell its inside from its outside. */
static float wanted_winding(const PailView *view, const PailPrimitive *primitive)
{
    return primitive->attributes->sides == 1 && !primitive->solid ? view->front_winding : 0;
}

static void choose_faces(const PailView *view, PailRasterGrid *raster, bool all_valid)
{
    const PailGrid *grid = raster->grid;
    float winding = wanted_winding(view, raster->primitive);
    if (all_valid && winding == 0) {
        /* A shared list outlives the grid, and stays in the processor's cache. */
        if (pail_lattice_shares_faces(grid))
            raster->faces = pail_unconst(grid->faces);
        else
            memcpy(raster->faces, grid->faces, grid->face_count * sizeof(PailFace));
        raster->face_count = grid->face_count;
        return;
    }
    for (int face = 0; face < grid->face_count; face++) {
        raster->faces[raster->face_count] = grid->faces[face];
        raster->face_count += face_can_show(raster, grid->faces[face], winding);
    }
}

static bool needs_paths(const PailView *view, const PailRasterGrid *raster, const VertexRange *range)
{
    if (!view->perspective || !(range->box.high[2] >= view->near))
        return false;
    if (!range->all_valid)
        return true;
    /* No vertex goes farther than across the whole range. */
    if (pail_path_error(view, range->box.low, range->box.high) <= 1)
        return false;
    for (int i = 0; i < raster->vertex_count * (raster->primitive->pose_count - 1); i++)
        if (pail_path_error(view, raster->vertices[i], raster->vertices[i + raster->vertex_count]) > 1)
            return true;
    return false;
}

static PailPosedVertices pose_vertices(const PailRasterGrid *raster, PailArena *scratch)
{
    int count = raster->vertex_count;
    PailVec3 *points = pail_arena_array(scratch, PailVec3, count * raster->primitive->pose_count);
    float *channels = pail_arena_array(scratch, float, 3 * raster->grid->stride);
    for (int pose = 0; pose < raster->primitive->pose_count; pose++) {
        const PailGrid grid = posed_offsets(raster->grid, pose);
        pail_grid_pose(raster->grid, pose, scratch, channels);
        for (int vertex = 0; vertex < count; vertex++)
            points[pose * count + vertex] = vertex_position(&grid, channels, vertex);
    }
    return (PailPosedVertices){raster->primitive, count, points, raster->vertices};
}

/* As choose_faces(), with those that need their paths last. Returns the extent of those. */
static PailExtent choose_faces_by_paths(const PailView *view, PailRasterGrid *raster, PailArena *scratch)
{
    const PailGrid *grid = raster->grid;
    float winding = wanted_winding(view, raster->primitive);
    PailArenaMark mark = pail_arena_mark(scratch);
    const PailPosedVertices vertices = pose_vertices(raster, scratch);
    raster->paths = pail_grid_paths_new(view, &vertices);
    PailFace *last = pail_arena_array(scratch, PailFace, grid->face_count);
    int last_count = 0;
    for (const PailFace *face = grid->faces; face < grid->faces + grid->face_count; face++) {
        if (!pail_grid_paths_are_needed(raster->paths, &vertices, *face)) {
            if (face_can_show(raster, *face, winding))
                raster->faces[raster->screen_face_count++] = *face;
        } else if (pail_grid_paths_can_show(raster->paths, &vertices, *face, winding)) {
            last[last_count++] = *face;
        }
    }
    memcpy(raster->faces + raster->screen_face_count, last, sizeof *last * last_count);
    raster->face_count = raster->screen_face_count + last_count;
    PailExtent extent = {0};
    if (last_count > 0)
        extent = pail_grid_paths_bound(raster->paths, view, &vertices, last, last_count);
    else
        g_clear_pointer(&raster->paths, g_free);
    pail_arena_rewind(scratch, mark);
    return extent;
}

/* Judged at one vertex: it only chooses the cheaper way to sample. */
static float path_length(const PailRasterGrid *raster)
{
    float length = 0;
    const PailFloat4 *vertex = raster->vertices + raster->faces[raster->screen_face_count / 2].corners[0];
    for (int pose = 1; pose < raster->primitive->pose_count; pose++, vertex += raster->vertex_count) {
        PailFloat4 step = vertex[raster->vertex_count] - vertex[0];
        length += pail_max(fabsf(step[0]), fabsf(step[1]));
    }
    return length;
}

/* A grid carries its colours along as it crosses the picture, and with them any shadow that does not move as
 * it does. In slices of the shutter, it carries each only a few pixels. */
static int count_slices(const PailView *view, const PailRasterGrid *raster)
{
    enum { PIXELS_PER_SLICE = 3, MOST_SLICES = 32 };
    float slices = path_length(raster) / (float)(PIXELS_PER_SLICE * MIN(view->x_samples, view->y_samples));
    return slices < MOST_SLICES ? MAX((int)ceilf(slices), 1) : MOST_SLICES;
}

PailRasterGrid *pail_raster_grid_new(const PailView *view, PailGrid *grid, PailDisplaced *displaced,
                                     PailExtent limit, PailArena *scratch)
{
    int vertex_count = grid->vertex_points ? grid->vertex_count : grid->count;
    pail_assert(vertex_count <= PAIL_GRID_MAX_VERTICES && grid->face_count <= PAIL_GRID_MAX_FACES);
    size_t header = (sizeof(PailRasterGrid) + sizeof(PailFloat4) - 1) / sizeof(PailFloat4);
    size_t vertex_total = (size_t)vertex_count * grid->primitive->pose_count;
    PailFloat4 *block = pail_block_alloc((header + vertex_total) * sizeof(PailFloat4) +
                                         MAX(grid->face_count * sizeof(PailFace), SPILL));
    PailRasterGrid *raster = (PailRasterGrid *)block;
    *raster = (PailRasterGrid){
        .primitive = grid->primitive,
        .key = grid->key,
        .extent = limit,
        .vertices = block + header,
        .vertex_count = vertex_count,
        .faces = (PailFace *)(block + header + vertex_total),
        .trimmed = grid->source->keeps != NULL,
        /* A step of thin hair may be long, and would be as dark as its root throughout. */
        .is_smooth = grid->primitive->attributes->smooth_shading || grid->vertex_points,
        .grid = grid,
        .displaced = displaced,
    };

    VertexRange range = project(view, raster, scratch);
    float defocus = pail_max(fabsf(range.box.low[3]), fabsf(range.box.high[3]));
    raster->defocused = defocus > 0;
    PailFloat4 margin = {defocus, defocus * view->lens_aspect, 0, 0};
    PailFloat4 low = range.box.low - margin;
    PailFloat4 high = range.box.high + margin;
    PailExtent extent = {pail_cells_between(low[0], low[1], high[0], high[1]), low[2]};
    if (needs_paths(view, raster, &range)) {
        PailExtent crossing = choose_faces_by_paths(view, raster, scratch);
        if (!range.all_valid && !pail_rect_is_empty(crossing.cells))
            extent = pail_extent_union(extent, crossing);
    } else if (high[2] >= view->near && !pail_rect_is_empty(pail_rect_intersect(extent.cells, limit.cells))) {
        choose_faces(view, raster, range.all_valid);
        raster->screen_face_count = raster->face_count;
        if (raster->face_count == grid->face_count)
            raster->row_length = pail_lattice_row_length(grid);
    }
    raster->extent = pail_extent_intersect(extent, limit);
    if (raster->face_count == 0 || pail_rect_is_empty(raster->extent.cells)) {
        pail_raster_grid_free(raster);
        return NULL;
    }
    raster->blur = 2 * defocus + path_length(raster);
    raster->slice_count = count_slices(view, raster);
    return raster;
}

void pail_raster_grid_free(PailRasterGrid *raster)
{
    g_clear_pointer(&raster->grid, pail_grid_free);
    g_clear_pointer(&raster->memo, pail_shading_memo_free);
    g_free(raster->displaced);
    g_free(raster->seen);
    g_free(raster->paths);
    pail_block_free(raster->colors);
    g_free(raster->later_colors);
    pail_block_free(raster);
}

size_t pail_raster_grid_bytes(const PailRasterGrid *raster)
{
    size_t vertex_bytes = (raster->primitive->pose_count + 2) * sizeof(PailFloat4);
    if (raster->paths)
        vertex_bytes += pail_primitive_path_count(raster->primitive) * sizeof(PailVertexPath);
    return sizeof *raster + vertex_bytes * raster->vertex_count + raster->face_count * sizeof(PailFace);
}

/* Three channels, or one, as a value for each vertex whose last component is 1. It may spill. */
static void interleave(const PailRasterGrid *raster, const float *channels, int width, PailFloat4 *values)
{
    const PailGrid *grid = raster->grid;
    const uint16_t *points = grid->vertex_points;
    PailFloat4 of_points[PAIL_GRID_MAX_POINTS];
    PAIL_KERNEL_CHOOSE(pail_raster_kernels)
        ->interleave((PailVertexChannels){channels, width == 3 ? grid->stride : 0, grid->count},
                     points ? of_points : values);
    for (int vertex = 0, count = points ? raster->vertex_count : 0; vertex < count; vertex++)
        values[vertex] = of_points[points[vertex]];
}

static PailOpacityClass classify_opacity(const PailGrid *grid, const float *opacity)
{
    int opaque = 0;
    for (int point = 0; point < grid->count; point++)
        opaque += (opacity[point] >= 1) & (opacity[grid->stride + point] >= 1) &
                  (opacity[2 * grid->stride + point] >= 1);
    if (opaque == 0)
        return PAIL_OPAQUE_NOWHERE;
    return opaque < grid->count ? PAIL_OPAQUE_IN_PART : PAIL_OPAQUE_EVERYWHERE;
}

static void measure_transmittance(PailRasterGrid *raster)
{
    const float interpolation_error = 0x1p-16f;
    const PailFloat4 *opacities = raster->opacities;
    for (int face = 0; face < raster->face_count; face++) {
        const uint16_t *corners = raster->faces[face].corners;
        PailFloat4 least = pail_float4_min(pail_float4_min(opacities[corners[0]], opacities[corners[1]]),
                                           pail_float4_min(opacities[corners[2]], opacities[corners[3]]));
        raster->face_transmittance[face] =
            1 - pail_min(pail_min(least[0], least[1]), least[2]) + interpolation_error;
    }
}

static bool is_grey(const PailGrid *grid, const float *channels)
{
    const size_t size = sizeof(float) * grid->count;
    return memcmp(channels, channels + grid->stride, size) == 0 &&
           memcmp(channels, channels + 2 * grid->stride, size) == 0;
}

static void set_opacities(PailRasterGrid *raster, const float *opacity)
{
    PailFloat4 *opacities = raster->opacities, *colors = raster->colors;
    const int count = raster->vertex_count;
    interleave(raster, opacity, 3, opacities);
    for (int vertex = 0; vertex < count; vertex++)
        opacities[vertex] =
            pail_float4_min(pail_float4_max(opacities[vertex], pail_float4(0)), pail_float4(1));
    raster->alpha_is_opacity = raster->alpha_is_opacity && is_grey(raster->grid, opacity);
    for (int vertex = 0, end = raster->alpha_is_opacity ? count : 0; vertex < end; vertex++)
        ((float *)&colors[vertex])[3] = opacities[vertex][0];
    measure_transmittance(raster);
}

static void set_layers(const PailRasterGrid *raster, const PailOptions *options, PailShadedChannels shaded,
                       PailFloat4 *colors)
{
    size_t count = raster->vertex_count;
    if (raster->primitive->attributes->matte) {
        memset(colors, 0, (1 + options->output_count) * count * sizeof(PailFloat4));
        return;
    }
    interleave(raster, shaded.Ci, 3, colors);
    const float *channels = shaded.outputs;
    for (int output = 0; output < options->output_count; output++) {
        int width = pail_type_width(options->outputs[output].type);
        interleave(raster, channels, width, colors + (output + 1) * count);
        channels += width * raster->grid->stride;
    }
}

void pail_raster_grid_set_colors(PailRasterGrid *raster, const PailOptions *options,
                                 PailShadedChannels shaded)
{
    size_t count = raster->vertex_count;
    size_t layers = 1 + options->output_count;
    raster->opacity_class =
        raster->traits.opaque ? PAIL_OPAQUE_EVERYWHERE : classify_opacity(raster->grid, shaded.Oi);
    bool clear = raster->opacity_class != PAIL_OPAQUE_EVERYWHERE;
    if (!raster->colors || clear != (raster->opacities != NULL)) {
        pail_block_free(raster->colors);
        raster->colors = pail_block_alloc(sizeof(PailFloat4) * (layers + clear) * count +
                                          MAX(clear * sizeof(float) * raster->face_count, SPILL));
    }
    set_layers(raster, options, shaded, raster->colors);
    raster->opacities = clear ? raster->colors + layers * count : NULL;
    raster->face_transmittance = clear ? (float *)(raster->opacities + count) : NULL;
    raster->alpha_is_opacity = !raster->primitive->attributes->matte;
    if (clear)
        set_opacities(raster, shaded.Oi);
}

void pail_raster_grid_set_some_colors(PailRasterGrid *raster, PailPointList list, const float *Ci)
{
    PailFloat4 of_points[PAIL_GRID_MAX_POINTS], *colors = raster->colors;
    PAIL_KERNEL_CHOOSE(pail_raster_kernels)
        ->interleave((PailVertexChannels){Ci, pail_wide_pad(list.count), list.count}, of_points);
    for (int i = 0; i < list.count; i++)
        colors[list.points[i]] = of_points[i];
}

void pail_raster_grid_set_later_colors(PailRasterGrid *raster, const PailOptions *options, int slice,
                                       PailShadedChannels shaded)
{
    size_t size = (size_t)(1 + options->output_count) * raster->vertex_count;
    pail_assert(slice > 0 && slice < raster->slice_count);
    if (!raster->later_colors)
        raster->later_colors = g_new(PailFloat4, size * (raster->slice_count - 1) + PAIL_LANES);
    set_layers(raster, options, shaded, raster->later_colors + size * (slice - 1));
}
