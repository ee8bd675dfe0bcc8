/* USD stages as models, and the Hydra delegate in USD's own programs. */
#include "harness.h"

#include <math.h>

#define HEAD "#usda 1.0\n"
#define SQUARE(body)                                                                                         \
    "def Mesh \"Square\" (prepend apiSchemas = [\"MaterialBindingAPI\"]) {\n"                                \
    "uniform token subdivisionScheme = \"none\"\n"                                                           \
    "point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]\n"                                  \
    "texCoord2f[] primvars:st = [(0, 0), (2, 0), (2, 1), (0, 1)] (interpolation = \"vertex\")\n"             \
    "int[] faceVertexCounts = [4]\nint[] faceVertexIndices = [0, 1, 2, 3]\n" body "\n}\n"
#define AT(x, y, z)                                                                                          \
    "double3 xformOp:translate = (" #x ", " #y ", " #z                                                       \
    ")\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
#define BOUND "rel material:binding = </Look>"
#define SUN "def DistantLight \"Sun\" {\nfloat inputs:intensity = 3.14159265\nbool inputs:normalize = 1\n}\n"

/* It sees from -1 to 1 of the plane z = 0. */
#define CAMERA(body)                                                                                         \
    "def Camera \"Camera\" {\nfloat horizontalAperture = 10\nfloat verticalAperture = 10\n"                  \
    "float focalLength = 50\n" AT(0, 0, 10) body "\n}\n"

/* Matte, with `inputs` for its surface, and further `nodes`. */
#define LOOK(inputs, nodes)                                                                                  \
    "def Material \"Look\" {\ntoken outputs:surface.connect = </Look/Surface.outputs:surface>\n"             \
    "def Shader \"Surface\" {\nuniform token info:id = \"UsdPreviewSurface\"\nfloat inputs:ior = 1\n"        \
    "token outputs:surface\n" inputs "\n}\n" nodes "}\n"
#define WHITE LOOK("color3f inputs:diffuseColor = (1, 1, 1)", "")
#define MAPPED(input, map)                                                                                   \
    LOOK(input, "def Shader \"Map\" {\nuniform token info:id = \"UsdUVTexture\"\nfloat3 outputs:rgb\nfloat " \
                "outputs:r\n"                                                                                \
                "float2 inputs:st.connect = </Look/Place.outputs:result>\n" map "\n}\n"                      \
                "def Shader \"Place\" {\nuniform token info:id = \"UsdPrimvarReader_float2\"\n"              \
                "string inputs:varname = \"st\"\nfloat2 outputs:result\n}\n")
#define COLORED(map) MAPPED("color3f inputs:diffuseColor.connect = </Look/Map.outputs:rgb>", map)

/* /Look is white, /Red is red, and /Foreign has no preview surface. */
#define LOOKS                                                                                                \
    WHITE "def Material \"Red\" (references = </Look>) {\nover \"Surface\" {\ncolor3f inputs:diffuseColor "  \
          "= (1, 0, 0)\n}\n}\n"                                                                              \
          "def Material \"Foreign\" {}\n"
#define PAINTED(color) "color3f[] primvars:displayColor = [" color "]\n"
#define SCALED(value) "float3 xformOp:scale" value "\nuniform token[] xformOpOrder = [\"xformOp:scale\"]\n"
#define SETTINGS(body)                                                                                       \
    "(renderSettingsPrimPath = \"/Settings\")\ndef RenderSettings \"Settings\" {\n" body "\n}\n"

static PailScratch *scratch_with_stages(void)
{
    PailScratch *scratch = pail_scratch_new();
    pail_scratch_copy_in(scratch, "pictures/usd");
    return scratch;
}

static PailPicture *render_stage(const PailScratch *scratch, const char *text)
{
    pail_scratch_write(scratch, "stage.usda", text);
    g_autofree char *path = g_build_filename(scratch, "stage.usda", NULL);
    return pail_picture_render_file(path, &(PailJob){.width = 16, .height = 16, .samples = 64});
}

static void assert_color(const PailPicture *picture, int x, int y, float red, float green, float blue)
{
    const float wanted[] = {red, green, blue};
    for (int i = 0; i < 3; i++)
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, x, y)[i], wanted[i], 0.03);
}

