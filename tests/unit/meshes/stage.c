/* Dices a primitive for a test, and gathers what all such tests ask about. */
#include "stage.h"
#include "base/strings.h"

#include <string.h>

typedef struct {
    Stage *stage;
    PailDicer *dicer;
    PailArena *scratch;
    GHashTable *open_edges; /* GBytes of two points, to how many edges run that way unmatched */
} Walk;

void stage_init(Stage *stage, PailShapeKind kind, bool perspective)
{
    static const PailMatrix flat = {{{100, 0, 0, 0}, {0, -100, 0, 0}, {0, 0, 1, 0}, {100, 100, 0, 1}}};
    static const PailMatrix deep = {{{100, 0, 0, 0}, {0, -100, 0, 0}, {100, 100, 1, 1}, {0, 0, -0.01f, 0}}};
    *stage = (Stage){
        .camera = {.width = 200,
                   .height = 200,
                   .perspective = perspective,
                   .near_clip = 0.01f,
                   .far_clip = 1000,
                   .camera_to_raster = perspective ? deep : flat},
        .attributes = {.color = {1, 1, 1}, .opacity = {1, 1, 1}, .shading_rate = 1, .sides = 2},
        .shape = {.kind = kind, .primvars = {stage->primvars, 0}},
        .poses = {{.object_to_camera = PAIL_MATRIX_IDENTITY, .shape = &stage->shape}},
        .primitive = {.attributes = &stage->attributes, .poses = stage->poses, .pose_count = 1},
    };
}

PailValue *stage_add_primvar(Stage *stage, const char *name, PailClass storage, PailType type, int count,
                             const float *floats)
{
    PailValue *primvar = &stage->primvars[stage->shape.primvars.count++];
    *primvar = (PailValue){pail_intern(name), storage, type, .count = count, .floats = floats};
    if (strcmp(name, "P") == 0)
        stage->shape.position = primvar;
    return primvar;
}

void stage_move(Stage *stage, PailMatrix object_to_camera)
{
    stage->poses[1] = (PailPose){.time = 1, .object_to_camera = object_to_camera, .shape = &stage->shape};
    stage->primitive.pose_count = 2;
}

Channels grid_variable(const PailGrid *grid, PailGridVariable which)
{
    Channels values;
    grid->source->variable(grid, which, values.channels);
    return values;
}

Channels grid_primvar(const PailGrid *grid, const PailValue *primvar)
{
    Channels values;
    grid->source->primvar(grid, primvar, values.channels);
    return values;
}

Channels grid_tangents(const PailGrid *grid, int axis)
{
    Channels values;
    for (int channel = 0; channel < 3 * grid->stride; channel += grid->stride)
        grid->source->derivative(grid, axis, grid->P + channel, values.channels + channel);
    return values;
}

static PailVec3 vertex_at(const PailGrid *grid, const float *points, int vertex)
{
    g_assert_cmpint(vertex, <, grid->vertex_points ? grid->vertex_count : grid->count);
    if (!grid->vertex_points)
        return pail_vec3_get(points, grid->stride, vertex);
    return pail_vec3_add(pail_vec3_get(points, grid->stride, grid->vertex_points[vertex]),
                         grid->vertex_offsets[vertex]);
}

static void note_edge(Walk *walk, PailVec3 from, PailVec3 to)
{
    /* Adding 0 makes -0 and 0 the same bytes. */
    PailVec3 zero = {0}, ends[2] = {pail_vec3_add(from, zero), pail_vec3_add(to, zero)};
    g_autoptr(GBytes) forth = g_bytes_new(ends, sizeof ends);
    g_autoptr(GBytes) back = g_bytes_new((PailVec3[]){ends[1], ends[0]}, sizeof ends);
    int matches = GPOINTER_TO_INT(g_hash_table_lookup(walk->open_edges, back));
    int count = matches ? matches - 1 : GPOINTER_TO_INT(g_hash_table_lookup(walk->open_edges, forth)) + 1;
    g_hash_table_insert(walk->open_edges, g_bytes_ref(matches ? back : forth), GINT_TO_POINTER(count));
}

