/* The points are halved until each part fills a packet, and the BVH is built over those. */
#include "pointcloud/surfel_tree.h"

#include "base/pool.h"

/* A part with fewer points is not worth a second thread. */
enum { LEAST_SHARED_POINTS = 1 << 14 };

/* A proxy's points have a mean normal at least this long, and this share of the area that a rectangle of
 * their spread would have. */
#define LEAST_FLATNESS 0.97
#define LEAST_FULLNESS 0.8

/* Nor may they stray from its plane by more than this share of their spread. */
#define MOST_THICKNESS 0.15

/* Its radius allows for ragged edges. */
#define PROXY_MARGIN 1.15

/* ---- Packets */

/* Some points, and the packets that they are to fill. */
typedef struct {
    PailSurfelTree *tree;
    PailBvhItem *points, *boxes;
    int point_count;
    int first_packet, packet_count;
} Part;

static PailBound bound_surfel(const float *record, PailSurfelUse use)
{
    PailVec3 centre = pail_vec3_load(record), normal = pail_vec3_load(record + PAIL_CLOUD_NORMAL);
    PailVec3 reach = {PAIL_SURFEL_REACH, PAIL_SURFEL_REACH, PAIL_SURFEL_REACH};
    if (use == PAIL_SURFELS_FOR_RAYS) {
        PailVec3 squares = pail_vec3_multiply(normal, normal);
        reach = pail_vec3(sqrtf(squares.y + squares.z), sqrtf(squares.z + squares.x),
                          sqrtf(squares.x + squares.y));
    }
    reach = pail_vec3_scale(reach, record[PAIL_CLOUD_RADIUS]);
    return (PailBound){pail_vec3_sub(centre, reach), pail_vec3_add(centre, reach)};
}

static void fill_packet(const Part *part)
{
    PailSurfelPacket *packet = &part->tree->packets[part->first_packet];
    PailBound bound = part->point_count > 0 ? PAIL_BOUND_EMPTY : (PailBound){0};
    pail_assert(part->point_count <= PAIL_LANES);
    for (int lane = 0; lane < part->point_count; lane++) {
        const float *record = pail_point_cloud_record(part->tree->cloud, part->points[lane].number);
        pail_vec3_set(packet->discs.centres, PAIL_LANES, lane, pail_vec3_load(record));
        pail_vec3_set(packet->discs.normals, PAIL_LANES, lane, pail_vec3_load(record + PAIL_CLOUD_NORMAL));
        packet->discs.radii[lane] = record[PAIL_CLOUD_RADIUS];
        packet->points[lane] = part->points[lane].number;
        bound = pail_bound_union(bound, part->points[lane].bound);
    }
    part->boxes[part->first_packet] = (PailBvhItem){bound, part->first_packet};
}

static void pack(void *parts, int index, int thread)
{
    const Part *part = (const Part *)parts + index;
    if (part->packet_count == 1) {
        fill_packet(part);
        return;
    }
    int lower = MIN(part->packet_count / 2 * PAIL_LANES, part->point_count);
    if (lower < part->point_count)
        pail_bvh_split_at(part->points, part->point_count, lower);
    Part halves[2] = {*part, *part};
    halves[0].point_count = lower;
    halves[0].packet_count = part->packet_count / 2;
    halves[1].packet_count -= part->packet_count / 2;
    halves[1].points += lower;
    halves[1].point_count -= lower;
    halves[1].first_packet += part->packet_count / 2;
    if (part->point_count >= LEAST_SHARED_POINTS) {
        pail_pool_for(2, pack, halves);
    } else {
        pack(halves, 0, thread);
        pack(halves, 1, thread);
    }
}

/* ---- Proxies */

/* Sums over some points, each weighted by its area. */
typedef struct {
    double area;
    double position[3], normal[3], radiosity[3];
    double products[3][3]; /* of coordinates, over the points' own extents too */
} Moments;

static void add_point(Moments *sums, const PailSurfelTree *tree, const PailCloudChannel *areas, int point)
{
    const float *record = pail_point_cloud_record(tree->cloud, point), *normal = record + PAIL_CLOUD_NORMAL;
    PailVec3 radiosity = pail_surfel_radiosity(tree, point);
    double area = 2.0 * record[PAIL_CLOUD_RADIUS] * record[PAIL_CLOUD_RADIUS];
    if (areas)
        area = CLAMP(record[areas->offset], 0, area);
    sums->area += area;
    for (int i = 0; i < 3; i++) {
        sums->position[i] += area * record[i];
        sums->normal[i] += area * normal[i];
        sums->radiosity[i] += area * pail_vec3_axis(radiosity, i);
        for (int j = 0; j < 3; j++)
            sums->products[i][j] +=
                area * ((double)record[i] * record[j] + area / 12 * ((i == j) - normal[i] * normal[j]));
    }
}

static void add_moments(Moments *sums, const Moments *part)
{
    sums->area += part->area;
    for (int i = 0; i < 3; i++) {
        sums->position[i] += part->position[i];
        sums->normal[i] += part->normal[i];
        sums->radiosity[i] += part->radiosity[i];
        for (int j = 0; j < 3; j++)
            sums->products[i][j] += part->products[i][j];
    }
}

