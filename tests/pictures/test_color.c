/* View transforms in the files of `pail` and `pail-farm`, and the colour spaces of textures. */
#include <lcms2.h>
#include <math.h>
#include <png.h>
#include <tiffio.h>

#include "harness.h"

enum { RED, GREEN, BLUE, ALPHA };

#define VIEW(name) "\"string view\" \"" name "\" "
#define COLOR "Color [0.05 0.2 0.6]"
static const double light[] = {0.05, 0.2, 0.6};

/* Its role for linear light is not Pail's space, as in a config of ACES. */
static const char config[] =
    "ocio_profile_version: 1\n"
    "roles: {default: wide, scene_linear: wide}\n"
    "displays:\n"
    "  Screen: [!<View> {name: Root, colorspace: root}, !<View> {name: Flat, colorspace: lin_rec709}]\n"
    "  Display P3: [!<View> {name: Flat, colorspace: lin_rec709}]\n"
    "looks:\n"
    "  - !<Look> {name: Square, process_space: lin_rec709, transform: !<ExponentTransform> {value: [2, 2, 2, "
    "1]}}\n"
    "colorspaces:\n"
    "  - !<ColorSpace> {name: lin_rec709}\n"
    "  - !<ColorSpace> {name: wide, to_reference: !<ExponentTransform> {value: [3, 3, 3, 1]}}\n"
    "  - !<ColorSpace> {name: root, to_reference: !<ExponentTransform> {value: [2, 2, 2, 1]}}\n";

