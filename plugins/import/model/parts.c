#include "model/parts.h"

#include <float.h>
#include <string.h>

#include "base/assert.h"
#include "base/bound.h"
#include "base/hash.h"
#include "model/polygons.h"

/* From this many times its own size, a part's distance costs floats more precision than a picture can spare.
 */
#define FAR_AWAY 64

void import_part_count_corners(ImportModel *model, ImportPart *part)
{
    uint32_t *corners = import_new(model, uint32_t, part->vertex_count);
    for (size_t i = 0; i < part->vertex_count; i++)
        corners[i] = (uint32_t)i;
    part->corners = corners;
    part->corner_count = part->vertex_count;
}

/* ---- Positions */

static bool is_far_away(PailBound bound)
{
    return pail_vec3_length(pail_bound_centre(bound)) > FAR_AWAY * pail_vec3_length(pail_bound_size(bound));
}

static ImportVector origin_within(PailBound bound)
{
    PailVec3 centre = pail_bound_centre(bound);
    return is_far_away(bound) ? (ImportVector){centre.x, centre.y, centre.z} : (ImportVector){0};
}

void import_part_set_positions(ImportModel *model, ImportPart *part, const ImportVector *positions)
{
    PailBound bound = PAIL_BOUND_EMPTY;
    for (size_t i = 0; i < part->vertex_count; i++)
        bound = pail_bound_add(bound, pail_vec3(positions[i].x, positions[i].y, positions[i].z));
    part->origin = origin_within(bound);
    float *values = import_new(model, float, 3 * part->vertex_count);
    for (size_t i = 0; i < part->vertex_count; i++) {
        values[3 * i] = (float)(positions[i].x - part->origin.x);
        values[3 * i + 1] = (float)(positions[i].y - part->origin.y);
        values[3 * i + 2] = (float)(positions[i].z - part->origin.z);
    }
    part->vertices.values[IMPORT_POSITION] = values;
}

/* Floats that are far away have lost digits already. Each transform would cost them more. */
static void bring_near(ImportModel *model, ImportPart *part)
{
    const float *values = part->vertices.values[IMPORT_POSITION];
    PailBound bound = PAIL_BOUND_EMPTY;
    for (size_t i = 0; i < part->vertex_count; i++)
        bound = pail_bound_add(bound, pail_vec3_load(values + 3 * i));
    if (!is_far_away(bound))
        return;
    if (pail_vec3_length(pail_bound_centre(bound)) * FLT_EPSILON >
            pail_vec3_length(pail_bound_size(bound)) / 1000 &&
        part->shape == IMPORT_POLYGONS)
        import_warn(model,
                    "a mesh lies so far from its own origin that single precision has cost it its shape; "
                    "move its origin to it, or save it as OBJ or PLY");
    g_autofree ImportVector *positions = g_new(ImportVector, part->vertex_count);
    for (size_t i = 0; i < part->vertex_count; i++)
        positions[i] = (ImportVector){part->origin.x + values[3 * i], part->origin.y + values[3 * i + 1],
                                      part->origin.z + values[3 * i + 2]};
    import_part_set_positions(model, part, positions);
}

/* ---- Welding */

static size_t attribute_size(int attribute)
{
    return import_attribute_width(attribute) * sizeof(float);
}

static uint64_t hash_vertex(const ImportPart *part, size_t vertex)
{
    uint64_t hash = 0;
    for (int i = 0; i < IMPORT_ATTRIBUTE_COUNT; i++) {
        for (int j = 0; part->vertices.values[i] && j < import_attribute_width(i); j++) {
            uint32_t bits;
            memcpy(&bits, part->vertices.values[i] + vertex * import_attribute_width(i) + j, sizeof bits);
            hash = pail_hash_child(hash, bits);
        }
    }
    return hash;
}

static bool have_same_bytes(const void *items, size_t size, size_t a, size_t b)
{
    return !items || memcmp((const char *)items + a * size, (const char *)items + b * size, size) == 0;
}

static bool are_equal(const ImportPart *part, size_t a, size_t b)
{
    for (int i = 0; i < IMPORT_ATTRIBUTE_COUNT; i++)
        if (!have_same_bytes(part->vertices.values[i], attribute_size(i), a, b))
            return false;
    return have_same_bytes(part->influences, part->influence_count * sizeof(ImportInfluence), a, b);
}

void import_part_weld(ImportModel *model, ImportPart *part)
{
    pail_assert(part->target_count == 0);
    size_t mask = ((size_t)1 << g_bit_storage(2 * part->vertex_count)) - 1;
    g_autofree uint32_t *slots = g_new0(uint32_t, mask + 1); /* each holds a vertex plus 1 */
    uint32_t *corners = import_new(model, uint32_t, part->corner_count);
    for (size_t i = 0; i < part->corner_count; i++) {
        uint32_t vertex = part->corners[i];
        size_t slot = hash_vertex(part, vertex) & mask;
        while (slots[slot] && !are_equal(part, slots[slot] - 1, vertex))
            slot = (slot + 1) & mask;
        if (!slots[slot])
            slots[slot] = vertex + 1;
        corners[i] = slots[slot] - 1;
    }
    part->corners = corners;
}

