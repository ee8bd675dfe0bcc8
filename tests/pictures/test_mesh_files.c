/* OBJ, MTL and PLY. Most tests render two ways to write one model. */
#include "harness.h"

#define CORNERS "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
#define CARD(places) "mtllib a.mtl\nusemtl m\n" CORNERS places "f 1/1 2/2 3/3 4/4\n"
#define PLAIN_CARD CARD("vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n")
#define RED_MTL "newmtl m\nKd 1 0 0\n"

typedef struct {
    const char *model, *library;
} Model;

static PailPicture *render(Model model)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    const char *name = g_str_has_prefix(model.model, "ply") ? "a.ply" : "a.obj";
    pail_scratch_write(folder, name, model.model);
    pail_scratch_write(folder, "a.mtl", model.library ? model.library : "");
    pail_scratch_write(folder, "my things.mtl", "newmtl dark red\nKd 1 0 0\n");
    pail_scratch_write(folder, "map 1.ppm", "P3 2 2 255  255 0 0  0 255 0  0 0 255  51 102 153\n");
    pail_scratch_write(folder, "grey.ppm", "P3 1 1 255  51 102 153\n");
    pail_scratch_write(folder, "wall_n.ppm", "P3 1 1 255  40 128 220\n");
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return pail_picture_render_file(path, &(PailJob){.width = 24, .height = 24});
}

static double difference(Model one, Model other)
{
    g_autoptr(PailPicture) first = render(one);
    g_autoptr(PailPicture) second = render(other);
    g_assert_cmpstr(first->messages->str, ==, "");
    g_assert_cmpstr(second->messages->str, ==, "");
    return pail_picture_difference(first, second).rms;
}

/* Each pair is alike, and unlike a plain grey card. */
static void assert_twins(const Model twins[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_test_message("pair %zu", i);
        g_assert_cmpfloat(difference(twins[i][0], twins[i][1]), <, 0.002);
        g_assert_cmpfloat(difference(twins[i][0], (Model){PLAIN_CARD, "newmtl m\n"}), >, 0.006);
    }
}

static void test_materials(void)
{
#define MAP(options) "newmtl m\nmap_Kd " options " map 1.ppm\n"
#define WITH(lines)                                                                                          \
    {                                                                                                        \
        PLAIN_CARD, "newmtl m\n" lines                                                                       \
    }
    static const Model twins[][2] = {
        {{PLAIN_CARD, MAP("-s 1.5 0.5 -o 0.25 0.125")},
         {CARD("vt .25 .125\nvt 1.75 .125\nvt 1.75 .625\nvt .25 .625\n"), MAP("")}},
        {{PLAIN_CARD, MAP("-o 0.5 -s 2")}, {PLAIN_CARD, MAP("-s 2 1 1 -o 0.5 0 0")}},
        {{PLAIN_CARD, MAP("-clamp on -o -5 5")}, {PLAIN_CARD, RED_MTL}},
        {{PLAIN_CARD, MAP("-clamp on -o -5 5 -mm 0 0.25")}, WITH("Kd 0.25 0 0\n")},
        {WITH("map_d -imfchan g grey.ppm\n"), WITH("Tr 0.6\n")},
        {WITH("  KD 0.2 # dark\r\n"), WITH("Kd 0.2 0.2 0.2\n")},
        {WITH("MAP_KD \"map 1.ppm\"\n"), {PLAIN_CARD, MAP("")}},
        {WITH("map_bump wall_n.ppm\n"), WITH("norm wall_n.ppm\n")},
        {WITH("bump -bm 100 map 1.ppm\n"), WITH("bump -bm 50 -mm 0 2 map 1.ppm\n")},
        {WITH("Kd 0 0 0\nKs 0.9 0.6 0.2\nNs 30\nillum 3\n"), WITH("Kd 0.9 0.6 0.2\nPm 1\nPr 0.5\n")},
        {{PLAIN_CARD, "# Blender MTL File\nnewmtl m\nNs 490\nKa 1 1 1\nillum 3\n"}, WITH("Pm 1\nPr 0.3\n")},
    };
    assert_twins(twins, G_N_ELEMENTS(twins));
}

#define RIDGE "v -1 -1 0\nv 0 -1 1\nv 0 1 1\nv -1 1 0\nv 1 -1 0\nv 1 1 0\n"

static void test_obj(void)
{
    static const Model twins[][2] = {
        {{"usemtl dark red\nmtllib my things.mtl\r" CORNERS "f -4 -3 \\\r\n -2 -1 # a card\n", NULL},
         {PLAIN_CARD, RED_MTL}},
        {{"mtllib a.mtl my things.mtl\nusemtl \"dark  red\" # paint\n" CORNERS "f 1 2 3 4\n", NULL},
         {PLAIN_CARD, RED_MTL}},
        {{"mtllib a.mtl\nusemtl m # 2\n" CORNERS "f 1 2 3 4\n",
          "newmtl m # 1\nKd 0 1 0\nnewmtl m # 2\nKd 1 0 0\n"},
         {PLAIN_CARD, RED_MTL}},
        {{"mtllib a.mtl\nusemtl m\nv 499999 3999999 7\nv 500001 3999999 7\nv 500001 4000001.1 7\nf 1 2 3\n",
          RED_MTL},
         {"mtllib a.mtl\nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 1 1.1 0\nf 1 2 3\n", RED_MTL}},
        {{"v -1 -1 0 1 0 0\nv 1 -1 0 1 0 0\nv 1 1 0 1 0 0\nv -1 1 0 1 0 0\nf 1 2 3 4\n", NULL},
         {PLAIN_CARD, RED_MTL}},
        {{"v -1 -1 0\nv 0 0.5 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3 4\n", NULL},
         {"v -1 -1 0\nv 0 0.5 0\nv 1 -1 0\nv 0 1 0\nf 2 3 4\nf 2 4 1\n", NULL}},
        {{RIDGE "s 1\nf 1 2 3 4\nf 2 5 6 3\n", NULL},
         {RIDGE "vn -0.70711 0 0.70711\nvn 0 0 1\nvn 0.70711 0 0.70711\nf 1//1 2//2 3//2 4//1\nf 2//2 5//3 "
                "6//3 3//2\n",
          NULL}},
        {{CORNERS "l 1 2 3\ng other\nl 3 4\n", NULL}, {CORNERS "l 1 2\nl 2 3\no other\nl 3 4\n", NULL}},
    };
    assert_twins(twins, G_N_ELEMENTS(twins));
}

