/* Model files, through the import plugin and pail-import. */
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <math.h>
#include <signal.h>

#include "harness.h"

enum { RED, GREEN, BLUE, ALPHA };

/* Each is an upright triangle, red where the format has colours. */
#define OBJ_TRIANGLE "v -1 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n"
static const char *const triangles[][2] = {
    {"a.OBJ", "mtllib a.mtl\nusemtl red\n" OBJ_TRIANGLE},
    {"a.ply",
     "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
     "property uchar red\nproperty uchar green\nproperty uchar blue\n"
     "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
     "-1 0 0 255 0 0\n1 0 0 255 0 0\n0 2 0 255 0 0\n3 0 1 2\n"},
    {"a.stl", "solid a\nfacet normal 1 0 0\nouter loop\nvertex -1 0 0\nvertex 1 0 0\nvertex 0 0 2\n"
              "endloop\nendfacet\nendsolid a\nsolid empty\nendsolid empty\n"},
    {"a.dae",
     "<?xml version='1.0'?><COLLADA version='1.4.1'><asset><up_axis>Z_UP</up_axis></asset>"
     "<library_geometries><geometry id='g'><mesh><source id='p'>"
     "<float_array id='f' count='9'>-1 0 0 1 0 0 0 0 2</float_array><technique_common>"
     "<accessor source='#f' count='3' stride='3'><param name='X' type='float'/>"
     "<param name='Y' type='float'/><param name='Z' type='float'/></accessor></technique_common></source>"
     "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices><triangles count='1'>"
     "<input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p></triangles></mesh></geometry>"
     "</library_geometries><library_visual_scenes><visual_scene id='s'><node id='n'>"
     "<instance_geometry url='#g'/></node></visual_scene></library_visual_scenes>"
     "<scene><instance_visual_scene url='#s'/></scene></COLLADA>"},
    {"a.fbx",
     "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
     "GlobalSettings: {\nProperties70: {\nP: \"UpAxis\", \"int\", \"Integer\", \"\",2\n"
     "P: \"FrontAxis\", \"int\", \"Integer\", \"\",1\nP: \"FrontAxisSign\", \"int\", \"Integer\", "
     "\"\",-1\n}\n}\n"
     "Objects: {\nGeometry: 1, \"Geometry::g\", \"Mesh\" {\nVertices: *9 {\na: -1,0,0,1,0,0,0,0,2\n}\n"
     "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\nModel: 2, \"Model::m\", \"Mesh\" {\nVersion: 232\n}\n}\n"
     "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\n}\n"},
};

static const PailJob small = {.width = 40, .height = 40};

static PailPicture *render(const PailScratch *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    PailPicture *picture = pail_picture_render_file(path, &small);
    g_assert_cmpstr(picture->messages->str, ==, "");
    return picture;
}

/* Its foot is wider than its tip, it is lighter than the floor, and the floor fills the rest. */
static void test_format(const void *data)
{
    const char *const *model = data;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "a.mtl", "newmtl red\nKd 1 0 0\n");
    pail_scratch_write(folder, model[0], model[1]);
    g_autoptr(PailPicture) picture = render(folder, model[0]);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, ALPHA), 1, 1e-4);
    g_assert_cmpfloat(pail_picture_at(picture, 20, 12)[RED], >, 0.325);
    g_assert_cmpfloat(pail_picture_at(picture, 13, 28)[RED], >, 0.325);
    g_assert_cmpfloat(pail_picture_at(picture, 13, 12)[RED], <, 0.268);
    g_assert_cmpfloat(pail_picture_at(picture, 13, 12)[RED], >, 0.029);
    if (strstr(model[1], "red"))
        g_assert_cmpfloat(pail_picture_at(picture, 20, 20)[GREEN], <, 0.029);
}

#define DAE_SOURCE(id, kind, count, values, stride, parameters)                                              \
    "<source id='" id "'><" kind "_array id='" id "-a' count='" #count "'>" values "</" kind                 \
    "_array><technique_common><accessor source='#" id "-a' " stride ">" parameters                           \
    "</accessor></technique_common></source>"

