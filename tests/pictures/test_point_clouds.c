/* bake3d(), texture3d(), and occlusion and bounce light from point clouds. */
#include "harness.h"

#include <glib/gstdio.h>
#include <math.h>

/* The view is the square from -1 to 1, along z. */
#define VIEW "Format 16 16 1 PixelSamples 1 1 PixelFilter \"box\" 1 1 Hider \"hidden\" \"jitter\" 0 "
#define WORLD(contents) VIEW "WorldBegin " contents " WorldEnd\n"
#define BAKING "Attribute \"cull\" \"hidden\" 0 \"backfacing\" 0 Attribute \"dice\" \"rasterorient\" 0 "
#define SHEET(z) "Patch \"bilinear\" \"P\" [-1 -1 " #z " 1 -1 " #z " -1 1 " #z " 1 1 " #z "] "
#define BAKER "Surface \"baker\" "
#define READER "Surface \"reader\" "
#define BAKE_RAMP "bake3d(\"a.ptc\", \"ramp\", P, N, \"ramp\", color(xcomp(P), ycomp(P), zcomp(P)));"
#define READ_RAMP "texture3d(\"a.ptc\", P, N, \"ramp\", Ci);"

static PailScratch *folder_new(const char *baker, const char *reader)
{
    PailScratch *folder = pail_scratch_new();
    g_autofree char *baking = g_strdup_printf("surface baker() { Oi = 1; Ci = 1; %s }", baker);
    g_autofree char *reading = g_strdup_printf("surface reader() { Oi = 1; Ci = 0; %s }", reader);
    pail_scratch_write(folder, "baker.sl", baking);
    pail_scratch_write(folder, "reader.sl", reading);
    return folder;
}

static PailPicture *render(const char *baker, const char *reader, const char *rib)
{
    g_autoptr(PailScratch) folder = folder_new(baker, reader);
    return pail_picture_render_text(rib, &(PailJob){.directory = folder});
}

static PailPicture *render_quietly(const char *baker, const char *reader, const char *rib)
{
    PailPicture *picture = render(baker, reader, rib);
    g_assert_cmpstr(picture->messages->str, ==, "");
    return picture;
}

static void assert_mean(const PailPicture *picture, double r, double g, double b, double tolerance)
{
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 0), r, tolerance);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 1), g, tolerance);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 2), b, tolerance);
}

static void expect(const char *baker, const char *reader, const char *rib, const double colour[3],
                   double tolerance)
{
    g_autoptr(PailPicture) picture = render_quietly(baker, reader, rib);
    assert_mean(picture, colour[0], colour[1], colour[2], tolerance);
}

#define RGB(...) ((const double[3]){__VA_ARGS__})

static void run_well(const char *folder, const char *const *words)
{
    g_autoptr(PailOutcome) outcome = pail_run_words(folder, words);
    g_assert_cmpstr(outcome->errors, ==, "");
    g_assert_cmpint(outcome->status, ==, 0);
}

#define RUN_WELL(folder, ...) run_well((folder), (const char *const[]){__VA_ARGS__, NULL})

static char *describe(const char *baker, const char *rib)
{
    g_autoptr(PailPicture) picture = render_quietly(baker, "", rib);
    g_autoptr(PailOutcome) outcome = pail_run(picture->folder, "pail-texture", "info", "a.ptc");
    g_assert_cmpint(outcome->status, ==, 0);
    return g_strdup(outcome->output);
}

static int count_points(const char *baker, const char *rib)
{
    g_autofree char *text = describe(baker, rib);
    return (int)g_ascii_strtoll(text + strlen("a.ptc: point cloud, "), NULL, 10);
}

/* ---- Baking and reading back */