static double srgb(double value)
{
    return value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

/* A card that fills a picture of 16 bits with no dither. `display` follows its Display request. */
static PailScratch *scene_new(const char *display, const char *attributes)
{
    PailScratch *folder = pail_scratch_new();
    g_autofree char *rib = g_strdup_printf(
        "Quantize \"rgba\" 65535 0 65535 0 Display \"out.tif\" \"file\" \"rgba\" %s\nFormat 4 4 1\n"
        "WorldBegin Surface \"constant\" %s Polygon \"P\" [-4 -4 5  4 -4 5  4 4 5  -4 4 5] WorldEnd\n",
        display, attributes);
    pail_scratch_write(folder, "a.rib", rib);
    pail_scratch_write(folder, "a.ocio", config);
    return folder;
}

typedef struct {
    double of[4];
} Pixel;

static Pixel render_words(const PailScratch *folder, const char *name, const char *const *words)
{
    g_autoptr(PailOutcome) outcome = pail_run_words(folder, words);
    g_assert_cmpstr(outcome->errors, ==, "");
    g_autoptr(PailPicture) picture = pail_picture_read(folder, name);
    const float *pixel = pail_picture_at(picture, 2, 2);
    return (Pixel){{pixel[0], pixel[1], pixel[2], pixel[3]}};
}

#define render(folder, ...)                                                                                  \
    render_words((folder), "out.tif", (const char *const[]){"OCIO=", "pail", "a.rib", __VA_ARGS__, NULL})
#define assert_level(level, value) g_assert_cmpfloat_with_epsilon((level), 65535 * (value), 1.5)

/* ---- View transforms */

static void test_srgb(void)
{
    g_autoptr(PailScratch) named = scene_new(VIEW("srgb"), COLOR),
                           exposed = scene_new("Exposure 0.5 2.2", COLOR);
    Pixel own = render(named, NULL), floats = render(named, "--depth=float");
    Pixel chosen = render(exposed, "--view-transform=sRGB");
    Pixel decoded = render(exposed, "--view-transform=srgb", "--depth=float");
    Pixel graded = render(named, "--view-exposure=-1", "--view-gamma=2");
    for (int i = RED; i <= BLUE; i++) {
        assert_level(own.of[i], srgb(light[i]));
        assert_level(chosen.of[i], srgb(light[i] / 2));
        assert_level(graded.of[i], sqrt(srgb(light[i] / 2)));
        g_assert_cmpfloat_with_epsilon(floats.of[i], light[i], 1e-6);
        g_assert_cmpfloat_with_epsilon(decoded.of[i], light[i] / 2, 1e-6);
    }
}

static void test_soft(void)
{
    g_autoptr(PailScratch) folder = scene_new(VIEW("soft"), COLOR);
    Pixel before = render(folder, NULL);
    for (int i = RED; i <= BLUE; i++)
        assert_level(before.of[i], srgb(light[i]));
    static const char *const exposures[] = {"1", "2", "4", "8"};
    for (size_t i = 0; i < G_N_ELEMENTS(exposures); i++) {
        Pixel now = render(folder, "--view-exposure", exposures[i]);
        g_assert_cmpfloat(now.of[BLUE], <, 65535);
        for (int channel = RED; channel <= BLUE; channel++)
            g_assert_cmpfloat(now.of[channel], >, before.of[channel]);
        before = now;
    }
    g_assert_cmpfloat(before.of[RED], >, 0.97 * 65535);
}

static void test_alpha(void)
{
#define TRANSLUCENT COLOR " Opacity [0.25 0.25 0.25]"
    g_autoptr(PailScratch) viewed = scene_new(VIEW("srgb"), TRANSLUCENT),
                           classic = scene_new("Exposure 1 2", TRANSLUCENT);
    Pixel tiff = render(viewed, NULL), kept = render(classic, NULL),
          raw = render(classic, "--view-transform=raw");
    Pixel png = render_words(viewed, "a.png", (const char *const[]){"pail", "a.rib", "-o", "a.png", NULL});
    assert_level(tiff.of[ALPHA], 0.25);
    for (int i = RED; i <= BLUE; i++) {
        assert_level(tiff.of[i], srgb(light[i]) / 4);
        assert_level(png.of[i], srgb(light[i]));
        assert_level(kept.of[i], sqrt(light[i] / 4));
        assert_level(raw.of[i], sqrt(light[i]) / 4);
    }
}

/* It shows each channel's place along its axis, with the channels turned by one. */
static void write_table(const PailScratch *folder)
{
    g_autofree char *path = g_build_filename(folder, "table.tif", NULL);
    TIFF *tiff = TIFFOpen(path, "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 2);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 4);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 3);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    for (int y = 0; y < 4; y++) {
        uint16_t green = y % 2 * 65535, blue = y / 2 * 65535;
        TIFFWriteScanline(tiff, (uint16_t[]){green, blue, 0, green, blue, 65535}, y, 0);
    }
    TIFFClose(tiff);
}

static void test_table(void)
{
    g_autoptr(PailScratch) folder = scene_new(VIEW("table.tif"), COLOR);
    write_table(folder);
    Pixel pixel = render(folder, NULL);
    for (int i = RED; i <= BLUE; i++)
        assert_level(pixel.of[i], log2(1024 * light[(i + 1) % 3] + 1) / 22);
}

static void assert_one_error(const PailScratch *folder, const char *const *words, const char *text)
{
    g_autoptr(PailOutcome) outcome = pail_run_words(folder, words);
    g_assert_cmpint(outcome->status, ==, 1);
    pail_assert_contains(outcome->errors, text);
    g_assert_cmpstr(strchr(outcome->errors, '\n'), ==, "\n");
    g_assert_null(pail_scratch_read(folder, "out.tif"));
}

#define assert_refused(folder, text, ...)                                                                    \
    assert_one_error((folder), (const char *const[]){"OCIO=", __VA_ARGS__, NULL}, (text))

static void test_bad_names(void)
{
    g_autoptr(PailScratch) folder =
        scene_new(VIEW("agx") "Display \"+b.tif\" \"file\" \"rgb\" " VIEW("agx"), COLOR);
    assert_refused(folder,
                   "a.rib:1: error: there is no view transform \"agx\"; the choices are srgb, soft, raw",
                   "pail", "a.rib");
    assert_refused(folder, "no view transform \"x\"", "pail-farm", "--local", "a.rib", "--view-transform=x");
    assert_refused(folder, "\"no.tif\": there is no such file", "pail", "a.rib", "--view-transform=no.tif");
    pail_scratch_write(folder, "bad.tif", "II*");
    assert_refused(folder, "cannot read the view transform \"bad.tif\"", "pail", "a.rib",
                   "--view-transform=bad.tif");
}

static void test_farm(void)
{
    g_autoptr(PailScratch) folder = scene_new("", COLOR);
    static const char *const views[] = {"srgb", "raw"};
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        g_autoptr(PailOutcome) outcome =
            pail_run(folder, "pail-farm", "--local", "--tiles=2x1", "a.rib", "--view-transform", views[i]);
        g_assert_cmpint(outcome->status, ==, 0);
        g_autoptr(PailPicture) picture = pail_picture_read(folder, "out.tif");
        assert_level(pail_picture_at(picture, 2, 2)[GREEN], i == 0 ? srgb(0.2) : 0.2);
    }
}

/* ---- Textures */

typedef struct {
    double gamma;
    bool is_p3;
    cmsHPROFILE profile;
} Chunks;

