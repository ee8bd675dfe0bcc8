/* glTF, by the sections of its specification and its extensions. In the JSON here, ' stands for ". */
#include "gltf_stage.h"

/* ---- Buffers and accessors */

static void write_bytes(const Gltf *gltf, const char *name, const void *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(gltf->folder, name, NULL);
    g_assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
}

static void append_chunk(GByteArray *glb, const char *type, const void *bytes, size_t size)
{
    guint32 padded = (size + 3) / 4 * 4;
    g_byte_array_append(glb, (guint8 *)&(guint32){GUINT32_TO_LE(padded)}, 4);
    g_byte_array_append(glb, (const guint8 *)type, 4);
    g_byte_array_append(glb, bytes, size);
    g_byte_array_append(glb, (const guint8 *)"   ", padded - size);
    memcpy(glb->data + 8, &(guint32){GUINT32_TO_LE(glb->len)}, 4);
}

static GByteArray *make_glb(const Gltf *gltf, const char *json)
{
    GByteArray *glb = g_byte_array_append(g_byte_array_new(), (const guint8 *)"glTF\2\0\0\0size", 12);
    append_chunk(glb, "JSON", json, strlen(json));
    append_chunk(glb, "BIN", gltf->data->data, gltf->data->len);
    append_chunk(glb, "MORE", "for others", 10);
    return glb;
}

static void test_containers(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    g_autoptr(PailPicture) embedded = render(gltf, NODE, SQUARE MAPPED("", ""));
    assert_area(embedded, 1);
    g_autofree char *inner = make_json(gltf, "", NODE, SQUARE MAPPED("", ""));
    g_autoptr(GByteArray) glb = make_glb(gltf, inner);
    write_bytes(gltf, "b.glb", glb->data, glb->len);
    g_autofree char *outer = make_json(gltf, ",'uri':'a+b%20%C3%A9.bin'", NODE, SQUARE MAPPED("", ""));
    pail_scratch_write(gltf->folder, "c.gltf", outer);
    write_bytes(gltf, "a+b \xc3\xa9.bin", gltf->data->data, gltf->data->len);
    for (const char *const *name = (const char *const[]){"b.glb", "c.gltf", NULL}; *name; name++) {
        g_autoptr(PailPicture) picture = render_file(gltf, *name, NULL);
        pail_assert_same_bits(embedded, picture, *name);
    }

    g_autoptr(PailOutcome) refused =
        pail_run(gltf->folder, "pail", "--resolution=8x8", "--stats=a+b \xc3\xa9.bin", "c.gltf");
    g_assert_cmpint(refused->status, ==, 1);
    g_autoptr(GBytes) kept = pail_scratch_read(gltf->folder, "a+b \xc3\xa9.bin");
    g_assert_cmpmem(g_bytes_get_data(kept, NULL), g_bytes_get_size(kept), gltf->data->data, gltf->data->len);
}

static void test_accessors(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    g_autoptr(PailPicture) floats = render(gltf, NODE, SQUARE MAPPED("", ""));
    /* 2 and 3 are interleaved. */
    static const gint8 vertices[] = {-128, 127, 0, 9, 0, 0, 9, 9, -127, -127, 0, 9, 0, 1, 9, 9,
                                     127,  127, 0, 9, 1, 0, 9, 9, 127,  -128, 0, 9, 1, 1, 9, 9};
    int view = add_view(gltf, vertices, sizeof vertices, ",'byteStride':8");
    add_accessor(gltf, view, BYTE, "VEC3", 4, ",'normalized':true");
    add_accessor(gltf, view, UNSIGNED_BYTE, "VEC2", 4, ",'byteOffset':4");
    ADD(gltf, gint16, SHORT, "VEC3", 4, "", -1, 1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0);
    ADD(gltf, guint16, UNSIGNED_SHORT, "VEC2", 4, ",'normalized':true", 0, 0, 0, 65535, 65535, 0, 65535,
        65535);
    /* 6 is zeros but for its last three elements. */
    int places = add_view(gltf, (guint8[]){1, 2, 3}, 3, ""),
        values = add_view(gltf, (float[]){0, 1, 1, 0, 1, 1}, 24, "");
    g_string_append_printf(gltf->accessors,
                           ",{'componentType':5126,'type':'VEC2','count':4,'sparse':{'count':3,"
                           "'indices':{'bufferView':%d,'componentType':5121},'values':{'bufferView':%d}}}",
                           places, values);
    ADD(gltf, guint32, UNSIGNED_INT, "SCALAR", 4, "", 0, 1, 2, 3);
    const char *const twins[] = {MESH("'POSITION':2,'TEXCOORD_0':3", "") MAPPED("", ""),
                                 MESH("'POSITION':4,'TEXCOORD_0':5", "") MAPPED("", ""),
                                 MESH("'POSITION':0,'TEXCOORD_0':6", ",'indices':7") MAPPED("", "")};
    for (size_t i = 0; i < G_N_ELEMENTS(twins); i++) {
        g_autoptr(PailPicture) picture = render(gltf, NODE, twins[i]);
        pail_assert_same_bits(floats, picture, twins[i]);
    }
}

