/* Rays through solids, against plain tests of whether a point is inside. */
#define PAIL_ISA baseline

#include "light2d/cast.h"
#include "light2d/outline.h"
#include "recording.h"

typedef enum { CIRCLE, BOX, CAPSULE, POLYGON, HALFPLANE, UNION, INTERSECTION, DIFFERENCE } Kind;

enum { CORNERS = 7, MAX_PARTS = 4, MAX_NODES = 400 };

typedef struct {
    Kind kind;
    Light2dPoint points[CORNERS];
    double radius, degrees;
    int parts[MAX_PARTS], part_count;
} Node;

typedef struct {
    Node nodes[MAX_NODES];
    int count;
    GString *text;
    GRand *random;
} Tree;

/* ---- The reference */

static bool polygon_contains(const Node *node, Light2dPoint point)
{
    bool inside = false;
    for (int i = 0; i < CORNERS; i++) {
        Light2dPoint a = node->points[i], b = node->points[(i + 1) % CORNERS];
        if ((a.y > point.y) != (b.y > point.y))
            inside ^= point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y);
    }
    return inside;
}

static bool contains(const Tree *tree, int index, Light2dPoint point)
{
    const Node *node = &tree->nodes[index];
    Light2dPoint first = node->points[0], second = node->points[1];
    double x = point.x - first.x, y = point.y - first.y, angle = node->degrees * G_PI / 180;
    switch (node->kind) {
    case CIRCLE:
        return hypot(x, y) < node->radius;
    case BOX:
        return fabs(x * cos(angle) + y * sin(angle)) < node->radius &&
               fabs(y * cos(angle) - x * sin(angle)) < node->radius / 2;
    case CAPSULE: {
        double axis_x = second.x - first.x, axis_y = second.y - first.y;
        double share = CLAMP((x * axis_x + y * axis_y) / (axis_x * axis_x + axis_y * axis_y), 0, 1);
        return hypot(x - share * axis_x, y - share * axis_y) < node->radius / 3;
    }
    case POLYGON:
        return polygon_contains(node, point);
    case HALFPLANE:
        return x * second.x + y * second.y < 0;
    default:
        break;
    }
    bool inside = contains(tree, node->parts[0], point);
    for (int i = 1; i < node->part_count; i++) {
        bool in_part = contains(tree, node->parts[i], point);
        inside = node->kind == UNION ? inside || in_part : inside && in_part == (node->kind == INTERSECTION);
    }
    return inside;
}

/* ---- Random trees */

static Light2dPoint random_point(GRand *random)
{
    double x = g_rand_double_range(random, -1, 1);
    return (Light2dPoint){x, g_rand_double_range(random, -1, 1)};
}

static void write_node(GString *text, const Node *node, int index)
{
    static const char *const names[] = {"circle",    "box",   "capsule",      "polygon",
                                        "halfplane", "union", "intersection", "difference"};
    Light2dPoint a = node->points[0], b = node->points[1];
    g_string_append_printf(text, "\n[%s %d]\n", names[node->kind], index);
    if (node->kind == CIRCLE)
        g_string_append_printf(text, "center=%.17g;%.17g\nradius=%.17g", a.x, a.y, node->radius);
    else if (node->kind == BOX)
        g_string_append_printf(text, "center=%.17g;%.17g\nsize=%.17g;%.17g\nangle=%.17g", a.x, a.y,
                               2 * node->radius, node->radius, node->degrees);
    else if (node->kind == CAPSULE)
        g_string_append_printf(text, "from=%.17g;%.17g\nto=%.17g;%.17g\nradius=%.17g", a.x, a.y, b.x, b.y,
                               node->radius / 3);
    else if (node->kind == HALFPLANE)
        g_string_append_printf(text, "point=%.17g;%.17g\nnormal=%.17g;%.17g", a.x, a.y, b.x, b.y);
    else
        g_string_append(text, node->kind == POLYGON ? "points=" : "of=");
    for (int i = 0; i < CORNERS && node->kind == POLYGON; i++)
        g_string_append_printf(text, "%.17g;%.17g;", node->points[i].x, node->points[i].y);
    for (int i = 0; i < node->part_count; i++)
        g_string_append_printf(text, "%d;", node->parts[i]);
}