/* A bare triangle, and a red one whose armature stands at x = 5, as `tool` writes them. */
static char *collada_rig_new(const char *tool, int bind_x)
{
    return g_strdup_printf(
        "<COLLADA "
        "version='1.4.1'><asset><contributor><authoring_tool>%s</authoring_tool></"
        "contributor>"
        "<up_axis>Z_UP</up_axis></asset><library_effects><effect "
        "id='e'><profile_COMMON><technique sid='t'><lambert>"
        "<diffuse><color>1 0 0 "
        "1</color></diffuse></lambert></technique></profile_COMMON></effect></"
        "library_effects>"
        "<library_materials><material id='m'><instance_effect "
        "url='#e'/></material></library_materials>"
        "<library_geometries><geometry id='g'><mesh>" DAE_SOURCE(
            "p", "float", 9, "-1 0 0 1 0 0 0 0 2", "count='3' stride='3'",
            "<param name='X' type='float'/><param name='Y' type='float'/><param name='Z' "
            "type='float'/>") "<vertices id='v'><input semantic='POSITION' "
                              "source='#p'/></vertices><triangles count='1' material='slot'>"
                              "<input semantic='VERTEX' source='#v' offset='0'/><p>0 1 "
                              "2</p></triangles></mesh></geometry></library_geometries>"
                              "<library_controllers><controller id='c'><skin source='#g'>"
                              "<bind_shape_matrix>1 0 0 %d 0 1 0 0 0 0 1 0 0 0 0 "
                              "1</bind_shape_matrix>" DAE_SOURCE("j", "Name", 1, "bone", "count='1'",
                                                                 "<param name='JOINT' type='name'/>")
                                  DAE_SOURCE("i", "float", 16,
                                             "1 0 0 "
                                             "-5 0 1 "
                                             "0 0 0 "
                                             "0 1 0 "
                                             "0 0 0 "
                                             "1",
                                             "count='"
                                             "1' "
                                             "stride="
                                             "'16'",
                                             "<param "
                                             "name='"
                                             "TRANSFO"
                                             "RM' "
                                             "type='"
                                             "float4x"
                                             "4'/>")
                                      DAE_SOURCE("w", "float", 1, "1", "count='1'",
                                                 "<param name='WEIGHT' type='float'/>") "<joints><"
                                                                                        "input "
                                                                                        "semantic='"
                                                                                        "JOINT' "
                                                                                        "source='#j'/"
                                                                                        "><input "
                                                                                        "semantic='"
                                                                                        "INV_BIND_"
                                                                                        "MATRIX' "
                                                                                        "source='#i'/"
                                                                                        "></joints>"
                                                                                        "<vertex_"
                                                                                        "weights "
                                                                                        "count='3'><"
                                                                                        "input "
                                                                                        "semantic='"
                                                                                        "JOINT' "
                                                                                        "source='#j' "
                                                                                        "offset='0'/>"
                                                                                        "<input "
                                                                                        "semantic='"
                                                                                        "WEIGHT' "
                                                                                        "source='#w' "
                                                                                        "offset='1'/"
                                                                                        "><vcount>1 "
                                                                                        "1 "
                                                                                        "1</"
                                                                                        "vcount><v>0 "
                                                                                        "0 0 0 0 "
                                                                                        "0</v></"
                                                                                        "vertex_"
                                                                                        "weights>"
                                                                                        "</skin></"
                                                                                        "controller><"
                                                                                        "/library_"
                                                                                        "controllers>"
                                                                                        "<library_"
                                                                                        "visual_"
                                                                                        "scenes><"
                                                                                        "visual_"
                                                                                        "scene "
                                                                                        "id='s'>"
                                                                                        "<node "
                                                                                        "id='bare'><"
                                                                                        "instance_"
                                                                                        "geometry "
                                                                                        "url='#g'/></"
                                                                                        "node><node "
                                                                                        "id='rig'><"
                                                                                        "translate>5 "
                                                                                        "0 "
                                                                                        "0</"
                                                                                        "translate>"
                                                                                        "<node "
                                                                                        "id='b' "
                                                                                        "sid='bone' "
                                                                                        "type='JOINT'"
                                                                                        "/><node "
                                                                                        "id='skin'><"
                                                                                        "instance_"
                                                                                        "controller "
                                                                                        "url='#c'><"
                                                                                        "skeleton>#b<"
                                                                                        "/skeleton>"
                                                                                        "<bind_"
                                                                                        "material><"
                                                                                        "technique_"
                                                                                        "common><"
                                                                                        "instance_"
                                                                                        "material "
                                                                                        "symbol='slot' "
                                                                                        "target='#m'/"
                                                                                        "></"
                                                                                        "technique_"
                                                                                        "common>"
                                                                                        "</"
                                                                                        "bind_"
                                                                                        "material></"
                                                                                        "instance_"
                                                                                        "controller><"
                                                                                        "/node></"
                                                                                        "node></"
                                                                                        "visual_"
                                                                                        "scene></"
                                                                                        "library_"
                                                                                        "visual_"
                                                                                        "scenes>"
                                                                                        "<scene><"
                                                                                        "instance_"
                                                                                        "visual_"
                                                                                        "scene "
                                                                                        "url='#s'/></"
                                                                                        "scene></"
                                                                                        "COLLADA>",
        tool, bind_x);
}

