/* Builds clusters: rounds of refining, shared among the waiting threads, and then the layers. */
#include "trace/cluster.h"

#include "geometry/dicer.h"
#include "trace/partition.h"

/* Grids and unrefined members together. This many grids are about a million triangles. */
enum { MAX_LOAD = 2048, MEMBERS_PER_ROUND = 256 };

#define FAR_AWAY 1e12f

/* A whole primitive, or a piece of it that an ancestor owns. */
typedef struct {
    const PailPrimitive *primitive;
    const PailPiece *piece;
    PailBound bound;
} Member;

static bool is_procedural(const Member *member)
{
    return member->primitive->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL;
}

PailBound pail_bound_for_rays(PailBound bound, const PailPrimitive *primitive)
{
    if (pail_bound_is_empty(bound))
        return bound;
    const PailVec3 least = {-FAR_AWAY, -FAR_AWAY, -FAR_AWAY}, most = {FAR_AWAY, FAR_AWAY, FAR_AWAY};
    bound = pail_bound_pad(bound, primitive->displacement_radius);
    return (PailBound){pail_vec3_min(pail_vec3_max(bound.min, least), most),
                       pail_vec3_max(pail_vec3_min(bound.max, most), least)};
}

static void add_member(GArray *members, const PailPrimitive *primitive, const PailPiece *piece)
{
    PailBound bound = piece ? pail_piece_bound(piece) : pail_primitive_bound(NULL, primitive);
    Member member = {primitive, piece, pail_bound_for_rays(bound, primitive)};
    if (!pail_bound_is_empty(member.bound))
        g_array_append_val(members, member);
}

/* What a procedural holds may set its own visibility. */
static void add_primitives(GArray *members, const PailPrimitive *const *primitives, int count)
{
    for (int i = 0; i < count; i++)
        if (pail_primitive_seen_by(primitives[i]) ||
            primitives[i]->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL)
            add_member(members, primitives[i], NULL);
}

static GArray *new_members(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Member));
}

static PailCluster *cluster_of(GArray *members)
{
    PailCluster *cluster = g_new0(PailCluster, 1);
    cluster->members = members;
    cluster->bound = PAIL_BOUND_EMPTY;
    for (guint i = 0; i < members->len; i++)
        cluster->bound = pail_bound_union(cluster->bound, g_array_index(members, Member, i).bound);
    cluster->bound =
        pail_bound_pad(cluster->bound, 1e-4f * pail_vec3_length(pail_bound_size(cluster->bound)));
    return cluster;
}

PailCluster *pail_cluster_new(const PailPrimitive *const *primitives, int count)
{
    g_autoptr(GArray) members = new_members();
    add_primitives(members, primitives, count);
    return members->len > 0 ? cluster_of(g_steal_pointer(&members)) : NULL;
}

/* Each thing goes before what it points into. */
static void unbuild(PailCluster *cluster)
{
    while (cluster->child_count > 0)
        pail_cluster_free(cluster->children[--cluster->child_count]);
    g_clear_pointer(&cluster->layers, g_ptr_array_unref);
    g_clear_pointer(&cluster->grids, g_ptr_array_unref);
    for (guint i = cluster->pieces ? cluster->pieces->len : 0; i > 0; i--)
        pail_piece_free(cluster->pieces->pdata[i - 1]);
    g_clear_pointer(&cluster->pieces, g_ptr_array_unref);
    if (cluster->expansion)
        pail_expansion_free(g_steal_pointer(&cluster->expansion));
}

void pail_cluster_free(PailCluster *cluster)
{
    unbuild(cluster);
    g_array_unref(cluster->members);
    g_free(cluster);
}

/* ---- Refining */

typedef struct {
    Member member;
    PailPiece *whole; /* made here for a member that had no piece */
    PailRefinement parts;
    PailRayGrid *grid;
} Step;

static void refine_member(void *steps, int index, void *member_of_team)
{
    PailService *service = member_of_team;
    Step *step = (Step *)steps + index;
    const PailDicer *dicer = pail_service_dicer(service, step->member.primitive);
    const PailPiece *piece = step->member.piece;
    if (!piece)
        piece = step->whole = pail_piece_new(dicer, step->member.primitive, service->scratch);
    if (piece)
        pail_piece_refine(dicer, piece, service->scratch, &step->parts);
    if (step->parts.grid)
        step->grid = pail_ray_grid_new(service, step->parts.grid);
}

/* Refines `count` members of the queue from `first` on, and appends their children to it. */
static void refine_round(PailCluster *cluster, PailService *service, GArray *queue, guint first, int count)
{
    g_autofree Step *steps = g_new0(Step, count);
    for (int i = 0; i < count; i++)
        steps[i].member = g_array_index(queue, Member, first + i);
    pail_team_run(&service->tracer->team, service, count, refine_member, steps);
    for (const Step *step = steps; step < steps + count; step++) {
        if (step->whole)
            g_ptr_array_add(cluster->pieces, step->whole);
        if (step->grid)
            g_ptr_array_add(cluster->grids, step->grid);
        for (int i = 0; i < step->parts.child_count; i++) {
            g_ptr_array_add(cluster->pieces, step->parts.children[i]);
            add_member(queue, step->member.primitive, step->parts.children[i]);
        }
    }
}