static void test_ramp(void)
{
    static const char *const scenes[] = {
        WORLD(BAKER SHEET(5)) WORLD(READER SHEET(5)),
        WORLD("ShadingRate 0.3 " BAKER SHEET(5)) WORLD(READER SHEET(5)),
        WORLD("ShadingRate 3 " BAKER SHEET(5)) WORLD("ShadingRate 0.1 " READER SHEET(5)),
        "FrameBegin 1 " VIEW
        "Hider \"raytrace\" WorldBegin " BAKER SHEET(5) "WorldEnd FrameEnd " WORLD(READER SHEET(5)),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autoptr(PailPicture) picture =
            render_quietly(BAKE_RAMP, READ_RAMP "Ci -= color(xcomp(P), ycomp(P), zcomp(P));", scenes[i]);
        for (int y = 1; y < 15; y++)
            for (int x = 1; x < 15; x++)
                for (int channel = 0; channel < 3; channel++)
                    g_assert_cmpfloat(fabsf(pail_picture_at(picture, x, y)[channel]), <,
                                      i == 0 ? 1e-5 : 0.03);
    }
}

static void test_channels(void)
{
    /* Calls for one place are joined, and "occlusion" is a channel like any other. */
    expect("float pair[2] = {2, 3}; bake3d(\"a.ptc\", \"\", P, N, \"pair\", pair, \"occlusion\", 5);"
           "bake3d(\"a.ptc\", \"\", P, N, \"m\", matrix(7));",
           "float pair[2], o; matrix m; float found = texture3d(\"a.ptc\", P, N, \"m\", m, \"occlusion\", o, "
           "\"pair\", pair);"
           "Ci = found * color(pair[0] + 10 * pair[1], o, comp(m, 2, 2));",
           WORLD(BAKER SHEET(5)) WORLD(READER SHEET(5)), RGB(32, 5, 7), 1e-4);
    g_autoptr(PailPicture) picture =
        render(BAKE_RAMP, "Ci = 3; Ci += texture3d(\"a.ptc\", P, N, \"other\", Ci);",
               WORLD(BAKER SHEET(5)) WORLD(READER SHEET(5)));
    pail_assert_contains(picture->messages->str, "has no channel \"other\"");
    assert_mean(picture, 3, 3, 3, 1e-5);
    g_autoptr(PailPicture) clash =
        render("bake3d(\"a.ptc\", \"\", P, N, \"a\", 1); bake3d(\"a.ptc\", \"\", P, N, \"a\", Cs);", "",
               WORLD(BAKER SHEET(5)));
    pail_assert_contains(clash->messages->str,
                         "cannot bake \"a.ptc\": the channel \"a\" is given both 1 and 3");
    g_assert_null(pail_scratch_read(clash->folder, "a.ptc"));
}

static void test_filter(void)
{
#define BOTH_WORLDS WORLD(BAKER SHEET(5)) WORLD(READER SHEET(5))
    /* The two sides of a sheet stay apart, and a lookup with no normal takes both. */
    expect("bake3d(\"a.ptc\", \"\", P, N, \"v\", 1); bake3d(\"a.ptc\", \"\", P, -N, \"v\", 3);",
           "float a, b, c; texture3d(\"a.ptc\", P, N, \"v\", a); texture3d(\"a.ptc\", P, -N, \"v\", b);"
           "texture3d(\"a.ptc\", P, normal(0), \"v\", c); Ci = color(a, b, c);",
           BOTH_WORLDS, RGB(1, 3, 2), 1e-5);
    /* Under a cone of radius R, the mean of x squared is 3 R^2 / 20. */
    expect("bake3d(\"a.ptc\", \"\", P, N, \"v\", xcomp(P) * xcomp(P));",
           "texture3d(\"a.ptc\", point(0, 0, 5), N, \"filterradius\", 0.4, \"filterscale\", 2, \"v\", Ci);",
           BOTH_WORLDS, RGB(0.096, 0.096, 0.096), 1e-3);
    /* A radius carries a value off its surface; without one, nothing is found there. */
    expect("bake3d(\"a.ptc\", \"\", P, N, \"v\", 2, \"radius\", 0.5, \"radiusscale\", 4); bake3d(\"b.ptc\", "
           "\"\", P, N, \"v\", 2);",
           "float a = 7, b = 7; point Q = P + vector(0, 0, 2); texture3d(\"a.ptc\", Q, N, \"v\", a);"
           "float found = texture3d(\"b.ptc\", Q, N, \"v\", b); Ci = color(a, b, found);",
           BOTH_WORLDS, RGB(2, 7, 0), 1e-5);
}