static void test_collada_rig(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *importer = pail_tool_path("pail-import");
    for (int by_blender = 0; by_blender <= 1; by_blender++) {
        g_autofree char *text =
            by_blender ? collada_rig_new("Blender 3.4.1", 1) : collada_rig_new("Other", 6);
        pail_scratch_write(folder, "a.dae", text);
        g_autoptr(PailOutcome) outcome = pail_run(folder, importer, "a.dae");
        g_assert_cmpstr(outcome->errors, ==, "");
        g_autoptr(GBytes) bytes = pail_scratch_read(folder, "a.rib");
        g_autofree char *rib = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        g_assert_true(g_regex_match_simple("\"bare\"\n.*\nSurface .* \\[0.6 0.6 0.6]", rib, 0, 0));
        g_assert_true(g_regex_match_simple("\"skin\"\n.*\nSurface .* \\[1 0 0]", rib, 0, 0));
        pail_assert_contains(rib, " 6 0 0 1]\nObjectInstance");
    }
}

static void test_byte_order_marks(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(triangles); i++) {
        g_autoptr(PailScratch) folder = pail_scratch_new();
        pail_scratch_write(folder, "a.mtl", "newmtl red\nKd 1 0 0\n");
        pail_scratch_write(folder, triangles[i][0], triangles[i][1]);
        g_autoptr(PailPicture) clean = render(folder, triangles[i][0]);
        g_autofree char *text = g_strconcat("\xef\xbb\xbf", triangles[i][1], NULL);
        pail_scratch_write(folder, "a.mtl", "\xef\xbb\xbfnewmtl red\nKd 1 0 0\n");
        pail_scratch_write(folder, triangles[i][0], text);
        g_autoptr(PailPicture) marked = render(folder, triangles[i][0]);
        pail_assert_same_bits(clean, marked, triangles[i][0]);
    }
}

static void test_rig_is_editable(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "a.obj", OBJ_TRIANGLE);
    pail_scratch_write(folder, "edits.rib",
                       "EditBegin \"light\"\nLightSource \"sun\" \"key\" \"intensity\" [0]\nEditEnd\n");
    g_autoptr(PailOutcome) plain = pail_run(folder, "pail", "--resolution=40x40", "a.obj");
    g_autoptr(PailOutcome) edited =
        pail_run(folder, "pail", "--resolution=40x40", "--edits=edits.rib", "--output=dim.tif", "a.obj");
    g_assert_cmpstr(edited->errors, ==, "");
    g_autoptr(PailPicture) lit = pail_picture_read(folder, "a.tif");
    g_autoptr(PailPicture) dim = pail_picture_read(folder, "dim.tif");
    g_assert_cmpfloat(pail_picture_at(dim, 20, 20)[RED], <, 0.8 * pail_picture_at(lit, 20, 20)[RED]);
    g_assert_cmpint(plain->status, ==, 0);
}

