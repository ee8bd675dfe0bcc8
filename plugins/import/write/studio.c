/* Metal and glass show nothing but their surroundings. So each of three suns, which give the shadows, stands
 * in a softbox on the walls of a dim room, which give the reflections. */
#include "write/studio.h"

#include <sys/mman.h>
#include <tiffio.h>

#include "rib/writer.h"
#include "write/lights.h"

enum { MAP_WIDTH = 256, MAP_HEIGHT = 128 };
#define FLOOR_RADII 200.0f

/* Angles are in degrees. An azimuth runs from the view's right toward its far side. */
static const struct Softbox {
    const char *name; /* of its sun, or NULL */
    float azimuth, elevation, half_width, half_height, radiance;
    PailVec3 color;
    float sun_intensity, sun_angle;
} softboxes[] = {
    {"key", -138, 42, 24, 15, 3.0f, {1, 0.96f, 0.9f}, 0.5f, 6},
    {"fill", -25, 18, 9, 24, 2.0f, {0.85f, 0.92f, 1}, 0.12f, 20},
    {"rim", 48, 52, 24, 8, 2.5f, {1, 1, 1}, 0.2f, 10},
    {NULL, 160, 15, 5, 22, 2.5f, {1, 1, 1}, 0, 0},
};

/* In the room's space: x is to the right, y away from the camera, and z up. */
static PailVec3 direction_at(float azimuth, float elevation)
{
    float across = cosf(pail_radians(elevation));
    return pail_vec3(across * cosf(pail_radians(azimuth)), across * sinf(pail_radians(azimuth)),
                     sinf(pail_radians(elevation)));
}

/* ---- The room */

/* How far within an edge a direction lies, from 0 to 1 over a soft border. */
static float within(float offset, float ahead, float half_angle)
{
    return pail_clamp((pail_radians(half_angle) - atan2f(fabsf(offset), ahead)) / pail_radians(3) + 0.5f, 0,
                      1);
}

/* The walls are brightest at the horizon, which then draws a line on chrome. They brighten and darken round
 * the room, so that even a flat face shows a gradient. */
static PailVec3 radiance_from(PailVec3 direction)
{
    float low = (1 - fabsf(direction.z)) * (1 - fabsf(direction.z));
    float wall =
        direction.z < 0 ? 0.1f : 0.1f + 0.5f * low * (1 + 0.7f * cosf(3 * atan2f(direction.y, direction.x)));
    PailVec3 radiance = pail_vec3(wall, wall, wall);
    for (const struct Softbox *box = softboxes; box < softboxes + G_N_ELEMENTS(softboxes); box++) {
        float ahead = pail_vec3_dot(direction, direction_at(box->azimuth, box->elevation));
        float across = pail_vec3_dot(direction, direction_at(box->azimuth + 90, 0));
        float up = pail_vec3_dot(direction, direction_at(box->azimuth, box->elevation + 90));
        float share = within(across, ahead, box->half_width) * within(up, ahead, box->half_height);
        radiance = pail_vec3_lerp(radiance, pail_vec3_scale(box->color, box->radiance), share);
    }
    return radiance;
}

static bool write_room(TIFF *tiff)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, MAP_WIDTH);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, MAP_HEIGHT);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 3);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 32);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    for (uint32_t y = 0; y < MAP_HEIGHT; y++) {
        PailVec3 row[MAP_WIDTH];
        for (int x = 0; x < MAP_WIDTH; x++)
            row[x] = radiance_from(
                direction_at(360 * (x + 0.5f) / MAP_WIDTH - 180, 90 - 180 * (y + 0.5f) / MAP_HEIGHT));
        if (TIFFWriteScanline(tiff, row, y, 0) < 0)
            return false;
    }
    return TIFFFlush(tiff);
}

/* A latitude-longitude map in TIFF, which the renderer reads without a plugin. */
static GBytes *make_room(void)
{
    int file = memfd_create("studio", MFD_CLOEXEC);
    TIFF *tiff = file >= 0 ? TIFFFdOpen(file, "studio", "w") : NULL;
    g_autoptr(GMappedFile) mapped =
        tiff && write_room(tiff) ? g_mapped_file_new_from_fd(file, false, NULL) : NULL;
    if (!mapped)
        g_error("there is no memory for the studio's map");
    TIFFClose(tiff);
    return g_mapped_file_get_bytes(mapped);
}

static const char *room_name(ImportTextures *textures)
{
    static ImportPicture room = {"the studio.tif", NULL, 0};
    static GBytes *bytes;
    if (!bytes) {
        bytes = make_room();
        room.bytes = g_bytes_get_data(bytes, &room.size);
    }
    return import_textures_find(textures, &room);
}

/* ---- Requests */

static ImportAffine room_to_world(const ImportView *view)
{
    PailVec3 right = pail_vec3_normalize(pail_vec3(view->right.x, 0, view->right.z));
    if (pail_vec3_length(right) == 0)
        right = pail_vec3(1, 0, 0);
    return (ImportAffine){{{right.x, 0, right.z}, {right.z, 0, -right.x}, {0, 1, 0}, {0, 0, 0}}};
}

void import_write_studio_lights(GString *rib, ImportTextures *textures, const ImportSpace *space,
                                const ImportView *view)
{
    ImportAffine room = room_to_world(view);
    for (const struct Softbox *box = softboxes; box->name; box++) {
        PailVec3 local = pail_vec3_scale(direction_at(box->azimuth, box->elevation), 3 * space->radius);
        ImportVector away = import_affine_vector(&room, (ImportVector){local.x, local.y, local.z});
        import_begin_light(rib, "sun", box->name, box->sun_intensity, box->color);
        pail_rib_write_vec3_parameter(rib, "from",
                                      pail_vec3_add(space->centre, pail_vec3(away.x, away.y, away.z)));
        pail_rib_write_vec3_parameter(rib, "to", space->centre);
        pail_rib_write_float_parameter(rib, "angle", pail_radians(box->sun_angle));
        g_string_append_c(rib, '\n');
    }
    const char *map = room_name(textures);
    g_string_append(rib, "TransformBegin\n");
    import_write_transform(rib, "ConcatTransform", room, room);
    import_begin_light(rib, "dome", "ambient", 1, pail_vec3(1, 1, 1));
    pail_rib_write_string_parameter(rib, "map", map ? map : "");
    g_string_append(rib, "\nTransformEnd\n");
}

/* Just below the model, since a face that lies in the floor would flicker through it. */
void import_write_floor(GString *rib, const ImportSpace *space)
{
    g_string_append(rib, "AttributeBegin\n");
    pail_rib_write_identifier(rib, "name", "floor");
    g_string_append(rib,
                    "Surface \"principled\" \"basecolor\" [0.14 0.14 0.14] \"roughness\" [1]\nTranslate");
    pail_rib_write_float_array(
        rib, (const float[]){space->centre.x, space->bound.min.y - space->radius / 500, space->centre.z}, 3);
    float side = FLOOR_RADII * space->radius;
    g_string_append(rib, "\nPolygon \"P\"");
    pail_rib_write_float_array(
        rib, (const float[]){-side, 0, -side, -side, 0, side, side, 0, side, side, 0, -side}, 12);
    g_string_append(rib, "\nAttributeEnd\n");
}