static void test_spaces(void)
{
    expect(BAKE_RAMP, READ_RAMP "Ci -= color(-xcomp(P), ycomp(P), 0);",
           WORLD(BAKER SHEET(5)) "Translate 0 0 9 Rotate 180 0 1 0 " WORLD(READER SHEET(5)), RGB(0, 0, 5),
           1e-4);
    expect("bake3d(\"a.ptc\", \"\", P, N, \"coordsystem\", \"object\", \"v\", zcomp(P));",
           "texture3d(\"a.ptc\", P, N, \"coordsystem\", \"object\", \"v\", Ci);",
           WORLD(BAKER SHEET(5)) WORLD("Translate 0 0 20 " READER SHEET(5)), RGB(5, 5, 5), 1e-4);
}

static void test_made_files(void)
{
#define SEVEN_CLOUDS "[\"b.ptc\" \"b.ptc\" \"b.ptc\" \"b.ptc\" \"b.ptc\" \"b.ptc\" \"c.ptc\"] "
    expect("bake3d(\"b.ptc\", \"\", P, N, \"b\", 2); bake3d(\"c.ptc\", \"\", P, N, \"c\", 3);",
           "float b, c; Ci[2] = texture3d(\"e.bkm\", P, N, \"b\", b, \"c\", c); Ci += color(b, c, 0);",
           WORLD(BAKER SHEET(5)) "MakeBrickMap " SEVEN_CLOUDS
                                 "\"d.bkm\" MakeTexture3D \"d.bkm\" \"e.bkm\" " WORLD(READER SHEET(5)),
           RGB(2, 3, 1), 1e-5);
    expect("bake(\"a.bake\", s, t, color(s, t * t, 2));",
           "Ci = color texture(\"a.tx\") - color(s, t * t, 0); Ci = abs(Ci);",
           WORLD("ShadingRate 0.1 " BAKER SHEET(
               5)) "MakeTexture \"a.bake\" \"a.tx\" \"clamp\" \"clamp\" \"box\" 1 1 " WORLD(READER SHEET(5)),
           RGB(0, 0, 2), 0.005);
}