static void add_encoded_view(Gltf *gltf, const char *encoded)
{
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(encoded, &size);
    add_view(gltf, bytes, size, "");
}

/* The data are accessor 0's square, as draco_encoder and meshopt_encodeVertexBuffer() pack it. */
static void test_compression(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    add_encoded_view(gltf, "RFJBQ08CAgEBAAAABAIAAgAAAR//AREB/wAAAQAJAwAAAgEBAQADAwEwARADACSCUwIAAAAA/"
                           "wcAAAAAgL8AAIC/AAAAAAAAAEAL");
    g_string_append(
        gltf->accessors,
        ",{'componentType':5126,'type':'VEC3','count':4},{'componentType':5123,'type':'SCALAR','count':6}");
    g_autoptr(PailPicture) draco =
        render(gltf, NODE,
               "'extensionsRequired':['KHR_draco_mesh_compression']," MESH(
                   "'POSITION':2", ",'indices':3,'extensions':{'KHR_draco_mesh_compression':{'bufferView':2,'"
                                   "attributes':{'POSITION':0}}}") UNLIT(""));
    assert_area(draco, 1);

    guint start = gltf->data->len;
    add_encoded_view(gltf, "oAAAAAEMAAAA/wAAAAE/AAAA////AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACAvwAAgD8AAAAA");
    g_string_append_printf(gltf->views,
                           ",{'buffer':1,'byteLength':48,'extensions':{'EXT_meshopt_compression':{'buffer':0,"
                           "'byteOffset':%u,'byteLength':57,'byteStride':12,'count':4,'mode':'ATTRIBUTES'}}}",
                           start);
    add_accessor(gltf, gltf->view_count, FLOAT, "VEC3", 4, "");
    gltf->buffers = ",{'byteLength':48}";
    g_autoptr(PailPicture) meshopt = render(gltf, NODE, MESH("'POSITION':4", "") UNLIT(""));
    assert_area(meshopt, 1);
}

/* ---- Meshes and nodes */

