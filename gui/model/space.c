#include "model/space.h"

#include <glib.h>

PailVec3 pail_vec3_orthonormalize(PailVec3 a, PailVec3 axis)
{
    return pail_vec3_normalize(pail_vec3_add_scaled(a, axis, -pail_vec3_dot(a, axis)));
}

float pail_vec3_angle_about(PailVec3 from, PailVec3 to, PailVec3 axis)
{
    from = pail_vec3_orthonormalize(from, axis);
    return atan2f(pail_vec3_dot(pail_vec3_cross(from, to), axis), pail_vec3_dot(from, to));
}

PailMatrix pail_matrix_load_inverse(const float floats[16])
{
    PailMatrix matrix = pail_matrix_load(floats), inverse;
    pail_matrix_invert(&matrix, &inverse);
    return inverse;
}

PailMatrix pail_matrix_look(const PailMatrix *world_to_camera, PailVec3 eye, PailVec3 ahead, PailVec3 up)
{
    PailVec3 z = pail_vec3_normalize(ahead), x = pail_vec3_cross(up, z);
    x = pail_vec3_length(x) > 1e-4f ? pail_vec3_normalize(x)
                                    : pail_vec3_orthonormalize(pail_vec3(1, 0, 0), z);
    PailVec3 y = pail_vec3_cross(z, x);
    PailMatrix to_eye = pail_matrix_translation(pail_vec3_scale(eye, -1));
    PailMatrix turn = {{{x.x, y.x, z.x, 0}, {x.y, y.y, z.y, 0}, {x.z, y.z, z.z, 0}, {0, 0, 0, 1}}};
    PailMatrix moved = pail_matrix_multiply(world_to_camera, &to_eye);
    return pail_matrix_multiply(&moved, &turn);
}

float pail_round_to(double value, double scale)
{
    double step = pow(10, floor(log10(MAX(scale, 1e-20))) - 3);
    return (float)(round(value / step) * step) + 0.0f;
}

PailMatrix pail_matrix_round(PailMatrix matrix)
{
    PailMatrix rounded = PAIL_MATRIX_IDENTITY;
    for (int row = 0; row < 4; row++) {
        double scale = pail_vec3_length(pail_vec3_load(matrix.m[row])) / 50;
        for (int column = 0; column < 3; column++)
            rounded.m[row][column] = pail_round_to(matrix.m[row][column], scale);
    }
    return rounded;
}

PailRasterPoint pail_world_to_raster(const PailFrameInfo *frame, PailVec3 world)
{
    PailMatrix to_screen = pail_matrix_load(frame->world_to_screen);
    PailMatrix to_camera = pail_matrix_load(frame->world_to_camera);
    PailVec3 screen = pail_matrix_point(&to_screen, world);
    return (PailRasterPoint){(1.0 + screen.x) * frame->width / 2, (1.0 - screen.y) * frame->height / 2,
                             pail_matrix_point(&to_camera, world).z};
}

/* A projection's z spans the clipping range, often 1e-10 to 1e38, which leaves no precision for an inverse.
 * But the camera's z is known, so only x and y are solved for. */
static PailVec3 raster_to_camera(const PailFrameInfo *frame, PailRasterPoint raster)
{
    PailMatrix to_world = pail_matrix_load_inverse(frame->world_to_camera);
    PailMatrix world_to_screen = pail_matrix_load(frame->world_to_screen);
    PailMatrix to_screen = pail_matrix_multiply(&to_world, &world_to_screen);
    const double screen[] = {2 * raster.x / frame->width - 1, 1 - 2 * raster.y / frame->height};

    /* Each coordinate of the screen gives an equation a x + b y + c = 0. */
    double a[2], b[2], c[2];
    for (int axis = 0; axis < 2; axis++) {
        double terms[4];
        for (int row = 0; row < 4; row++)
            terms[row] = to_screen.m[row][axis] - screen[axis] * to_screen.m[row][3];
        a[axis] = terms[0];
        b[axis] = terms[1];
        c[axis] = terms[2] * raster.depth + terms[3];
    }
    double determinant = a[0] * b[1] - a[1] * b[0];
    if (determinant == 0)
        return pail_vec3(0, 0, raster.depth);
    return pail_vec3((b[0] * c[1] - b[1] * c[0]) / determinant, (a[1] * c[0] - a[0] * c[1]) / determinant,
                     raster.depth);
}

PailVec3 pail_raster_to_world(const PailFrameInfo *frame, PailRasterPoint raster)
{
    PailMatrix to_world = pail_matrix_load_inverse(frame->world_to_camera);
    return pail_matrix_point(&to_world, raster_to_camera(frame, raster));
}

PailVec3 pail_raster_vector(const PailFrameInfo *frame, PailRasterPoint from, PailRasterPoint to)
{
    PailMatrix to_world = pail_matrix_load_inverse(frame->world_to_camera);
    return pail_matrix_vector(&to_world,
                              pail_vec3_sub(raster_to_camera(frame, to), raster_to_camera(frame, from)));
}

/* The two depths are far apart, as an orthographic picture may be of any size. */
PailVec3 pail_raster_line_of_sight(const PailFrameInfo *frame, double x, double y)
{
    return pail_vec3_normalize(
        pail_raster_vector(frame, (PailRasterPoint){x, y, 0}, (PailRasterPoint){x, y, 1e9}));
}

bool pail_raster_point_is_visible(const PailFrameInfo *frame, PailRasterPoint raster)
{
    return raster.depth > 0 && raster.x >= 0 && raster.x < frame->width && raster.y >= 0 &&
           raster.y < frame->height;
}
