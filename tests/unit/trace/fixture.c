/* See fixture.h. */
#include "fixture.h"

#include <string.h>

static PailVec3 knot_centre(float angle)
{
    float ring = 2 + cosf(3 * angle);
    return pail_vec3(ring * cosf(2 * angle), ring * sinf(2 * angle), sinf(3 * angle));
}

PailVec3 knot_point(float u, float v, G_GNUC_UNUSED int copy)
{
    float along = 2 * PAIL_PI * fmodf(u, 1), around = 2 * PAIL_PI * fmodf(v, 1);
    PailVec3 centre = knot_centre(along);
    PailVec3 tangent = pail_vec3_normalize(pail_vec3_sub(knot_centre(along + 0.01f), centre));
    PailVec3 side = pail_vec3_normalize(pail_vec3_cross(tangent, pail_vec3(0, 0, 1)));
    PailVec3 out = pail_vec3_add(pail_vec3_scale(side, cosf(around)),
                                 pail_vec3_scale(pail_vec3_cross(side, tangent), sinf(around)));
    return pail_vec3_add(centre, pail_vec3_scale(out, 0.5f));
}

PailVec3 ball_point(float u, float v, int copy)
{
    float around = 2 * PAIL_PI * fmodf(u, 1), ring = v < 1 ? sinf(PAIL_PI * v) : 0;
    return pail_vec3(2.2f * (float)(copy - 1) + ring * cosf(around), cosf(PAIL_PI * v), ring * sinf(around));
}

PailTriangleMesh mesh_new(PailArena *arena, MeshRecipe recipe)
{
    int row_size = recipe.columns + 1, copy_size = row_size * (recipe.rows + 1),
        count = copy_size * recipe.copies;
    PailVec3 *vertices = pail_arena_array0(arena, PailVec3, count * recipe.step_count + 1);
    uint32_t(*triangles)[3] = pail_arena_alloc(arena, sizeof *triangles * 2 * count);
    int triangle_count = 0;
    for (int i = 0; i < count; i++) {
        int column = i % row_size, row = i % copy_size / row_size;
        PailVec3 point =
            recipe.surface((float)column / recipe.columns, (float)row / recipe.rows, i / copy_size);
        for (int step = 0; step < recipe.step_count; step++)
            vertices[step * count + i] = pail_vec3_add(point, pail_vec3_scale(recipe.drift, step));
        if (column == recipe.columns || row == recipe.rows)
            continue;
        memcpy(triangles[triangle_count++], (uint32_t[]){i, i + 1, i + row_size + 1}, sizeof *triangles);
        memcpy(triangles[triangle_count++], (uint32_t[]){i, i + row_size + 1, i + row_size},
               sizeof *triangles);
    }
    return (PailTriangleMesh){vertices, count, recipe.step_count, triangles, triangle_count};
}

PailRay *rays_new(PailArena *arena, int count)
{
    PailRay *rays = pail_arena_array(arena, PailRay, count);
    for (int i = 0; i < count; i++)
        rays[i] = (PailRay){.far = 1e18f, .triangle = -1};
    return rays;
}
