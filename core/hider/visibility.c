#include "hider/visibility.h"

#include "base/const.h"
#include "base/pages.h"
#include "hider/sort.h"
#include "trace/objects.h"

/* ---- Constructive solid geometry, decided for each sample from the surfaces that its ray crosses */

/* `inside` holds the primitive solids that the ray is in. */
static bool contains_ray(const PailSolid *solid, GPtrArray *inside)
{
    if (solid->operation == PAIL_SOLID_PRIMITIVE)
        return g_ptr_array_find(inside, solid, NULL);
    for (int i = 0; i < solid->child_count; i++) {
        bool in_child = contains_ray(solid->children[i], inside);
        if (solid->operation == PAIL_SOLID_UNION) {
            if (in_child)
                return true;
        } else if (in_child == (solid->operation == PAIL_SOLID_DIFFERENCE && i > 0)) {
            return false;
        }
    }
    return solid->operation != PAIL_SOLID_UNION && solid->child_count > 0;
}

/* Crosses a surface of `solid`, and says whether that enters or leaves the whole of which it is part. */
static bool cross(const PailSolid *solid, GPtrArray *inside)
{
    const PailSolid *whole = pail_whole_solid(solid);
    bool before = contains_ray(whole, inside);
    if (!g_ptr_array_remove_fast(inside, pail_unconst(solid)))
        g_ptr_array_add(inside, pail_unconst(solid));
    return contains_ray(whole, inside) != before;
}

/* Of `hits`, sorted front to back, drops those of solids that bound no finished solid. The ray starts outside
 * every solid. Returns how many are left. `inside` is scratch. */
static int evaluate_solids(PailRasterGrid *const *grids, PailHit *hits, int count, GPtrArray *inside)
{
    g_ptr_array_set_size(inside, 0);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const PailSolid *solid = grids[pail_triangle_grid(hits[i].triangle)]->primitive->solid;
        if (!solid || cross(solid, inside))
            hits[kept++] = hits[i];
    }
    return kept;
}

/* ---- Sorting */

static int compare_hits(const void *a, const void *b, void *grids)
{
    return pail_hit_precedes(grids, *(const PailHit *)a, *(const PailHit *)b) ? -1 : 1;
}

/* Quick where the hits are few, or nearly in order. */
static void insertion_sort(PailRasterGrid **grids, PailHit *hits, int count)
{
    for (int i = 1; i < count; i++) {
        const PailHit hit = hits[i];
        int place = i;
        for (; place > 0 && pail_hit_precedes(grids, hit, hits[place - 1]); place--)
            hits[place] = hits[place - 1];
        hits[place] = hit;
    }
}

/* As the kernel does, for any layers of one sample. Returns how many are kept. */
static int sort_with_ties(const PailSampleTile *tile, int sample, PailHit *sorted)
{
    enum { LONGEST_INSERTION_SORT = 32 };
    PailRasterGrid **grids = (PailRasterGrid **)tile->grids->pdata;
    const PailHit opaque = pail_sample_tile_opaque_hit(tile, sample);
    int count = 0;
    for (int layer = tile->first_layer[sample]; layer; layer = tile->layers[layer].next) {
        const PailHit hit = tile->layers[layer].hit;
        if (opaque.triangle != PAIL_NO_TRIANGLE ? pail_hit_precedes(grids, hit, opaque)
                                                : hit.depth <= opaque.depth)
            sorted[count++] = hit;
    }
    if (count > LONGEST_INSERTION_SORT)
        g_qsort_with_data(sorted, count, sizeof *sorted, compare_hits, grids);
    else
        insertion_sort(grids, sorted, count);
    return count;
}

static bool has_solids(const PailSampleTile *tile)
{
    for (guint i = 1; i < tile->grids->len; i++)
        if (tile->grids->pdata[i] && ((PailRasterGrid *)tile->grids->pdata[i])->primitive->solid)
            return true;
    return false;
}

typedef struct {
    PailSampleTile *tile;
    const PailSortKernels *kernels;
    GPtrArray *inside; /* scratch, or NULL if the tile has no solids */
    PailHitStack *stacks;
    PailHit *hits;
    int stack_count, hit_count;
    bool *seen; /* for each of the tile's grids */
} Stacking;