static void test_materials_are_edited_apart(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "a.obj",
                       "mtllib a.mtl\no sign\nv -1 0 0\nv 0 0 0\nv 0 1 0\nv -1 1 0\nv 1 0 0\nv 1 1 0\n"
                       "usemtl left half\nf 1 2 3 4\nusemtl right half\nf 2 5 6 3\n");
    pail_scratch_write(folder, "a.mtl",
                       "newmtl left half\nKd 0.5 0.5 0.5\nnewmtl right half\nKd 0.5 0.5 0.5\n");
    pail_scratch_write(folder, "edits.rib",
                       "EditBegin \"surface\"\n"
                       "Attribute \"identifier\" \"name\" \"sign::right half\" Color [0 1 0]\n"
                       "Attribute \"identifier\" \"name\" \"sign\" Surface \"constant\" Color [1 0 0]\n"
                       "Attribute \"identifier\" \"name\" \"sign::middle\" Color [0 0 1]\nEditEnd\n");
    g_autoptr(PailOutcome) outcome =
        pail_run(folder, "pail", "--resolution=40x40", "--edits=edits.rib", "a.obj");
    pail_assert_contains(outcome->errors, "no object is named \"sign::middle\"");
    g_autoptr(PailPicture) picture = pail_picture_read(folder, "a.tif");
    const float *left = pail_picture_at(picture, 15, 20), *right = pail_picture_at(picture, 25, 20);
    g_assert_cmpfloat(left[RED], >, 4 * left[GREEN]);
    g_assert_cmpfloat(right[GREEN], >, 4 * right[RED]);
}

/* ---- glTF */

/* A square from -1 to 1 in x and y, which is node 0. Each of its vertices follows joint 0. `rest` holds the
 * nodes and the one material, with ' for ". */
static void write_gltf(const PailScratch *folder, const char *roots, const char *rest)
{
    static const struct {
        float points[12], places[8], weights[16];
        guint8 joints[16];
        float binding[16];
    } square = {{-1, 1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0},
                {0, 0, 0, 1, 1, 0, 1, 1},
                {[0] = 1, [4] = 1, [8] = 1, [12] = 1},
                {0},
                {[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
    g_autofree char *bytes = g_base64_encode((const guchar *)&square, sizeof square);
    g_autofree char *text =
        g_strdup_printf("{'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[%s]}],"
                        "'buffers':[{'byteLength':224,'uri':'data:application/octet-stream;base64,%s'}],"
                        "'bufferViews':[{'buffer':0,'byteLength':224}],'accessors':["
                        "{'bufferView':0,'componentType':5126,'count':4,'type':'VEC3'},"
                        "{'bufferView':0,'byteOffset':48,'componentType':5126,'count':4,'type':'VEC2'},"
                        "{'bufferView':0,'byteOffset':80,'componentType':5126,'count':4,'type':'VEC4'},"
                        "{'bufferView':0,'byteOffset':144,'componentType':5121,'count':4,'type':'VEC4'},"
                        "{'bufferView':0,'byteOffset':160,'componentType':5126,'count':1,'type':'MAT4'}],"
                        "'meshes':[{'primitives':[{'mode':5,'material':0,'attributes':{'POSITION':0,'"
                        "TEXCOORD_0':1%s}}]}],%s}",
                        roots, bytes, strstr(rest, "skins") ? ",'WEIGHTS_0':2,'JOINTS_0':3" : "", rest);
    pail_scratch_write(folder, "a.gltf", g_strdelimit(text, "'", '"'));
}

#define MATTE "'materials':[{'pbrMetallicRoughness':{'metallicFactor':0}}]"
#define EYE "{'camera':0,'translation':[0,0,4]}"
/* Sees from -2 to 2 at the square. */
#define LENS "'cameras':[{'type':'perspective','perspective':{'yfov':0.927295,'aspectRatio':1,'znear':0.1}}]"

static void test_cameras(void)
{
    static const struct {
        const char *camera;
        int width, height;
    } cases[] = {
        {"'type':'perspective','perspective':{'yfov':0.927295,'aspectRatio':2,'znear':0.1}", 40, 20},
        {"'type':'perspective','perspective':{'yfov':0.927295,'znear':0.1}", 40, 20},
        {"'type':'orthographic','orthographic':{'xmag':4,'ymag':2,'znear':0.1,'zfar':9}", 40, 20},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailScratch) folder = pail_scratch_new();
        g_autofree char *rest = g_strdup_printf(
            MATTE ",'cameras':[{%s}],'nodes':[{'mesh':0,'translation':[1,0.5,0]}," EYE "]", cases[i].camera);
        write_gltf(folder, "0,1", rest);
        g_autofree char *path = g_build_filename(folder, "a.gltf", NULL);
        g_autoptr(PailPicture) picture =
            pail_picture_render_file(path, &(PailJob){.width = cases[i].width, .height = cases[i].height});
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, ALPHA), 4.0 / (8 * 4), 0.003);
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, 28, 4)[ALPHA], 1, 1e-4);
    }
}