static void visit_faces(Walk *walk, const PailGrid *grid, const float *last_pose)
{
    Channels normals = grid_variable(grid, PAIL_GRID_NG);
    double agreement = 0;
    for (const PailFace *face = grid->faces; face < grid->faces + grid->face_count; face++) {
        PailVec3 corners[4];
        for (int i = 0; i < 4; i++) {
            corners[i] = vertex_at(grid, grid->P, face->corners[i]);
            walk->stage->bound = pail_bound_add(walk->stage->bound, corners[i]);
            note_edge(walk, vertex_at(grid, last_pose, face->corners[i]),
                      vertex_at(grid, last_pose, face->corners[(i + 1) % 4]));
        }
        int point = grid->vertex_points ? grid->vertex_points[face->corners[0]] : face->corners[0];
        for (int i = 1; i < 3; i++) {
            PailVec3 normal = pail_vec3_cross(pail_vec3_sub(corners[i], corners[0]),
                                              pail_vec3_sub(corners[i + 1], corners[0]));
            walk->stage->area += pail_vec3_length(normal) / 2;
            agreement += pail_vec3_dot(normal, pail_vec3_get(normals.channels, grid->stride, point));
        }
    }
    g_assert_cmpfloat(agreement, >=, 0);
}

static void visit_grid(Walk *walk, const PailGrid *grid, PailBound bound)
{
    Stage *stage = walk->stage;
    g_assert_cmpint(grid->count, <=, PAIL_GRID_MAX_POINTS);
    g_assert_cmpint(grid->vertex_count, <=, PAIL_GRID_MAX_VERTICES);
    g_assert_cmpint(grid->face_count, <=, PAIL_GRID_MAX_FACES);
    Channels points;
    for (int pose = 0; pose < stage->primitive.pose_count; pose++) {
        pail_grid_pose(grid, pose, walk->scratch, points.channels);
        for (int i = 0; i < grid->vertex_count; i++) {
            PailVec3 vertex = vertex_at(grid, points.channels, i);
            assert_near_vector(vertex, pail_vec3_min(pail_vec3_max(vertex, bound.min), bound.max), 1e-6);
        }
    }
    visit_faces(walk, grid, points.channels);
    stage->grid_count++;
    stage->point_count += grid->count;
    stage->face_count += grid->face_count;
    if (stage->check)
        stage->check(stage, grid);
}

/* `bound` is what all of the piece's ancestors have in common. */
static void visit_piece(Walk *walk, PailPiece *piece, PailBound bound)
{
    PailBound own = pail_piece_bound(piece);
    bound = (PailBound){pail_vec3_max(bound.min, own.min), pail_vec3_min(bound.max, own.max)};
    PailRefinement result;
    pail_piece_refine(walk->dicer, piece, walk->scratch, &result);
    if (result.grid) {
        visit_grid(walk, result.grid, bound);
        pail_grid_free(result.grid);
    }
    for (int i = 0; i < result.child_count; i++)
        visit_piece(walk, result.children[i], bound);
    pail_piece_free(piece);
}

static void count_message(void *user, const PailDiagnostic *diagnostic)
{
    Stage *stage = user;
    stage->error_count += diagnostic->severity == PAIL_SEVERITY_ERROR;
    stage->warning_count += diagnostic->severity == PAIL_SEVERITY_WARNING;
}

static void add_open_length(void *edge, void *count, void *user)
{
    const PailVec3 *ends = g_bytes_get_data(edge, NULL);
    ((Stage *)user)->open_length +=
        GPOINTER_TO_INT(count) * (double)pail_vec3_length(pail_vec3_sub(ends[0], ends[1]));
}

void stage_dice(Stage *stage)
{
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(count_message, stage);
    g_autoptr(PailArena) scratch = pail_arena_new();
    g_autoptr(GHashTable) edges =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    PailDicerSettings settings = {
        .camera = &stage->camera, .rate_scale = 1, .for_rays = stage->for_rays, .diagnostics = diagnostics};
    Walk walk = {stage, pail_dicer_new(&settings), scratch, edges};
    stage->grid_count = stage->point_count = stage->face_count = stage->warning_count = stage->error_count =
        0;
    stage->area = stage->open_length = 0;
    stage->bound = PAIL_BOUND_EMPTY;

    PailPiece *piece = pail_piece_new(walk.dicer, &stage->primitive, scratch);
    if (piece)
        visit_piece(&walk, piece, pail_primitive_bound(NULL, &stage->primitive));
    g_hash_table_foreach(edges, add_open_length, stage);
    pail_dicer_free(walk.dicer);
}
