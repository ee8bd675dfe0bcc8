/* See ray_mesh.h. */
#include "trace/ray_mesh.h"

#include "trace/motion.h"

/* Grids and unrefined pieces together. This many grids are about a million triangles. */
enum { MAX_LOAD = 2048 };

/* Pieces are refined in rounds, whose size decides where a mesh stops. Tasks decide nothing. */
enum { PIECES_PER_ROUND = 256, PIECES_PER_TASK = 8, GRIDS_PER_TASK = 16 };

/* Beyond this, products of coordinates overflow. */
#define LARGEST_COORDINATE 1e12f

typedef struct PailKeptPrimvar {
    struct PailKeptPrimvar *next;
    const PailValue *primvar;
    float channels[];
} KeptPrimvar;

static bool is_cancelled(const PailRayMeshBuild *build)
{
    return build->cancelled && atomic_load(build->cancelled);
}

static int task_count(int count, int per_task)
{
    return (count + per_task - 1) / per_task;
}

/* ---- Freeing */

static void clear_grid(PailRayGrid *grid)
{
    for (int i = 0; i < PAIL_GRID_VARIABLE_COUNT; i++)
        g_aligned_free(grid->variables[i]);
    for (KeptPrimvar *kept = grid->primvars, *next = NULL; kept; kept = next) {
        next = kept->next;
        g_free(kept);
    }
    pail_grid_free(grid->grid);
    g_free(grid->undisplaced);
}

/* Each thing goes before what it points into. */
static void clear_mesh(PailRayCache *cache, PailResident *resident)
{
    PailRayMesh *mesh = (PailRayMesh *)resident;
    while (mesh->child_count > 0)
        pail_resident_slot_drop(cache, &mesh->children[--mesh->child_count].slot);
    g_clear_pointer(&mesh->child_bounds, pail_bvh_free);
    g_clear_pointer(&mesh->deferred, g_free);
    if (mesh->built)
        mesh->accelerator->free(g_steal_pointer(&mesh->built));
    g_clear_pointer(&mesh->strands, pail_strands_free);
    g_clear_pointer(&mesh->triangles.vertices, g_free);
    g_clear_pointer(&mesh->triangles.triangles, g_free);
    g_clear_pointer(&mesh->grid_of_triangle, g_free);
    g_free(atomic_exchange(&mesh->mappings, NULL));
    while (mesh->grid_count > 0)
        clear_grid(&mesh->grids[--mesh->grid_count]);
    g_clear_pointer(&mesh->grids, g_free);
    for (guint i = mesh->pieces ? mesh->pieces->len : 0; i > 0; i--)
        pail_piece_free(mesh->pieces->pdata[i - 1]);
    g_clear_pointer(&mesh->pieces, g_ptr_array_unref);
    g_clear_pointer(&mesh->proxy, g_free);
    g_clear_pointer(&mesh->view, pail_ray_view_unref);
}

const PailResidentClass pail_ray_mesh_class = {sizeof(PailRayMesh), clear_mesh};

/* ---- Dicing */

typedef struct {
    const PailDicer *dicer;
    void *const *pieces;
    int count;
    PailRefinement *results;
} RefinementRound;

static void refine_pieces(void *user, int task, G_GNUC_UNUSED int thread)
{
    const RefinementRound *round = user;
    g_autoptr(PailArena) scratch = pail_arena_new();
    for (int i = task * PIECES_PER_TASK; i < MIN((task + 1) * PIECES_PER_TASK, round->count); i++)
        pail_piece_refine(round->dicer, round->pieces[i], scratch, &round->results[i]);
}

/* Refines the queue, to which children are appended, and leaves in it what passes the load. */
static void dice(PailRayMesh *mesh, GPtrArray *queue, guint most_load, const PailRayMeshBuild *build)
{
    g_autoptr(GArray) grids = g_array_new(FALSE, FALSE, sizeof(PailRayGrid));
    guint done = 0;
    while (done < queue->len && grids->len + queue->len - done <= most_load && !is_cancelled(build)) {
        int count = (int)MIN(queue->len - done, PIECES_PER_ROUND);
        g_autofree PailRefinement *results = g_new(PailRefinement, count);
        pail_pool_for(task_count(count, PIECES_PER_TASK), refine_pieces,
                      &(RefinementRound){mesh->dicer, queue->pdata + done, count, results});
        for (const PailRefinement *result = results; result < results + count; result++) {
            if (result->grid)
                g_array_append_vals(grids, &(PailRayGrid){.grid = result->grid}, 1);
            for (int i = 0; i < result->child_count; i++) {
                g_ptr_array_add(mesh->pieces, result->children[i]);
                g_ptr_array_add(queue, result->children[i]);
            }
        }
        done += count;
    }
    g_ptr_array_remove_range(queue, 0, done);
    mesh->grid_count = (int)grids->len;
    mesh->grids = g_memdup2(grids->data, sizeof(PailRayGrid) * grids->len);
}