/* Runs one of USD's programs, or a script, with the delegate on its path. */
static PailOutcome *run_usd(const PailScratch *scratch, const char *before, const char *arguments)
{
    g_autofree char *plugins = g_test_build_filename(G_TEST_BUILT, "plugins", "usd", NULL);
    g_autofree char *programs = g_test_build_filename(G_TEST_DIST, "..", "optional", "usd", "bin", NULL);
    g_autofree char *script =
        g_strdup_printf("export PXR_PLUGINPATH_NAME=\"$1\" PATH=\"$2:$PATH\"; %s %s", before, arguments);
    return pail_run(scratch, "/bin/sh", "-c", script, "sh", plugins, programs);
}

static void assert_usd_runs(const PailScratch *scratch, const char *before, const char *arguments)
{
    g_autoptr(PailOutcome) outcome = run_usd(scratch, before, arguments);
    if (outcome->status != 0)
        g_assert_cmpstr(outcome->errors, ==, "");
    g_assert_cmpint(outcome->status, ==, 0);
}

#define USDRECORD "usdrecord --disableGpu --renderer Pail"

/* ---- Each kind of prim, through both ways in */

/* A negative colour is not checked. `one` is the picture's white. */
static void assert_shows_all(const PailPicture *picture, float one)
{
    static const struct {
        const char *what;
        float x, y, color[4];
    } spots[] = {
        {"a subset", 0.5f, 0.5f, {1, 0, 0, 1}},
        {"a uniform primvar", 1.5f, 0.5f, {0, 1, 0, 1}},
        {"the same", 2.5f, 0.5f, {0, 0, 1, 1}},
        {"a shifted, scaled map", 3.27f, 0.72f, {0, 0.5f, 0.25f, 1}},
        {"its repetition", 3.72f, 0.27f, {0, 0, 0.75f, 1}},
        {"light linking", 4.2f, 0.5f, {0, 0, 0, 1}},
        {"displacement", 5.77f, 0.5f, {0, 0.5f, 0, 1}},
        {"a round corner", 0.1f, 1.1f, {0, 0, 0, 0}},
        {"a sharp corner", 0.82f, 1.82f, {1, 1, 1, 1}},
        {"the flat side of a crease", 1.42f, 1.5f, {0.465f, -1, 0.465f, 1}},
        {"a periodic curve", 2.72f, 1.27f, {-1, -1, -1, 1}},
        {"its middle", 2.5f, 1.5f, {0, 0, 0, 0}},
        {"a wide point", 3.75f, 1.5f, {0, 0, 1, 1}},
        {"beside a narrow one", 4.77f, 1.5f, {0, 0, 0, 0}},
        {"a cube", 5.75f, 1.75f, {-1, -1, -1, 1}},
        {"nested instances", 0.5f, 2.5f, {1, 1, 0, 1}},
        {"their primvar", 1.5f, 2.5f, {0, 1, 1, 1}},
        {"their rotation", 3.5f, 2.5f, {1, 1, 0, 1}},
        {"an instanceable prim", 4.5f, 2.5f, {1, 0, 0, 1}},
        {"an invisible one", 5.5f, 2.5f, {0, 0, 0, 0}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spots); i++) {
        const float *pixel = pail_picture_at(picture, (int)(spots[i].x * 20), (int)(80 - spots[i].y * 20));
        for (int channel = 0; channel < 4; channel++)
            if (spots[i].color[channel] >= 0 && fabsf(pixel[channel] / one - spots[i].color[channel]) > 0.04f)
                g_error("%s: channel %d is %g", spots[i].what, channel, pixel[channel] / one);
    }
    /* What moves covers the middle of its way for half of the time. */
    for (int x = 30; x <= 90; x += 60) {
        double coverage = 0;
        for (int i = 0; i < 36; i++)
            coverage += pail_picture_at(picture, x - 3 + i % 6, 7 + i / 6)[3] / one / 36;
        g_assert_cmpfloat_with_epsilon(coverage, 0.5, 0.08);
    }
}

static void test_stage(void)
{
    g_autoptr(PailPicture) picture = pail_assert_file_is_stable("pictures/usd/all.usda", NULL);
    g_assert_cmpstr(picture->messages->str, ==, "");
    assert_shows_all(picture, 1);
}

static void test_usdrecord(void)
{
    g_autoptr(PailScratch) scratch = scratch_with_stages();
    assert_usd_runs(scratch, "env -u DISPLAY",
                    USDRECORD " --disableCameraLight --imageWidth 120 all.usda all.png");
    g_autoptr(PailPicture) picture = pail_picture_read(scratch, "all.png");
    assert_shows_all(picture, 255);
}