static int grow(Tree *tree, int depth)
{
    GRand *random = tree->random;
    int index = tree->count++;
    Node *node = &tree->nodes[index];
    bool is_leaf = depth == 0 || (index > 0 && g_rand_int_range(random, 0, 4) == 0);
    node->kind =
        is_leaf ? g_rand_int_range(random, CIRCLE, UNION) : g_rand_int_range(random, UNION, DIFFERENCE + 1);
    for (int i = 0; i < CORNERS; i++)
        node->points[i] = random_point(random);
    node->radius = g_rand_double_range(random, 0.2, 1.2);
    node->degrees = g_rand_double_range(random, -180, 180);
    node->part_count = is_leaf ? 0 : g_rand_int_range(random, 2, node->kind == UNION ? MAX_PARTS + 1 : 3);
    for (int i = 0; i < node->part_count; i++)
        node->parts[i] = grow(tree, depth - 1);
    write_node(tree->text, node, index);
    return index;
}

/* ---- Casting */

typedef struct {
    Rays rays;
    Hits hits;
    Normals normals;
} Shot;

static Light2dScene *parse(const char *shapes)
{
    g_autoptr(Recording) recording = recording_new();
    g_autofree char *text = g_strconcat("[scene]\nwindow=-1;1;-1;1\n", shapes, NULL);
    Light2dScene *scene = recording_parse(recording, text);
    g_assert_cmpstr(recording->messages->str, ==, "");
    return scene;
}

static void shoot(const Light2dScene *scene, Shot *shot)
{
    Span *scratch = g_aligned_alloc(scene->span_capacity, sizeof(Span), sizeof(Span));
    shot->rays.active = pail_wide_int(-1);
    light2d_cast(scene, &shot->rays, 100, scratch, &shot->hits);
    shot->normals = light2d_hit_normals(scene, &shot->rays, &shot->hits);
    g_aligned_free(scratch);
}

static void aim_at_random(Shot *shot, GRand *random)
{
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        Light2dPoint origin = random_point(random);
        double angle = g_rand_double_range(random, 0, 2 * G_PI);
        shot->rays.origin.x[lane] = origin.x;
        shot->rays.origin.y[lane] = origin.y;
        shot->rays.direction.x[lane] = cos(angle);
        shot->rays.direction.y[lane] = sin(angle);
    }
}

static Light2dPoint point_on(const Rays *rays, int lane, double distance)
{
    return (Light2dPoint){rays->origin.x[lane] + distance * rays->direction.x[lane],
                          rays->origin.y[lane] + distance * rays->direction.y[lane]};
}

/* Nothing changes before the hit, and the normal leads from inside to outside. */
static void check_lane(const Tree *tree, const Shot *shot, int lane)
{
    bool inside = shot->hits.medium[lane] != LIGHT2D_AIR;
    double distance = shot->hits.crossing.distance[lane];
    for (int step = 0; step < 32; step++)
        g_assert_true(contains(tree, 0, point_on(&shot->rays, lane, MIN(distance, 4) * step / 32)) == inside);
    if (shot->hits.solid[lane] == LIGHT2D_AIR)
        return;
    g_assert_true((shot->hits.entering[lane] != 0) != inside);
    Light2dPoint hit = point_on(&shot->rays, lane, distance);
    double x = shot->normals.outward.x[lane] * shot->normals.error[lane];
    double y = shot->normals.outward.y[lane] * shot->normals.error[lane];
    g_assert_true(contains(tree, 0, (Light2dPoint){hit.x - x, hit.y - y}));
    g_assert_false(contains(tree, 0, (Light2dPoint){hit.x + x, hit.y + y}));
}

static void test_random_trees(void)
{
    int hit_count = 0, inside_count = 0;
    for (int seed = 0; seed < 400; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(NULL);
        g_autofree Tree *tree = g_new(Tree, 1);
        *tree = (Tree){.text = text, .random = random};
        grow(tree, seed % 5);
        g_string_append(text, "\nior=1.5"); /* the root comes last */
        g_autoptr(Light2dScene) scene = parse(text->str);
        for (int packet = 0; packet < 8; packet++) {
            Shot shot;
            aim_at_random(&shot, random);
            shoot(scene, &shot);
            for (int lane = 0; lane < PAIL_LANES; lane++) {
                check_lane(tree, &shot, lane);
                if (!light2d_outline_is_near(scene, point_on(&shot.rays, lane, 0), 0.1))
                    g_assert_cmpfloat(shot.hits.crossing.distance[lane], >, 0.1);
                hit_count += shot.hits.solid[lane] != LIGHT2D_AIR;
                inside_count += shot.hits.medium[lane] != LIGHT2D_AIR;
            }
        }
    }
    g_assert_cmpint(hit_count, >, 8000);
    g_assert_cmpint(inside_count, >, 4000);
}