/* ---- Triangles */

/* False for a face's half that has no area because corners repeat. */
static bool face_triangle(PailFace face, int half, uint16_t corners[3])
{
    corners[0] = face.corners[0];
    corners[1] = face.corners[1 + half];
    corners[2] = face.corners[2 + half];
    return corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0];
}

/* Clears `usable` for a vertex that is not, at any step. */
static void add_vertices(PailTriangleMesh *triangles, const PailRayGrid *from, PailArena *scratch,
                         bool *usable)
{
    const PailGrid *grid = from->grid;
    float *points = pail_arena_array(scratch, float, 3 * grid->stride);
    memset(usable, true, grid->vertex_count);
    for (int step = 0; step < triangles->step_count; step++) {
        PailVec3 *vertices =
            triangles->vertices + (size_t)step * triangles->vertex_count + from->first_vertex;
        float time = pail_motion_step_time(step, triangles->step_count), blend;
        pail_motion_points(NULL, grid, time, scratch, points);
        int pose = pail_motion_locate_pose(grid->primitive, time, &blend);
        const PailVec3 *offsets =
            grid->vertex_points ? grid->vertex_offsets + pose * grid->offset_stride : NULL;
        const PailVec3 *next_offsets = offsets && blend > 0 ? offsets + grid->offset_stride : offsets;
        for (int i = 0; i < grid->vertex_count; i++) {
            PailVec3 point = pail_vec3_get(points, grid->stride, pail_grid_vertex_point(grid, i));
            if (offsets)
                point = pail_vec3_add(point, pail_vec3_lerp(offsets[i], next_offsets[i], blend));
            usable[i] &= fabsf(point.x) + fabsf(point.y) + fabsf(point.z) < LARGEST_COORDINATE;
            vertices[i] = usable[i] ? point : pail_vec3(0, 0, 0);
        }
    }
}

/* A triangle with an unusable vertex shrinks to a point. */
static void add_triangles(PailRayMesh *mesh, int index, PailArena *scratch)
{
    const PailRayGrid *from = &mesh->grids[index];
    const PailGrid *grid = from->grid;
    PailArenaMark mark = pail_arena_mark(scratch);
    bool *usable = pail_arena_array(scratch, bool, grid->vertex_count);
    add_vertices(&mesh->triangles, from, scratch, usable);
    for (int i = 0, triangle = from->first_triangle; i < 2 * grid->face_count; i++) {
        uint16_t corners[3];
        if (!face_triangle(grid->faces[i / 2], i % 2, corners))
            continue;
        bool whole = usable[corners[0]] && usable[corners[1]] && usable[corners[2]];
        for (int corner = 0; corner < 3; corner++)
            mesh->triangles.triangles[triangle][corner] = from->first_vertex + corners[whole ? corner : 0];
        mesh->grid_of_triangle[triangle++] = index;
    }
    pail_arena_rewind(scratch, mark);
}

/* The shader sees the frame's own primitive, whose first pose is the proxy's. */
static void displace(PailRayGrid *kept, int count, const PailRayMeshBuild *build)
{
    pail_assert(count > 0 && count <= GRIDS_PER_TASK);
    PailGrid *grids[GRIDS_PER_TASK] = {NULL};
    const PailPrimitive *proxy = kept->grid->primitive;
    for (int i = 0; i < count; i++) {
        grids[i] = kept[i].grid;
        kept[i].undisplaced = g_memdup2(grids[i]->P, 3 * sizeof(float) * grids[i]->stride);
        grids[i]->primitive = build->primitive;
    }
    build->shaders->displace(build->shaders->user, grids, count);
    for (int i = 0; i < count; i++)
        grids[i]->primitive = proxy;
}

typedef struct {
    PailRayMesh *mesh;
    const PailRayMeshBuild *build;
} Triangulation;