/* One texel of 200, 128, 100. */
static void write_png(const PailScratch *folder, Chunks chunks)
{
    g_autofree char *path = g_build_filename(folder, "a.png", NULL);
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, 1, 1, 8, PNG_COLOR_TYPE_RGB, 0, 0, 0);
    if (chunks.gamma > 0)
        png_set_gAMA(png, info, 1 / chunks.gamma);
    if (chunks.is_p3)
        png_set_cHRM(png, info, 0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06);
    if (chunks.profile) {
        cmsUInt32Number size = 0;
        cmsSaveProfileToMem(chunks.profile, NULL, &size);
        g_autofree png_byte *bytes = g_malloc(size);
        g_assert_true(cmsSaveProfileToMem(chunks.profile, bytes, &size));
        png_set_iCCP(png, info, "profile", 0, bytes, size);
        cmsCloseProfile(chunks.profile);
    }
    png_write_info(png, info);
    png_write_row(png, (png_byte[]){200, 128, 100});
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static const double stored[] = {200 / 255.0, 128 / 255.0, 100 / 255.0},
                    of_srgb[] = {0.57758, 0.21586, 0.12744}, of_p3[] = {0.65895, 0.20065, 0.11165},
                    squared[] = {0.61515, 0.25196, 0.15379};

static PailScratch *textured_scene_new(const char *requests, const char *map, const char *space)
{
    g_autofree char *surface = g_strdup_printf("Surface \"s\" \"map\" \"%s\" \"space\" \"%s\"", map, space);
    PailScratch *folder = scene_new(requests, surface);
    pail_scratch_write(folder, "s.sl",
                       "surface s(string map = \"\", space = \"\") { Oi = 1; Ci = color texture(map, "
                       "\"colorspace\", space); }");
    return folder;
}

static void assert_color(Pixel pixel, const double expected[3])
{
    for (int i = RED; i <= BLUE; i++)
        g_assert_cmpfloat_with_epsilon(pixel.of[i], expected[i], 3e-4);
}

static void assert_texture(Chunks chunks, const char *space, const double expected[3])
{
    g_autoptr(PailScratch) folder = textured_scene_new("", "a.png", space);
    write_png(folder, chunks);
    assert_color(render(folder, "--depth=float"), expected);
}

