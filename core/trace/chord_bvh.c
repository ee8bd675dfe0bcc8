/* Builds from the top. Every split is at a count that fills the subtrees, so each node's place is known
 * beforehand, and threads need share nothing. */
#include "trace/chord_bvh.h"

#include "base/assert.h"
#include "base/hash.h"
#include "base/pages.h"
#include "geometry/box.h"

/* A group is judged by at most so many of its chords. */
enum { SAMPLES = 12 };

enum { PARALLEL_CHORDS = 1 << 14 };

/* Of the coordinates: what turning a point, or a ray that starts near it, may be out by. */
#define TURN_ROUNDING 0x1p-19f

/* A key to sort by in the upper half, and a chord's number in the lower. So no two are equal. */
typedef uint64_t Item;

typedef struct {
    Item *items;
    int count;
} Group;

typedef struct {
    const PailChordMesh *mesh;
    PailChordBvh *bvh;
    Item *items;
    int level_starts[PAIL_CHORD_BVH_MAX_DEPTH + 1]; /* the first child at each height, where leaves have 0 */
} Builder;

static inline const PailFloat4 *ends_of(const Builder *builder, Item item, int step)
{
    return builder->mesh->vertices + (size_t)step * builder->mesh->vertex_count + (uint32_t)item;
}

static inline PailChordChild *child_at(const Builder *builder, int height, int index, int step)
{
    return builder->bvh->children +
           (size_t)(builder->level_starts[height] + index) * builder->mesh->step_count + step;
}

/* ---- Judging a group */

typedef struct {
    const PailFloat4 *ends[SAMPLES];
    int count;
} Sample;

static void take_sample(const Builder *builder, Group group, Sample *sample)
{
    sample->count = MIN(group.count, SAMPLES);
    int64_t step = ((int64_t)group.count << 16) / sample->count;
    for (int i = 0; i < sample->count; i++)
        sample->ends[i] = ends_of(builder, group.items[(i * step + step / 2) >> 16], 0);
}

/* z is the chords' mean direction. */
static void find_axes(const Sample *sample, PailFloat4 to_axes[3])
{
    PailFloat4 sum = {0}, first = sample->ends[0][1] - sample->ends[0][0];
    for (int i = 0; i < sample->count; i++) {
        PailFloat4 way = sample->ends[i][1] - sample->ends[i][0];
        sum += way * copysignf(1, pail_float4_dot3(way, first));
    }
    PailVec3 z =
        isnormal(pail_float4_dot3(sum, sum)) ? pail_vec3_normalize(pail_box_vector(sum)) : pail_vec3(0, 0, 1);
    PailVec3 x = pail_vec3_perpendicular(z);
    PailVec3 y = pail_vec3_cross(z, x);
    to_axes[0] = (PailFloat4){x.x, y.x, z.x, 0};
    to_axes[1] = (PailFloat4){x.y, y.y, z.y, 0};
    to_axes[2] = (PailFloat4){x.z, y.z, z.z, 0};
}

/* A chord's key is the sum of each end's product with one of these. */
typedef struct {
    PailFloat4 weights[2];
} Order;

/* Along the axis where halving the chords' spread takes most from the area of their box: by their middles, or
 * by one end if they fan out far more. */
