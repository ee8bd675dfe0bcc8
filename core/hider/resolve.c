#include "hider/resolve.h"

#include "hider/cryptomatte.h"

#include <float.h>

PailInterpolant pail_interpolant_new(const PailRasterGrid *grid, int layer)
{
    /* These spare the inner loops a branch: samples that hit nothing blend the first two. */
    static const PailFace no_faces[PAIL_GRID_MAX_FACES];
    static const PailFloat4 nothing = {0};
    static const PailFloat4 opaque[] = {[0 ... PAIL_GRID_MAX_VERTICES - 1] = {1, 1, 1, 1}};
    if (!grid || !pail_raster_grid_is_shaded(grid))
        return (PailInterpolant){
            .faces = no_faces, .values = &nothing, .opacities = opaque, .alpha_is_opacity = !grid};
    return (PailInterpolant){
        .faces = grid->faces,
        .values = grid->colors + (size_t)layer * grid->vertex_count,
        .opacities = grid->opacities ? grid->opacities : opaque,
        .row_length = (uint8_t)grid->row_length,
        .is_matte = grid->primitive->attributes->matte,
        .alpha_is_opacity = grid->alpha_is_opacity && (layer == 0 || !grid->opacities),
        .weight_scale = grid->is_smooth ? 1.0f / PAIL_WEIGHT_ONE : 0,
    };
}

PailInterpolant pail_interpolant_for_slice(const PailRasterGrid *grid, const PailOptions *options, int layer,
                                           int slice)
{
    PailInterpolant interpolant = pail_interpolant_new(grid, layer);
    if (slice > 0) {
        interpolant.alpha_is_opacity = interpolant.alpha_is_opacity && !grid->opacities;
        interpolant.values = grid->later_colors +
                             ((size_t)(slice - 1) * (1 + options->output_count) + layer) * grid->vertex_count;
    }
    return interpolant;
}

static PailFloat4 *stack_cell(const PailVisibility *visibility, const PailFilm *film, int layer, int sample)
{
    return pail_film_colors(film, layer, visibility->cells.x0 + sample % visibility->stride,
                            visibility->cells.y0 + sample / visibility->stride);
}

/* Positions, normals and plain numbers make no sense when composited, so they come from the nearest hit. */
static void resolve_nearest(const PailVisibility *visibility, const PailInterpolant *interpolants, int layer,
                            PailFilm *film)
{
    for (int i = 0; i < visibility->stack_count; i++) {
        const PailHitStack *stack = &visibility->stacks[i];
        PailHit hit = visibility->hits[stack->first];
        const PailInterpolant *interpolant = &interpolants[pail_triangle_grid(hit.triangle)];
        *stack_cell(visibility, film, layer, stack->sample) =
            pail_interpolant_blend(interpolant, interpolant->values, hit.triangle, hit.weights);
    }
}

static void resolve_tints(const PailVisibility *visibility, const PailInterpolant *interpolants, int layer,
                          PailFilm *film)
{
    for (int i = 0; i < visibility->stack_count; i++) {
        const PailHitStack *stack = &visibility->stacks[i];
        PailFloat4 clear = pail_float4(1);
        for (const PailHit *hit = visibility->hits + stack->first;
             hit < visibility->hits + stack->first + stack->count; hit++)
            clear -= clear * pail_interpolant_opacity(&interpolants[pail_triangle_grid(hit->triangle)], *hit);
        *stack_cell(visibility, film, layer, stack->sample) = pail_film_tint(clear);
    }
}

static float stack_depth(const PailFrame *frame, const PailInterpolant *interpolants, const PailHit *hits,
                         int count)
{
    const float *needed = frame->options.depth_opacity;
    float nearest = FLT_MAX;
    for (int i = 0; i < count; i++) {
        PailFloat4 opacity =
            pail_interpolant_opacity(&interpolants[pail_triangle_grid(hits[i].triangle)], hits[i]);
        if (opacity[0] < needed[0] || opacity[1] < needed[1] || opacity[2] < needed[2])
            continue;
        if (frame->options.depth_filter != PAIL_DEPTH_MIDPOINT)
            return hits[i].depth;
        if (nearest < FLT_MAX)
            return nearest / 2 + hits[i].depth / 2;
        nearest = hits[i].depth;
    }
    return nearest < FLT_MAX ? nearest / 2 + frame->camera.far_clip / 2 : FLT_MAX;
}