static cmsHPROFILE profile_of_squares(void)
{
    cmsToneCurve *curve = cmsBuildGamma(NULL, 2);
    cmsHPROFILE profile = cmsCreateRGBProfile(
        &(cmsCIExyY){0.3127, 0.329, 1}, &(cmsCIExyYTRIPLE){{0.64, 0.33, 1}, {0.3, 0.6, 1}, {0.15, 0.06, 1}},
        (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return profile;
}

static void test_spaces_of_files(void)
{
    assert_texture((Chunks){0}, "auto", of_srgb);
    assert_texture((Chunks){.gamma = 1}, "auto", stored);
    assert_texture((Chunks){.gamma = 2.2, .is_p3 = true}, "auto", of_p3);
    assert_texture((Chunks){.profile = profile_of_squares()}, "auto", squared);
    assert_texture((Chunks){.profile = profile_of_squares()}, "sRGB", of_srgb);
    assert_texture((Chunks){.gamma = 2}, "Non-Color", stored);
    assert_texture((Chunks){0}, "Display P3", of_p3);
}

/* A prepared texture keeps its source's profile, and one that is decoded is not decoded again. */
static void test_prepared_textures(void)
{
#define MAKE "MakeTexture \"a.png\" \"a.tx\" \"clamp\" \"clamp\" \"box\" 1 1"
    static const char *const requests[] = {MAKE, MAKE " \"string colorspace\" \"auto\""};
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        g_autoptr(PailScratch) folder = textured_scene_new(requests[i], "a.tx", "auto");
        write_png(folder, (Chunks){.is_p3 = true});
        assert_color(render(folder, "--depth=float"), of_p3);
    }
}

/* Light beyond white, and beyond the gamut, comes through. */
static void test_floats_in_a_wide_space(void)
{
    g_autoptr(PailScratch) folder = textured_scene_new("", "a.hdr", "ACEScg");
    pail_scratch_write(folder, "a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x08\x82");
    assert_color(render(folder, "--depth=float"), (double[]){2.7779, 0.87897, -0.03285});
}

static void test_dome_decodes_its_map(void)
{
    static const char *const surfaces[] = {"\"matte\"", "\"principled\" \"ior\" 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(surfaces); i++) {
        g_autofree char *world =
            g_strconcat("LightSource \"dome\" 1 \"map\" \"a.png\" Surface ", surfaces[i], NULL);
        g_autoptr(PailScratch) folder = scene_new("", world);
        write_png(folder, (Chunks){0});
        Pixel pixel = render(folder, "--depth=float");
        g_assert_cmpfloat_with_epsilon(pixel.of[GREEN] / pixel.of[RED], of_srgb[GREEN] / of_srgb[RED], 0.005);
    }
}

/* ---- OpenColorIO */

static void test_views_of_a_config(void)
{
    g_autoptr(PailScratch) folder = scene_new(VIEW("root"), COLOR);
    Pixel own = render_words(folder, "out.tif", (const char *const[]){"OCIO=a.ocio", "pail", "a.rib", NULL});
    Pixel looked = render(folder, "--ocio=a.ocio", "--view-transform=Flat", "--view-look=Square");
    for (int i = RED; i <= BLUE; i++) {
        assert_level(own.of[i], sqrt(light[i]));
        assert_level(looked.of[i], light[i] * light[i]);
    }
}

/* Read back by its profile, what was written for a wide display is what those values mean there. */
static void test_profile_of_a_display(void)
{
    static const char *const names[] = {"p3.tif", "p3.png"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(PailScratch) folder = textured_scene_new("", names[i], "auto");
        g_autoptr(PailScratch) source = scene_new("", "Color [0.784314 0.501961 0.392157]");
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        g_autoptr(PailOutcome) outcome =
            pail_run(source, "pail", "a.rib", "--ocio=a.ocio", "--view-display=Display P3", "-o", path);
        g_assert_cmpstr(outcome->errors, ==, "");
        assert_color(render(folder, "--depth=float"), of_p3);
    }
}

static void test_spaces_of_a_config(void)
{
    g_autoptr(PailScratch) folder = textured_scene_new("", "a.png", "root");
    write_png(folder, (Chunks){0});
    assert_color(render(folder, "--depth=float", "--ocio=a.ocio"), squared);
}

static void test_faults_of_a_config(void)
{
    g_autoptr(PailScratch) folder = scene_new(VIEW("Root"), COLOR);
#define CONFIGURED "pail", "a.rib", "--ocio=a.ocio"
    assert_refused(folder, "view \"x\"; the choices are \"Root\", \"Flat\"", CONFIGURED,
                   "--view-transform=x");
    assert_refused(folder, "display \"x\"; the choices are \"Screen\", \"Display P3\"", CONFIGURED,
                   "--view-display=x");
    assert_refused(folder, "look \"x\"; the choices are \"Square\"", CONFIGURED, "--view-look=x");
    assert_refused(folder, "cannot read the OpenColorIO config", "pail", "a.rib", "--ocio=a.rib");
    assert_refused(folder, "cannot read the OpenColorIO config", "pail", "a.rib", "--ocio=missing");

    g_autofree char *circular = g_strconcat(
        config,
        "  - !<ColorSpace> {name: hen, to_reference: !<ColorSpaceTransform> {src: egg, dst: root}}\n"
        "  - !<ColorSpace> {name: egg, to_reference: !<GroupTransform> {children: [!<ColorSpaceTransform> "
        "{src: hen, dst: root}]}}\n",
        NULL);
    pail_scratch_write(folder, "a.ocio", circular);
    g_autoptr(PailOutcome) unused =
        pail_run(folder, CONFIGURED, "--view-transform=Root", "--output=other.tif");
    g_assert_cmpstr(unused->errors, ==, "");
    g_autoptr(GString) shown = g_string_new(circular);
    g_string_replace(shown, "colorspace: root", "colorspace: hen", 1);
    pail_scratch_write(folder, "a.ocio", shown->str);
    assert_refused(folder, "the colour space \"hen\" is defined in terms of itself", CONFIGURED,
                   "--view-transform=Root");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/color/srgb", test_srgb);
    g_test_add_func("/color/soft", test_soft);
    g_test_add_func("/color/alpha", test_alpha);
    g_test_add_func("/color/table", test_table);
    g_test_add_func("/color/bad-names", test_bad_names);
    g_test_add_func("/color/farm", test_farm);
    g_test_add_func("/color/spaces-of-files", test_spaces_of_files);
    g_test_add_func("/color/prepared-textures", test_prepared_textures);
    g_test_add_func("/color/floats-in-a-wide-space", test_floats_in_a_wide_space);
    g_test_add_func("/color/dome-decodes-its-map", test_dome_decodes_its_map);
    pail_add_test_needing(PAIL_PART_OCIO, "/color/views-of-a-config", test_views_of_a_config);
    pail_add_test_needing(PAIL_PART_OCIO, "/color/profile-of-a-display", test_profile_of_a_display);
    pail_add_test_needing(PAIL_PART_OCIO, "/color/spaces-of-a-config", test_spaces_of_a_config);
    pail_add_test_needing(PAIL_PART_OCIO, "/color/faults-of-a-config", test_faults_of_a_config);
    return g_test_run();
}
