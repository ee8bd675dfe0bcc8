#include "hider/visibility.h"

#include "base/const.h"
#include "hider/sort.h"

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
    const PailSolid *whole = solid;
    while (whole->parent)
        whole = whole->parent;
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

/* As the kernel does, for any hits. */
static int sort_with_ties(PailRasterGrid **grids, const PailHit *hits, int count, PailHit opaque,
                          PailHit *sorted)
{
    enum { LONGEST_INSERTION_SORT = 32 };
    bool backed = opaque.triangle != PAIL_NO_TRIANGLE;
    int kept = 0;
    for (const PailHit *hit = hits; hit < hits + count; hit++) {
        if (backed ? !pail_hit_precedes(grids, *hit, opaque) : hit->depth > opaque.depth)
            continue;
        int place = kept++;
        for (; count <= LONGEST_INSERTION_SORT && place > 0 &&
               pail_hit_precedes(grids, *hit, sorted[place - 1]);
             place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = *hit;
    }
    if (count > LONGEST_INSERTION_SORT)
        g_qsort_with_data(sorted, kept, sizeof *sorted, compare_hits, grids);
    return kept;
}

/* A counting sort of the listed hits by sample. Returns the number of stacks. */
static int bin_hits(const PailSampleTile *tile, PailArena *scratch, PailHitStack *stacks, PailHit *hits)
{
    const PailHitBuffer list = tile->list;
    int sample_count = tile->stride * pail_rect_height(tile->cells);
    int32_t *places = pail_arena_array0(scratch, int32_t, sample_count);
    for (size_t i = 0; i < list.count; i++)
        places[list.sample[i]]++;

    int total = 0;
    int stack_count = 0;
    for (int sample = 0; sample < sample_count; sample++) {
        int count = places[sample];
        stacks[stack_count] = (PailHitStack){sample, total, count};
        stack_count += count > 0;
        places[sample] = total;
        total += count;
    }
    for (size_t i = 0; i < list.count; i++)
        hits[places[list.sample[i]]++] = pail_hit_buffer_get(&list, i);
    memset(hits + total, 0, PAIL_SORT_SLACK * sizeof *hits);
    return stack_count;
}

static bool has_solids(const PailSampleTile *tile)
{
    for (guint i = 1; i < tile->grids->len; i++)
        if (tile->grids->pdata[i] && ((PailRasterGrid *)tile->grids->pdata[i])->primitive->solid)
            return true;
    return false;
}

/* The sorted stacks follow the binned ones through one array, which keeps it in the cache. Each may grow by
 * its opaque hit, so the binned ones start far enough ahead never to be overtaken. */
static void build_stacks(PailSampleTile *tile, PailArena *scratch, PailVisibility *visibility)
{
    const PailSortKernels *sort = PAIL_KERNEL_CHOOSE(pail_sort_kernels);
    PailRasterGrid **grids = (PailRasterGrid **)tile->grids->pdata;
    size_t most_stacks = MIN((size_t)pail_rect_area(tile->cells), tile->list.count);
    size_t lead = most_stacks + PAIL_SORT_MOST_HITS;
    PailHitStack *stacks = pail_arena_array(scratch, PailHitStack, most_stacks + 1);
    PailHit *hits = pail_arena_array(scratch, PailHit, lead + tile->list.count + PAIL_SORT_SLACK);
    int stack_count = bin_hits(tile, scratch, stacks, hits + lead);
    g_autoptr(GPtrArray) inside = has_solids(tile) ? g_ptr_array_new() : NULL;
    int total = 0;
    for (PailHitStack *stack = stacks; stack < stacks + stack_count; stack++) {
        const PailHit *binned = hits + lead + stack->first;
        PailHit opaque = pail_sample_tile_opaque_hit(tile, stack->sample);
        int count = sort->by_depth(binned, stack->count, opaque.depth, hits + total);
        if (count < 0)
            count = sort_with_ties(grids, binned, stack->count, opaque, hits + total);
        if (inside)
            count = evaluate_solids(grids, hits + total, count, inside);
        hits[total + count] = opaque;
        *stack = (PailHitStack){stack->sample, total, count + (opaque.triangle != PAIL_NO_TRIANGLE)};
        total += stack->count;
        tile->triangle[stack->sample] = PAIL_NO_TRIANGLE;
    }
    visibility->stacks = stacks;
    visibility->stack_count = stack_count;
    visibility->hits = hits;
    visibility->hit_count = total;
}

static void find_seen_grids(const PailSampleTile *tile, PailArena *scratch, PailVisibility *visibility)
{
    bool *seen = pail_sample_tile_find_opaque_grids(tile, scratch);
    const PailHit *hits = visibility->hits;
    for (int i = 0, count = visibility->hit_count; i < count; i++)
        seen[pail_triangle_grid(hits[i].triangle)] = true;
    visibility->grids = pail_arena_array(scratch, PailRasterGrid *, visibility->grid_count);
    for (int grid = 0; grid < visibility->grid_count; grid++)
        visibility->grids[grid] = seen[grid] ? tile->grids->pdata[grid] : NULL;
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
    if (tile->list.count > 0)
        build_stacks(tile, scratch, &visibility);
    find_seen_grids(tile, scratch, &visibility);
    return visibility;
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