static void resolve_depths(const PailVisibility *visibility, const PailFrame *frame,
                           const PailInterpolant *interpolants, PailFilm *film)
{
    const PailRect cells = visibility->cells;
    for (int y = cells.y0; y < cells.y1; y++) {
        float *depths = pail_film_depths(film, cells.x0, y);
        const int32_t *triangles = visibility->triangle + (y - cells.y0) * visibility->stride;
        const float *found = visibility->depth + (y - cells.y0) * visibility->stride;
        for (int column = 0; column < pail_rect_width(cells); column++)
            depths[column] =
                pail_max(found[column], triangles[column] == PAIL_NO_TRIANGLE ? FLT_MAX : -FLT_MAX);
    }
    for (int i = 0; i < visibility->stack_count; i++) {
        const PailHitStack *stack = &visibility->stacks[i];
        float *depth = pail_film_depths(film, cells.x0 + stack->sample % visibility->stride,
                                        cells.y0 + stack->sample / visibility->stride);
        *depth = stack_depth(frame, interpolants, visibility->hits + stack->first, stack->count);
    }
}

static void resolve_colors(const PailVisibility *visibility, const PailInterpolant *interpolants, int layer,
                           bool composited, PailFilm *film)
{
    const PailResolveKernels *kernels = PAIL_KERNEL_CHOOSE(pail_resolve_kernels);
    PailFloat4 *cells = pail_film_colors(film, layer, visibility->cells.x0, visibility->cells.y0);
    int stride = pail_rect_width(film->cells);
    if (visibility->grid_count == 1) {
        for (int row = 0; row < pail_rect_height(visibility->cells); row++)
            memset(cells + (size_t)row * stride, 0, sizeof *cells * pail_rect_width(visibility->cells));
        return;
    }
    kernels->opaque(visibility, interpolants, cells, stride);
    if (composited)
        kernels->stacks(visibility, interpolants, cells, stride);
    else
        resolve_nearest(visibility, interpolants, layer, film);
}

/* ---- Cryptomatte */

/* Each surface of a stack covers what it stops of the light. A matte has no name. */
static void resolve_names(const PailVisibility *visibility, const PailInterpolant *interpolants,
                          const float *ids, int layer, PailFilm *film)
{
    const PailRect cells = visibility->cells;
    for (int y = cells.y0; y < cells.y1; y++) {
        for (int i = 0; i < PAIL_CRYPTO_LAYERS; i++)
            memset(pail_film_colors(film, layer + i, cells.x0, y), 0,
                   sizeof(PailFloat4) * pail_rect_width(cells));
        if (visibility->grid_count == 1) /* a copy of an empty tile has no samples */
            continue;
        const int32_t *triangles = visibility->triangle + (y - cells.y0) * visibility->stride;
        for (int x = cells.x0; x < cells.x1; x++) {
            float id = ids[pail_triangle_grid(*triangles++)];
            *pail_film_colors(film, layer, x, y) = (PailFloat4){id, id != 0};
        }
    }
    for (int i = 0; i < visibility->stack_count; i++) {
        const PailHitStack *stack = &visibility->stacks[i];
        PailFloat4 *cell = stack_cell(visibility, film, layer, stack->sample), clear = pail_float4(1);
        *cell = pail_float4(0);
        for (int hit = stack->first; hit < stack->first + stack->count; hit++) {
            int grid = pail_triangle_grid(visibility->hits[hit].triangle);
            PailFloat4 stopped = clear * pail_interpolant_opacity(&interpolants[grid], visibility->hits[hit]);
            float coverage = (stopped[0] + stopped[1] + stopped[2]) / 3;
            if (ids[grid] != 0 && coverage > 0)
                pail_cryptomatte_add(film, cell, ids[grid], coverage);
            clear -= stopped;
            clear = (PailFloat4)((PailInt4)clear & (clear >= PAIL_LEAST_TRANSMITTANCE));
        }
    }
}

static const float *name_grids(const PailVisibility *visibility, PailOutputSource source, PailArena *scratch)
{
    float *ids = pail_arena_array0(scratch, float, visibility->grid_count);
    for (int i = 0; i < visibility->grid_count; i++)
        if (visibility->grids[i] && !visibility->grids[i]->primitive->attributes->matte)
            ids[i] = pail_cryptomatte_id(pail_cryptomatte_name(visibility->grids[i]->primitive, source));
    return ids;
}

/* ---- Slices of the shutter. Each later slice of a grid is numbered as a grid of its own. */

typedef struct {
    const PailRasterGrid *grid;
    int slice;
} GridSlice;

typedef struct {
    const PailVisibility *visibility;
    const PailPatterns *patterns;
    int *second_slices; /* for each of the tile's grids, the number of its slice 1; or 0 */
} Numbering;