static void test_killed_host_leaves_nothing(void)
{
    g_autoptr(PailScratch) scratch = scratch_with_stages();
    assert_usd_runs(scratch, "", "python test_killed_host.py");
}

static void test_edits(void)
{
    g_autoptr(PailScratch) scratch = scratch_with_stages();
    assert_usd_runs(scratch, "", "python test_edits.py");
}

static void test_usdview(void)
{
    g_autoptr(PailScratch) scratch = scratch_with_stages();
    assert_usd_runs(scratch, "HOME=$PWD xvfb-run --auto-servernum",
                    "testusdview --renderer Pail --camera /Camera --defaultsettings --testScript "
                    "test_picking.py all.usda");
}

/* ---- Lights, cameras and materials */

static void test_lights(void)
{
#define SHAPED(type) "def " type " \"Light\" (prepend apiSchemas = [\"ShapingAPI\"]) {\n"
#define PLAIN(type) "def " type " \"Light\" {\n"
#define BRIGHT "float inputs:intensity = 400\n"
    /* The radiance times the solid angle, over π. */
    static const struct {
        const char *light;
        float middle;
    } cases[] = {
        {PLAIN("DistantLight") "float inputs:intensity = 1\nfloat inputs:angle = 10\nfloat inputs:exposure = "
                               "6\n",
         0.486f},
        {PLAIN("DomeLight") "float inputs:intensity = 0.5\n", 0.5f},
        {PLAIN("SphereLight") BRIGHT AT(0, 0, 10), 1},
        {PLAIN("SphereLight") BRIGHT "bool inputs:normalize = 1\n" AT(0, 0, 10), 0.318f},
        {PLAIN("DiskLight") BRIGHT AT(0, 0, 10), 1},
        {PLAIN("RectLight") BRIGHT "float inputs:width = 0.5\n" AT(0, 0, 10), 0.637f},
        {PLAIN("CylinderLight") BRIGHT "float inputs:radius = 0.25\n" AT(0, 0, 10), 0.637f},
        {PLAIN("DiskLight") BRIGHT "float inputs:specular = 0\n" AT(0, 0, 10), 1},
        {PLAIN("DiskLight") BRIGHT "float inputs:diffuse = 0\n" AT(0, 0, 10), 0},
        /* Only its left end shines on the middle. */
        {SHAPED("RectLight") BRIGHT
         "float inputs:width = 8\nfloat inputs:shaping:cone:angle = 1.5\n" AT(3.5, 0, 30),
         0.141f},
        {SHAPED("DiskLight") BRIGHT "float inputs:shaping:cone:angle = 20\n" AT(0, 0, 10), 1},
        {SHAPED("SphereLight") BRIGHT "float inputs:shaping:cone:angle = 20\n" AT(10, 0, 10), 0},
        {SHAPED("SphereLight") BRIGHT "float inputs:shaping:focus = 2\n" AT(10, 0, 10), 0.177f},
    };
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(HEAD CAMERA("") WHITE SQUARE(BOUND), cases[i].light, "}\n", NULL);
        g_autoptr(PailPicture) picture = render_stage(scratch, text);
        g_test_message("%s", cases[i].light);
        g_assert_cmpstr(picture->messages->str, ==, "");
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, 8, 8)[0], cases[i].middle, 0.04);
    }
}

/* Seen from its front, the map is upright. */
static void test_mapped_panel(void)
{
    g_autoptr(PailScratch) scratch = scratch_with_stages();
    g_autoptr(PailPicture) picture = render_stage(
        scratch,
        HEAD CAMERA("")
            WHITE SQUARE(BOUND) "def RectLight \"Light\" {\nfloat inputs:width = 2\nfloat inputs:height = 2\n"
                                "asset inputs:texture:file = @quarters.ppm@\n" AT(0, 0, 0.02) "}\n");
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat(pail_picture_at(picture, 12, 3)[0], >, pail_picture_at(picture, 12, 3)[1] + 0.7);
    g_assert_cmpfloat(pail_picture_at(picture, 3, 3)[1], >, pail_picture_at(picture, 3, 3)[0] + 0.7);
}