static Order choose_order(const Builder *builder, Group group)
{
    Sample sample;
    PailFloat4 to_axes[3], sums[3] = {0}, squares[3] = {0}, own_size = {0};
    take_sample(builder, group, &sample);
    find_axes(&sample, to_axes);
    for (int i = 0; i < sample.count; i++) {
        PailFloat4 from = pail_chord_rotate(to_axes, sample.ends[i][0] - sample.ends[0][0]);
        PailFloat4 to = pail_chord_rotate(to_axes, sample.ends[i][1] - sample.ends[0][0]);
        const PailFloat4 places[3] = {(from + to) / 2, from, to};
        for (int place = 0; place < 3; place++) {
            sums[place] += places[place];
            squares[place] += places[place] * places[place];
        }
        own_size += pail_float4_max(to - from, from - to) + 2 * sample.ends[i][0][3];
    }
    float share = 1 / (float)sample.count, spreads[3], sizes[3];
    int places[3] = {0}, best = 0;
    for (int axis = 0; axis < 3; axis++) {
        float most = 0;
        for (int place = 0; place < 3; place++) {
            float mean = sums[place][axis] * share;
            float variance = (squares[place][axis] * share - mean * mean) * (place == 0 ? 3.0f : 1);
            places[axis] = variance > most ? place : places[axis];
            most = pail_max(variance, most);
        }
        spreads[axis] = sqrtf(12 * most);
        sizes[axis] = spreads[axis] + own_size[axis] * share;
    }
    float total = sizes[0] + sizes[1] + sizes[2];
    for (int axis = 1; axis < 3; axis++)
        if (spreads[axis] * (total - sizes[axis]) > spreads[best] * (total - sizes[best]))
            best = axis;
    PailFloat4 along = {to_axes[0][best], to_axes[1][best], to_axes[2][best], 0};
    return (Order){{along * (float)(places[best] != 2), along * (float)(places[best] != 1)}};
}

/* ---- Splitting */

static void set_keys(const Builder *builder, Group group, Order order)
{
    for (Item *item = group.items; item < group.items + group.count; item++) {
        const PailFloat4 *ends = ends_of(builder, *item, 0);
        PailFloat4 terms = ends[0] * order.weights[0] + ends[1] * order.weights[1];
        uint32_t bits = (uint32_t)((PailInt4)pail_float4(terms[0] + terms[1] + terms[2]))[0];
        bits ^= -(bits >> 31) | 1U << 31;
        *item = (Item)bits << 32 | (uint32_t)*item;
    }
}

/* Brings the `lower` least items to the front. The inner loop has no branch to mispredict. */
static void select_lower(Group group, int lower)
{
    while (lower > 0 && lower < group.count) {
        Item *items = group.items;
        uint32_t hash = pail_hash((uint32_t)items[0] + (uint32_t)group.count);
        int half = group.count / 2, offset = (int)((uint64_t)hash * half >> 32);
        Item one = items[offset], other = items[half + offset];
        Item pivot = MIN(one, other) + (MAX(one, other) - MIN(one, other)) / 2;
        int below = 0;
        for (int i = 0; i < group.count; i++) {
            Item item = items[i];
            items[i] = items[below];
            items[below] = item;
            below += item <= pivot;
        }
        pail_assert(below > 0 && below < group.count);
        group = below <= lower ? (Group){items + below, group.count - below} : (Group){items, below};
        lower -= below <= lower ? below : 0;
    }
}

/* Orders the group so that each run of `run` chords lies together. */
static void divide(const Builder *builder, Group group, int run)
{
    if (group.count <= run)
        return;
    int lower = ((group.count - 1) / run + 1) / 2 * run;
    set_keys(builder, group, choose_order(builder, group));
    select_lower(group, lower);
    divide(builder, (Group){group.items, lower}, run);
    divide(builder, (Group){group.items + lower, group.count - lower}, run);
}

/* ---- Nodes */

static PailBox bound_group(const Builder *builder, Group group, const PailFloat4 to_axes[3], int step)
{
    PailBox box = PAIL_BOX_EMPTY;
    for (const Item *item = group.items; item < group.items + group.count; item++) {
        const PailFloat4 *ends = ends_of(builder, *item, step);
        for (int end = 0; end < 2; end++) {
            PailFloat4 point = pail_chord_rotate(to_axes, ends[end]);
            box = pail_box_union(box, (PailBox){point - ends[end][3], point + ends[end][3]});
        }
    }
    float margin = pail_float4_dot3(pail_float4_max(box.high, -box.low), pail_float4(TURN_ROUNDING));
    return (PailBox){box.low - margin, box.high + margin};
}