static void triangulate_grids(void *user, int task, G_GNUC_UNUSED int thread)
{
    const Triangulation *triangulation = user;
    PailRayMesh *mesh = triangulation->mesh;
    int first = task * GRIDS_PER_TASK, count = MIN(GRIDS_PER_TASK, mesh->grid_count - first);
    if (mesh->displaced)
        displace(mesh->grids + first, count, triangulation->build);
    g_autoptr(PailArena) scratch = pail_arena_new();
    for (int i = first; i < first + count; i++)
        add_triangles(mesh, i, scratch);
}

static void triangulate(PailRayMesh *mesh, const PailRayMeshBuild *build)
{
    PailTriangleMesh *triangles = &mesh->triangles;
    *triangles = (PailTriangleMesh){.step_count = pail_motion_step_count(mesh->grids->grid->primitive)};
    for (PailRayGrid *kept = mesh->grids; kept < mesh->grids + mesh->grid_count; kept++) {
        kept->first_vertex = triangles->vertex_count;
        kept->first_triangle = triangles->triangle_count;
        triangles->vertex_count += kept->grid->vertex_count;
        for (int i = 0; i < 2 * kept->grid->face_count; i++)
            triangles->triangle_count += face_triangle(kept->grid->faces[i / 2], i % 2, (uint16_t[3]){0});
        mesh->trimmed |= kept->grid->source->keeps != NULL;
    }
    triangles->vertices = g_new0(PailVec3, (size_t)triangles->vertex_count * triangles->step_count + 1);
    triangles->triangles = g_malloc_n(triangles->triangle_count + 1, sizeof *triangles->triangles);
    mesh->grid_of_triangle = g_new(int, triangles->triangle_count);
    pail_pool_for(task_count(mesh->grid_count, GRIDS_PER_TASK), triangulate_grids,
                  &(Triangulation){mesh, build});
}

static size_t accelerate(PailRayMesh *mesh)
{
    void *shared = NULL;
    size_t bytes = 0;
    mesh->accelerator = pail_ray_cache_accelerator(mesh->cache, mesh->triangles.triangle_count, &shared);
    mesh->built = mesh->accelerator->build(shared, &mesh->triangles, pail_pool_for, &bytes);
    if (!mesh->built)
        pail_error(pail_ray_cache_settings(mesh->cache)->diagnostics, mesh->grids->grid->primitive->where,
                   "the accelerator failed to build; rays will miss a part of this primitive");
    return bytes;
}

/* ---- Strands */

static bool displace_strand(void *user, PailGrid *grid)
{
    const PailRayMeshBuild *build = ((const Triangulation *)user)->build;
    const PailPrimitive *proxy = grid->primitive;
    grid->primitive = build->primitive;
    build->shaders->displace(build->shaders->user, &grid, 1);
    grid->primitive = proxy;
    return !is_cancelled(build);
}

static void build_strands(PailRayMesh *mesh, const PailRayMeshBuild *build)
{
    mesh->strands = pail_strands_new(mesh->dicer, &mesh->proxy->primitive);
    if (mesh->displaced)
        pail_strands_displace(mesh->strands, mesh->dicer, displace_strand, &(Triangulation){mesh, build});
}

static size_t accelerate_strands(PailRayMesh *mesh)
{
    PailChordBvh *bvh = mesh->built = pail_strands_bvh_new(mesh->strands);
    mesh->accelerator = PAIL_KERNEL_CHOOSE(pail_chord_accelerator);
    return mesh->strands->bytes + (bvh ? bvh->bytes : 0);
}

/* ---- Children */

/* Divides the items among `share` children, a power of two, and orders them by child. */
static void divide_among_children(PailRayMesh *mesh, PailBvhItem *items, int first, int count, int share,
                                  PailBvhItem *bounds)
{
    if (share > 1 && count > 1) {
        int lower = pail_bvh_split_at_median(items + first, count);
        divide_among_children(mesh, items, first, lower, share / 2, bounds);
        divide_among_children(mesh, items, first + lower, count - lower, share / 2, bounds);
        return;
    }
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int i = first; i < first + count; i++)
        bound = pail_bound_union(bound, items[i].bound);
    bound = pail_bound_pad(bound, 1e-4f * pail_vec3_length(pail_bound_size(bound)));
    bounds[mesh->child_count] = (PailBvhItem){bound, mesh->child_count};
    pail_assert(mesh->child_count < (int)G_N_ELEMENTS(mesh->children));
    mesh->children[mesh->child_count++] =
        (PailRayMeshChild){.pieces = mesh->deferred + first, .piece_count = count};
}