/* The map's left half lies toward +x, and its top toward +y. */
static void test_dome(void)
{
    g_autoptr(PailScratch) scratch = scratch_with_stages();
    g_autoptr(PailPicture) picture = render_stage(
        scratch, HEAD "def Camera \"Camera\" {\nfloat focalLength = 5\n" AT(
                     0, 0, 3) "}\n"
                              "def DomeLight \"Sky\" {\nasset inputs:texture:file = @quarters.ppm@\n}\n"
                              "def Sphere \"Ball\" (prepend apiSchemas = [\"MaterialBindingAPI\"]) {\ndouble "
                              "radius = 2\n" BOUND "\n}\n" WHITE);
    g_assert_cmpstr(picture->messages->str, ==, "");
    assert_color(picture, 14, 1, 1, 0, 0);
    assert_color(picture, 1, 1, 0, 1, 0);
    assert_color(picture, 14, 14, 0, 0, 1);
    const float *right = pail_picture_at(picture, 10, 6), *left = pail_picture_at(picture, 5, 6);
    g_assert_cmpfloat(right[0], >, left[0] + 0.05);
    g_assert_cmpfloat(left[1], >, right[1] + 0.1);
}

/* The lens is 0.5 wide, and focused half way, so the square's edge is spread over 0.5. */
static void test_lens(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autoptr(PailPicture) picture =
        render_stage(scratch, HEAD SUN WHITE SQUARE(BOUND "\n" AT(1, 0, 0))
                                  CAMERA("float fStop = 10\nfloat focusDistance = 5\nfloat exposure = -1"));
    assert_color(picture, 11, 8, 0.5f, 0.5f, 0.5f);
    g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, 6, 8)[3], 0.12, 0.06);
    g_assert_cmpfloat(pail_picture_at(picture, 4, 8)[3], ==, 0);
}

static void test_maps(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    pail_scratch_write(scratch, "a \"tile\".1001.ppm", "P3 1 1 255 255 128 0\n");
    pail_scratch_write(scratch, "a \"tile\".1002.ppm", "P3 1 1 255 0 0 255\n");
#define TILES "asset inputs:file = @a \"tile\".<UDIM>.ppm@\n"
    g_autoptr(PailPicture) tiled = render_stage(
        scratch, HEAD CAMERA("") SUN SQUARE(BOUND) COLORED(TILES "token inputs:sourceColorSpace = \"sRGB\""));
    g_assert_cmpstr(tiled->messages->str, ==, "");
    assert_color(tiled, 4, 8, 1, 0.216f, 0);
    assert_color(tiled, 12, 8, 0, 0, 1);

    g_autoptr(PailPicture) cut = render_stage(
        scratch,
        HEAD CAMERA("") SUN SQUARE(BOUND) MAPPED(
            "float inputs:opacity.connect = </Look/Map.outputs:r>\nfloat inputs:opacityThreshold = 0.5",
            TILES));
    g_assert_cmpfloat_with_epsilon(pail_picture_at(cut, 4, 8)[3], 1, 1e-4);
    g_assert_cmpfloat(pail_picture_at(cut, 12, 8)[3], ==, 0);

    /* The normal leans 45 degrees toward the top of the map, and so faces this light. */
    g_autoptr(PailPicture) leaning = render_stage(
        scratch,
        HEAD CAMERA("") SQUARE(BOUND) "def SphereLight \"Light\" {\nfloat inputs:intensity = 400\n" AT(
            0, 10, 10) "}\n" MAPPED("color3f inputs:diffuseColor = (1, 1, 1)\nnormal3f inputs:normal.connect "
                                    "= </Look/Map.outputs:rgb>",
                                    TILES
                                    "float4 inputs:scale = (0, 0, 0, 0)\nfloat4 inputs:bias = (0, 1, 1, 0)"));
    g_assert_cmpfloat_with_epsilon(pail_picture_at(leaning, 8, 8)[0], 0.5, 0.06);
}

static void test_bindings(void)
{
#define SUBSET(name, body)                                                                                   \
    "def GeomSubset \"" name                                                                                 \
    "\" (prepend apiSchemas = [\"MaterialBindingAPI\"]) {\nint[] indices = [0]\n" body "\n}\n"
#define BY_PURPOSE(full, preview)                                                                            \
    SQUARE("rel material:binding:full = <" full ">\nrel material:binding:preview = <" preview ">")
    static const char *const red[] = {
        HEAD BY_PURPOSE("/Red", "/Look"),
        HEAD BY_PURPOSE("/Foreign", "/Red"),
        HEAD SETTINGS("uniform token[] materialBindingPurposes = [\"preview\"]") BY_PURPOSE("/Look", "/Red"),
        HEAD SQUARE(BOUND "\n" SUBSET("Friction", "") SUBSET(
            "Paint", "uniform token familyName = \"materialBind\"\nrel material:binding = </Red>")),
    };
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(red); i++) {
        g_autofree char *text = g_strconcat(red[i], CAMERA("") SUN LOOKS, NULL);
        g_autoptr(PailPicture) picture = render_stage(scratch, text);
        assert_color(picture, 8, 8, 1, 0, 0);
    }
}