static void test_skin(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_gltf(folder, "0,1,2",
               MATTE "," LENS ",'skins':[{'joints':[2],'inverseBindMatrices':4}],"
                     "'nodes':[{'mesh':0,'skin':0,'scale':[9,9,9]}," EYE ",{'translation':[-1,-1,0]}]");
    g_autoptr(PailPicture) picture = render(folder, "a.gltf");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, ALPHA), 0.25, 0.01);
    g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, 3, 36)[ALPHA], 1, 1e-4);
}

/* They share a name, and a wide ground far behind must not make them too bright. */
static void test_own_lights(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_gltf(
        folder, "0,1,2,3,4",
        MATTE
        "," LENS ",'extensionsUsed':['KHR_lights_punctual'],"
        "'extensions':{'KHR_lights_punctual':{'lights':["
        "{'type':'spot','color':[1,0,0],'intensity':900,'spot':{'innerConeAngle':0.1,'outerConeAngle':0.13}},"
        "{'type':'spot','color':[0,0,1],'intensity':900,'spot':{'innerConeAngle':0.1,'outerConeAngle':0.13}}]"
        "}},"
        "'nodes':[{'mesh':0}," EYE ",{'mesh':0,'scale':[99,99,99],'translation':[0,0,-9]},"
        "{'name':'L','translation':[-0.5,0,3],'extensions':{'KHR_lights_punctual':{'light':0}}},"
        "{'name':'L','translation':[0.5,0,3],'extensions':{'KHR_lights_punctual':{'light':1}}}]");
    g_autoptr(PailPicture) picture = render(folder, "a.gltf");
    const float *left = pail_picture_at(picture, 15, 20), *right = pail_picture_at(picture, 25, 20);
    float unlit = pail_picture_at(picture, 15, 13)[RED];
    g_assert_cmpfloat_with_epsilon(left[RED], 1, 0.15);
    g_assert_cmpfloat_with_epsilon(right[BLUE], left[RED], 0.03);
    g_assert_cmpfloat_with_epsilon(left[BLUE], unlit, 0.03);
    g_assert_cmpfloat(unlit, <, 0.45);
}

/* Four squares: red and green above, blue and black below. */
#define UPPER_ROW "1 0 0  1 0 0  0 1 0  0 1 0\n"
#define LOWER_ROW "0 0 1  0 0 1  0 0 0  0 0 0\n"
static const char quarters[] = "P3 4 4 1\n" UPPER_ROW UPPER_ROW LOWER_ROW LOWER_ROW;