static void test_other_shaders(void)
{
    static const char *const shaders[][2] = {
        {"light other() { Cl = 1; bake3d(\"a.ptc\", \"\", Ps, Ns, \"ramp\", 4); }",
         "LightSource \"other\" 1 Surface \"matte\""},
        {"displacement other() { bake3d(\"a.ptc\", \"\", P, N, \"ramp\", 4); }",
         "Displacement \"other\" Surface \"constant\""},
        {"volume other() { bake3d(\"a.ptc\", \"\", P, N, \"ramp\", 4 * Ci); }",
         "Atmosphere \"other\" Surface \"constant\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shaders); i++) {
        g_autoptr(PailScratch) folder = folder_new("", READ_RAMP);
        pail_scratch_write(folder, "other.sl", shaders[i][0]);
        g_autofree char *rib = g_strdup_printf(WORLD("%s " SHEET(5)) WORLD(READER SHEET(5)), shaders[i][1]);
        g_autoptr(PailPicture) picture = pail_picture_render_text(rib, &(PailJob){.directory = folder});
        assert_mean(picture, 4, 4, 4, 1e-4);
    }
}

static void test_which_points(void)
{
#define BAKE_CENTRES "bake3d(\"a.ptc\", \"\", P, N, \"interpolate\", 1);"
#define FINE "ShadingRate 0.0625 " BAKER
    /* 64 by 64 micropolygons, in several grids that share their borders. */
    g_assert_cmpint(count_points(BAKE_CENTRES, WORLD(FINE SHEET(5))), ==, 64 * 64);
    g_assert_cmpint(count_points(BAKE_RAMP, WORLD(FINE SHEET(5))), ==, 65 * 65);
    g_assert_cmpint(count_points(BAKE_CENTRES, WORLD(BAKING FINE SHEET(5) SHEET(6))), ==, 2 * 64 * 64);
    g_assert_cmpint(count_points("if (xcomp(P) > -1e-3) " BAKE_CENTRES, WORLD(FINE SHEET(5))), ==, 32 * 64);
    g_assert_cmpint(count_points("Ci = trace(P, I);" BAKE_CENTRES
                                 "bake3d(\"a.ptc\", \"\", P, N, \"c\", Ci, \"interpolate\", 1);",
                                 WORLD(FINE SHEET(5) "Attribute \"visibility\" \"camera\" 0 " SHEET(6))),
                    ==, 64 * 64);
    g_assert_cmpint(count_points(BAKE_CENTRES, WORLD("Sides 1 " FINE SHEET(5))), ==, 0);
    g_assert_cmpint(count_points(BAKE_CENTRES, WORLD("Sides 1 " BAKING FINE SHEET(5))), ==, 64 * 64);
    /* A floor that is seen edge on. */
    g_assert_cmpint(
        count_points(BAKE_CENTRES, WORLD(BAKING FINE "Translate 0 0 5 Rotate 90 1 0 0 " SHEET(0))), ==,
        64 * 64);
    g_autofree char *text = describe(BAKE_RAMP, WORLD(BAKER SHEET(5)));
    g_assert_cmpstr(text, ==, "a.ptc: point cloud, 289 points from (-1 -1 5) to (1 1 5), color ramp\n");
}

static void test_same_bytes(void)
{
    static const char *const options[][2] = {{"--threads=1", "--bucket-size=32"},
                                             {"--threads=3", "--bucket-size=4"},
                                             {"--threads=2", "--memory=1M"},
                                             {"PAIL_BASELINE=1", NULL}};
    g_autoptr(PailScratch) folder =
        folder_new("bake3d(\"a.ptc\", \"\", P, N, \"v\", noise(9 * P) + random() + occlusion(P, N, 2));", "");
    pail_scratch_write(folder, "ball.rib", BAKER "Sphere 0.5 -0.5 0.5 360");
    pail_scratch_write(folder, "crop.rib", "CropWindow 0 0.3 0 0.3");
    pail_scratch_write(folder, "a.rib",
                       "Display \"a.tif\" \"file\" \"rgb\" " WORLD("ShadingRate 0.1 " BAKER SHEET(
                           5) "Translate 0.4 0.4 4 "
                              "Procedural \"DelayedReadArchive\" [\"ball.rib\"] [-1 1 -1 1 -1 1]"));
    g_autofree char *path = g_build_filename(folder, "a.ptc", NULL);
    RUN_WELL(folder, "pail", "crop.rib", "a.rib");
    g_autoptr(GBytes) first = pail_scratch_read(folder, "a.ptc");
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_assert_cmpint(g_remove(path), ==, 0);
        if (options[i][1])
            RUN_WELL(folder, "pail", options[i][0], options[i][1], "a.rib");
        else
            RUN_WELL(folder, options[i][0], "pail", "a.rib");
        g_autoptr(GBytes) again = pail_scratch_read(folder, "a.ptc");
        g_assert_true(g_bytes_equal(first, again));
    }
}

/* ---- Occlusion and bounce light, at the point (0, 0, 5), looking toward the eye. Only the cloud is there.
 */

#define BAKE_LIGHT                                                                                           \
    "bake3d(\"a.ptc\", \"_area,_radiosity\", P, N, \"_area\", area(P), \"_radiosity\", Cs, "                 \
    "\"interpolate\", 1);"
#define FROM_CLOUD "point(0, 0, 5), normal(0, 0, -1), 0, \"pointbased\", 1, \"filename\", \"a.ptc\""
#define CLOUD_OF(objects)                                                                                    \
    WORLD(BAKING "ShadingRate 0.01 Color [1 0.5 0] " BAKER objects) WORLD("ShadingRate 4 " READER SHEET(5))
/* Its rim is 45 degrees off, so its form factor is a half. It faces the point. */
#define DISK CLOUD_OF("Disk 4 1 360")