static int32_t renumber(const Numbering *numbering, int sample, int32_t triangle)
{
    const PailVisibility *visibility = numbering->visibility;
    int grid = pail_triangle_grid(triangle), second = numbering->second_slices[grid];
    if (second == 0)
        return triangle;
    int time = pail_patterns_time(numbering->patterns, visibility->cells.x0 + sample % visibility->stride,
                                  visibility->cells.y0 + sample / visibility->stride);
    int slice = pail_raster_grid_slice_at(visibility->grids[grid], time);
    return slice > 0 ? triangle + pail_triangle_id(second + slice - 1 - grid, 0) : triangle;
}

/* Makes each hit of `sliced`, a copy of the numbering's visibility, name the slice of its sample's time. */
static void renumber_hits(const Numbering *numbering, PailArena *scratch, PailVisibility *sliced)
{
    int width = pail_rect_width(sliced->cells), size = sliced->stride * pail_rect_height(sliced->cells);
    int32_t *triangles = pail_arena_copy(scratch, sliced->triangle, sizeof *triangles * size);
    for (int row = 0; row < size; row += sliced->stride)
        for (int sample = row; sample < row + width; sample++)
            triangles[sample] = renumber(numbering, sample, triangles[sample]);
    PailHit *hits = pail_arena_array(scratch, PailHit, sliced->hit_count);
    for (int number = 0; number < sliced->stack_count; number++) {
        const PailHitStack *stack = &sliced->stacks[number];
        for (int i = stack->first; i < stack->first + stack->count; i++) {
            hits[i] = sliced->hits[i];
            hits[i].triangle = renumber(numbering, stack->sample, hits[i].triangle);
        }
    }
    sliced->triangle = triangles;
    sliced->hits = hits;
}

/* Returns what each number stands for. The result's `grids` is not to be read. */
static const GridSlice *slice_grids(const PailVisibility *visibility, const PailPatterns *patterns,
                                    PailArena *scratch, PailVisibility *sliced)
{
    Numbering numbering = {visibility, patterns, pail_arena_array0(scratch, int, visibility->grid_count)};
    *sliced = *visibility;
    for (int i = 0; i < visibility->grid_count; i++) {
        const PailRasterGrid *grid = visibility->grids[i];
        if (grid && pail_raster_grid_is_shaded(grid) && grid->later_colors &&
            sliced->grid_count + grid->slice_count <= PAIL_MAX_TILE_GRIDS) {
            numbering.second_slices[i] = sliced->grid_count;
            sliced->grid_count += grid->slice_count - 1;
        }
    }
    GridSlice *slices = pail_arena_array(scratch, GridSlice, sliced->grid_count);
    for (int i = 0; i < visibility->grid_count; i++) {
        slices[i] = (GridSlice){visibility->grids[i], 0};
        for (int slice = 1; numbering.second_slices[i] && slice < slices[i].grid->slice_count; slice++)
            slices[numbering.second_slices[i] + slice - 1] = (GridSlice){slices[i].grid, slice};
    }
    if (sliced->grid_count > visibility->grid_count)
        renumber_hits(&numbering, scratch, sliced);
    return slices;
}

/* ---- The whole */

void pail_resolve(const PailVisibility *visibility, const PailFrame *frame, const PailPatterns *patterns,
                  PailArena *scratch, PailFilm *film)
{
    film->is_blank = visibility->grid_count == 1 && film->format.color_layers == 1 && !film->format.has_depth;
    if (film->is_blank)
        return;
    PailVisibility sliced;
    const GridSlice *slices = slice_grids(visibility, patterns, scratch, &sliced);
    PailInterpolant *interpolants = pail_arena_array(scratch, PailInterpolant, sliced.grid_count);
    for (int layer = 0; layer < MAX(film->format.color_layers, 1); layer++) {
        for (int i = 0; i < sliced.grid_count; i++)
            interpolants[i] =
                pail_interpolant_for_slice(slices[i].grid, &frame->options, layer, slices[i].slice);
        const PailOutput *output = layer > 0 ? &frame->options.outputs[layer - 1] : NULL;
        if (output && pail_output_is_cryptomatte(output)) {
            resolve_names(visibility, interpolants, name_grids(visibility, output->source, scratch), layer,
                          film);
            layer += PAIL_CRYPTO_LAYERS - 1;
        } else if (layer < film->format.color_layers) {
            resolve_colors(&sliced, interpolants, layer, !output || output->type == PAIL_TYPE_COLOR, film);
            if (output && output->source == PAIL_OUTPUT_BACKDROP_TINT)
                resolve_tints(&sliced, interpolants, layer, film);
        }
    }
    if (film->format.has_depth)
        resolve_depths(&sliced, frame, interpolants, film);
}