static void test_own_primvar(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autoptr(PailPicture) picture = render_stage(
        scratch,
        HEAD CAMERA("") SUN "class Xform \"Asset\" {\n" SQUARE(PAINTED(
            "(1, 0, 0)")) "}\n"
                          "def Xform \"Copy\" (instanceable = true\nreferences = </Asset>) {\n" PAINTED(
                              "(0, 1, 0)") "}\n");
    g_assert_cmpfloat(pail_picture_at(picture, 8, 8)[0], >, pail_picture_at(picture, 8, 8)[1] + 0.7);
}

/* ---- What covers the picture */

static void test_coverage(void)
{
#define OPEN CAMERA("double shutter:open = -0.5\ndouble shutter:close = 0.5")
#define MOVED                                                                                                \
    "double3 xformOp:translate.timeSamples = {-1: (-8, 0, 0), 1: (8, 0, 0)}\nuniform token[] xformOpOrder "  \
    "= [\"xformOp:translate\"]\n"
#define WIDE                                                                                                 \
    "def Camera \"Camera\" {\nfloat horizontalAperture = 20\nfloat verticalAperture = 10\nfloat "            \
    "focalLength = 50\n" AT(0, 0, 10) "}\n"
    static const struct {
        const char *what, *stage;
        double coverage;
    } cases[] = {
        {"a flattened cube", HEAD CAMERA("") "def Cube \"Box\" {\n" SCALED(" = (0.5, 0.5, 0)") "}\n", 0.25},
        {"what grows from nothing",
         HEAD OPEN SQUARE(SCALED(".timeSamples = {-0.5: (0, 0, 0), 0.5: (1, 1, 1)}")), 1.0 / 3},
        {"a fast turn keeps its size",
         HEAD OPEN SQUARE(
             "float xformOp:rotateZ.timeSamples = {-1: -160, 1: 160}\nfloat3 xformOp:scale = (0.5, 0.5, 1)\n"
             "uniform token[] xformOpOrder = [\"xformOp:rotateZ\", \"xformOp:scale\"]"),
         0.25},
        {"a curve after a stub",
         HEAD CAMERA("") "def BasisCurves \"Hair\" {\nint[] curveVertexCounts = [2, 5]\n"
                         "float[] widths = [2, 0.5] (interpolation = \"uniform\")\n"
                         "point3f[] points = [(0, 0, 0), (0, 1, 0), (-3, 0, 0), (-1, 0, 0), (1, 0, 0), (3, "
                         "0, 0), (0, 1, 0)]\n}\n",
         0.25},
        {"motion blur", HEAD OPEN SQUARE(MOVED), 0.25},
        {"none", HEAD SETTINGS("uniform bool disableMotionBlur = 1") OPEN SQUARE(MOVED), 1},
        {"a proxy", HEAD CAMERA("") SUN SQUARE("uniform token purpose = \"proxy\""), 0},
        {"one that is included",
         HEAD SETTINGS("uniform token[] includedPurposes = [\"proxy\"]") CAMERA("")
             SQUARE("uniform token purpose = \"proxy\""),
         1},
        {"an expanded aperture", HEAD WIDE SQUARE(""), 0.25},
        {"a cropped one",
         HEAD SETTINGS("uniform token aspectRatioConformPolicy = \"cropAperture\"") WIDE SQUARE(""), 1},
        {"wide pixels", HEAD SETTINGS("uniform float pixelAspectRatio = 2") WIDE SQUARE(""), 0.5},
    };
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailPicture) picture = render_stage(scratch, cases[i].stage);
        g_test_message("%s", cases[i].what);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 3), cases[i].coverage,
                                       cases[i].coverage == 1 ? 0.08 : 0.025);
    }
}