/* Moves what it leaves unrefined to `deferred`. */
static void refine(PailCluster *cluster, PailService *service, GArray *queue, GArray *deferred)
{
    guint done = 0;
    while (done < queue->len && cluster->grids->len + queue->len - done <= MAX_LOAD &&
           !pail_tracer_is_cancelled(service->tracer)) {
        int count = (int)MIN(queue->len - done, MEMBERS_PER_ROUND);
        refine_round(cluster, service, queue, done, count);
        done += count;
    }
    if (done < queue->len)
        g_array_append_vals(deferred, &g_array_index(queue, Member, done), queue->len - done);
}

/* ---- Children */

/* Divides `count` boxes among `share` children, a power of two. Area keeps a floor apart from what stands on
 * it, and the median keeps the tree shallow. */
static void add_children(PailCluster *cluster, const GArray *members, PailBox *boxes, int count, int share)
{
    if (share > 1 && count > 1) {
        int first_count = (share == 2 ? pail_boxes_split_at_median : pail_boxes_split_by_area)(boxes, count);
        add_children(cluster, members, boxes, first_count, share / 2);
        add_children(cluster, members, boxes + first_count, count - first_count, share / 2);
        return;
    }
    GArray *chosen = new_members();
    for (int i = 0; i < count; i++)
        g_array_append_val(chosen, g_array_index(members, Member, boxes[i].number));
    cluster->children[cluster->child_count++] = cluster_of(chosen);
}

static void defer(PailCluster *cluster, const GArray *members)
{
    g_autofree PailBox *boxes = g_new(PailBox, members->len);
    for (guint i = 0; i < members->len; i++)
        boxes[i] = (PailBox){g_array_index(members, Member, i).bound, (int)i};
    if (members->len > 0)
        add_children(cluster, members, boxes, (int)members->len, PAIL_CLUSTER_MAX_CHILDREN);
}

/* The bound's area in pixels. Off the screen, a fair share of what it would be if the camera turned to it. */
static float detail_of(const PailDicer *dicer, PailBound bound)
{
    PailBound seen = PAIL_BOUND_EMPTY;
    for (int corner = 0; corner < 8; corner++) {
        PailProjectedPoint sighting = pail_dicer_project(dicer, pail_bound_corner(bound, corner));
        seen = pail_bound_add(seen, pail_vec3(sighting.x, sighting.y, sighting.scale));
    }
    return pail_max(pail_bound_half_area(bound) / 3 * seen.min.z * seen.min.z,
                    (seen.max.x - seen.min.x) * (seen.max.y - seen.min.y));
}

static GArray *expand(PailCluster *cluster, const PailTracer *tracer)
{
    const Member *first = &g_array_index(cluster->members, Member, 0);
    if (cluster->members->len > 1 || !is_procedural(first))
        return g_array_ref(cluster->members);
    GArray *members = new_members();
    cluster->expansion = pail_procedural_expand(tracer->settings.frame, first->primitive,
                                                detail_of(tracer->smooth_dicer, first->bound));
    add_primitives(members, cluster->expansion->primitives, cluster->expansion->primitive_count);
    return members;
}

static void build(PailCluster *cluster, PailService *service)
{
    g_autoptr(GArray) members = expand(cluster, service->tracer);
    g_autoptr(GArray) queue = new_members();
    g_autoptr(GArray) deferred = new_members();
    for (guint i = 0; i < members->len; i++) {
        const Member *member = &g_array_index(members, Member, i);
        g_array_append_vals(is_procedural(member) ? deferred : queue, member, 1);
    }
    cluster->pieces = g_ptr_array_new();
    cluster->grids = g_ptr_array_new_with_free_func((GDestroyNotify)pail_ray_grid_free);
    refine(cluster, service, queue, deferred);
    defer(cluster, deferred);
    if (!pail_tracer_is_cancelled(service->tracer))
        cluster->layers = pail_layers_new(service, cluster->grids);
}

bool pail_cluster_open(PailCluster *cluster, PailService *service)
{
    PailTeam *team = &service->tracer->team;
    if (!pail_team_claim(team, service, &cluster->state))
        return true;
    gint64 start = g_get_monotonic_time();
    if (!pail_tracer_is_cancelled(service->tracer))
        build(cluster, service);
    bool built = cluster->layers != NULL;
    if (!built)
        unbuild(cluster);
    service->counts->build_seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    pail_team_finish(team, &cluster->state, built);
    return built;
}