/* ---- Leaving out */

static bool is_somewhere(const ImportPart *part, const uint32_t *corners, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pail_assert(corners[i] < part->vertex_count);
        const float *position = part->vertices.values[IMPORT_POSITION] + 3 * (size_t)corners[i];
        if (!isfinite(position[0]) || !isfinite(position[1]) || !isfinite(position[2]))
            return false;
    }
    return true;
}

/* Returns the corners, which are now the part's alone. */
static uint32_t *drop_lost_faces(ImportModel *model, ImportPart *part)
{
    uint32_t *corners = import_new(model, uint32_t, part->corner_count);
    uint32_t *sizes = part->face_sizes ? import_new(model, uint32_t, part->face_count) : NULL;
    size_t corner_count = 0, face_count = 0;
    const uint32_t *face = part->corners;
    for (size_t i = 0; i < part->face_count; face += import_face_size(part, i++)) {
        size_t size = import_face_size(part, i);
        if (!is_somewhere(part, face, size))
            continue;
        memcpy(corners + corner_count, face, size * sizeof *face);
        corner_count += size;
        if (sizes)
            sizes[face_count] = (uint32_t)size;
        face_count++;
    }
    if (face_count < part->face_count)
        import_warn(model, "faces are left out where a corner is not a finite number");
    part->corners = corners;
    part->face_sizes = sizes;
    part->corner_count = corner_count;
    part->face_count = face_count;
    return corners;
}

static const void *gather(ImportModel *model, const void *items, size_t size, const GArray *order)
{
    char *gathered = items ? import_new(model, char, (order->len * size)) : NULL;
    for (guint i = 0; gathered && i < order->len; i++)
        memcpy(gathered + i * size, (const char *)items + g_array_index(order, uint32_t, i) * size, size);
    return gathered;
}

static void gather_vertices(ImportModel *model, ImportVertices *vertices, const GArray *order)
{
    for (int i = 0; i < IMPORT_ATTRIBUTE_COUNT; i++)
        vertices->values[i] = gather(model, vertices->values[i], attribute_size(i), order);
}

static void drop_unused_vertices(ImportModel *model, ImportPart *part, uint32_t *corners)
{
    g_autofree uint32_t *numbers = g_new0(uint32_t, part->vertex_count); /* the new ones, plus 1 */
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (size_t i = 0; i < part->corner_count; i++)
        if (!numbers[corners[i]])
            numbers[corners[i]] = g_array_append_val(order, corners[i])->len;
    if (order->len == part->vertex_count)
        return;
    for (size_t i = 0; i < part->corner_count; i++)
        corners[i] = numbers[corners[i]] - 1;
    gather_vertices(model, &part->vertices, order);
    for (size_t i = 0; i < part->target_count; i++)
        gather_vertices(model, &part->targets[i], order);
    part->influences =
        gather(model, part->influences, part->influence_count * sizeof(ImportInfluence), order);
    part->vertex_count = order->len;
}

static bool is_direction(const float *xyz)
{
    float length = pail_vec3_length(pail_vec3_load(xyz));
    return length > 0 && isfinite(length);
}

/* Some exporters write zeros for normals that they do not have. */
static void mend_normals(ImportModel *model, ImportPart *part)
{
    const float *normals = part->vertices.values[IMPORT_NORMAL];
    size_t good = 0;
    for (size_t i = 0; normals && i < part->vertex_count; i++)
        good += is_direction(normals + 3 * i);
    if (good == 0)
        part->vertices.values[IMPORT_NORMAL] = part->vertices.values[IMPORT_TANGENT] = NULL;
    if (good == 0 || good == part->vertex_count)
        return;
    g_autofree uint64_t *keys = g_new(uint64_t, part->corner_count);
    for (size_t i = 0; i < part->corner_count; i++)
        keys[i] = is_direction(normals + 3 * (size_t)part->corners[i]) ? 0 : part->corners[i] + 1;
    const float *made = import_part_make_normals(model, part, keys);
    float *mended =
        import_keep(model, g_memdup2(normals, part->vertex_count * attribute_size(IMPORT_NORMAL)));
    for (size_t i = 0; i < part->corner_count; i++)
        if (keys[i])
            memcpy(mended + 3 * (size_t)part->corners[i], made + 3 * i, attribute_size(IMPORT_NORMAL));
    part->vertices.values[IMPORT_NORMAL] = mended;
}

void import_part_finish(ImportModel *model, ImportPart *part)
{
    drop_unused_vertices(model, part, drop_lost_faces(model, part));
    bring_near(model, part);
    mend_normals(model, part);
}