static void test_occlusion(void)
{
    expect(BAKE_LIGHT,
           "Ci = color(occlusion(" FROM_CLOUD "), occlusion(" FROM_CLOUD ", \"coneangle\", PI / 3),"
           "occlusion(" FROM_CLOUD ", \"maxdist\", 1.25));",
           DISK, RGB(0.5, 0.5 / 0.75, 0.36), 0.012);
    /* A sphere's form factor is the square of its radius over its distance. */
    expect(BAKE_LIGHT,
           "Ci = color(occlusion(" FROM_CLOUD "), occlusion(" FROM_CLOUD ", \"distribution\", \"uniform\"),"
           "occlusion(" FROM_CLOUD ", \"bias\", 4));",
           CLOUD_OF("Translate 0 0 3 Sphere 1 -1 1 360"), RGB(0.25, 1 - sqrt(0.75), 0), 0.008);
    /* From the middle of a ball everything is at one distance, and nothing leaks. */
    expect(BAKE_LIGHT,
           "Ci = color(occlusion(" FROM_CLOUD "), occlusion(" FROM_CLOUD ", \"falloff\", 2),"
           "occlusion(" FROM_CLOUD ", \"falloff\", 2, \"falloffmode\", 1, \"maxdist\", 2));",
           CLOUD_OF("Translate 0 0 5 Sphere 0.5 -0.5 0.5 360"), RGB(1, exp(-1), 0.5625), 0.004);
}

static void test_surfaces_do_not_shade_themselves(void)
{
#define CONVEX "Translate 0 0 5 Rotate 30 1 1 0 Sphere 0.8 -0.8 0 360 Disk 0 0.8 360 "
#define ON_SURFACE "Ci = occlusion(P, faceforward(normalize(N), I), 0, \"filename\", \"a.ptc\");"
    expect(BAKE_LIGHT, ON_SURFACE, WORLD(BAKING BAKER CONVEX) WORLD("ShadingRate 0.3 " READER CONVEX),
           RGB(0, 0, 0), 1e-3);
    /* The discs of corners hang over the edges of a roof, whichever way its normals point. */
#define ROOF                                                                                                 \
    "Patch \"bilinear\" \"P\" [-1 -1 6 0 -1 5 -1 1 6 0 1 5] Patch \"bilinear\" \"P\" [0 -1 5 1 -1 6 0 1 5 "  \
    "1 1 6] "
    expect(BAKE_RAMP, ON_SURFACE, WORLD(BAKER ROOF) WORLD(READER ROOF), RGB(0, 0, 0), 1e-3);
    expect(BAKE_RAMP, ON_SURFACE, WORLD("ReverseOrientation " BAKER ROOF) WORLD(READER ROOF), RGB(0, 0, 0),
           1e-3);
    /* Nor does light come through the corners of a closed room. */
#define ROOM "Translate 0 0 5 ReverseOrientation Cylinder 0.9 -1 0 360 Disk -1 0.9 360 Disk 0 0.9 360 "
    g_autoptr(PailPicture) picture = render_quietly(BAKE_LIGHT, ON_SURFACE "Ci = 1 - Ci;",
                                                    WORLD(BAKING BAKER ROOM) WORLD(READER "Disk 5 0.9 360"));
    assert_mean(picture, 0, 0, 0, 0.01);
}

static void test_colour_bleeding(void)
{
    expect(BAKE_LIGHT,
           "Ci = indirectdiffuse(" FROM_CLOUD
           ", \"clamp\", 1, \"sortbleeding\", 1, \"maxsolidangle\", 0.05);",
           DISK, RGB(0.5, 0.25, 0), 0.012);
    /* The back of a nearer disc is black, and hides a fifth of the hemisphere. */
    expect(BAKE_LIGHT,
           "float o; Ci = indirectdiffuse(" FROM_CLOUD ", \"microbufres\", 14, \"occlusion\", o); Ci[2] = o;",
           CLOUD_OF("Disk 4 1 360 ReverseOrientation Disk 4.5 0.25 360"), RGB(0.3, 0.15, 0.5), 0.012);
    /* A mesh of strips leaves half of it open, however small they look. */
    GString *rib = g_string_new(VIEW "WorldBegin ShadingRate 0.005 " BAKER);
    for (int i = -20; i < 20; i++)
        g_string_append_printf(rib, "Patch \"bilinear\" \"P\" [%de-3 -1 1 %de-3 -1 1 %de-3 1 1 %de-3 1 1] ",
                               50 * i, 50 * i + 25, 50 * i, 50 * i + 25);
    g_autofree char *text = g_string_free(g_string_append(rib, "WorldEnd " WORLD(READER SHEET(5))), false);
    expect(BAKE_LIGHT, "Ci = occlusion(" FROM_CLOUD ", \"coneangle\", 0.2, \"maxsolidangle\", 0.5);", text,
           RGB(0.53, 0.53, 0.53), 0.05);
}