static void defer(PailRayMesh *mesh, const GPtrArray *pieces, const PailRayMeshBuild *build)
{
    float margin =
        mesh->displaced ? build->shaders->displacement_bound(build->shaders->user, build->primitive) : 0;
    g_autofree PailBvhItem *items = g_new(PailBvhItem, pieces->len);
    int count = 0;
    for (guint i = 0; i < pieces->len; i++) {
        PailBound bound = pail_piece_bound(pieces->pdata[i]);
        if (!pail_bound_is_empty(bound))
            items[count++] = (PailBvhItem){pail_bvh_clamp_bound(pail_bound_pad(bound, margin)), (int)i};
    }
    if (count == 0)
        return;
    PailBvhItem bounds[PAIL_LANES];
    mesh->deferred = g_new(PailPiece *, count);
    divide_among_children(mesh, items, 0, count, PAIL_LANES, bounds);
    for (int i = 0; i < count; i++)
        mesh->deferred[i] = pieces->pdata[items[i].number];
    mesh->child_bounds = pail_bvh_new_for_boxes(bounds, mesh->child_count);
}

/* ---- The whole */

/* Returns the load at which the mesh stops refining. */
static guint begin_root(PailRayMesh *mesh, GPtrArray *queue, const PailRayMeshBuild *build)
{
    const PailTessellator *tessellator = build->tessellator;
    PailTessellation tessellation = pail_tessellation_choose(tessellator, build->primitive, build->traits);
    mesh->proxy = pail_ray_proxy_new(tessellator, build->primitive, &tessellation);
    mesh->sphere_radius = tessellation.sphere_radius;
    if (tessellation.dicing == PAIL_DICE_UNIFORM) {
        mesh->dicer = pail_ray_cache_uniform_dicer(mesh->cache);
    } else {
        mesh->view = g_atomic_rc_box_acquire(tessellator->view);
        mesh->dicer = mesh->displaced ? mesh->view->displaced : mesh->view->smooth;
    }
    if (pail_shape_has_strands(build->primitive->poses[0].shape)) {
        build_strands(mesh, build);
        return 0;
    }
    g_autoptr(PailArena) scratch = pail_arena_new();
    PailPiece *whole = pail_piece_new(mesh->dicer, &mesh->proxy->primitive, scratch);
    if (whole) {
        g_ptr_array_add(mesh->pieces, whole);
        g_ptr_array_add(queue, whole);
    }
    return tessellation.as_is ? G_MAXUINT : MAX_LOAD;
}

static float find_inner_radius(const PailRayMesh *mesh)
{
    const float *numbers = mesh->proxy->poses[0].shape->quadric;
    float radius = numbers[0], z_min = numbers[1], z_max = numbers[2], degrees = numbers[3];
    if (!(radius > 0 && z_min <= -radius && z_max >= radius && degrees >= 360) || mesh->child_bounds ||
        !mesh->built)
        return 0;
    const PailTriangleMesh *triangles = &mesh->triangles;
    float least = mesh->sphere_radius;
    for (int i = 0; i < triangles->triangle_count; i++) {
        /* No point of a triangle is nearer than its nearest corner is along any one direction. */
        PailVec3 corners[3], middle = {0};
        for (int corner = 0; corner < 3; corner++)
            middle =
                pail_vec3_add(middle, corners[corner] = triangles->vertices[triangles->triangles[i][corner]]);
        for (int corner = 0; corner < 3; corner++)
            least = pail_min(pail_vec3_dot(corners[corner], pail_vec3_normalize(middle)), least);
    }
    return pail_max(least, 0);
}

static size_t count_bytes(const PailRayMesh *mesh)
{
    const PailTriangleMesh *triangles = &mesh->triangles;
    size_t bytes = sizeof(PailVec3) * triangles->vertex_count * triangles->step_count +
                   (sizeof *triangles->triangles + sizeof(int)) * triangles->triangle_count +
                   (mesh->proxy ? sizeof *mesh->proxy : 0);
    for (int i = 0; i < mesh->grid_count; i++) {
        const PailGrid *grid = mesh->grids[i].grid;
        bytes += sizeof(PailRayGrid) + grid->bytes + (mesh->displaced ? 3 * sizeof(float) * grid->stride : 0);
    }
    for (guint i = 0; i < mesh->pieces->len; i++)
        bytes += pail_piece_bytes(mesh->pieces->pdata[i]);
    return bytes;
}