static void test_modes(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    ADD(gltf, guint8, UNSIGNED_BYTE, "SCALAR", 4, "", 0, 1, 3, 2);
    /* The mode, the squares covered, and whether the left and top edges are drawn. */
    static const int cases[][4] = {{1, 0, 1, 0}, {2, 0, 1, 1}, {3, 0, 1, 0}, {6, 1, 1, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *rest = g_strdup_printf(
            "'meshes':[{'primitives':[{'mode':%d,'indices':2,'attributes':{'POSITION':0}}]}]", cases[i][0]);
        g_autoptr(PailPicture) picture = render(gltf, NODE, rest);
        assert_value(picture, 0, 0, ALPHA, cases[i][1]);
        g_assert_cmpint(value_at(picture, -0.95, 0, ALPHA) > 0.02, ==, cases[i][2]);
        g_assert_cmpint(value_at(picture, 0, 0.95, ALPHA) > 0.02, ==, cases[i][3]);
    }
}

static void test_sides(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    static const struct {
        const char *node, *rest;
        int area;
    } cases[] = {
        {"{'mesh':0,'rotation':[0,1,0,0]}", SQUARE MATTE(""), 0},
        {"{'mesh':0,'rotation':[0,1,0,0]}", SQUARE MATTE("'doubleSided':true,"), 1},
        {"{'mesh':0,'scale':[-1,1,1]}", SQUARE MATTE(""), 1},
        {"{'mesh':0,'scale':[1,1,-1]}", SQUARE MATTE(""), 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailPicture) picture = render(gltf, cases[i].node, cases[i].rest);
        assert_area(picture, cases[i].area);
        assert_value(picture, 0, 0, RED, cases[i].area);
    }
}

static void test_hierarchy(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    g_autoptr(PailPicture) picture = render(
        gltf,
        "{'mesh':0,'translation':[2,0,0]},{'children':[2],'matrix':[0,0.5,0,0,-0.5,0,0,0,0,0,1,0,1,0,0,1]},"
        "{'children':[5],'extensions':{'KHR_node_visibility':{'visible':false}}}," NODE "," NODE
        ",{'mesh':0,'translation':[0,0,3.5]},{'mesh':0,'translation':[0,0,-6]}",
        "'scenes':[{'nodes':[0,1,3,4,7,8]}]," SQUARE UNLIT(""));
    assert_area(picture, 0.25);
    assert_value(picture, 1, 1, ALPHA, 1);
}

static char *convert(const Gltf *gltf)
{
    g_autoptr(PailOutcome) outcome = pail_run(gltf->folder, "pail-import", "a.gltf");
    g_assert_cmpint(outcome->status, ==, 0);
    g_autoptr(GBytes) rib = pail_scratch_read(gltf->folder, "a.rib");
    return g_strndup(g_bytes_get_data(rib, NULL), g_bytes_get_size(rib));
}

static void test_instances(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    ADD_FLOATS(gltf, "VEC3", 2, -4, 0, 0, 4, 0, 0);
    ADD_FLOATS(gltf, "VEC3", 2, 1, 1, 1, 2, 2, 2);
    g_autoptr(PailPicture) picture =
        render(gltf,
               "{'name':'pair','mesh':0,'scale':[0.25,0.25,0.25],'translation':[0,1,0],'extensions':{'EXT_"
               "mesh_gpu_instancing':"
               "{'attributes':{'TRANSLATION':2,'SCALE':3}}}},{'mesh':0,'translation':[0,-1,0]}",
               SQUARE UNLIT(""));
    assert_area(picture, 1 + 0.25 + 0.0625);
    assert_value(picture, 1.25, 1.25, ALPHA, 1);
    g_autofree char *rib = convert(gltf);
    g_assert_true(strstr(rib, "PointsPolygons") == g_strrstr(rib, "PointsPolygons"));

    pail_scratch_write(gltf->folder, "edits.rib",
                       "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"pair\"\n"
                       "Surface \"principled\" \"basecolor\" [0 0 1] EditEnd");
    g_autoptr(PailOutcome) outcome =
        pail_run(gltf->folder, "pail", "--resolution=40x40", "--edits=edits.rib", "a.gltf");
    g_assert_cmpstr(outcome->errors, ==, "");
    g_autoptr(PailPicture) edited = pail_picture_read(gltf->folder, "a.tif");
    g_assert_cmpfloat(pail_picture_at(edited, 30, 10)[RED], <, 2);
    g_assert_cmpfloat(pail_picture_at(edited, 20, 30)[RED], >, 250);
}

static void test_far_away(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    g_autoptr(PailPicture) near = render(gltf, "{'mesh':0,'translation':[0.1,0.1,0]}", SQUARE MATTE(""));
    g_autoptr(PailPicture) far =
        render(gltf, "{'mesh':0,'translation':[0.1,0.1,0]},{'children':[0,1,2],'translation':[5e7,4e7,-6e7]}",
               SQUARE MATTE(""));
    g_assert_cmpfloat(pail_picture_difference(near, far).rms, <, 1e-3);
}

#define MORPHING(weights)                                                                                    \
    "'meshes':[{" weights                                                                                    \
    "'primitives':[{'mode':5,'attributes':{'POSITION':0},'targets':[{'POSITION':2},{'POSITION':0}]}]}]"

static void test_morphs(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    ADD_FLOATS(gltf, "VEC3", 4, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0);
    g_autoptr(PailPicture) by_mesh = render(gltf, NODE, MORPHING("'weights':[0.5,0],"));
    assert_area(by_mesh, 1.25);
    g_autoptr(PailPicture) by_node =
        render(gltf, "{'mesh':0,'weights':[0,-0.5]}", MORPHING("'weights':[0.5,0],"));
    assert_area(by_node, 0.25);
}

/* Two skins have joints of one name and no bind matrices. Each vertex is shared between two sets of joints.
 */
static void test_skins(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    ADD(gltf, guint8, UNSIGNED_BYTE, "VEC4", 4, "", [15] = 0);
    ADD(gltf, guint16, UNSIGNED_SHORT, "VEC4", 4, "", [3] = 1, [7] = 1, [11] = 1, [15] = 1);
    ADD(gltf, guint8, UNSIGNED_BYTE, "VEC4", 4,
        ",'normalized':true", [3] = 127, [7] = 127, [11] = 127, [15] = 127);
    g_autoptr(PailPicture) picture =
        render(gltf,
               "{'mesh':0,'skin':0,'translation':[9,9,9]},{'mesh':0,'skin':1},{'name':'bone','translation':[-"
               "2,2,0]},"
               "{'name':'bone','translation':[2,-2,0]},{'name':'root','scale':[0,0,0]}",
               "'skins':[{'joints':[6,4]},{'joints':[6,5]}]," MESH(
                   "'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':4,'JOINTS_1':3,'WEIGHTS_1':4", "") UNLIT(""));
    assert_area(picture, 0.5);
    assert_value(picture, -1, 1, ALPHA, 1);
    assert_value(picture, 1, -1, ALPHA, 1);
}

/* ---- Materials */

static void test_texture_coordinates(void)
{
#define TRANSFORM(members) ",'extensions':{'KHR_texture_transform':{" members "}}"
    /* The channel that is lit in the square's top left quarter. */
    static const struct {
        const char *rest;
        int channel;
    } cases[] = {
        {MAPPED("", ""), RED},
        {MAPPED(",'texCoord':1", ""), BLUE},
        {MAPPED(TRANSFORM("'texCoord':1"), ""), BLUE},
        {MAPPED(TRANSFORM("'scale':[3.3,1]"), ""), GREEN},
        {MAPPED(TRANSFORM("'rotation':1.5707963"), ""), BLUE},
        {MAPPED(TRANSFORM("'offset':[1,0]"), ""), RED},
        {MAPPED(TRANSFORM("'offset':[2,0]"), "'wrapS':33071"), GREEN},
        {MAPPED(TRANSFORM("'offset':[0,1]"), "'wrapT':33648"), BLUE},
        {MAPPED(TRANSFORM("'offset':[0.45,0.25],'scale':[0,0]"), "'magFilter':9728"), RED},
    };
    g_autoptr(Gltf) gltf = gltf_new();
    ADD_FLOATS(gltf, "VEC2", 4, 0, 1, 0, 0, 1, 1, 1, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *rest =
            g_strconcat(MESH("'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':2", ""), cases[i].rest, NULL);
        g_autoptr(PailPicture) picture = render(gltf, NODE, rest);
        for (int channel = RED; channel <= BLUE; channel++)
            g_assert_cmpfloat_with_epsilon(value_at(picture, -0.55, 0.55, channel),
                                           (channel == cases[i].channel), 0.1);
    }
}

static void test_alpha(void)
{
#define TINTED MESH("'POSITION':0,'COLOR_0':2", "")
#define HALF "'pbrMetallicRoughness':{'baseColorFactor':[1,1,1,0.5]},"
    static const struct {
        const char *rest;
        double alpha;
    } cases[] = {
        {TINTED UNLIT(HALF), 1},
        {TINTED UNLIT(HALF "'alphaMode':'BLEND',"), 0.4},
        {TINTED UNLIT(HALF "'alphaMode':'MASK',"), 0},
        {TINTED UNLIT(HALF "'alphaMode':'MASK','alphaCutoff':0.39,"), 1},
        {SQUARE UNLIT(HALF "'alphaMode':'MASK',"), 1},
    };
    g_autoptr(Gltf) gltf = gltf_new();
    ADD(gltf, guint8, UNSIGNED_BYTE, "VEC4", 4, ",'normalized':true", 255, 51, 0, 204, 255, 51, 0, 204, 255,
        51, 0, 204, 255, 51, 0, 204);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailPicture) picture = render(gltf, NODE, cases[i].rest);
        assert_area(picture, cases[i].alpha);
        assert_value(picture, 0, 0, GREEN, cases[i].alpha * (strstr(cases[i].rest, "COLOR_0") ? 0.2 : 1));
    }
}

