/* Builds small glTF files in a scratch folder, and renders them. In their JSON, ' stands for ". */
#pragma once

#include <math.h>

#include "harness.h"

enum { RED, GREEN, BLUE, ALPHA };
enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

/* A file in the making. Accessor 0 is a square from -1 to 1 as a strip, and 1 its texture coordinates. Node 0
 * is a camera that sees from -2 to 2, and node 1 a sun behind it that makes white matte 1. */
typedef struct {
    PailScratch *folder;
    GByteArray *data;
    GString *views, *accessors;
    int view_count;
    const char *light, *buffers; /* the light's JSON, and that of further buffers */
} Gltf;

static void append_item(GString *list, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len ? "," : "", item);
}

static int add_view(Gltf *gltf, const void *bytes, size_t size, const char *more)
{
    g_autofree char *view =
        g_strdup_printf("{'buffer':0,'byteOffset':%u,'byteLength':%zu%s}", gltf->data->len, size, more);
    append_item(gltf->views, view);
    g_byte_array_append(gltf->data, bytes, (guint)size);
    g_byte_array_append(gltf->data, (const guint8 *)"\0\0\0", -size % 4);
    return gltf->view_count++;
}

static void add_accessor(Gltf *gltf, int view, int component, const char *type, size_t count,
                         const char *more)
{
    g_autofree char *accessor = g_strdup_printf(
        "{'bufferView':%d,'componentType':%d,'type':'%s','count':%zu%s}", view, component, type, count, more);
    append_item(gltf->accessors, accessor);
}

#define ADD(gltf, Type, component, type, count, more, ...)                                                   \
    add_accessor(gltf, add_view(gltf, (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}), ""), component,  \
                 type, count, more)
#define ADD_FLOATS(gltf, type, count, ...) ADD(gltf, float, FLOAT, type, count, "", __VA_ARGS__)

/* Four squares: red and green above, blue and black below. */
#define UPPER_ROW "1 0 0  1 0 0  0 1 0  0 1 0\n"
#define LOWER_ROW "0 0 1  0 0 1  0 0 0  0 0 0\n"

static Gltf *gltf_new(void)
{
    Gltf *gltf = g_new(Gltf, 1);
    *gltf = (Gltf){pail_scratch_new(),
                   g_byte_array_new(),
                   g_string_new(""),
                   g_string_new(""),
                   0,
                   "{'type':'directional','intensity':3.14159265}",
                   ""};
    ADD_FLOATS(gltf, "VEC3", 4, -1, 1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0);
    ADD_FLOATS(gltf, "VEC2", 4, 0, 0, 0, 1, 1, 0, 1, 1);
    pail_scratch_write(gltf->folder, "map.ppm", "P3 4 4 1\n" UPPER_ROW UPPER_ROW LOWER_ROW LOWER_ROW);
    return gltf;
}

static void gltf_free(Gltf *gltf)
{
    pail_scratch_free(gltf->folder);
    g_byte_array_unref(gltf->data);
    g_string_free(gltf->views, true);
    g_string_free(gltf->accessors, true);
    g_free(gltf);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gltf, gltf_free)

/* `nodes` start at 2, and `buffer` is what the first buffer has besides its length. */
static char *make_json(const Gltf *gltf, const char *buffer, const char *nodes, const char *rest)
{
    char *json = g_strdup_printf(
        "{'asset':{'version':'2.0'},'buffers':[{'byteLength':%u%s}%s],'bufferViews':[%s],'accessors':[%s],"
        "'cameras':[{'type':'orthographic','orthographic':{'xmag':2,'ymag':2,'znear':1,'zfar':9}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[%s]}},'nodes':[{'camera':0,'translation':[0,0,4]},"
        "{'name':'lamp','translation':[0,0,2],'extensions':{'KHR_lights_punctual':{'light':0}}},%s],%s}",
        gltf->data->len, buffer, gltf->buffers, gltf->views->str, gltf->accessors->str, gltf->light, nodes,
        rest);
    return g_strdelimit(json, "'", '"');
}

static void write_gltf(const Gltf *gltf, const char *nodes, const char *rest)
{
    g_autofree char *encoded = g_base64_encode(gltf->data->data, gltf->data->len);
    g_autofree char *buffer = g_strdup_printf(",'uri':'data:application/gltf-buffer;base64,%s'", encoded);
    g_autofree char *json = make_json(gltf, buffer, nodes, rest);
    pail_scratch_write(gltf->folder, "a.gltf", json);
}

static PailPicture *render_file(const Gltf *gltf, const char *name, const int *frame)
{
    g_autofree char *path = g_build_filename(gltf->folder, name, NULL);
    const int frames[] = {frame ? *frame : 0, frame ? *frame : 0};
    return pail_picture_render_file(
        path, &(PailJob){.width = 40, .height = 40, .frames = frames, .frame_range_count = frame != NULL});
}

static PailPicture *render(const Gltf *gltf, const char *nodes, const char *rest)
{
    write_gltf(gltf, nodes, rest);
    PailPicture *picture = render_file(gltf, "a.gltf", NULL);
    g_assert_cmpstr(picture->messages->str, ==, "");
    return picture;
}

/* The linear value at a point of the world. */
static double value_at(const PailPicture *picture, double x, double y, int channel)
{
    return pail_picture_at(picture, (int)(20 + 10 * x), (int)(20 - 10 * y))[channel];
}

#define assert_value(picture, x, y, channel, expected)                                                       \
    g_assert_cmpfloat_with_epsilon(value_at(picture, x, y, channel), expected, 0.02)
/* In squares of the size of accessor 0. */
#define assert_area(picture, expected)                                                                       \
    g_assert_cmpfloat_with_epsilon(4 * pail_picture_mean(picture, ALPHA), expected, 0.02)

#define NODE "{'mesh':0}"
#define MESH(attributes, more)                                                                               \
    "'meshes':[{'primitives':[{'mode':5,'material':0,'attributes':{" attributes "}" more "}]}]"
#define SQUARE MESH("'POSITION':0,'TEXCOORD_0':1", "")
#define UNLIT(members) ",'materials':[{" members "'extensions':{'KHR_materials_unlit':{}}}]"
#define MAPPED(info, sampler)                                                                                \
    UNLIT("'pbrMetallicRoughness':{'baseColorTexture':{'index':0" info "}},")                                \
    ",'images':[{'uri':'map.ppm'}],'samplers':[{" sampler "}],'textures':[{'source':0,'sampler':0}]"
/* With no highlights. */
#define MATTE(members)                                                                                       \
    ",'materials':[{" members                                                                                \
    "'pbrMetallicRoughness':{'metallicFactor':0},'extensions':{'KHR_materials_ior':{'ior':1}}}]"