static void test_difference_leaves_two_pieces(void)
{
    g_autoptr(Light2dScene) scene = parse("[difference ring]\nof=a;b\n[circle a]\ncenter=0;0\nradius=2\n"
                                          "[circle b]\ncenter=0;0\nradius=1\n");
    Shot shot = {.rays = {.origin.x = {-3, -1.5f, 0, 1.5f, 3}, .direction.x = pail_wide(1)}};
    shoot(scene, &shot);
    static const float distances[] = {1, 0.5f, 1, 0.5f}, normals[] = {-1, 1, -1, 1};
    for (int lane = 0; lane < 4; lane++) {
        g_assert_cmpfloat(shot.hits.crossing.distance[lane], ==, distances[lane]);
        g_assert_cmpfloat(shot.normals.outward.x[lane], ==, normals[lane]);
        g_assert_cmpint(shot.hits.medium[lane], ==, lane % 2);
    }
    g_assert_cmpint(shot.hits.solid[4], ==, LIGHT2D_AIR);
}

/* Rays from afar along the top of a shape, and through two corners of the diamond. */
static void test_grazing(void)
{
    static const char *const shapes[] = {
        "[circle a]\ncenter=0;0\nradius=1\n",
        "[box a]\ncenter=0;0\nsize=2\n",
        "[capsule a]\nfrom=-1;0\nto=1;0\nradius=1\n",
        "[polygon a]\npoints=-1;0;0;1;1;0;0;-1\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(Light2dScene) scene = parse(shapes[i]);
        Shot shot = {
            .rays = {.origin = {pail_wide(-50), {1.00001f, 1, 0.99999f, 0}}, .direction.x = pail_wide(1)}};
        shoot(scene, &shot);
        g_assert_false(pail_mask_any(pail_wide_less_int(pail_wide_int(LIGHT2D_AIR), shot.hits.medium)));
        g_assert_cmpint(shot.hits.solid[0], ==, LIGHT2D_AIR);
        g_assert_cmpfloat(shot.hits.crossing.distance[1], >=, 48.999);
        g_assert_cmpint(shot.hits.solid[2], !=, LIGHT2D_AIR);
        g_assert_cmpfloat(shot.hits.crossing.distance[3], ==, i == 2 ? 48 : 49);
    }
}

static double distance_to_circle(const Rays *rays, int lane, Light2dPoint center, double radius)
{
    double x = center.x - rays->origin.x[lane], y = center.y - rays->origin.y[lane];
    double middle = x * rays->direction.x[lane] + y * rays->direction.y[lane];
    double aside = x * rays->direction.y[lane] - y * rays->direction.x[lane];
    if (fabs(aside) >= radius)
        return INFINITY;
    double half = sqrt(radius * radius - aside * aside);
    return middle > half ? middle - half : middle > -half ? middle + half : INFINITY;
}

/* `whole` makes the circles parts of one solid, and has the same boundaries. */
static void test_bvh(const void *whole)
{
    enum { SIDE = 30 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(whole);
    Light2dPoint centers[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE && whole; i++)
        g_string_append_printf(text, "%d;", i);
    for (int i = 0; i < SIDE * SIDE; i++) {
        Light2dPoint jitter = random_point(random);
        div_t cell = div(i, SIDE);
        centers[i] = (Light2dPoint){(cell.rem + jitter.x / 4) / 15 - 1, (cell.quot + jitter.y / 4) / 15 - 1};
        g_string_append_printf(text, "\n[circle %d]\ncenter=%.17g;%.17g\nradius=0.01", i, centers[i].x,
                               centers[i].y);
    }
    g_autoptr(Light2dScene) scene = parse(text->str);
    for (int packet = 0; packet < 50; packet++) {
        Shot shot;
        aim_at_random(&shot, random);
        shoot(scene, &shot);
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            double nearest = 100;
            for (int i = 0; i < SIDE * SIDE; i++)
                nearest = fmin(nearest, distance_to_circle(&shot.rays, lane, centers[i], 0.01));
            g_assert_cmpfloat_with_epsilon(shot.hits.crossing.distance[lane], nearest, 1e-4);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/solids/random-trees", test_random_trees);
    g_test_add_func("/solids/difference-leaves-two-pieces", test_difference_leaves_two_pieces);
    g_test_add_func("/solids/grazing", test_grazing);
    g_test_add_data_func("/solids/bvh/scene", NULL, test_bvh);
    g_test_add_data_func("/solids/bvh/union", "[union all]\nior=1.5\nof=", test_bvh);
    g_test_add_data_func("/solids/bvh/difference",
                         "[box sheet]\ncenter=0;0\nsize=1000\n[difference all]\nof=sheet;", test_bvh);
    return g_test_run();
}