static void assert_quarters(const PailPicture *picture)
{
    static const int places[][2] = {[RED] = {15, 15}, [GREEN] = {25, 15}, [BLUE] = {15, 25}};
    for (int channel = RED; channel <= BLUE; channel++) {
        const float *pixel = pail_picture_at(picture, places[channel][0], places[channel][1]);
        g_assert_cmpfloat(pixel[channel], >, 2 * (pixel[(channel + 1) % 3] + pixel[(channel + 2) % 3]));
    }
}

static void write_textured(const PailScratch *folder, const char *uri)
{
    g_autofree char *rest = g_strdup_printf(
        LENS ",'nodes':[{'mesh':0,'name':'\\'\\nWorldEnd \\\\'}," EYE
             "],'images':[{'uri':'%s'}],'textures':[{'source':0}],"
             "'materials':[{'pbrMetallicRoughness':{'metallicFactor':0,'baseColorTexture':{'index':0}}}]",
        uri);
    write_gltf(folder, "0,1", rest);
}

static void test_textures(void)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)quarters, strlen(quarters));
    g_autofree char *embedded = g_strconcat("data:image/ppm;base64,", encoded, NULL);
    const char *const uris[] = {embedded, "my%20map.ppm", "C:\\\\Users\\\\MY MAP.PPM"};
    for (size_t i = 0; i < G_N_ELEMENTS(uris); i++) {
        g_autoptr(PailScratch) folder = pail_scratch_new();
        pail_scratch_write(folder, "my map.ppm", quarters);
        write_textured(folder, uris[i]);
        g_autoptr(PailPicture) picture = render(folder, "a.gltf");
        assert_quarters(picture);
    }
}

static void write_embedded(const PailScratch *folder)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)quarters, strlen(quarters));
    g_autofree char *uri = g_strconcat("data:image/ppm;base64,", encoded, NULL);
    write_textured(folder, uri);
}

static void test_kept_rib(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_embedded(folder);
    g_autofree char *model = g_build_filename(folder, "a.gltf", NULL);
    g_autoptr(PailPicture) direct = pail_assert_file_is_stable(model, &small);

    g_autofree char *importer = pail_tool_path("pail-import");
    g_autoptr(PailOutcome) outcome = pail_run(
        folder, "/bin/sh", "-c",
        "mkdir first && \"$0\" -o \"first/it's \\\"a\\\".rib\" a.gltf && mv first moved && rm *.*", importer);
    g_assert_cmpstr(outcome->errors, ==, "");
    g_autoptr(PailPicture) kept = render(folder, "moved/it's \"a\".rib");
    pail_assert_same_bits(direct, kept, "the kept RIB");
}

static void test_studio(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_gltf(folder, "0,1", MATTE "," LENS ",'nodes':[{'mesh':0,'translation':[99,0,0]}," EYE "]");
    g_autofree char *importer = pail_tool_path("pail-import");
    g_autoptr(PailOutcome) outcome = pail_run(folder, importer, "--studio", "a.gltf");
    g_assert_cmpint(outcome->status, ==, 0);
    g_autoptr(PailPicture) picture = render(folder, "a.rib");
    g_assert_cmpfloat(pail_picture_at(picture, 20, 20)[RED], >, 0.6);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, ALPHA), 1, 1e-4);
}

/* ---- Faults */

static void assert_failure(const PailScratch *folder, const char *setting, const char *model,
                           const char *message)
{
    pail_scratch_write(folder, "a.tif", "earlier");
    g_autoptr(PailOutcome) outcome = pail_run(folder, setting, "pail", model);
    pail_assert_contains(outcome->errors, message);
    g_assert_cmpint(outcome->status, ==, 1);
    g_autoptr(GBytes) earlier = pail_scratch_read(folder, "a.tif");
    g_assert_cmpuint(g_bytes_get_size(earlier), ==, strlen("earlier"));
}

static void test_bad_models(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "a.gltf", "{\"asset\":");
    pail_scratch_write(folder, "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 77\n");
    assert_failure(folder, "LANG=C", "a.gltf", "a.gltf: error: cannot read the model");
    assert_failure(folder, "LANG=C", "a.obj", "a.obj: error: cannot read the model");
    assert_failure(folder, "LANG=C", "a.stl", "a.stl: error: cannot read the model: No such file");
}

