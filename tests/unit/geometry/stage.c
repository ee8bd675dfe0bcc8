/* The fixture of the geometry tests. */
#include "stage.h"
#include "base/strings.h"

#include <string.h>

static void collect(void *user, const PailDiagnostic *diagnostic)
{
    g_string_append_printf(user, "%s\n", diagnostic->message);
}

Stage *stage_new(PailShapeKind kind)
{
    Stage *stage = g_new0(Stage, 1);
    stage->camera = (PailCamera){
        .width = 200,
        .height = 200,
        .perspective = true,
        .near_clip = 1e-10f,
        .far_clip = 1e38f,
        .camera_to_raster = {{{250, 0, 0, 0}, {0, -250, 0, 0}, {100, 100, 1, 1}, {0, 0, -1e-10f, 0}}},
    };
    stage->attributes = (PailAttributes){.shading_rate = 1, .texture_corners = {0, 0, 1, 0, 0, 1, 1, 1}};
    stage->shape = (PailShape){.kind = kind, .primvars = {stage->primvars, 0}};
    PailMatrix turn = pail_matrix_rotation(1.1f, pail_vec3_normalize(pail_vec3(0.8f, 0.5f, 0.3f)));
    PailMatrix move = pail_matrix_translation(pail_vec3(0.31f, -0.17f, 6));
    stage->poses[0] =
        (PailPose){.object_to_camera = pail_matrix_multiply(&turn, &move), .shape = &stage->shape};
    stage->primitive =
        (PailPrimitive){.attributes = &stage->attributes, .poses = stage->poses, .pose_count = 1};
    stage->messages = g_string_new(NULL);
    stage->diagnostics = pail_diagnostics_new(collect, stage->messages);
    stage->pieces = g_ptr_array_new();
    stage->grids = g_ptr_array_new_with_free_func((GDestroyNotify)pail_grid_free);
    return stage;
}

void stage_free(Stage *stage)
{
    g_ptr_array_unref(stage->grids);
    for (guint i = stage->pieces->len; i > 0; i--)
        pail_piece_free(stage->pieces->pdata[i - 1]);
    g_ptr_array_unref(stage->pieces);
    pail_dicer_free(stage->dicer);
    pail_diagnostics_free(stage->diagnostics);
    g_string_free(stage->messages, TRUE);
    g_free(stage->folders[0]);
    g_free(stage);
}

const PailValue *stage_add(Stage *stage, const char *name, PailClass storage, PailType type, int count,
                           const float *floats)
{
    PailValue *value = &stage->primvars[stage->shape.primvars.count++];
    *value = (PailValue){pail_intern(name), storage, type, 0, count, floats, NULL};
    if (name[0] == 'P')
        stage->shape.position = value;
    return value;
}

static PailVec3 point_of(const PailGrid *grid, int index)
{
    return pail_vec3_get(grid->P, grid->stride, index);
}

static void check_grid(Stage *stage, const PailGrid *grid, PailBound bound, bool faces_away,
                       PailArena *scratch)
{
    float channels[3 * PAIL_GRID_MAX_POINTS];
    g_assert_cmpint(grid->count, <=, PAIL_GRID_MAX_POINTS);
    for (int pose = 0; pose < stage->primitive.pose_count; pose++) {
        pail_grid_pose(grid, pose, scratch, channels);
        for (int i = 0; i < grid->stride; i++) {
            PailVec3 p = pail_vec3_get(channels, grid->stride, i);
            g_assert_false(pail_bound_is_empty((PailBound){bound.min, p}));
            g_assert_false(pail_bound_is_empty((PailBound){p, bound.max}));
        }
    }
    if (!faces_away)
        return;
    stage->faces_culled += grid->face_count;
    grid->source->variable(grid, PAIL_GRID_NG, channels);
    /* At a cusp a tangent vanishes, and the normal may point anywhere. */
    float tangents[2][3 * PAIL_GRID_MAX_POINTS];
    grid->source->variable(grid, PAIL_GRID_DPDU, tangents[0]);
    grid->source->variable(grid, PAIL_GRID_DPDV, tangents[1]);
    for (int i = 0; i < grid->count; i++) {
        float area = pail_vec3_length(pail_vec3_cross(pail_vec3_get(tangents[0], grid->stride, i),
                                                      pail_vec3_get(tangents[1], grid->stride, i)));
        g_assert_cmpfloat(area * pail_vec3_dot(pail_vec3_get(channels, grid->stride, i), point_of(grid, i)),
                          >, -1e-9);
    }
}

static void descend(Stage *stage, PailPiece *piece, PailBound bound, bool faces_away, PailArena *scratch)
{
    PailBound own = pail_piece_bound(piece);
    bound = (PailBound){pail_vec3_max(bound.min, own.min), pail_vec3_min(bound.max, own.max)};
    faces_away |= pail_piece_faces_away(stage->dicer, piece);
    g_ptr_array_add(stage->pieces, piece);
    PailRefinement result;
    pail_piece_refine(stage->dicer, piece, scratch, &result);
    for (int i = 0; i < result.child_count; i++)
        descend(stage, result.children[i], bound, faces_away, scratch);
    if (!result.grid)
        return;
    g_ptr_array_add(stage->grids, result.grid);
    stage->points += result.grid->count;
    stage->faces += result.grid->face_count;
    check_grid(stage, result.grid, bound, faces_away, scratch);
}