bool pail_ray_mesh_build(PailRayMesh *mesh, const PailRayMeshChild *child, const PailRayMeshBuild *build)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    mesh->cache = build->tessellator->cache;
    mesh->displaced = build->traits->displaced;
    mesh->pieces = g_ptr_array_new();
    guint most_load = child ? MAX_LOAD : begin_root(mesh, queue, build);
    if (child) {
        mesh->dicer = ((const PailRayMesh *)mesh->resident.parent)->dicer;
        for (int i = 0; i < child->piece_count; i++)
            g_ptr_array_add(queue, child->pieces[i]);
    }
    dice(mesh, queue, most_load, build);
    defer(mesh, queue, build);
    if (mesh->grid_count > 0 && !is_cancelled(build))
        triangulate(mesh, build);
    /* Cancelling also cuts a displacement shader short. */
    if (is_cancelled(build)) {
        clear_mesh(mesh->cache, &mesh->resident);
        return false;
    }
    size_t bytes = mesh->strands                                                ? accelerate_strands(mesh)
                   : mesh->grid_count > 0 && mesh->triangles.triangle_count > 0 ? accelerate(mesh)
                                                                                : 0;
    if (mesh->sphere_radius > 0)
        mesh->inner_radius = find_inner_radius(mesh);
    pail_resident_add_bytes(mesh->cache, &mesh->resident, bytes + count_bytes(mesh));
    return true;
}

/* ---- Values for hits */

const float *pail_ray_grid_variable(PailRayMesh *mesh, PailRayGrid *grid, PailGridVariable which)
{
    float *known = atomic_load(&grid->variables[which]);
    if (known)
        return known;
    size_t count = (size_t)pail_grid_variable_width(which) * grid->grid->stride;
    float *channels = g_aligned_alloc(count, sizeof(float), sizeof(PailWide));
    grid->grid->source->variable(grid->grid, which, channels);
    if (!atomic_compare_exchange_strong(&grid->variables[which], &known, channels)) {
        g_aligned_free(channels);
        return known;
    }
    pail_resident_add_bytes(mesh->cache, &mesh->resident, count * sizeof(float));
    return channels;
}

/* Two threads may both add the same primvar, which is harmless. */
const float *pail_ray_grid_primvar(PailRayMesh *mesh, PailRayGrid *grid, const PailValue *primvar)
{
    for (const KeptPrimvar *kept = atomic_load(&grid->primvars); kept; kept = kept->next)
        if (kept->primvar == primvar)
            return kept->channels;
    size_t bytes = sizeof(KeptPrimvar) + sizeof(float) * pail_value_width(primvar) * grid->grid->stride;
    KeptPrimvar *kept = g_malloc(bytes);
    kept->primvar = primvar;
    grid->grid->source->primvar(grid->grid, primvar, kept->channels);
    do
        kept->next = atomic_load(&grid->primvars);
    while (!atomic_compare_exchange_weak(&grid->primvars, &kept->next, kept));
    pail_resident_add_bytes(mesh->cache, &mesh->resident, bytes);
    return kept->channels;
}

static void map_corners(const PailGrid *grid, const float *channel, const uint16_t vertices[3],
                        float mapping[3])
{
    for (int corner = 0; corner < 3; corner++) {
        int point = pail_grid_vertex_point(grid, vertices[corner]);
        mapping[corner] = channel[point] - (corner > 0 ? mapping[0] : 0);
    }
}

const PailTriangleMapping *pail_ray_mesh_mappings(PailRayMesh *mesh)
{
    PailTriangleMapping *known = atomic_load(&mesh->mappings);
    if (G_LIKELY(known))
        return known;
    int count = mesh->triangles.triangle_count;
    PailTriangleMapping *mappings = g_new(PailTriangleMapping, count);
    for (int triangle = 0; triangle < count; triangle++) {
        uint16_t vertices[3];
        PailRayGrid *grid = pail_ray_mesh_triangle(mesh, triangle, vertices);
        map_corners(grid->grid, pail_ray_grid_variable(mesh, grid, PAIL_GRID_S), vertices,
                    mappings[triangle].s);
        map_corners(grid->grid, pail_ray_grid_variable(mesh, grid, PAIL_GRID_T), vertices,
                    mappings[triangle].t);
    }
    if (!atomic_compare_exchange_strong(&mesh->mappings, &known, mappings)) {
        g_free(mappings);
        return known;
    }
    pail_resident_add_bytes(mesh->cache, &mesh->resident, count * sizeof *mappings);
    return mappings;
}