/* The grid "density" is 1 from -1 to 1, and "ramp" rises from 0 to 1 along x. */
static void test_volume(void)
{
    if (pail_skip_without(PAIL_PART_VDB))
        return;
    g_autoptr(PailScratch) scratch = scratch_with_stages();
    pail_scratch_copy_in(scratch, "unit/volume/data");
    g_autoptr(PailPicture) picture = render_stage(
        scratch,
        HEAD CAMERA(
            "") "def DomeLight \"Sky\" {}\n"
                "def Volume \"Smoke\" {\n" PAINTED("(0, 0, 0)") "float primvars:pail:density = 0.5\n" AT(
                    0.5, 0, 0) "rel field:density = </Smoke/Field>\n"
                               "def OpenVDBAsset \"Field\" {\nasset filePath = @cube.vdb@\n"
                               "token fieldName.timeSamples = {0: \"density\", 1: \"ramp\"}\n" AT(
                                   0.5, 0, 0) "}\n}\n");
    g_assert_cmpstr(picture->messages->str, ==, "");
    assert_color(picture, 5, 8, 1, 1, 1);
    assert_color(picture, 10, 8, expf(-1), expf(-1), expf(-1));
    assert_usd_runs(scratch, "", "python test_volume_edits.py");
}

/* ---- As a model */

static void test_package(void)
{
    g_autoptr(PailScratch) scratch = scratch_with_stages();
    assert_usd_runs(scratch, "", "usdzip all.usdz all.usda quarters.ppm && rm all.usda quarters.ppm");
    g_autofree char *path = g_build_filename(scratch, "all.usdz", NULL);
    g_autoptr(PailPicture) picture = pail_picture_render_file(path, NULL);
    g_assert_cmpstr(picture->messages->str, ==, "");
    assert_shows_all(picture, 1);

    g_autoptr(PailOutcome) outcome =
        pail_run(scratch, "pail", "--frames", "1-2", "--resolution", "12x8", "all.usdz");
    g_assert_cmpstr(outcome->errors, ==, "");
    g_autofree char *files = pail_scratch_list(scratch);
    pail_assert_contains(files, "all.0001.tif all.0002.tif all.usdz");
}

/* Without a camera or lights it gets the studio, and stands upright. */
static void test_studio(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autoptr(PailPicture) picture = render_stage(
        scratch,
        HEAD "(upAxis = \"Z\")\n"
             "def Cube \"Top\" {\ncolor3f[] primvars:displayColor = [(1, 0, 0)]\n" AT(
                 0, 0, 2) "}\n"
                          "def Cube \"Bottom\" {\ncolor3f[] primvars:displayColor = [(0, 0, 1)]\n}\n");
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat(pail_picture_at(picture, 7, 5)[0], >, pail_picture_at(picture, 7, 5)[2] + 0.1);
    g_assert_cmpfloat(pail_picture_at(picture, 7, 11)[2], >, pail_picture_at(picture, 7, 11)[0] + 0.1);
}

static void test_relighting(void)
{
    g_autofree char *path = g_test_build_filename(G_TEST_DIST, "pictures", "usd", "all.usda", NULL);
    g_autoptr(PailTestSession) session =
        pail_test_session_new(&(PailJob){.files = (const char *[]){path, NULL}, .interactive = true});
    g_assert_true(pail_render_run(session->render));
    g_assert_true(pail_render_edit(session->render, "edits",
                                   "EditBegin \"light\" EditLight \"/Sun\" \"intensity\" 0.5 EditEnd "
                                   "EditBegin \"object\" HideObject \"/Pairs[0]/Pair[1]/Tile\" EditEnd",
                                   false));
    assert_color(session->picture, 10, 30, 0.5f, 0.5f, 0);
    assert_color(session->picture, 30, 30, 0, 0, 0);
}

static void test_relit_backdrop(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    pail_scratch_write(scratch, "stage.usda", HEAD CAMERA("") SQUARE(AT(2, 0, 0)) "def DomeLight \"Sky\" {}");
    g_autofree char *path = g_build_filename(scratch, "stage.usda", NULL);
    g_autoptr(PailTestSession) session = pail_test_session_new(
        &(PailJob){.files = (const char *[]){path, NULL}, .width = 16, .height = 16, .interactive = true});
    g_assert_true(pail_render_run(session->render));
    assert_color(session->picture, 4, 8, 1, 1, 1);
    g_assert_true(pail_render_edit(session->render, "edits",
                                   "EditBegin \"light\" EditLight \"/Sky\" \"intensity\" 0.25 EditEnd",
                                   false));
    assert_color(session->picture, 4, 8, 0.25f, 0.25f, 0.25f);
}