static PailVec3 mean_of(const double sums[3], double area)
{
    return pail_vec3((float)(sums[0] / area), (float)(sums[1] / area), (float)(sums[2] / area));
}

/* A full rectangle has an area of 12 times the root of its covariance's determinant, which in space is the
 * sum of the principal minors. Its half diagonal is the root of 3 times the trace. */
static void set_proxy(PailSurfelProxies *proxies, int lane, const Moments *sums)
{
    if (!(sums->area > 0))
        return;
    PailVec3 normal = mean_of(sums->normal, sums->area), unit = pail_vec3_normalize(normal);
    double covariance[3][3], trace = 0, minors = 0, thickness = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            covariance[i][j] =
                (sums->products[i][j] - sums->position[i] * sums->position[j] / sums->area) / sums->area;
            thickness += covariance[i][j] * pail_vec3_axis(unit, i) * pail_vec3_axis(unit, j);
        }
        trace += covariance[i][i];
        for (int j = 0; j < i; j++)
            minors += covariance[i][i] * covariance[j][j] - covariance[i][j] * covariance[i][j];
    }
    if (!(pail_vec3_length(normal) > LEAST_FLATNESS && thickness < MOST_THICKNESS * MOST_THICKNESS * trace &&
          minors > 0 && sums->area > LEAST_FULLNESS * 12 * sqrt(minors)))
        return;
    pail_vec3_set(proxies->discs.centres, PAIL_LANES, lane, mean_of(sums->position, sums->area));
    pail_vec3_set(proxies->discs.normals, PAIL_LANES, lane, unit);
    pail_vec3_set(proxies->radiosities, PAIL_LANES, lane, mean_of(sums->radiosity, sums->area));
    proxies->discs.radii[lane] = (float)(PROXY_MARGIN * sqrt(3 * trace));
}

static Moments make_proxies(PailSurfelTree *tree, const PailCloudChannel *areas, int index)
{
    const PailBvhNode *node = &tree->bvh->nodes[index];
    Moments total = {0};
    for (int lane = 0; lane < PAIL_LANES && node->bounds[0][lane] <= node->bounds[3][lane]; lane++) {
        int child = node->children[lane];
        Moments sums = node->item_counts[lane] ? (Moments){0} : make_proxies(tree, areas, child);
        for (int i = 0; node->item_counts[lane] && i < PAIL_LANES; i++)
            if (tree->packets[child].discs.radii[i] > 0)
                add_point(&sums, tree, areas, tree->packets[child].points[i]);
        set_proxy(&tree->proxies[index], lane, &sums);
        add_moments(&total, &sums);
    }
    return total;
}

static void prepare_for_rays(PailSurfelTree *tree)
{
    const PailCloudChannel *colours = pail_point_cloud_channel(tree->cloud, "_radiosity");
    if (!colours)
        colours = pail_point_cloud_channel(tree->cloud, "_radiance");
    tree->radiosity = colours && (colours->width == 1 || colours->width == 3) ? colours : NULL;
    tree->proxies = g_new0(PailSurfelProxies, tree->bvh->node_count);
    tree->bytes += sizeof(PailSurfelProxies) * tree->bvh->node_count;
    make_proxies(tree, pail_point_cloud_channel(tree->cloud, "_area"), 0);
}

PailSurfelTree *pail_surfel_tree_new(const PailPointCloud *cloud, PailSurfelUse use)
{
    /* Two boxes, if need be empty, give the BVH a node. */
    int packet_count = MAX(pail_wide_pad(cloud->count) / PAIL_LANES, 2);
    PailSurfelTree *tree = g_new0(PailSurfelTree, 1);
    tree->cloud = cloud;
    tree->packets = g_new0(PailSurfelPacket, packet_count);
    g_autofree PailBvhItem *points = g_new(PailBvhItem, cloud->count + 1);
    g_autofree PailBvhItem *boxes = g_new(PailBvhItem, packet_count);
    for (int i = 0; i < cloud->count; i++) {
        const float *record = pail_point_cloud_record(cloud, i);
        points[i] = (PailBvhItem){bound_surfel(record, use), i};
        tree->has_normals |= pail_vec3_length(pail_vec3_load(record + PAIL_CLOUD_NORMAL)) > 0;
    }
    pack(&(Part){tree, points, boxes, cloud->count, 0, packet_count}, 0, 0);
    tree->bvh = pail_bvh_new_for_boxes(boxes, packet_count);
    pail_assert(tree->bvh->node_count > 0);
    tree->bytes = sizeof(PailSurfelPacket) * packet_count + tree->bvh->bytes;
    if (use == PAIL_SURFELS_FOR_RAYS)
        prepare_for_rays(tree);
    return tree;
}

void pail_surfel_tree_free(PailSurfelTree *tree)
{
    if (!tree)
        return;
    pail_bvh_free(tree->bvh);
    g_free(tree->packets);
    g_free(tree->proxies);
    g_free(tree);
}