/* The map leans toward the top of its picture, and the sun shines from 45 degrees above. */
static void test_normal_maps(void)
{
#define LEANING(scale)                                                                                       \
    MATTE("'normalTexture':{'index':0,'scale':" scale "},")                                                  \
    ",'images':[{'uri':'lean.ppm'}],'textures':[{'source':0}]"
#define WITH_TANGENTS(accessor) MESH("'POSITION':0,'TEXCOORD_0':1,'NORMAL':2,'TANGENT':" accessor, "")
#define RAISED ",{'children':[1],'rotation':[-0.3826834,0,0,0.9238795]}"
    static const struct {
        const char *node, *rest;
        double cosine;
    } cases[] = {
        {NODE RAISED, SQUARE LEANING("1"), 1},
        {NODE RAISED, SQUARE LEANING("0"), G_SQRT2 / 2},
        {NODE RAISED, WITH_TANGENTS("3") LEANING("1"), 1},
        {NODE RAISED, WITH_TANGENTS("4") LEANING("1"), 0},
        {"{'mesh':0,'scale':[-1,1,1]}" RAISED, WITH_TANGENTS("3") LEANING("1"), 1},
    };
    g_autoptr(Gltf) gltf = gltf_new();
    pail_scratch_write(gltf->folder, "lean.ppm", "P3 1 1 255 128 255 255\n");
    ADD_FLOATS(gltf, "VEC3", 4, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    ADD_FLOATS(gltf, "VEC4", 4, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1);
    ADD_FLOATS(gltf, "VEC4", 4, 1, 0, 0, -1, 1, 0, 0, -1, 1, 0, 0, -1, 1, 0, 0, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailPicture) picture = render(gltf, cases[i].node, cases[i].rest);
        assert_value(picture, 0, 0, RED, cases[i].cosine);
    }
}

static void test_material_twins(void)
{
#define MATERIAL(members, extensions)                                                                        \
    SQUARE ",'materials':[{" members "'extensions':{" extensions                                             \
           "}}],'images':[{'uri':'grey.ppm'}],'textures':[{'source':0}]"
#define PBR(members) "'pbrMetallicRoughness':{" members "},"
    static const char *const twins[][2] = {
        {MATERIAL("'emissiveFactor':[0.8,0.4,0],", ""),
         MATERIAL("'emissiveFactor':[0.2,0.1,0],",
                  "'KHR_materials_emissive_strength':{'emissiveStrength':4}")},
        {MATERIAL(PBR("'metallicFactor':0.8,'roughnessFactor':0.6"), ""),
         MATERIAL(PBR("'metallicRoughnessTexture':{'index':0}"), "")},
        {MATERIAL(PBR("'baseColorFactor':[0.9,0.6,0.2,1],'roughnessFactor':0.7"), ""),
         MATERIAL("", "'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[0,0,0,1],'specularFactor':[0."
                      "9,0.6,0.2],'glossinessFactor':0.3}")},
        {MATERIAL(PBR("'baseColorFactor':[0.5,0.2,0,1],'metallicFactor':0,'roughnessFactor':0.5"), ""),
         MATERIAL("", "'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[0.5,0.2,0,1],'specularFactor':"
                      "[0.04,0.04,0.04],'glossinessFactor':0.5}")},
        {MATERIAL(PBR("'metallicFactor':0,'roughnessFactor':0.4"), "'KHR_materials_ior':{'ior':1.2222222}"),
         MATERIAL(PBR("'metallicFactor':0,'roughnessFactor':0.4"),
                  "'KHR_materials_specular':{'specularFactor':0.25}")},
    };
    g_autoptr(Gltf) gltf = gltf_new();
    pail_scratch_write(gltf->folder, "grey.ppm", "P3 1 1 255 51 153 204\n");
    g_autoptr(PailPicture) plain = render(gltf, NODE, MATERIAL("", ""));
    for (size_t i = 0; i < G_N_ELEMENTS(twins); i++) {
        g_autoptr(PailPicture) one = render(gltf, NODE, twins[i][0]);
        g_autoptr(PailPicture) other = render(gltf, NODE, twins[i][1]);
        g_assert_cmpfloat(pail_picture_difference(one, other).rms, <, 0.002);
        g_assert_cmpfloat(pail_picture_difference(one, plain).rms, >, 0.01);
    }
}