/* The sample's `count` layers are the next hits. Its opaque hit follows them. */
static inline void add_stack(Stacking *stacking, int sample, int count)
{
    const PailHit opaque = pail_sample_tile_opaque_hit(stacking->tile, sample);
    if (opaque.triangle != PAIL_NO_TRIANGLE)
        stacking->hits[stacking->hit_count + count++] = opaque;
    stacking->tile->triangle[sample] = PAIL_NO_TRIANGLE;
    stacking->stacks[stacking->stack_count++] = (PailHitStack){sample, stacking->hit_count, count};
    stacking->hit_count += count;
}

static void stack_each(Stacking *stacking, int first)
{
    PailRasterGrid **grids = (PailRasterGrid **)stacking->tile->grids->pdata;
    for (int sample = first; sample < first + PAIL_LANES; sample++) {
        PailHit *hits = stacking->hits + stacking->hit_count;
        int count = sort_with_ties(stacking->tile, sample, hits);
        if (stacking->inside && count > 0)
            count = evaluate_solids(grids, hits, count, stacking->inside);
        if (count > 0)
            add_stack(stacking, sample, count);
    }
}

static inline bool stack_vector(Stacking *stacking, int first)
{
    const PailSampleTile *tile = stacking->tile;
    const PailSortInput input = {tile->layers, tile->first_layer + first, tile->depth + first,
                                 tile->triangle + first, tile->nearest_layer};
    PailSortResult sorted;
    if (!stacking->kernels->by_depth(&input, stacking->hits + stacking->hit_count, &sorted))
        return false;
    for (unsigned lanes = sorted.kept; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        if (G_UNLIKELY(sorted.unsettled >> lane & 1))
            insertion_sort((PailRasterGrid **)tile->grids->pdata, stacking->hits + stacking->hit_count,
                           sorted.counts[lane]);
        add_stack(stacking, first + lane, sorted.counts[lane]);
    }
    return true;
}

/* In the scratch, each tile that had more than any before would leave a block of its own. */
static PailHit *make_room_for_hits(PailSampleTile *tile, size_t count)
{
    if (count > tile->sorted_capacity) {
        g_free(tile->sorted);
        tile->sorted_capacity = 2 * count;
        tile->sorted = pail_new_large(PailHit, tile->sorted_capacity);
    }
    return tile->sorted;
}

/* The grids of the hits are noted while those are in the cache. */
static void stack_eight(Stacking *stacking, int first)
{
    const PailHit *hit = stacking->hits + stacking->hit_count;
    if (stacking->inside || !stack_vector(stacking, first))
        stack_each(stacking, first);
    bool *seen = stacking->seen;
    for (const PailHit *end = stacking->hits + stacking->hit_count; hit < end; hit++)
        seen[(unsigned)pail_triangle_grid(hit->triangle)] = true;
}

static void build_stacks(PailSampleTile *tile, PailArena *scratch, bool *seen, PailVisibility *visibility)
{
    size_t most_stacks = MIN((size_t)pail_rect_area(tile->cells), tile->layer_count);
    g_autoptr(GPtrArray) inside = has_solids(tile) ? g_ptr_array_new() : NULL;
    Stacking stacking = {
        .tile = tile,
        .kernels = PAIL_KERNEL_CHOOSE(pail_sort_kernels),
        .inside = inside,
        .seen = seen,
        .stacks = pail_arena_array(scratch, PailHitStack, most_stacks),
        .hits = make_room_for_hits(tile, tile->layer_count + most_stacks + 1),
    };
    const int end = pail_rect_height(tile->cells) * tile->stride;
    for (int column = 0; column < pail_rect_width(tile->cells); column += PAIL_LANES)
        for (int first = column; first < end; first += tile->stride)
            stack_eight(&stacking, first);
    visibility->stacks = stacking.stacks;
    visibility->stack_count = stacking.stack_count;
    visibility->hits = stacking.hits;
    visibility->hit_count = stacking.hit_count;
}