void stage_start(Stage *stage)
{
    stage->folders[0] = g_test_build_filename(G_TEST_BUILT, "plugins", "subdiv", NULL);
    stage->dicer = pail_dicer_new(&(PailDicerSettings){.camera = &stage->camera,
                                                       .rate_scale = 1,
                                                       .for_rays = stage->for_rays,
                                                       .plugin_folders = (const char *const *)stage->folders,
                                                       .diagnostics = stage->diagnostics});
}

void stage_dice(Stage *stage)
{
    g_autoptr(PailArena) scratch = pail_arena_new();
    stage_start(stage);
    PailPiece *piece = pail_piece_new(stage->dicer, &stage->primitive, scratch);
    if (piece)
        descend(stage, piece, pail_primitive_bound(NULL, &stage->primitive), false, scratch);
}

static void read_grid(const Stage *stage, const PailGrid *grid, StagePoint *points)
{
    float channels[PAIL_GRID_VARIABLE_COUNT + 1][3 * PAIL_GRID_MAX_POINTS];
    for (int which = 0; which < PAIL_GRID_VARIABLE_COUNT; which++)
        grid->source->variable(grid, which, channels[which]);
    float *values = memset(channels[PAIL_GRID_VARIABLE_COUNT], 0, sizeof channels[0]);
    const PailValue *primvar = pail_values_find(stage->shape.primvars, pail_intern("value"));
    if (primvar)
        grid->source->primvar(grid, primvar, values);

    PailMatrix to_object;
    pail_matrix_invert(&stage->poses[0].object_to_camera, &to_object);
    for (int i = 0; i < grid->count; i++) {
        points[i] = (StagePoint){
            pail_matrix_point(&to_object, point_of(grid, i)),
            pail_vec3_normalize(
                pail_matrix_vector(&to_object, pail_vec3_get(channels[PAIL_GRID_N], grid->stride, i))),
            pail_matrix_vector(&to_object, pail_vec3_get(channels[PAIL_GRID_DPDU], grid->stride, i)),
            pail_matrix_vector(&to_object, pail_vec3_get(channels[PAIL_GRID_DPDV], grid->stride, i)),
            channels[PAIL_GRID_U][i],
            channels[PAIL_GRID_V][i],
            channels[PAIL_GRID_S][i],
            channels[PAIL_GRID_T][i],
            pail_vec3_get(values, grid->stride, i),
        };
    }
}

StagePoint *stage_points(const Stage *stage)
{
    g_assert_cmpint(stage->points, >, 0);
    StagePoint *points = g_new(StagePoint, stage->points);
    StagePoint *next = points;
    for (guint i = 0; i < stage->grids->len; i++) {
        const PailGrid *grid = stage->grids->pdata[i];
        read_grid(stage, grid, next);
        next += grid->count;
    }
    return points;
}

typedef struct {
    uint32_t ends[2][3];
    int direction;
} Edge;

static int compare_edges(const void *a, const void *b)
{
    return memcmp(((const Edge *)a)->ends, ((const Edge *)b)->ends, sizeof((Edge *)0)->ends);
}

static void add_edge(GArray *edges, PailVec3 from, PailVec3 to)
{
    uint32_t bits[2][3];
    memcpy(bits[0], &from, sizeof from);
    memcpy(bits[1], &to, sizeof to);
    int order = memcmp(bits[0], bits[1], sizeof bits[0]);
    Edge edge = {.direction = (order > 0) - (order < 0)};
    memcpy(edge.ends[0], bits[order > 0], sizeof bits[0]);
    memcpy(edge.ends[1], bits[order <= 0], sizeof bits[0]);
    g_array_append_val(edges, edge);
}

int stage_open_edges(const Stage *stage)
{
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    for (guint i = 0; i < stage->grids->len; i++) {
        const PailGrid *grid = stage->grids->pdata[i];
        for (const PailFace *face = grid->faces; face < grid->faces + grid->face_count; face++)
            for (int k = 0; k < 4; k++)
                add_edge(edges, point_of(grid, face->corners[k]), point_of(grid, face->corners[(k + 1) % 4]));
    }
    g_array_sort(edges, compare_edges);
    const Edge *all = (const Edge *)edges->data;
    int open = 0;
    int balance = 0;
    for (guint i = 0; i < edges->len; i++) {
        balance += all[i].direction;
        if (i + 1 == edges->len || compare_edges(&all[i], &all[i + 1]) != 0) {
            open += balance != 0;
            balance = 0;
        }
    }
    return open;
}

static double triangle_area(const PailGrid *grid, const uint16_t corners[3])
{
    const float middle[3] = {1 / 3.0f, 1 / 3.0f, 1 / 3.0f};
    if (grid->source->keeps && !grid->source->keeps(grid, corners, middle))
        return 0;
    PailVec3 first = point_of(grid, corners[0]);
    return pail_vec3_length(pail_vec3_cross(pail_vec3_sub(point_of(grid, corners[1]), first),
                                            pail_vec3_sub(point_of(grid, corners[2]), first))) /
           2;
}

double stage_area(const Stage *stage)
{
    double area = 0;
    for (guint i = 0; i < stage->grids->len; i++) {
        const PailGrid *grid = stage->grids->pdata[i];
        for (const PailFace *face = grid->faces; face < grid->faces + grid->face_count; face++) {
            const uint16_t second[3] = {face->corners[0], face->corners[2], face->corners[3]};
            area += triangle_area(grid, face->corners) + triangle_area(grid, second);
        }
    }
    return area;
}