static void test_patterns_are_stable(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    /* An uncompressed TGA of 2 by 1 texels: solid red, and clear blue. */
    static const guint8 mask[] = {[2] = 2, [12] = 2, [14] = 1, [16] = 32, 8, 0, 0, 255, 255, 255, 0, 0, 0};
    write_bytes(gltf, "mask.tga", mask, sizeof mask);
    write_gltf(
        gltf, "{'mesh':0,'rotation':[0,0,0.2,1]}",
        SQUARE
        ",'images':[{'uri':'mask.tga'},{'uri':'map.ppm'}],'samplers':[{'magFilter':9728,'wrapS':33648}],"
        "'textures':[{'source':0,'sampler':0},{'source':1}],'materials':[{'alphaMode':'MASK',"
        "'normalTexture':{'index':1,'scale':0.2},'pbrMetallicRoughness':{'metallicFactor':0,"
        "'baseColorTexture':{'index':0" TRANSFORM("'scale':[4,1]") "}}}]");
    g_autofree char *path = g_build_filename(gltf->folder, "a.gltf", NULL);
    g_autoptr(PailPicture) picture = pail_assert_file_is_stable(path, &(PailJob){.width = 40, .height = 40});
    assert_area(picture, 0.5);
}

/* A thin pane, turned aside, leaves the edge behind it where it is. The face of a volume shifts it. */
static void test_glass(void)
{
#define PANE(volume)                                                                                         \
    "'meshes':[{'primitives':[{'mode':5,'material':0,'attributes':{'POSITION':0}}]},"                        \
    "{'primitives':[{'mode':5,'material':1,'attributes':{'POSITION':0}}]}],'materials':[{" PBR(              \
        "'metallicFactor':0,'roughnessFactor':0") "'extensions':{'KHR_materials_transmission':{'"            \
                                                  "transmissionFactor':1}" volume                            \
                                                  "}},{'extensions':{'KHR_materials_unlit':{}}}]"
    const char *nodes = "{'mesh':0,'rotation':[0,0.3826834,0,0.9238795]},{'mesh':1,'translation':[1,0,-2]}";
    g_autoptr(Gltf) gltf = gltf_new();
    g_autoptr(PailPicture) thin = render(gltf, nodes, PANE(""));
    g_autoptr(PailPicture) thick = render(gltf, nodes, PANE(",'KHR_materials_volume':{'thicknessFactor':1}"));
    /* Each face reflects R = 0.0502 at 45 degrees, and the two pass (1 - R) / (1 + R). */
    assert_value(thin, 0.25, 0, RED, 0.904);
    g_assert_cmpfloat(value_at(thin, -0.25, 0, RED), <, 0.2);
    g_assert_cmpfloat(value_at(thick, 0.25, 0, RED), <, 0.2);
}

static void test_layers_reach_the_shader(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    write_gltf(
        gltf, NODE,
        MATERIAL("",
                 "'KHR_materials_clearcoat':{'clearcoatFactor':0.75,'clearcoatRoughnessTexture':{'index':0}},"
                 "'KHR_materials_sheen':{'sheenColorFactor':[1,0.5,0]},"
                 "'KHR_materials_anisotropy':{'anisotropyStrength':1,'anisotropyRotation':1.5707963267949}"));
    pail_scratch_write(gltf->folder, "grey.ppm", "P3 1 1 255 51 153 204\n");
    g_autofree char *rib = convert(gltf);
    pail_assert_contains(rib, "\"coatweight\" [0.75]");
    pail_assert_contains(rib, "\"coatroughnessmap\" \"grey.ppm\" \"coatroughnesschannel\" [1]");
    pail_assert_contains(rib, "\"sheentint\" [1 0.5 0]");
    pail_assert_contains(rib, "\"anisotropicrotation\" [0.25]");
    g_autoptr(PailPicture) picture = render_file(gltf, "a.rib", NULL);
    g_assert_cmpstr(picture->messages->str, ==, "");
}