static void test_many_corners(void)
{
    enum { COUNT = 300 };
    g_autoptr(GString) text = g_string_new("mtllib a.mtl\nusemtl m\nv 1 1 0\nv -1 1 0\n");
    for (int i = 0; i <= COUNT; i++)
        g_string_append_printf(text, "v %de-3 -1 0\n", 2000 * i / COUNT - 1000);
    g_string_append(text, "f");
    for (int i = 1; i <= COUNT + 3; i++)
        g_string_append_printf(text, " %d", i);
    g_assert_cmpfloat(difference((Model){text->str, RED_MTL}, (Model){PLAIN_CARD, RED_MTL}), <, 0.002);
}

#define PLY(format, type, vertex, face)                                                                      \
    "ply\nformat " format " 1.0\ncomment TextureFile map 1.ppm\nelement vertex 4\nproperty " type            \
    " x\nproperty " type " y\nproperty " type " z\n" vertex face "end_header\n"
#define FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define COLORED "property uchar red\nproperty uchar green\nproperty uchar blue\n"
#define PLY_CORNERS "-1 -1 0\n1 -1 0\n1 1 0\n-1 1 0\n"

static void test_ply(void)
{
    static const Model twins[][2] = {
        {{PLY("ascii", "float", "", FACES(2) COLORED) PLY_CORNERS "3 0 1 2 255 0 0\n3 0 2 3 0 0 255\n", NULL},
         {"v -1 -1 0 1 0 0\nv 1 -1 0 1 0 0\nv 1 1 0 1 0 0\nv -1 -1 0 0 0 1\nv 1 1 0 0 0 1\nv -1 1 0 0 0 1\nf "
          "1 2 3\nf 4 5 6\n",
          NULL}},
        {{PLY("ascii", "double", "",
              FACES(1)) "5e5 4e6 0\n500002 4e6 0\n500002 4000002.1 0\n0 0 0\n3 0 1 2\n",
          NULL},
         {"v -1 -1 0\nv 1 -1 0\nv 1 1.1 0\nf 1 2 3\n", NULL}},
        {{PLY("ascii", "float", "", FACES(1) "property list uchar float texcoord\n") PLY_CORNERS
          "4 0 1 2 3 8 0 0 1 0 1 1 0 1\n",
          NULL},
         {PLAIN_CARD, MAP("")}},
        {{PLY("binary_big_endian", "short", COLORED, "") "\1\1\1\1\1\1\377\1\1"
                                                         "\2\1\1\1\1\1\377\1\1"
                                                         "\2\1\2\1\1\1\1\377\1"
                                                         "\1\1\2\1\1\1\1\1\377",
          NULL},
         {PLY("ascii", "short", COLORED,
              "") "257 257 257 255 1 1\n513 257 257 255 1 1\n513 513 257 1 255 1\n257 513 257 1 1 255\n",
          NULL}},
    };
    assert_twins(twins, G_N_ELEMENTS(twins));
}

static void test_messages(void)
{
    static const struct {
        Model model;
        const char *message;
    } cases[] = {
        {{CORNERS "f 1 2 0\n", NULL}, "an index that is 0"},
        {{CORNERS "vn 0 0 1\nf 1//1 2//1 3//2\n", NULL}, "a face names vn 2, and there are 1"},
        {{PLAIN_CARD, "newmtl other\n"}, "warning: no material file has the material \"m\""},
        {{PLAIN_CARD "surf 0 1 0 1 1 2 3 4\n", RED_MTL},
         "warning: free-form curves and surfaces are left out"},
        {WITH("disp grey.ppm\n"), "warning: the displacement map \"grey.ppm\" is left out"},
        {{PLY("ascii", "float", "", FACES(4000000000)) PLY_CORNERS "3 0 1 2\n", NULL},
         "cut short in face 2 of 4000000000"},
        {{PLY("ascii", "float", "", FACES(1)) PLY_CORNERS "3 0 1 4\n", NULL},
         "a face names vertex 4, and there are 4"},
        {{PLY("ascii", "float", "", "") "1 2 3\n1,5 2 3\n", NULL}, "a faulty number in vertex 2"},
        {{PLY("ascii", "real", "", ""), NULL}, "the faulty line \"property real x\""},
        {{PLY("ascii", "float",
              "property\xc2\xa0"
              "float w\n",
              ""),
          NULL},
         "the faulty line \"property"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailPicture) picture = render(cases[i].model);
        pail_assert_contains(picture->messages->str, cases[i].message);
        g_assert_cmpstr(strchr(picture->messages->str, '\n'), ==, "\n");
        g_assert_cmpint(picture->fine, ==, g_str_has_prefix(cases[i].message, "warning"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mesh-files/materials", test_materials);
    g_test_add_func("/mesh-files/obj", test_obj);
    g_test_add_func("/mesh-files/many-corners", test_many_corners);
    g_test_add_func("/mesh-files/ply", test_ply);
    g_test_add_func("/mesh-files/messages", test_messages);
    return g_test_run();
}