static void test_environment(void)
{
#define SKY                                                                                                  \
    "FrameBegin 1 Display \"sky.tif\" \"file\" \"rgb\" " WORLD(                                              \
        "Surface \"constant\" " SHEET(5)) "FrameEnd "                                                        \
                                          "MakeLatLongEnvironment \"sky.tif\" \"sky.env\" \"box\" 1 1 "
    expect(BAKE_LIGHT, "Ci = indirectdiffuse(" FROM_CLOUD ", \"environmentmap\", \"sky.env\");", SKY DISK,
           RGB(1, 0.75, 0.5), 0.012);
    /* With the upper half hidden, the mean open direction is (0, -2 / pi, -1), scaled. */
    expect(BAKE_LIGHT,
           "vector open; occlusion(" FROM_CLOUD
           ", \"environmentdir\", open); Ci = color(open[0], open[1], open[2]);",
           CLOUD_OF("Translate 0 0 5 Sphere 1 -1 1 180"), RGB(0, -0.537, -0.844), 0.02);
}

static void test_same_bits(void)
{
#define OBJECTS SHEET(5) "Translate 0.2 0 4.5 Sphere 0.5 -0.5 0.5 360"
    g_autoptr(PailScratch) folder = folder_new(
        BAKE_LIGHT,
        "texture3d(\"a.ptc\", P, N, \"_area\", Ci);"
        "Ci += indirectdiffuse(P, faceforward(N, I), 0, \"filename\", \"a.ptc\", \"maxsolidangle\", 1);");
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        WORLD(BAKER OBJECTS) "Format 32 32 1 WorldBegin " READER OBJECTS " WorldEnd",
        &(PailJob){.directory = folder});
    g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 0.05);
}

/* ---- Files */

/* Version 1, as the manual gives it: a single disc with one channel. */
static void test_format(void)
{
    struct {
        char signature[8];
        uint32_t version, channel_count, point_count;
        char name[64];
        uint32_t type, width;
        float point[10];
        guint8 digest[16];
    } file = {"PailPtc", 1, 1, 1, "_radiosity", 4, 3, {0, 0, 4, 0, 0, 1, 1, 2, 1, 0}, {0}};
    file.signature[7] = '\n';
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, (const guchar *)&file, sizeof file - sizeof file.digest);
    g_checksum_get_digest(checksum, file.digest, &(gsize){sizeof file.digest});
    g_autoptr(PailScratch) folder = folder_new("", "Ci = indirectdiffuse(" FROM_CLOUD ");");
    g_autofree char *path = g_build_filename(folder, "a.ptc", NULL);
    g_file_set_contents(path, (const char *)&file, sizeof file, NULL);
    g_autoptr(PailPicture) picture =
        pail_picture_render_text(WORLD(READER SHEET(5)), &(PailJob){.directory = folder});
    assert_mean(picture, 1, 0.5, 0, 0.005);
}

static void assert_one_error(const char *folder, const char *cause)
{
    g_autoptr(PailPicture) picture = pail_picture_render_text(
        WORLD(READER SHEET(5) READER "Translate 1 0 0 " SHEET(4)), &(PailJob){.directory = folder});
    const char *messages = picture->messages->str;
    g_assert_false(picture->fine);
    pail_assert_contains(messages, "a.ptc\"");
    pail_assert_contains(messages, cause);
    g_assert_cmpstr(strchr(messages, '\n'), ==, "\n");
    assert_mean(picture, 0, 0, 0, 1e-9);
}