#define DIFFUSE_TRANSMISSION                                                                                 \
    "'KHR_materials_diffuse_transmission':{'diffuseTransmissionFactor':0.75,'diffuseTransmissionTexture':"   \
    "{'index':0},'diffuseTransmissionColorFactor':[1,0.5,1]}"
#define VOLUME                                                                                               \
    ",'KHR_materials_volume':{'thicknessFactor':4,'attenuationDistance':2,'attenuationColor':[0.5,0.25,0."   \
    "25]}"

static void expect_arguments(const char *document, const char *const *arguments)
{
    g_autoptr(Gltf) gltf = gltf_new();
    write_gltf(gltf, NODE, document);
    pail_scratch_write(gltf->folder, "grey.ppm", "P3 1 1 255 51 153 204\n");
    g_autofree char *rib = convert(gltf);
    for (; *arguments; arguments++)
        pail_assert_contains(rib, *arguments);
    g_autoptr(PailPicture) picture = render_file(gltf, "a.rib", NULL);
    g_assert_cmpstr(picture->messages->str, ==, "");
}

/* The red channel's mean free path is 2 / ln 2, or twice that in the isotropic medium, and the scale is 4 pi
 * of those. */
static void test_diffuse_transmission(void)
{
    expect_arguments(MATERIAL("", DIFFUSE_TRANSMISSION),
                     (const char *[]){"\"translucency\" [0.75]",
                                      "\"innercolor\" [1 0.5 1] \"innerreplacesbase\" [1]",
                                      "\"translucencymap\" \"grey.ppm\" \"translucencychannel\" [3]", NULL});
    expect_arguments(MATERIAL("", DIFFUSE_TRANSMISSION VOLUME),
                     (const char *[]){"\"innercolor\" [0.5 0.125 0.25]", NULL});
    expect_arguments(
        MATERIAL("", DIFFUSE_TRANSMISSION VOLUME ",'KHR_materials_volume_scatter':{'multiscatterColor':"
                                                 "[0.75,0.5,0.125],'scatterAnisotropy':0.5}"),
        (const char *[]){"\"innercolor\" [0.75 0.25 0.125]", "\"subsurfaceweight\" [0.75]",
                         "\"subsurfaceradius\" [1 0.5 0.5] \"subsurfacescale\" [72.51",
                         "\"subsurfaceanisotropy\" [0.5]", "\"subsurfacemap\" \"grey.ppm\"", NULL});
}

/* ---- Lights and animation */

static void test_light_units(void)
{
    /* The lamp is 2 m away. The last light suits no convention. */
    static const struct {
        const char *light;
        double value;
    } cases[] = {
        {"{'type':'directional','intensity':1.5707963}", 0.5},
        {"{'type':'directional','intensity':1072.85}", 0.5},
        {"{'type':'point','intensity':6.2831853}", 0.5},
        {"{'type':'point','intensity':6.2831853,'range':2.3784}", 0.25},
        {"{'type':'directional','intensity':1e6}", 1.3},
    };
    g_autoptr(Gltf) gltf = gltf_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        gltf->light = cases[i].light;
        g_autoptr(PailPicture) picture = render(gltf, NODE, SQUARE MATTE(""));
        assert_value(picture, 0, 0, RED, cases[i].value);
    }
}

#define ANIMATION(target, output, interpolation)                                                             \
    ",'animations':[{'channels':[{'sampler':0,'target':{" target                                             \
    "}}],'samplers':[{'input':3,'output':" output ",'interpolation':'" interpolation "'}]}]"
#define SCALE "'node':2,'path':'scale'"

/* The square's width doubles while the shutter is open, by its node and by a morph target. */
static void test_motion_blur(void)
{
    static const char *const models[] = {SQUARE UNLIT("") ANIMATION(SCALE, "4", "LINEAR"),
                                         MORPHING("") ANIMATION("'node':2,'path':'weights'", "5", "LINEAR")};
    g_autoptr(Gltf) gltf = gltf_new();
    ADD_FLOATS(gltf, "VEC3", 4, -1, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0);
    ADD_FLOATS(gltf, "SCALAR", 2, 1, 2);
    ADD_FLOATS(gltf, "VEC3", 2, 1, 1, 1, 2, 1, 1);
    ADD_FLOATS(gltf, "SCALAR", 4, 0, 0, 1, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        write_gltf(gltf, NODE, models[i]);
        g_autoptr(PailOutcome) outcome = pail_run(gltf->folder, "pail-import", "--frames=1", "--fps=1",
                                                  "--shutter=1", "--resolution=40x40", "a.gltf");
        g_assert_cmpstr(outcome->errors, ==, "");
        g_autoptr(PailPicture) picture = render_file(gltf, "a.rib", NULL);
        g_assert_cmpstr(picture->messages->str, ==, "");
        assert_area(picture, 1.5);
    }
}