static void test_wrong_files(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "a.blend", "BLENDER-v304");
    assert_failure(folder, "PAIL_BLENDER=no-such-program", "a.blend", "a .blend file needs Blender");
    g_autoptr(PailOutcome) two = pail_run(folder, "pail", "a.obj", "b.STL");
    g_assert_cmpstr(two->errors, ==, "b.STL: error: a scene holds one model; render each on its own\n");
    g_autoptr(PailOutcome) late = pail_run(folder, "pail", "a.rib", "b.obj");
    pail_assert_contains(late->errors, "b.obj cannot continue the scene of a.rib");
    g_assert_cmpint(late->status, ==, 1);
}

static void test_unwritable_textures(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "a.textures", "not a folder");
    write_embedded(folder);
    g_autofree char *importer = pail_tool_path("pail-import");
    g_autoptr(PailOutcome) outcome = pail_run(folder, importer, "a.gltf");
    pail_assert_contains(outcome->errors, "error: cannot write its textures to \"a.textures\"");
    g_assert_cmpint(outcome->status, ==, 1);
    g_assert_null(pail_scratch_read(folder, "a.rib"));
}

static void write_encoded(const PailScratch *folder, const char *name, const char *text, const char *encoding)
{
    gsize size = 0;
    g_autofree char *bytes = g_convert(text, -1, encoding, "UTF-8", NULL, &size, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
}

static void test_encodings(void)
{
#define MARK "\xef\xbb\xbf"
#define MODEL                                                                                                \
    "mtllib a.mtl\r\nusemtl r\xc3\xb8"                                                                       \
    "d\r\n" OBJ_TRIANGLE
#define MATERIAL                                                                                             \
    "newmtl r\xc3\xb8"                                                                                       \
    "d\r\nKd 1 0 0\r\n"
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "a.obj", MODEL);
    pail_scratch_write(folder, "a.mtl", MATERIAL);
    g_autoptr(PailPicture) plain = render(folder, "a.obj");
    g_assert_cmpfloat(pail_picture_at(plain, 20, 12)[RED], >, 3 * pail_picture_at(plain, 20, 12)[GREEN]);
    const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        write_encoded(folder, "a.obj", MARK MODEL, encodings[i]);
        write_encoded(folder, "a.mtl", MARK MATERIAL, encodings[i]);
        g_autoptr(PailPicture) picture = render(folder, "a.obj");
        pail_assert_same_bits(plain, picture, encodings[i]);
    }
    write_encoded(folder, "a.mtl", MATERIAL, "UTF-16LE");
    assert_failure(folder, "LANG=C", "a.obj", "a.mtl\" is neither UTF-8 nor whole UTF-16");
}

static void test_damaged_texture(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "map.ppm", "P3 2 2 255 255 0 0");
    write_textured(folder, "map.ppm");
    g_autoptr(PailOutcome) outcome = pail_run(folder, "pail", "--resolution=8x8", "a.gltf");
    pail_assert_contains(outcome->errors, "map.ppm\": the pnm file is damaged or cut short");
    g_assert_cmpint(outcome->status, ==, 1);
}

static void test_missing_parts(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "b.mtl", "newmtl m\nKd 1 0 0\nmap_Kd lost.png\n");
    pail_scratch_write(folder, "a.obj", "mtllib lost.mtl\nmtllib b.mtl\nusemtl m\n" OBJ_TRIANGLE);
    g_autoptr(PailOutcome) outcome = pail_run(folder, "pail", "--resolution=8x8", "a.obj");
    pail_assert_contains(outcome->errors, "a.obj: warning: cannot find the material file lost.mtl");
    pail_assert_contains(outcome->errors, "a.obj: warning: the texture \"lost.png\" is left out");
    g_assert_cmpint(outcome->status, ==, 0);
}