static void test_bad_files(void)
{
    g_autoptr(PailScratch) folder = folder_new(BAKE_RAMP, READ_RAMP "Ci += occlusion(" FROM_CLOUD ");");
    g_autofree char *path = g_build_filename(folder, "a.ptc", NULL);
    assert_one_error(folder, "cannot find the point cloud");
    g_file_set_contents(path, "ptc\0\1\0\0\0............", 20, NULL);
    assert_one_error(folder, "the format of Aqsis");
    g_file_set_contents(path, "\x15\xcd\x5b\x07................", 20, NULL);
    assert_one_error(folder, "the format of Pixie");

    g_autoptr(PailPicture) baked =
        pail_picture_render_text(WORLD(BAKER SHEET(5)), &(PailJob){.directory = folder});
    size_t size = 0;
    g_autofree char *bytes = g_bytes_unref_to_data(pail_scratch_read(baked->folder, "a.ptc"), &size);
    g_file_set_contents(path, bytes, (gssize)size - 1, NULL);
    assert_one_error(folder, "it is cut short");
    bytes[size / 2] ^= 1;
    g_file_set_contents(path, bytes, (gssize)size, NULL);
    assert_one_error(folder, "its checksum is wrong");
    bytes[8] = 2;
    g_file_set_contents(path, bytes, (gssize)size, NULL);
    assert_one_error(folder, "format version 2");
}

static void test_limits(void)
{
    static const char *const cases[][2] = {
        {"float many[1025]; bake3d(\"a.ptc\", \"\", P, N, \"many\", many);", "with 1024 numbers in all"},
        {"for (float i = 0; i < 1025; i += 1) bake3d(format(\"%d.ptc\", i), \"\", P, N);",
         "limit of 1024 point clouds"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailPicture) picture = render(cases[i][0], "", WORLD("ShadingRate 99 " BAKER SHEET(5)));
        g_autofree char *files = pail_scratch_list(picture->folder);
        pail_assert_contains(picture->messages->str, cases[i][1]);
        g_assert_null(strstr(files, ".ptc"));
    }
}

static void test_overwriting(void)
{
    g_autoptr(PailScratch) folder = folder_new(BAKE_RAMP, READ_RAMP);
    pail_scratch_write(folder, "bake.rib", "Display \"a.tif\" \"file\" \"rgb\" " WORLD(BAKER SHEET(5)));
    pail_scratch_write(folder, "use.rib", "Display \"a.tif\" \"file\" \"rgb\" " WORLD(READER SHEET(5)));
    pail_scratch_write(folder, "both.rib",
                       "Display \"a.tif\" \"file\" \"rgb\" " WORLD(READER SHEET(4) BAKER SHEET(5)));
    pail_scratch_write(folder, "a.ptc", "my notes");
    g_autoptr(PailOutcome) refused = pail_run(folder, "pail", "bake.rib");
    g_assert_cmpint(refused->status, ==, 1);
    g_autoptr(GBytes) notes = pail_scratch_read(folder, "a.ptc");
    g_assert_cmpuint(g_bytes_get_size(notes), ==, strlen("my notes"));

    /* An earlier run's cloud is replaced, even if Pixie's. */
    pail_scratch_write(folder, "a.ptc", "\x15\xcd\x5b\x07");
    RUN_WELL(folder, "pail", "bake.rib");
    RUN_WELL(folder, "pail", "bake.rib", "use.rib");
    RUN_WELL(folder, "pail", "use.rib");
    g_autoptr(PailOutcome) own_source = pail_run(folder, "pail", "both.rib");
    pail_assert_contains(own_source->errors, "the job reads that file");
}

static void test_edits(void)
{
#define DIM_LIGHT "EditBegin \"light\" LightSource \"ambientlight\" 1 \"intensity\" 0.5 EditEnd"
    g_autoptr(PailScratch) folder =
        folder_new("bake3d(\"a.ptc\", \"\", P, N, \"ramp\", 4 * ambient());", READ_RAMP "Ci *= ambient();");
#define LIT "LightSource \"ambientlight\" 1 "
    g_autoptr(PailPicture) relit = pail_picture_render_edited(
        WORLD(LIT BAKER SHEET(5)) WORLD(LIT READER SHEET(5)), DIM_LIGHT, &(PailJob){.directory = folder});
    g_assert_cmpstr(relit->messages->str, ==, "");
    assert_mean(relit, 2, 2, 2, 1e-5);
    g_autoptr(PailPicture) edited =
        pail_picture_render_edited(WORLD(LIT BAKER SHEET(5)), DIM_LIGHT, &(PailJob){.directory = folder});
    pail_assert_contains(edited->messages->str, "edits bake nothing");
    g_autoptr(GBytes) before = pail_scratch_read(relit->folder, "a.ptc");
    g_autoptr(GBytes) after = pail_scratch_read(edited->folder, "a.ptc");
    g_assert_true(g_bytes_equal(before, after));
}