static void test_animation(void)
{
    /* Frame 30 is a quarter of the way between the keys. */
    static const struct {
        const char *rest;
        int frame;
        double area;
    } cases[] = {
        {SQUARE UNLIT("") ANIMATION(SCALE, "4", "LINEAR"), 30, 1.25},
        {SQUARE UNLIT("") ANIMATION(SCALE, "4", "LINEAR"), 0, 1},
        {SQUARE UNLIT("") ANIMATION(SCALE, "4", "LINEAR"), 99, 2},
        {SQUARE UNLIT("") ANIMATION(SCALE, "4", "STEP"), 47, 1},
        {SQUARE UNLIT("") ANIMATION(SCALE, "4", "STEP"), 48, 2},
        {SQUARE UNLIT("") ANIMATION(SCALE, "5", "CUBICSPLINE"), 30, 1.15625 + 2 * 0.140625 + 4 * 0.046875},
        {SQUARE UNLIT("") ANIMATION("'node':2,'path':'rotation'", "6", "LINEAR"), 36, 0.5},
        {SQUARE UNLIT("") ANIMATION("'node':2,'path':'rotation'", "6", "LINEAR"), 42, 0},
        {MORPHING("") ANIMATION("'node':2,'path':'weights'", "7", "LINEAR"), 36, 1.25},
        {SQUARE UNLIT("'alphaMode':'BLEND',")
             ANIMATION("'path':'pointer','extensions':{'KHR_animation_pointer':"
                       "{'pointer':'/materials/0/pbrMetallicRoughness/baseColorFactor'}}",
                       "6", "LINEAR"),
         30, 0.625},
    };
    g_autoptr(Gltf) gltf = gltf_new();
    ADD_FLOATS(gltf, "VEC3", 4, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0);
    ADD_FLOATS(gltf, "SCALAR", 2, 1, 2);
    ADD_FLOATS(gltf, "VEC3", 2, 1, 1, 1, 2, 1, 1);
    ADD_FLOATS(gltf, "VEC3", 6, 9, 9, 9, 1, 1, 1, 2, 0, 0, -4, 0, 0, 2, 1, 1, 9, 9, 9);
    /* 120 degrees by the shorter way. */
    ADD_FLOATS(gltf, "VEC4", 2, 0, 0, 0, 1, 0, -0.8660254f, 0, -0.5f);
    ADD_FLOATS(gltf, "SCALAR", 4, 0, 0, 1, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_gltf(gltf, NODE, cases[i].rest);
        g_autoptr(PailPicture) picture = render_file(gltf, "a.gltf", &cases[i].frame);
        g_assert_cmpstr(picture->messages->str, ==, "");
        assert_area(picture, cases[i].area);
    }
}

/* With no camera and no lights, so the framing has to be the same too. */
static void test_frames_are_independent(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    ADD_FLOATS(gltf, "SCALAR", 1, 0);
    ADD_FLOATS(gltf, "SCALAR", 2, 0, 0.125f);
    ADD_FLOATS(gltf, "VEC3", 2, 1, 1, 1, 2, 1, 1);
    write_gltf(gltf, NODE, "'scenes':[{'nodes':[2]}]," SQUARE MATTE("") ANIMATION(SCALE, "4", "LINEAR"));
    g_autoptr(PailOutcome) all =
        pail_run(gltf->folder, "pail", "--resolution=24x24", "--frames=1-3", "a.gltf");
    g_assert_cmpstr(all->errors, ==, "");
    g_autoptr(PailPicture) first = pail_picture_read(gltf->folder, "a.0001.tif");
    g_autoptr(PailPicture) second = pail_picture_read(gltf->folder, "a.0002.tif");
    g_assert_cmpfloat(pail_picture_difference(first, second).rms, >, 1);
    g_autoptr(PailOutcome) one =
        pail_run(gltf->folder, "pail", "--resolution=24x24", "--frames=2", "--output=b.tif", "a.gltf");
    g_assert_cmpstr(one->errors, ==, "");
    g_autoptr(PailPicture) alone = pail_picture_read(gltf->folder, "b.tif");
    pail_assert_same_bits(second, alone, "frame 2 alone");
    pail_scratch_remove(gltf->folder, "a.0002.tif");
    g_autoptr(PailOutcome) farm =
        pail_run(gltf->folder, "pail-farm", "--local", "--resolution=24x24", "--frames=2-3", "a.gltf");
    pail_assert_contains(farm->errors, "2 of 2 tasks done");
    g_autoptr(PailPicture) farmed = pail_picture_read(gltf->folder, "a.0002.tif");
    pail_assert_same_bits(second, farmed, "frame 2 from the farm");
    g_autoptr(PailPicture) saved = render_file(gltf, "a.gltf", NULL);
    pail_assert_contains(saved->messages->str, "--frames renders its animation");
}

/* ---- Faults */

static void assert_one_error(const PailPicture *picture, const char *name, const char *cause)
{
    const char *messages = picture->messages->str;
    g_assert_false(picture->fine);
    pail_assert_contains(messages, name);
    pail_assert_contains(messages, cause);
    g_assert_cmpstr(strchr(messages, '\n'), ==, "\n");
}