/* The screen is beside the picture, and between it and both suns. */
static void test_shadow_linking(void)
{
#define SLANTED_SUN(name, color, links)                                                                      \
    "def DistantLight \"" name                                                                               \
    "\" {\nfloat inputs:intensity = 6.2831853\nbool inputs:normalize = 1\ncolor3f inputs:color = " color     \
    "\n"                                                                                                     \
    "float xformOp:rotateY = 60\nuniform token[] xformOpOrder = [\"xformOp:rotateY\"]\n" links "\n}\n"
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autoptr(PailPicture) picture = render_stage(
        scratch,
        HEAD SQUARE(BOUND) WHITE CAMERA("") "def Cube \"Screen\" {\ndouble size = 4\n" PAINTED("(0, 0, 0)")
            AT(17.32, 0, 10) "}\n" SLANTED_SUN("Red", "(1, 0, 0)",
                                               "rel collection:shadowLink:excludes = </Screen>")
                SLANTED_SUN("Green", "(0, 1, 0)", "rel collection:shadowLink:excludes = </Square>")
                    SLANTED_SUN("Blue", "(0, 0, 1)", ""));
    g_assert_cmpstr(picture->messages->str, ==, "");
    for (int channel = 0; channel < 3; channel++)
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, channel) / pail_picture_mean(picture, 3),
                                       channel == 0, 0.03);
}

/* ---- Faults */

#define SCATTERED(indices, more)                                                                             \
    HEAD "def PointInstancer \"Crowd\" {\nrel prototypes = </Crowd/Box>\nint[] protoIndices = " indices      \
         "\n" more "\ndef Cube \"Box\" {}\n}\n"
#define TWO_PLACES "point3f[] positions = [(0, 0, 0), (3, 0, 0)]\n"

static void test_faults(void)
{
    static const struct {
        const char *stage, *message;
        bool is_error;
    } cases[] = {
        {HEAD "def Cube \"Box\" {", "stage.usda", true},
        {"PXR-USDC", "USD cannot open this stage", true},
        {HEAD SQUARE("") "def \"Gone\" (references = @gone.usda@) {}", "gone.usda", true},
        {HEAD "(subLayers = [@under.usda@])\n" SQUARE(""), "under.usda", true},
        {HEAD SQUARE(BOUND) COLORED("asset inputs:file = @gone.png@"),
         "/Look: cannot find the asset \"gone.png\"", true},
        {HEAD "def Mesh \"Torn\" {\npoint3f[] points = [(0, 0, 0)]\nint[] faceVertexCounts = [3]\nint[] "
              "faceVertexIndices = [0, -1, 2]\n}",
         "/Torn: it has the index -1", true},
        {HEAD SQUARE("color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)] (interpolation = \"vertex\")"),
         "\"displayColor\" is left out: it has 2 values, and needs 4", false},
        {HEAD SQUARE(
             BOUND) "def Material \"Look\" {\ntoken outputs:mtlx:surface.connect = </Look/X.outputs:out>\n"
                    "def Shader \"X\" {\nuniform token info:id = "
                    "\"ND_standard_surface_surfaceshader\"\ntoken outputs:out\n}\n}",
         "MaterialX; the display colour stands in", false},
        {HEAD SQUARE("") "def \"Looks\" (references = @look.mtlx@) {}", "MaterialX is left out", false},
        {HEAD SQUARE("matrix4d xformOp:transform = ((1, 0, 0, 1), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 2))\n"
                     "uniform token[] xformOpOrder = [\"xformOp:transform\"]"),
         "its transform is projective", false},
        {HEAD SQUARE("") "def Volume \"Smoke\" {}", "/Smoke: it has no field \"density\"", false},
        {"\xef\xbb\xbf" HEAD SQUARE(""), "without a byte-order mark", true},
        {HEAD SQUARE("") "def Camera \"Eye\" {\nfloat focalLength = 0\n}",
         "/Eye: its focal length or aperture is 0", true},
        {HEAD SQUARE("") CAMERA("float2 clippingRange = (10, 1)"), "/Camera: its clipping range is empty",
         true},
        {SCATTERED("[0, 7]", TWO_PLACES), "/Crowd: 1 of its 2 positions are left out, since protoIndices",
         false},
        {SCATTERED("[0, -1]", TWO_PLACES), "/Crowd: its protoIndices has -1", true},
        {SCATTERED("[0, 0, 0]", TWO_PLACES),
         "/Crowd: 1 of its instances are left out, since it has only 2 positions", false},
        {SCATTERED("[0, 0]", TWO_PLACES "float3[] scales = [(1, 1, 1)]"),
         "/Crowd: it has only 1 scales for 2 positions", false},
        {HEAD SQUARE("rel material:binding = </Gone>"), "/Gone: there is no such material", false},
        {HEAD "def Cube \"Box\" (prepend apiSchemas = [\"MaterialBindingAPI\"]) {\n" BOUND
              "\n}\n" COLORED(""),
         "/Box: it lacks the texture coordinates \"st\"", false},
        {HEAD "def Cube \"Lamp\" (prepend apiSchemas = [\"MeshLightAPI\"]) {}",
         "/Lamp: Pail does not support mesh lights", false},
        {HEAD SETTINGS("uniform float4 dataWindowNDC = (0, 0, 0.5, 1)") SQUARE(""),
         "its data window is left out", false},
    };
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    pail_scratch_write(scratch, "look.mtlx", "<materialx/>");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        pail_scratch_write(scratch, "stage.usda", cases[i].stage);
        g_autoptr(PailOutcome) outcome = pail_run(scratch, "pail", "--resolution", "8x8", "stage.usda");
        pail_assert_contains(outcome->errors, cases[i].message);
        g_assert_cmpint(outcome->status, ==, cases[i].is_error);
    }

    pail_scratch_write(scratch, "stage.usda", HEAD SQUARE(BOUND) COLORED("asset inputs:file = @gone.png@"));
    g_autoptr(PailOutcome) outcome = run_usd(scratch, "", USDRECORD " --imageWidth 8 stage.usda stage.png");
    pail_assert_contains(outcome->errors, "cannot find the asset \"gone.png\"");
    g_assert_cmpint(outcome->status, ==, 1);

    pail_scratch_write(scratch, "empty.usda", HEAD);
    assert_usd_runs(scratch, "", USDRECORD " --imageWidth 8 empty.usda empty.png");
}

