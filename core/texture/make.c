/* The Make requests: read, build the levels, write. */
#include "texture/make.h"

#include "base/angles.h"
#include "pointcloud/cloud.h"
#include "texture/cloud_image.h"
#include "texture/image_file.h"
#include "texture/pyramid.h"
#include "texture/tiff_writer.h"

#include <string.h>

static bool choose_wrap(const PailTextureRecipe *recipe, PailWrap wrap[2], GError **error)
{
    wrap[0] = recipe->kind == PAIL_TEXTURE_LATLONG ? PAIL_WRAP_PERIODIC : PAIL_WRAP_CLAMP;
    wrap[1] = PAIL_WRAP_CLAMP;
    for (int axis = 0; axis < 2 && recipe->kind == PAIL_TEXTURE_PLAIN; axis++)
        if (!pail_wrap_parse(recipe->wrap[axis] ? recipe->wrap[axis] : "periodic", &wrap[axis]))
            return pail_fail(error, "the wrap mode \"%s\" is none of periodic, clamp, black and mirror",
                             recipe->wrap[axis]);
    return true;
}

static PailImage *read_converted(const PailTextureRecipe *recipe, const char *source, GError **error)
{
    PailTexelConversion conversion = {.color_space = recipe->color_space};
    PailTexelDecoding decoding;
    if (!pail_alpha_parse(recipe->alpha, &conversion.alpha, error) ||
        !pail_texel_decoding_find(conversion, recipe->plugin_folders, &decoding, error))
        return NULL;
    g_autoptr(PailImage) stored = pail_is_point_cloud_file(source)
                                      ? pail_image_of_point_cloud(source, error)
                                      : pail_image_read(source, recipe->plugin_folders, error);
    if (!stored) {
        g_prefix_error(error, "cannot read \"%s\": ", source);
        return NULL;
    }
    if (pail_image_make_finite(stored) && recipe->diagnostics)
        pail_warning(recipe->diagnostics, recipe->where,
                     "\"%s\" has NaN or infinite values, which become 0 and its brightest finite value",
                     source);
    if (!pail_texel_decoding_applies(decoding, &stored->info))
        return g_steal_pointer(&stored);
    PailTextureInfo info = pail_texel_decoding_result(decoding, &stored->info);
    PailImage *converted = pail_image_new(&info, error);
    if (converted)
        pail_image_convert(stored, decoding, (PailTexelRegion){0, 0, info.width, info.height}, converted);
    return converted;
}

static bool read_pyramid(const PailTextureRecipe *recipe, const char *source, PailLevelSink take, void *user,
                         GError **error)
{
    PailWrap wrap[2];
    g_autoptr(PailImage) image =
        choose_wrap(recipe, wrap, error) ? read_converted(recipe, source, error) : NULL;
    if (!image)
        return false;
    if (recipe->kind == PAIL_TEXTURE_SHADOW && image->info.kind != PAIL_TEXTURE_SHADOW)
        return pail_fail(error, "\"%s\" holds no depths with their camera; render it with the zfile driver",
                         source);
    image->info.kind = (PailTextureKind)recipe->kind;
    memcpy(image->info.wrap, wrap, sizeof wrap);
    PailPyramidFilter filter = {
        recipe->filter, {recipe->filter_width[0], recipe->filter_width[1]}, recipe->threads};
    return pail_pyramid_build(g_steal_pointer(&image), &filter, take, user, error);
}

/* ---- Cubes. The faces are filtered apart, since neighbours in the file are not neighbours on the cube. */

typedef struct {
    GPtrArray *levels;
    int face;    /* being read */
    guint level; /* its next */
    GError *error;
} Cube;

/* Copies a level of a face into its place. The first face makes the cube's levels. */
static void add_face_level(void *user, const PailImage *from)
{
    Cube *cube = user;
    if (cube->error)
        return;
    PailTextureInfo info = from->info;
    info.width *= 3;
    info.height *= 2;
    PailImage *to =
        cube->face == 0 ? pail_image_new(&info, &cube->error) : cube->levels->pdata[cube->level++];
    if (!to)
        return;
    if (cube->face == 0)
        g_ptr_array_add(cube->levels, to);
    if (to->info.width != info.width || to->info.height != info.height ||
        to->info.channel_count != info.channel_count || to->info.type != info.type) {
        (void)pail_fail(&cube->error, "the six faces differ in size, channels or depth");
        return;
    }
    to->info.alpha = MAX(to->info.alpha, info.alpha);
    pail_image_copy(from, (PailTexelRegion){0, 0, from->info.width, from->info.height}, to,
                    cube->face / 2 * from->info.width, cube->face % 2 * from->info.height);
}

static bool add_face(const PailTextureRecipe *recipe, int face, GPtrArray *levels, GError **error)
{
    Cube cube = {.levels = levels, .face = face};
    bool is_read = read_pyramid(recipe, recipe->sources[face], add_face_level, &cube, error);
    if (cube.error)
        g_propagate_error(is_read ? error : NULL, cube.error);
    return is_read && !cube.error;
}

static bool make_cube(const PailTextureRecipe *recipe, GError **error)
{
    if (!(recipe->field_of_view > 0 && recipe->field_of_view < 180))
        return pail_fail(error, "the field of view must lie between 0 and 180 degrees");
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func((GDestroyNotify)pail_image_free);
    for (int face = 0; face < 6; face++)
        if (!add_face(recipe, face, levels, error))
            return false;
    PailImage *first = levels->pdata[0];
    first->info.face_scale = 1 / pail_tan(pail_radians(recipe->field_of_view) / 2);
    return pail_texture_write(recipe->target, (PailImage **)levels->pdata, (int)levels->len, recipe->compress,
                              error);
}

/* ---- Any kind */

static void write_level(void *writer, const PailImage *level)
{
    pail_texture_writer_add(writer, level);
}

bool pail_texture_make(const PailTextureRecipe *recipe, GError **error)
{
    if (recipe->kind == PAIL_TEXTURE_CUBE)
        return make_cube(recipe, error);
    PailTextureWriter *writer = pail_texture_writer_new(recipe->target, recipe->compress);
    bool is_read = read_pyramid(recipe, recipe->sources[0], write_level, writer, error);
    return pail_texture_writer_finish(writer, is_read ? error : NULL) && is_read;
}