static void cancel_at_bucket(void *render, G_GNUC_UNUSED const PailBucketRecord *record,
                             G_GNUC_UNUSED const float *pixels)
{
    pail_render_cancel(*(PailRender **)render);
}

static void test_cancel(void)
{
    g_autoptr(PailScratch) folder = folder_new(BAKE_RAMP, "");
    pail_scratch_write(folder, "a.rib", WORLD(BAKER SHEET(5)));
    g_autoptr(PailHost) host = pail_host_new();
    PailJob job = {sizeof job, .files = (const char *const[]){"a.rib", NULL}, .directory = folder};
    PailRouting routing = {sizeof routing, .skip_framebuffers = true};
    PailObserver observer = {sizeof observer, .bucket_done = cancel_at_bucket};
    g_autoptr(PailRender) cancelled = NULL;
    cancelled = pail_render_new(host, &job, &routing, &observer, (void *)&cancelled, NULL);
    pail_render_run(cancelled);
    g_autofree char *files = pail_scratch_list(folder);
    g_assert_cmpstr(files, ==, "a.rib baker.sl reader.sl");
}

static void test_farm(void)
{
#define SHOT(number, z)                                                                                      \
    "FrameBegin " #number " Display \"bake.tif\" \"file\" \"rgb\" " WORLD(                                   \
        BAKER SHEET(z)) "Display \"" #number ".tif\" \"file\" \"rgb\" " WORLD(READER SHEET(z)) "FrameEnd "
    g_autoptr(PailScratch) folder = folder_new(BAKE_RAMP, READ_RAMP "Ci /= 8;");
    pail_scratch_write(folder, "a.rib", SHOT(1, 4) SHOT(2, 6));
    g_autoptr(PailOutcome) outcome = pail_run(folder, "pail-farm", "--local", "--tiles", "2x1", "a.rib");
    g_assert_cmpint(outcome->status, ==, 0);
    g_assert_null(pail_scratch_read(folder, "bake.tif"));
    g_autoptr(GBytes) farmed = pail_scratch_read(folder, "2.tif");
    RUN_WELL(folder, "pail", "a.rib");
    g_autoptr(GBytes) direct = pail_scratch_read(folder, "2.tif");
    g_assert_true(g_bytes_equal(farmed, direct));

    pail_scratch_write(folder, "b.rib", "Display \"bake.tif\" \"file\" \"rgb\" " WORLD(BAKER SHEET(5)));
    g_autoptr(PailOutcome) alone = pail_run(folder, "pail-farm", "--local", "b.rib");
    pail_assert_contains(alone->errors, "the farm keeps no point cloud");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bake/ramp", test_ramp);
    g_test_add_func("/bake/channels", test_channels);
    g_test_add_func("/bake/filter", test_filter);
    g_test_add_func("/bake/spaces", test_spaces);
    g_test_add_func("/bake/made-files", test_made_files);
    g_test_add_func("/bake/other-shaders", test_other_shaders);
    g_test_add_func("/bake/which-points", test_which_points);
    g_test_add_func("/bake/same-bytes", test_same_bytes);
    g_test_add_func("/rays/occlusion", test_occlusion);
    g_test_add_func("/rays/own-surface", test_surfaces_do_not_shade_themselves);
    g_test_add_func("/rays/colour-bleeding", test_colour_bleeding);
    g_test_add_func("/rays/environment", test_environment);
    g_test_add_func("/rays/same-bits", test_same_bits);
    g_test_add_func("/files/format", test_format);
    g_test_add_func("/files/bad", test_bad_files);
    g_test_add_func("/files/limits", test_limits);
    g_test_add_func("/files/overwriting", test_overwriting);
    g_test_add_func("/files/edits", test_edits);
    g_test_add_func("/files/cancel", test_cancel);
    g_test_add_func("/files/farm", test_farm);
    return g_test_run();
}
