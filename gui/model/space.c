/* Going back through a matrix is finding where three planes meet, which needs no inverse and so does not
 * suffer from a projection's extreme clipping range. */
#include "model/space.h"

#include <glib.h>
#include <string.h>

typedef struct {
    PailVector normal;
    double offset; /* a point p lies in the plane if p . normal + offset is 0 */
} Plane;

PailVector pail_vector_turn(PailVector a, PailVector axis, double radians)
{
    PailVector turned = pail_vector_scale(a, cos(radians));
    turned = pail_vector_along(turned, pail_vector_cross(axis, a), sin(radians));
    return pail_vector_along(turned, axis, pail_vector_dot(axis, a) * (1 - cos(radians)));
}

static Plane column(const float matrix[16], int index)
{
    return (Plane){{matrix[index], matrix[4 + index], matrix[8 + index]}, matrix[12 + index]};
}

static double coordinate(const float matrix[16], int index, PailVector point)
{
    Plane plane = column(matrix, index);
    return pail_vector_dot(plane.normal, point) + plane.offset;
}

/* Where coordinate `index` is `value`, after the division by w. */
static Plane level(const float matrix[16], int index, double value)
{
    Plane plane = column(matrix, index), w = column(matrix, 3);
    return (Plane){pail_vector_along(plane.normal, w.normal, -value), plane.offset - w.offset * value};
}

/* The origin, if they do not meet in one point. */
static PailVector meet(Plane a, Plane b, Plane c)
{
    PailVector across = pail_vector_cross(b.normal, c.normal);
    double volume = pail_vector_dot(a.normal, across);
    PailVector sum = pail_vector_scale(across, a.offset);
    sum = pail_vector_along(sum, pail_vector_cross(c.normal, a.normal), b.offset);
    sum = pail_vector_along(sum, pail_vector_cross(a.normal, b.normal), c.offset);
    return pail_vector_scale(sum, volume != 0 ? -1 / volume : 0);
}

PailVector pail_space_point(const float matrix[16], PailVector point)
{
    return (PailVector){coordinate(matrix, 0, point), coordinate(matrix, 1, point),
                        coordinate(matrix, 2, point)};
}

PailVector pail_space_point_back(const float matrix[16], PailVector point)
{
    return meet(level(matrix, 0, point.x), level(matrix, 1, point.y), level(matrix, 2, point.z));
}

PailVector pail_space_direction(const float matrix[16], PailVector direction)
{
    return pail_vector_minus(pail_space_point(matrix, direction), pail_vector_load(matrix + 12));
}

PailVector pail_space_direction_back(const float matrix[16], PailVector direction)
{
    return pail_space_point_back(matrix, pail_vector_along(direction, pail_vector_load(matrix + 12), 1));
}

void pail_space_set_row(float matrix[16], int row, PailVector vector)
{
    memcpy(matrix + 4 * row, (float[]){vector.x, vector.y, vector.z, row == 3}, sizeof(float[4]));
}

void pail_space_carry(const float matrix[16], const float back[16], const float onward[16], float result[16])
{
    for (int row = 0; row < 3; row++)
        pail_space_set_row(result, row,
                           pail_space_direction(
                               onward, pail_space_direction_back(back, pail_vector_load(matrix + 4 * row))));
    pail_space_set_row(result, 3,
                       pail_space_point(onward, pail_space_point_back(back, pail_vector_load(matrix + 12))));
}

void pail_space_multiply(const float first[16], const float second[16], float result[16])
{
    float product[16];
    for (int row = 0; row < 4; row++)
        pail_space_set_row(
            product, row,
            (row < 3 ? pail_space_direction : pail_space_point)(second, pail_vector_load(first + 4 * row)));
    memcpy(result, product, sizeof product);
}

void pail_space_look(const float world_to_camera[16], PailVector eye, PailVector ahead, PailVector up,
                     float result[16])
{
    PailVector z = pail_vector_unit(ahead), x = pail_vector_cross(up, z);
    x = pail_vector_length(x) > 1e-4 ? pail_vector_unit(x) : pail_vector_across((PailVector){1, 0, 0}, z);
    PailVector y = pail_vector_cross(z, x);
    for (int row = 0; row < 4; row++) {
        PailVector part = pail_vector_along(pail_vector_load(world_to_camera + 4 * row), eye, -(row == 3));
        pail_space_set_row(
            result, row,
            (PailVector){pail_vector_dot(part, x), pail_vector_dot(part, y), pail_vector_dot(part, z)});
    }
}

PailVector pail_vector_across(PailVector a, PailVector axis)
{
    return pail_vector_unit(pail_vector_along(a, axis, -pail_vector_dot(a, axis)));
}

double pail_vector_angle_about(PailVector from, PailVector to, PailVector axis)
{
    from = pail_vector_across(from, axis);
    return atan2(pail_vector_dot(pail_vector_cross(from, to), axis), pail_vector_dot(from, to));
}

float pail_round_to(double value, double scale)
{
    double step = pow(10, floor(log10(MAX(scale, 1e-20))) - 3);
    return (float)(round(value / step) * step) + 0.0f;
}

void pail_space_round(float matrix[16])
{
    for (float *row = matrix; row < matrix + 16; row += 4) {
        double scale = pail_vector_length(pail_vector_load(row)) / 50;
        for (int i = 0; i < 3; i++)
            row[i] = pail_round_to(row[i], scale);
    }
}

PailRasterPoint pail_space_project(const PailFrameInfo *frame, PailVector world)
{
    PailVector screen = pail_space_point(frame->world_to_screen, world);
    double w = coordinate(frame->world_to_screen, 3, world);
    return (PailRasterPoint){(1 + screen.x / w) * frame->width / 2, (1 - screen.y / w) * frame->height / 2,
                             coordinate(frame->world_to_camera, 2, world)};
}

PailVector pail_space_unproject(const PailFrameInfo *frame, PailRasterPoint raster)
{
    return meet(level(frame->world_to_screen, 0, 2 * raster.x / frame->width - 1),
                level(frame->world_to_screen, 1, 1 - 2 * raster.y / frame->height),
                level(frame->world_to_camera, 2, raster.depth));
}

bool pail_raster_point_is_visible(const PailFrameInfo *frame, PailRasterPoint raster)
{
    return raster.depth > 0 && raster.x >= 0 && raster.x < frame->width && raster.y >= 0 &&
           raster.y < frame->height;
}