static void add_leaf(const Builder *builder, Group group)
{
    int first = (int)(group.items - builder->items);
    for (int step = 0; step < builder->mesh->step_count; step++)
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            Item item = group.items[MIN(lane, group.count - 1)];
            const PailFloat4 *ends = ends_of(builder, item, step);
            PailChordLeaf *leaf = &child_at(builder, 0, first / PAIL_LANES, step)->leaf;
            builder->bvh->numbers[first + lane] = (int32_t)(uint32_t)item;
            for (int field = 0; field < 4; field++) {
                leaf->ends[0][field * PAIL_LANES + lane] = ends[0][field];
                leaf->ends[1][field * PAIL_LANES + lane] = ends[1][field];
            }
        }
}

typedef struct {
    const Builder *builder;
    Group group;
    int height;
    PailChordChild *steps;
} Parent;

static void add_node(const Builder *builder, Group group, int height);

/* The chords under a child of a node at this height. */
static int run_at(int height)
{
    return 1 << 3 * height;
}

static void add_child(void *user, int lane, G_GNUC_UNUSED int thread)
{
    const Parent *parent = user;
    const Builder *builder = parent->builder;
    int run = run_at(parent->height);
    int first = (int)MIN((int64_t)lane * run, parent->group.count);
    Group group = {parent->group.items + first, MIN(parent->group.count - first, run)};
    for (int step = 0; step < builder->mesh->step_count; step++) {
        PailChordNode *node = &parent->steps[step].node;
        PailBox box = group.count > 0 ? bound_group(builder, group, node->to_axes, step)
                                      : (PailBox){pail_float4(1e30f), pail_float4(-1e30f)};
        for (int axis = 0; axis < 3; axis++) {
            node->bounds[axis][lane] = box.low[axis];
            node->bounds[3 + axis][lane] = box.high[axis];
        }
    }
    if (group.count > 0 && parent->height > 1)
        add_node(builder, group, parent->height - 1);
    else if (group.count > 0)
        add_leaf(builder, group);
}

static void add_node(const Builder *builder, Group group, int height)
{
    int child = (int)(group.items - builder->items) / run_at(height), step_count = builder->mesh->step_count;
    PailChordChild *steps = child_at(builder, height, child / PAIL_LANES, 0);
    Sample sample;
    take_sample(builder, group, &sample);
    for (int step = 0; step < step_count; step++) {
        find_axes(&sample, steps[step].node.to_axes);
        steps[step].node.first_child = builder->level_starts[height - 1] + child;
    }
    divide(builder, group, run_at(height));
    Parent parent = {builder, group, height, steps};
    if (group.count >= PARALLEL_CHORDS)
        pail_pool_for(PAIL_LANES, add_child, &parent);
    else
        for (int lane = 0; lane < PAIL_LANES; lane++)
            add_child(&parent, lane, 0);
}

PailChordBvh *pail_chord_bvh_new(const PailChordMesh *mesh, const int *numbers, int count)
{
    pail_assert(count > 0);
    g_autofree Item *items = g_new(Item, count);
    for (int i = 0; i < count; i++)
        items[i] = (uint32_t)numbers[i];
    PailChordBvh *bvh = g_new0(PailChordBvh, 1);
    Builder builder = {.mesh = mesh, .bvh = bvh, .items = items};
    int height = 1;
    while ((count - 1) / run_at(height) >= PAIL_LANES)
        height++;
    for (int level = height; level > 0; level--) {
        bvh->node_count += (count - 1) / run_at(level) / PAIL_LANES + 1;
        builder.level_starts[level - 1] = bvh->node_count;
    }
    size_t bytes =
        sizeof(PailChordChild) * (bvh->node_count + (count - 1) / PAIL_LANES + 1) * mesh->step_count;
    bvh->mesh = mesh;
    bvh->step_count = mesh->step_count;
    bvh->children = pail_prefer_huge_pages(g_aligned_alloc(1, bytes, 64), bytes);
    bvh->numbers = pail_new_large(int32_t, pail_wide_pad(count));
    bvh->bytes = sizeof *bvh + bytes + count * sizeof *bvh->numbers;
    add_node(&builder, (Group){items, count}, height);
    return bvh;
}

void pail_chord_bvh_free(void *bvh)
{
    g_aligned_free(((PailChordBvh *)bvh)->children);
    g_free(((PailChordBvh *)bvh)->numbers);
    g_free(bvh);
}
