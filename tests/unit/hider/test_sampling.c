/* The sampling kernels, on a sheet of micropolygons that covers the whole tile. */
#include "hider/layers.h"
#include "hider/resolve.h"
#include "hider/sampling.h"

enum { SIDE = 24, VERTICES = (SIDE + 1) * (SIDE + 1), STEP = 4 };

static const PailRect CELLS = {-3, 5, 34, 31};

typedef struct {
    PailView view;
    PailPatterns *patterns;
    PailAttributes attributes;
    PailPrimitive primitive;
    PailFloat4 vertices[2][VERTICES];
    PailFace faces[2 * SIDE * SIDE];
    PailRasterGrid grid;
} Sheet;

typedef int (*Kernel)(const PailSamplingPass *pass);

static float plane_depth(float x, float y)
{
    return 10 + x / 8 + y / 16;
}

/* Without `jitter`, vertices and edges lie exactly on samples. */
static Sheet *sheet_new(bool jitter, bool blurred, bool mirrored)
{
    Sheet *sheet = g_new0(Sheet, 1);
    sheet->view = (PailView){.near = 1, .far = 100, .x_samples = 3, .y_samples = 2, .lens_aspect = 0.75f};
    sheet->patterns = pail_patterns_new(&(PailPatternSettings){3, 2, jitter, true, true, .seed = 0});
    for (int i = 0; i < VERTICES; i++) {
        int column = i % (SIDE + 1);
        int row = i / (SIDE + 1);
        float x =
            (mirrored ? SIDE - column : column) * STEP - 31.5f + (jitter ? (float)g_test_rand_double() : 0);
        float y = row * STEP - 31.5f + (jitter ? (float)g_test_rand_double() : 0);
        sheet->vertices[0][i] = (PailFloat4){x, y, plane_depth(x, y), blurred ? 6 + x / 16 : 0};
        sheet->vertices[1][i] = sheet->vertices[0][i] + (PailFloat4){13, -7, 1, -9} * (float)blurred;
    }
    int count = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        uint16_t a = (uint16_t)(i + i / SIDE), b = a + 1, c = a + SIDE + 2, d = a + SIDE + 1;
        if (i % 5 == 0)
            sheet->faces[count++] = (PailFace){{a, b, d, d}};
        sheet->faces[count++] = i % 5 == 0 ? (PailFace){{b, c, d, d}} : (PailFace){{a, b, c, d}};
    }
    sheet->primitive.attributes = &sheet->attributes;
    sheet->grid = (PailRasterGrid){.primitive = &sheet->primitive,
                                   .faces = sheet->faces,
                                   .face_count = count,
                                   .screen_face_count = count,
                                   .is_smooth = true,
                                   .colors = sheet->vertices[0],
                                   .shaded = {PAIL_ONCE_BUILT}};
    return sheet;
}