/* A copy of the converter finds no USD beside it. */
static void test_without_usd(void)
{
    g_autoptr(PailScratch) scratch = scratch_with_stages();
    g_autofree char *program = pail_tool_path("pail-import");
    g_autoptr(PailOutcome) outcome =
        pail_run(scratch, "/bin/sh", "-c", "cp \"$0\" . && ./pail-import all.usda", program);
    pail_assert_contains(outcome->errors, "./run add usd");
    g_assert_cmpint(outcome->status, ==, 1);
}

/* ---- Memory */

static void test_many_instances(void)
{
    g_autoptr(PailScratch) scratch = scratch_with_stages();
    assert_usd_runs(scratch, "", "python test_scatter.py 100 scatter.usdc");
    assert_usd_runs(scratch, "/usr/bin/time --format %M --output peak",
                    USDRECORD " --imageWidth 32 scatter.usdc scatter.png");
    g_autoptr(GBytes) kilobytes = pail_scratch_read(scratch, "peak");
    g_assert_cmpint(g_ascii_strtoll(g_bytes_get_data(kilobytes, NULL), NULL, 10), <, 400 << 10);
    g_autoptr(PailPicture) picture = pail_picture_read(scratch, "scatter.png");
    g_assert_cmpfloat(pail_picture_mean(picture, 3), >, 25);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/usd/without-usd", test_without_usd);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/stage", test_stage);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/usdrecord", test_usdrecord);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/edits", test_edits);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/killed-host", test_killed_host_leaves_nothing);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/usdview", test_usdview);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/lights", test_lights);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/mapped-panel", test_mapped_panel);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/dome", test_dome);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/lens", test_lens);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/maps", test_maps);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/bindings", test_bindings);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/own-primvar", test_own_primvar);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/coverage", test_coverage);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/volume", test_volume);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/package", test_package);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/studio", test_studio);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/relighting", test_relighting);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/relit-backdrop", test_relit_backdrop);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/shadow-linking", test_shadow_linking);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/faults", test_faults);
    pail_add_test_needing(PAIL_PART_HYDRA, "/usd/many-instances", test_many_instances);
    return g_test_run();
}