static void test_faults(void)
{
    static const char *const cases[][3] = {
        {NODE, "'extensionsRequired':['KHR_texture_basisu']," SQUARE UNLIT(""),
         "the extension KHR_texture_basisu"},
        {NODE, SQUARE, "no material 0"},
        {"{'mesh':1}", SQUARE UNLIT(""), "no mesh 1"},
        {"{'children':[3]},{'children':[2]}", SQUARE UNLIT(""), "its own ancestor"},
        {"{'mesh':0,'scale':[1,1]}", SQUARE UNLIT(""), "/nodes/2/scale has 2 numbers"},
        {NODE, MESH("'POSITION':1", "") UNLIT(""), "accessor 1 has 2 numbers"},
        {NODE, MESH("'POSITION':0", ",'indices':2") UNLIT(""), "names vertex 4"},
        {NODE, MESH("'POSITION':3", "") UNLIT(""), "accessor 3 reaches past the end"},
        {NODE, MESH("'POSITION':0,'NORMAL':3", "") UNLIT(""), "4 positions, but 4000000000 of NORMAL"},
        {NODE,
         MESH("'POSITION':0",
              ",'extensions':{'KHR_draco_mesh_compression':{'bufferView':0,'attributes':{}}}"),
         "Draco"},
        {NODE, SQUARE UNLIT("") ",", "line 1, column"},
    };
    g_autoptr(Gltf) gltf = gltf_new();
    ADD(gltf, guint8, UNSIGNED_BYTE, "SCALAR", 3, "", 0, 1, 4);
    add_accessor(gltf, 0, FLOAT, "VEC3", 4000000000, "");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_gltf(gltf, cases[i][0], cases[i][1]);
        g_autoptr(PailPicture) picture = render_file(gltf, "a.gltf", NULL);
        assert_one_error(picture, "a.gltf", cases[i][2]);
    }
    write_gltf(gltf, NODE, "'extensionsUsed':['EXT_lights_image_based']," SQUARE UNLIT(""));
    g_autoptr(PailPicture) picture = render_file(gltf, "a.gltf", NULL);
    pail_assert_contains(picture->messages->str, "warning: the extension EXT_lights_image_based is left out");
    assert_area(picture, 1);
}

static void test_spellings_of_numbers(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    g_autoptr(PailPicture) plain = render(gltf, NODE, SQUARE UNLIT(""));
    g_autoptr(PailPicture) spelled =
        render(gltf, "{'mesh':0.0,'extras':[1,null]}", MESH("'POSITION':0e0", ",'mode':5.0") UNLIT(""));
    pail_assert_same_bits(plain, spelled, "integers with a point");
    write_gltf(gltf, "{'mesh':0,'scale':[null,2,2]}", SQUARE UNLIT(""));
    g_autoptr(PailPicture) picture = render_file(gltf, "a.gltf", NULL);
    pail_assert_contains(picture->messages->str, "warning: a \"scale\" has something other than a number");
}

static void test_cut_short(void)
{
    g_autoptr(Gltf) gltf = gltf_new();
    g_autofree char *json = make_json(gltf, "", NODE, SQUARE UNLIT(""));
    g_autoptr(GByteArray) glb = make_glb(gltf, json);
    for (guint size = 4; size < glb->len - 20; size += size < 24 ? 3 : 53) {
        write_bytes(gltf, "a.glb", glb->data, size);
        g_autoptr(PailPicture) picture = render_file(gltf, "a.glb", NULL);
        assert_one_error(picture, "a.glb", "cut short");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/gltf/containers", test_containers);
    g_test_add_func("/gltf/accessors", test_accessors);
    g_test_add_func("/gltf/compression", test_compression);
    g_test_add_func("/gltf/modes", test_modes);
    g_test_add_func("/gltf/sides", test_sides);
    g_test_add_func("/gltf/hierarchy", test_hierarchy);
    g_test_add_func("/gltf/instances", test_instances);
    g_test_add_func("/gltf/far-away", test_far_away);
    g_test_add_func("/gltf/morphs", test_morphs);
    g_test_add_func("/gltf/skins", test_skins);
    g_test_add_func("/gltf/texture-coordinates", test_texture_coordinates);
    g_test_add_func("/gltf/alpha", test_alpha);
    g_test_add_func("/gltf/normal-maps", test_normal_maps);
    g_test_add_func("/gltf/material-twins", test_material_twins);
    g_test_add_func("/gltf/patterns-are-stable", test_patterns_are_stable);
    g_test_add_func("/gltf/glass", test_glass);
    g_test_add_func("/gltf/layers-reach-the-shader", test_layers_reach_the_shader);
    g_test_add_func("/gltf/diffuse-transmission", test_diffuse_transmission);
    g_test_add_func("/gltf/light-units", test_light_units);
    g_test_add_func("/gltf/motion-blur", test_motion_blur);
    g_test_add_func("/gltf/animation", test_animation);
    g_test_add_func("/gltf/frames-are-independent", test_frames_are_independent);
    g_test_add_func("/gltf/spellings-of-numbers", test_spellings_of_numbers);
    g_test_add_func("/gltf/faults", test_faults);
    g_test_add_func("/gltf/cut-short", test_cut_short);
    return g_test_run();
}