static void sheet_free(Sheet *sheet)
{
    pail_patterns_free(sheet->patterns);
    g_free(sheet);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

static void add_sheet(PailSampleTile *tile, Sheet *sheet, Kernel kernel, bool opaque)
{
    int number = (int)tile->grids->len;
    g_ptr_array_add(tile->grids, &sheet->grid);
    kernel(&(PailSamplingPass){tile, &sheet->grid, number, pail_rect_within(CELLS, CELLS), opaque,
                               sheet->vertices[0], sheet->vertices[1], 0, 1, NULL});
}

static PailSampleTile *sample(Sheet *sheet, Kernel kernel, bool opaque)
{
    PailSampleTile *tile = pail_sample_tile_new(&sheet->view, sheet->patterns);
    pail_sample_tile_reset(tile, CELLS);
    pail_sample_tile_prepare_blur(tile);
    pail_sample_tile_prepare_strata(tile);
    add_sheet(tile, sheet, kernel, opaque);
    return tile;
}

static void assert_same_samples(const PailSampleTile *a, const PailSampleTile *b)
{
    size_t size = pail_rect_width(CELLS) * sizeof(float);
    for (int row = 0; row < pail_rect_height(CELLS) * a->stride; row += a->stride) {
        g_assert_cmpmem(a->x + row, size, b->x + row, size);
        g_assert_cmpmem(a->y + row, size, b->y + row, size);
        g_assert_cmpmem(a->depth + row, size, b->depth + row, size);
        g_assert_cmpmem(a->triangle + row, size, b->triangle + row, size);
        g_assert_cmpmem(a->weights + row, size, b->weights + row, size);
    }
}

/* Every sample is hit exactly once, and the listed hits are the opaque ones. */
static void check_watertight(Sheet *sheet, Kernel kernel)
{
    g_autoptr(PailSampleTile) opaque = sample(sheet, kernel, true);
    g_autoptr(PailSampleTile) listed = sample(sheet, kernel, false);
    g_assert_cmpuint(listed->list.count, ==, pail_rect_area(CELLS));
    for (size_t i = 0; i < listed->list.count; i++) {
        g_assert_cmpint(listed->triangle[listed->list.sample[i]], ==, PAIL_NO_TRIANGLE);
        pail_sample_tile_offer_opaque(listed, listed->list.sample[i], pail_hit_buffer_get(&listed->list, i));
    }
    assert_same_samples(opaque, listed);
}

static void test_watertight(void)
{
    for (int variant = 0; variant < 4; variant++) {
        g_autoptr(Sheet) still = sheet_new(variant & 1, false, variant & 2);
        g_autoptr(Sheet) blurred = sheet_new(variant & 1, true, variant & 2);
        check_watertight(still, PAIL_KERNEL_CHOOSE(pail_scan_kernels)->sharp);
        check_watertight(blurred, PAIL_KERNEL_CHOOSE(pail_scan_kernels)->short_blur);
        check_watertight(blurred, PAIL_KERNEL_CHOOSE(pail_sieve_kernels)->moderate_blur);
        check_watertight(blurred, PAIL_KERNEL_CHOOSE(pail_stratum_kernels)->long_blur);
    }
}

/* The sheet's colours are its own coordinates, so each sample must resolve to where it lies. */
static void test_interpolation(void)
{
    g_autoptr(Sheet) sheet = sheet_new(true, false, false);
    g_autoptr(PailSampleTile) tile = sample(sheet, PAIL_KERNEL_CHOOSE(pail_scan_kernels)->sharp, true);
    g_autoptr(PailArena) scratch = pail_arena_new();
    PailVisibility visibility = pail_visibility_from_tile(tile, scratch);
    PailInterpolant interpolants[] = {pail_interpolant_new(NULL, 0), pail_interpolant_new(&sheet->grid, 0)};
    size_t count = (size_t)tile->stride * pail_rect_height(CELLS);
    PailFloat4 *colors = pail_arena_array0(scratch, PailFloat4, count);
    PailFloat4 *baseline = pail_arena_array0(scratch, PailFloat4, count);
    PAIL_KERNEL_CHOOSE(pail_resolve_kernels)->opaque(&visibility, interpolants, colors, tile->stride);
    pail_resolve_kernels_baseline.opaque(&visibility, interpolants, baseline, tile->stride);
    g_assert_cmpmem(colors, count * sizeof *colors, baseline, count * sizeof *colors);
    for (size_t i = 0; i < count; i++) {
        if ((int)i % tile->stride >= pail_rect_width(CELLS))
            continue;
        g_assert_cmpfloat_with_epsilon(colors[i][0], tile->x[i], 1e-3);
        g_assert_cmpfloat_with_epsilon(colors[i][1], tile->y[i], 1e-3);
        g_assert_cmpfloat_with_epsilon(tile->depth[i], plane_depth(tile->x[i], tile->y[i]), 1e-5);
    }
}

/* Deep enough that some samples stop all light. */
static void test_grey_layers_composite_as_any(void)
{
    g_autoptr(Sheet) sheet = sheet_new(true, false, false);
    PailFloat4 colors[VERTICES], opacities[VERTICES];
    for (int i = 0; i < VERTICES; i++) {
        opacities[i] = pail_float4((float)g_test_rand_double());
        colors[i] = (PailFloat4){0.3f, 2, (float)g_test_rand_double(), 1} * opacities[i];
    }
    sheet->grid.colors = colors;
    sheet->grid.opacities = opacities;
    g_autoptr(PailSampleTile) tile = sample(sheet, PAIL_KERNEL_CHOOSE(pail_scan_kernels)->sharp, false);
    enum { LAYERS = 15 };
    PailInterpolant interpolants[1 + LAYERS] = {pail_interpolant_new(NULL, 0)};
    for (int layer = 1; layer <= LAYERS; layer++) {
        if (layer > 1)
            add_sheet(tile, sheet, PAIL_KERNEL_CHOOSE(pail_scan_kernels)->sharp, false);
        pail_layers_add_listed(tile, false);
    }
    g_autoptr(PailArena) scratch = pail_arena_new();
    const PailVisibility visibility = pail_visibility_from_tile(tile, scratch);
    const size_t count = pail_rect_area(CELLS);
    PailFloat4 *results[2];
    for (int is_grey = 0; is_grey < 2; is_grey++) {
        sheet->grid.alpha_is_opacity = is_grey;
        for (int layer = 1; layer <= LAYERS; layer++)
            interpolants[layer] = pail_interpolant_new(&sheet->grid, 0);
        results[is_grey] = pail_arena_array0(scratch, PailFloat4, count);
        PAIL_KERNEL_CHOOSE(pail_resolve_kernels)
            ->stacks(&visibility, interpolants, results[is_grey], pail_rect_width(CELLS));
    }
    g_assert_cmpmem(results[0], count * sizeof(PailFloat4), results[1], count * sizeof(PailFloat4));
    for (size_t i = 0; i < count; i++) {
        g_assert_cmpfloat(results[1][i][3], >, 0);
        g_assert_cmpfloat_with_epsilon(results[1][i][1], 2 * results[1][i][3], 1e-4);
    }
}

static void test_ties_go_to_the_first_primitive(void)
{
    g_autoptr(Sheet) first = sheet_new(false, false, false);
    g_autoptr(Sheet) second = sheet_new(false, false, false);
    second->primitive.number = 1;
    Kernel kernel = PAIL_KERNEL_CHOOSE(pail_scan_kernels)->sharp;
    for (int swapped = 0; swapped < 2; swapped++) {
        g_autoptr(PailSampleTile) tile = sample(swapped ? second : first, kernel, true);
        add_sheet(tile, swapped ? first : second, kernel, true);
        for (int row = 0; row < pail_rect_height(CELLS); row++)
            for (int column = 0; column < pail_rect_width(CELLS); column++)
                g_assert_true(
                    tile->grids->pdata[pail_triangle_grid(tile->triangle[row * tile->stride + column])] ==
                    &first->grid);
    }
}

static void check_kernels_agree(Sheet *sheet, Kernel one, Kernel other)
{
    g_autoptr(PailSampleTile) a = sample(sheet, one, true);
    g_autoptr(PailSampleTile) b = sample(sheet, other, true);
    assert_same_samples(a, b);
    check_watertight(sheet, other);
}

static void test_kernels_agree(void)
{
    g_autoptr(Sheet) still = sheet_new(true, false, false);
    g_autoptr(Sheet) blurred = sheet_new(true, true, false);
    const PailScanKernels *scan = PAIL_KERNEL_CHOOSE(pail_scan_kernels);
    check_kernels_agree(still, scan->sharp, pail_scan_kernels_baseline.sharp);
    check_kernels_agree(blurred, scan->short_blur, pail_scan_kernels_baseline.short_blur);
    check_kernels_agree(blurred, scan->short_blur, PAIL_KERNEL_CHOOSE(pail_stratum_kernels)->long_blur);
    check_kernels_agree(blurred, scan->short_blur, pail_stratum_kernels_baseline.long_blur);
    check_kernels_agree(blurred, scan->short_blur, pail_sieve_kernels_baseline.moderate_blur);
}

/* Each face moves and blurs in its own way, and far enough for the sieve's sums to wrap round. */
static void test_filters_lose_nothing(void)
{
    for (int round = 0; round < 12; round++) {
        g_autoptr(Sheet) sheet = sheet_new(true, true, round & 1);
        const float length = (float)(1 << round) / 2, x = (float)g_test_rand_double_range(-1, 1);
        const PailFloat4 motion = {x * length, (1 - fabsf(x)) * length, 0,
                                   (float)g_test_rand_double_range(-3, 3)};
        for (int i = 0; i < VERTICES; i++) {
            sheet->vertices[0][i][3] = (float)(round % 4 * 9 - 12) + (float)g_test_rand_double();
            sheet->vertices[0][i] -= motion / 2;
            sheet->vertices[1][i] =
                sheet->vertices[0][i] + motion + (PailFloat4){(float)g_test_rand_double()};
        }
        g_autoptr(PailSampleTile) all =
            sample(sheet, PAIL_KERNEL_CHOOSE(pail_scan_kernels)->short_blur, false);
        g_autoptr(PailSampleTile) sifted =
            sample(sheet, PAIL_KERNEL_CHOOSE(pail_sieve_kernels)->moderate_blur, false);
        g_autoptr(PailSampleTile) walked =
            sample(sheet, PAIL_KERNEL_CHOOSE(pail_stratum_kernels)->long_blur, false);
        g_assert_cmpuint(all->list.count, >, 0);
        g_assert_cmpuint(sifted->list.count, ==, all->list.count);
        g_assert_cmpuint(walked->list.count, ==, all->list.count);
    }
}

/* A blur of no length is scanned by the exact test alone. Corners are moved on to samples, and far enough to
 * fold faces and leave slivers. */
static void test_planes_cover_as_the_exact_test(void)
{
    const PailScanKernels *scan = PAIL_KERNEL_CHOOSE(pail_scan_kernels);
    for (int round = 0; round < 24; round++) {
        g_autoptr(Sheet) sheet = sheet_new(round & 1, false, round & 2);
        for (int i = 0; i < VERTICES; i++) {
            PailFloat4 *vertex = &sheet->vertices[0][i];
            for (int axis = 0; axis < 2; axis++)
                (*vertex)[axis] += (float)g_test_rand_int_range(-round / 6, round / 6 + 1);
            sheet->vertices[1][i] = *vertex;
        }
        g_autoptr(PailSampleTile) planes = sample(sheet, scan->sharp, false);
        g_autoptr(PailSampleTile) exact = sample(sheet, scan->short_blur, false);
        g_assert_cmpuint(planes->list.count, ==, exact->list.count);
        g_assert_cmpuint(exact->list.count, >=, pail_rect_area(CELLS));
        g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
        for (size_t i = 0; i < exact->list.count; i++)
            g_hash_table_add(covered,
                             GINT_TO_POINTER(exact->list.sample[i] << 16 | exact->list.triangle[i] >> 1));
        for (size_t i = 0; i < planes->list.count; i++)
            g_assert_true(g_hash_table_remove(
                covered, GINT_TO_POINTER(planes->list.sample[i] << 16 | planes->list.triangle[i] >> 1)));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sampling/watertight", test_watertight);
    g_test_add_func("/sampling/interpolation", test_interpolation);
    g_test_add_func("/sampling/grey-layers", test_grey_layers_composite_as_any);
    g_test_add_func("/sampling/ties", test_ties_go_to_the_first_primitive);
    g_test_add_func("/sampling/kernels-agree", test_kernels_agree);
    g_test_add_func("/sampling/planes-cover-as-the-exact-test", test_planes_cover_as_the_exact_test);
    g_test_add_func("/sampling/filters-lose-nothing", test_filters_lose_nothing);
    return g_test_run();
}