PailVisibility pail_visibility_from_tile(PailSampleTile *tile, PailArena *scratch)
{
    PailVisibility visibility = {
        .cells = tile->cells,
        .stride = tile->stride,
        .depth = tile->depth,
        .triangle = tile->triangle,
        .weights = tile->weights,
        .grid_count = (int)tile->grids->len,
    };
    bool *seen = pail_sample_tile_find_opaque_grids(tile, scratch);
    if (tile->layer_count > 0)
        build_stacks(tile, scratch, seen, &visibility);
    visibility.grids = pail_arena_array(scratch, PailRasterGrid *, visibility.grid_count);
    for (int grid = 0; grid < visibility.grid_count; grid++)
        visibility.grids[grid] = seen[grid] ? tile->grids->pdata[grid] : NULL;
    return visibility;
}

static int64_t stack_order(const PailVisibility *visibility, int sample)
{
    return (int64_t)(sample % visibility->stride / PAIL_LANES) << 32 | sample;
}

const PailHitStack *pail_visibility_find_stack(const PailVisibility *visibility, int sample)
{
    const int64_t wanted = stack_order(visibility, sample);
    for (int low = 0, high = visibility->stack_count; low < high;) {
        const int middle = (low + high) / 2;
        if (visibility->stacks[middle].sample == sample)
            return &visibility->stacks[middle];
        if (stack_order(visibility, visibility->stacks[middle].sample) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static void mark_triangle(const PailVisibility *visibility, int32_t triangle)
{
    const PailRasterGrid *grid = visibility->grids[pail_triangle_grid(triangle)];
    if (!grid || !grid->seen)
        return;
    uint16_t vertices[3];
    pail_triangle_vertices(grid->faces, triangle, vertices);
    for (int i = 0; i < 3; i++)
        atomic_store_explicit(&grid->seen[vertices[i]], true, memory_order_relaxed);
}

/* Most samples see the triangle of the one before or above them. The others are listed without a branch. */
static void mark_row(const PailVisibility *visibility, int row, int32_t *listed)
{
    const int32_t *triangles = visibility->triangle + row * visibility->stride;
    const int32_t *above = row > 0 ? triangles - visibility->stride : NULL;
    int count = 0;
    for (int column = 0, before = PAIL_NO_TRIANGLE; column < pail_rect_width(visibility->cells); column++) {
        const int32_t triangle = listed[count] = triangles[column];
        count += (triangle != before) & (!above || triangle != above[column]);
        before = triangle;
    }
    for (int i = 0; i < count; i++)
        mark_triangle(visibility, listed[i]);
}

void pail_visibility_mark_seen(const PailVisibility *visibility)
{
    if (visibility->grid_count == 1)
        return;
    g_autofree int32_t *listed = g_new(int32_t, pail_rect_width(visibility->cells));
    for (int row = 0; row < pail_rect_height(visibility->cells); row++)
        mark_row(visibility, row, listed);
    for (int i = 0; i < visibility->hit_count; i++)
        mark_triangle(visibility, visibility->hits[i].triangle);
}

static void *append(char **end, const void *data, size_t size)
{
    void *copy = size ? memcpy(*end, data, size) : NULL;
    *end += size;
    return copy;
}

PailVisibility *pail_visibility_copy(const PailVisibility *visibility, size_t *bytes)
{
    size_t grids = sizeof(PailRasterGrid *) * visibility->grid_count;
    size_t channel = visibility->grid_count > 1
                         ? sizeof(int32_t) * visibility->stride * pail_rect_height(visibility->cells)
                         : 0;
    size_t stacks = sizeof(PailHitStack) * visibility->stack_count;
    size_t hits = sizeof(PailHit) * visibility->hit_count;
    *bytes = sizeof *visibility + grids + 2 * channel + stacks + hits;
    char *end = g_malloc(*bytes);
    PailVisibility *copy = append(&end, visibility, sizeof *visibility);
    copy->depth = NULL;
    copy->grids = append(&end, visibility->grids, grids);
    copy->triangle = append(&end, visibility->triangle, channel);
    copy->weights = append(&end, visibility->weights, channel);
    copy->stacks = append(&end, visibility->stacks, stacks);
    copy->hits = append(&end, visibility->hits, hits);
    return copy;
}
