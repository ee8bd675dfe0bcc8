#include "model/polygons.h"

#include <string.h>

#include "base/hash.h"
#include "base/vector.h"
#include "model/parts.h"

static PailVec3 position_of(const ImportPart *part, uint32_t vertex)
{
    return pail_vec3_load(part->vertices.values[IMPORT_POSITION] + 3 * (size_t)vertex);
}

/* Its length is twice the polygon's area. */
static PailVec3 normal_of(const ImportPart *part, const uint32_t *corners, size_t count)
{
    PailVec3 sum = {0}, first = position_of(part, corners[0]);
    for (size_t i = 2; i < count; i++)
        sum = pail_vec3_add(sum, pail_vec3_cross(pail_vec3_sub(position_of(part, corners[i - 1]), first),
                                                 pail_vec3_sub(position_of(part, corners[i]), first)));
    return sum;
}

static guint hash_key(const void *key)
{
    return (guint)pail_hash_child(0, *(const uint64_t *)key);
}

float *import_part_make_normals(ImportModel *model, const ImportPart *part, const uint64_t *keys)
{
    /* The first corner with a key holds the sum for all. */
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_key, g_int64_equal);
    g_autofree size_t *holders = g_new(size_t, part->corner_count);
    PailVec3 *normals = import_new(model, PailVec3, part->corner_count);
    for (size_t face = 0, corner = 0; face < part->face_count; face++) {
        size_t end = corner + import_face_size(part, face);
        PailVec3 normal = normal_of(part, part->corners + corner, end - corner);
        for (; corner < end; corner++) {
            const uint64_t *first = keys[corner] ? g_hash_table_lookup(firsts, keys + corner) : keys + corner;
            if (!first)
                g_hash_table_add(firsts, (void *)(first = keys + corner));
            holders[corner] = (size_t)(first - keys);
            normals[holders[corner]] = pail_vec3_add(normals[holders[corner]], normal);
        }
    }
    for (size_t i = 0; i < part->corner_count; i++)
        normals[i] = holders[i] == i ? pail_vec3_normalize(normals[i]) : normals[holders[i]];
    return &normals->x;
}

/* A concave one is cut from the corner that points inward. */
static void split(const ImportPart *part, const uint32_t quadrilateral[4], uint32_t triangles[6])
{
    static const int cuts[2][6] = {{0, 1, 2, 0, 2, 3}, {1, 2, 3, 1, 3, 0}};
    for (int cut = 0; cut < 2; cut++) {
        for (int i = 0; i < 6; i++)
            triangles[i] = quadrilateral[cuts[cut][i]];
        if (pail_vec3_dot(normal_of(part, triangles, 3), normal_of(part, triangles + 3, 3)) >= 0)
            return;
    }
}

void import_part_split_quadrilaterals(ImportModel *model, ImportPart *part)
{
    uint32_t *corners = import_new(model, uint32_t, part->corner_count + part->corner_count / 2);
    uint32_t *sizes = import_new(model, uint32_t, 2 * part->face_count);
    size_t corner_count = 0, face_count = 0;
    const uint32_t *face = part->corners;
    for (size_t i = 0; i < part->face_count; face += import_face_size(part, i++)) {
        size_t size = import_face_size(part, i);
        if (size == 4) {
            split(part, face, corners + corner_count);
            sizes[face_count++] = 3;
        } else {
            memcpy(corners + corner_count, face, size * sizeof *face);
        }
        sizes[face_count++] = size == 4 ? 3 : (uint32_t)size;
        corner_count += size == 4 ? 6 : size;
    }
    part->corners = corners;
    part->face_sizes = sizes;
    part->corner_count = corner_count;
    part->face_count = face_count;
}