/* A script on the plugin path stands in for the converter. */
static void write_converter(const PailScratch *folder, const char *script)
{
    g_autofree char *text = g_strconcat("#!/bin/sh\n", script, "\n", NULL);
    g_autofree char *path = g_build_filename(folder, "pail-import", NULL);
    pail_scratch_write(folder, "pail-import", text);
    g_assert_no_errno(g_chmod(path, 0700));
}

static void test_failing_converter(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_converter(folder, "kill -KILL $$");
    assert_failure(folder, "PAIL_PLUGIN_PATH=.", "a.obj", "a.obj: error: pail-import crashed");

    write_converter(folder, "exec sleep 100");
    g_autoptr(PailOutcome) endless =
        pail_run(folder, "PAIL_PLUGIN_PATH=.", "PAIL_IMPORT_TIMEOUT=1", "pail", "a.obj");
    pail_assert_contains(endless->errors, "a.obj: error: pail-import was stopped");
}

static void test_interrupt_leaves_nothing(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_converter(folder, "kill -TERM $PPID; exec sleep 100");
    g_autofree char *temporary = g_strconcat("TMPDIR=", folder, NULL);
    g_autoptr(PailOutcome) outcome = pail_run(folder, "PAIL_PLUGIN_PATH=.", temporary, "pail", "a.obj");
    g_assert_cmpint(outcome->status, ==, 128 + SIGTERM);
    g_autofree char *files = pail_scratch_list(folder);
    g_assert_cmpstr(files, ==, "pail-import");
}

static void test_frames_and_sizes_are_read_as_by_pail(void)
{
    static const struct {
        const char *option;
        int status;
    } cases[] = {{"--frames=1, 5 - 8", 0}, {"--frames=-3:-1", 0}, {"--resolution=8 X 6", 0},
                 {"--frames=8-5", 2},      {"--frames=1,", 2},    {"--frames=", 2},
                 {"--resolution=8x0", 2}};
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "a.obj", OBJ_TRIANGLE);
    pail_scratch_write(
        folder, "empty.rib",
        "Display \"a\" \"null\" \"rgb\" Format 4 4 1 FrameBegin 1 WorldBegin WorldEnd FrameEnd");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailOutcome) importer = pail_run(folder, "pail-import", cases[i].option, "a.obj");
        g_autoptr(PailOutcome) renderer = pail_run(folder, "pail", cases[i].option, "empty.rib");
        g_assert_cmpint(importer->status, ==, cases[i].status);
        g_assert_cmpint(renderer->status == 2, ==, cases[i].status == 2);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(triangles); i++) {
        g_autofree char *name = g_strconcat("/models/formats/", triangles[i][0], NULL);
        g_test_add_data_func(name, triangles[i], test_format);
    }
    g_test_add_func("/models/collada-rig", test_collada_rig);
    g_test_add_func("/models/byte-order-marks", test_byte_order_marks);
    g_test_add_func("/models/materials-apart", test_materials_are_edited_apart);
    g_test_add_func("/models/rig-is-editable", test_rig_is_editable);
    g_test_add_func("/models/cameras", test_cameras);
    g_test_add_func("/models/skin", test_skin);
    g_test_add_func("/models/own-lights", test_own_lights);
    g_test_add_func("/models/textures", test_textures);
    g_test_add_func("/models/kept-rib", test_kept_rib);
    g_test_add_func("/models/studio", test_studio);
    g_test_add_func("/models/bad-models", test_bad_models);
    g_test_add_func("/models/wrong-files", test_wrong_files);
    g_test_add_func("/models/encodings", test_encodings);
    g_test_add_func("/models/damaged-texture", test_damaged_texture);
    g_test_add_func("/models/unwritable-textures", test_unwritable_textures);
    g_test_add_func("/models/missing-parts", test_missing_parts);
    g_test_add_func("/models/failing-converter", test_failing_converter);
    g_test_add_func("/models/interrupt-leaves-nothing", test_interrupt_leaves_nothing);
    g_test_add_func("/models/frames-and-sizes", test_frames_and_sizes_are_read_as_by_pail);
    return g_test_run();
}
