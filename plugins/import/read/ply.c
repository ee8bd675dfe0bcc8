/* PLY's usual elements and properties as one mesh. Each corner is a vertex of its own, until they are welded.
 */
#include "model/files.h"
#include "model/parts.h"
#include "model/polygons.h"
#include "read/ply_file.h"
#include "read/readers.h"

#define WANTED                                                                                               \
    "^(vertex (n?[xyz]|(texture_)?[stuv])|(vertex|face) (diffuse_)?(red|green|blue)|face texcoord|"          \
    "(face|tristrips) vertex_ind(ex|ices)|edge vertex[12])$"

/* Columns of single numbers, with `count` rows. With none, the file lacks them. */
typedef struct {
    const ImportPlyColumn *columns[3];
    size_t count;
} Tuple;

/* Takes the first of the `choices` that the element has all of. Each is names with spaces between. */
static Tuple find_tuple(const ImportPly *ply, const char *element, const char *const *choices)
{
    for (; *choices; choices++) {
        g_auto(GStrv) names = g_strsplit(*choices, " ", -1);
        Tuple tuple = {.count = SIZE_MAX};
        for (int i = 0; names[i]; i++) {
            g_autofree char *key = g_strjoin(" ", element, names[i], NULL);
            const ImportPlyColumn *column = tuple.columns[i] = g_hash_table_lookup(ply->columns, key);
            tuple.count = column && !column->sizes ? MIN(tuple.count, column->values->len) : 0;
        }
        if (tuple.count > 0)
            return tuple;
    }
    return (Tuple){0};
}

#define FIND_TUPLE(ply, element, ...) find_tuple(ply, element, (const char *const[]){__VA_ARGS__, NULL})
#define COLORS "red green blue", "diffuse_red diffuse_green diffuse_blue"

static double value_of(const ImportPlyColumn *column, size_t index)
{
    return g_array_index(column->values, double, index);
}

static const ImportPlyColumn *find_list(const ImportPly *ply, const char *key, const char *other_key)
{
    const ImportPlyColumn *column = g_hash_table_lookup(ply->columns, key);
    column = column || !other_key ? column : g_hash_table_lookup(ply->columns, other_key);
    return column && column->sizes ? column : NULL;
}

/* ---- Faces */

typedef struct {
    double vertex;
    size_t face;      /* its row, or SIZE_MAX */
    size_t uv_offset; /* where its pair starts among the faces' texture coordinates, or SIZE_MAX */
} Corner;

typedef struct {
    GArray *corners, *sizes;
} Faces;

static void add_face(Faces *faces, const double *vertices, uint32_t size, size_t row, size_t uv_offset)
{
    for (size_t i = 0; i < size; i++)
        g_array_append_vals(
            faces->corners,
            &(Corner){vertices[i], row, uv_offset == SIZE_MAX ? uv_offset : uv_offset + 2 * i}, 1);
    g_array_append_val(faces->sizes, size);
}

static void list_polygons(const ImportPly *ply, Faces *faces)
{
    const ImportPlyColumn *indices = find_list(ply, "face vertex_indices", "face vertex_index");
    const ImportPlyColumn *uvs = find_list(ply, "face texcoord", NULL);
    for (size_t row = 0, start = 0, uv_offset = 0; indices && row < indices->sizes->len; row++) {
        uint32_t size = g_array_index(indices->sizes, uint32_t, row);
        size_t uv_count = uvs && row < uvs->sizes->len ? g_array_index(uvs->sizes, uint32_t, row) : 0;
        if (size >= 3)
            add_face(faces, &g_array_index(indices->values, double, start), size, row,
                     uv_count == 2 * (size_t)size ? uv_offset : SIZE_MAX);
        start += size;
        uv_offset += uv_count;
    }
}

/* An index of -1 starts another strip. */
static void list_strips(const ImportPly *ply, Faces *faces)
{
    const ImportPlyColumn *strips = find_list(ply, "tristrips vertex_indices", "tristrips vertex_index");
    for (size_t row = 0, i = 0; strips && row < strips->sizes->len; row++) {
        for (size_t end = i + g_array_index(strips->sizes, uint32_t, row), length = 0; i < end; i++) {
            length = value_of(strips, i) == -1 ? 0 : length + 1;
            if (length >= 3)
                add_face(faces,
                         (double[]){value_of(strips, i - 1 - length % 2),
                                    value_of(strips, i - 2 + length % 2), value_of(strips, i)},
                         3, SIZE_MAX, SIZE_MAX);
        }
    }
}

/* Edges count only where there are no polygons, and vertices only where there are neither. */
static ImportShape list_faces(const ImportPly *ply, size_t vertex_count, Faces *faces)
{
    list_polygons(ply, faces);
    list_strips(ply, faces);
    if (faces->sizes->len > 0)
        return IMPORT_POLYGONS;
    Tuple edges = FIND_TUPLE(ply, "edge", "vertex1 vertex2");
    for (size_t i = 0; i < edges.count; i++)
        add_face(faces, (double[]){value_of(edges.columns[0], i), value_of(edges.columns[1], i)}, 2, SIZE_MAX,
                 SIZE_MAX);
    for (size_t i = 0; edges.count == 0 && i < vertex_count; i++)
        add_face(faces, &(double){(double)i}, 1, SIZE_MAX, SIZE_MAX);
    return edges.count > 0 ? IMPORT_LINES : IMPORT_POINTS;
}

/* ---- Vertices */

static const float *read_normals(ImportModel *model, const ImportPly *ply, const Corner *corners,
                                 size_t count)
{
    Tuple source = FIND_TUPLE(ply, "vertex", "nx ny nz");
    float *normals = source.count > 0 ? import_new(model, float, 3 * count) : NULL;
    for (size_t i = 0; normals && i < 3 * count; i++)
        if (corners[i / 3].vertex < (double)source.count)
            normals[i] = (float)value_of(source.columns[i % 3], (size_t)corners[i / 3].vertex);
    return normals;
}

/* A face's own colour comes before those of its vertices. */
static const float *read_colors(ImportModel *model, const ImportPly *ply, const Corner *corners, size_t count)
{
    Tuple of_faces = FIND_TUPLE(ply, "face", COLORS), of_vertices = FIND_TUPLE(ply, "vertex", COLORS);
    float *colors = of_faces.count + of_vertices.count > 0 ? import_new(model, float, 4 * count) : NULL;
    for (size_t i = 0; colors && i < count; i++) {
        const Tuple *source = corners[i].face < of_faces.count ? &of_faces : &of_vertices;
        size_t row = source == &of_faces ? corners[i].face : (size_t)corners[i].vertex;
        for (int j = 0; j < 3 && row < source->count; j++)
            colors[4 * i + j] =
                import_linear_of_srgb((float)(value_of(source->columns[j], row) / source->columns[j]->full));
    }
    return colors;
}

static const float *read_uvs(ImportModel *model, const ImportPly *ply, const Corner *corners, size_t count)
{
    Tuple of_vertices = FIND_TUPLE(ply, "vertex", "s t", "u v", "texture_u texture_v", "texture_s texture_t");
    const ImportPlyColumn *of_faces = find_list(ply, "face texcoord", NULL);
    float *uvs = of_faces || of_vertices.count > 0 ? import_new(model, float, 2 * count) : NULL;
    for (size_t i = 0; uvs && i < 2 * count; i++) {
        const Corner *corner = &corners[i / 2];
        double value = of_faces && corner->uv_offset != SIZE_MAX
                           ? value_of(of_faces, corner->uv_offset + i % 2)
                       : corner->vertex < (double)of_vertices.count
                           ? value_of(of_vertices.columns[i % 2], (size_t)corner->vertex)
                           : 0;
        uvs[i] = (float)(i % 2 ? 1 - value : value);
    }
    return uvs;
}

static bool read_positions(ImportModel *model, const Tuple *source, const Corner *corners, ImportPart *part,
                           GError **error)
{
    g_autofree ImportVector *positions = g_new(ImportVector, part->vertex_count);
    for (size_t i = 0; i < part->vertex_count; i++) {
        if (!(corners[i].vertex >= 0 && corners[i].vertex < (double)source->count))
            return pail_fail(error, "a face names vertex %.0f, and there are %zu", corners[i].vertex,
                             source->count);
        size_t row = (size_t)corners[i].vertex;
        positions[i] = (ImportVector){value_of(source->columns[0], row), value_of(source->columns[1], row),
                                      value_of(source->columns[2], row)};
    }
    import_part_set_positions(model, part, positions);
    return true;
}

static const ImportMaterial *make_material(ImportModel *model, const ImportPly *ply,
                                           const ImportVertices *vertices)
{
    ImportMaterial *material = import_material_new_grey(model);
    if (ply->texture && vertices->values[IMPORT_UV]) {
        ImportPicture *picture = import_new(model, ImportPicture, 1);
        picture->name = import_keep_text(model, ply->texture);
        material->maps[IMPORT_MAP_COLOR].picture = picture;
    }
    if (vertices->values[IMPORT_COLOR] || material->maps[IMPORT_MAP_COLOR].picture)
        material->color[0] = material->color[1] = material->color[2] = 1;
    return material;
}

static bool read_part(ImportModel *model, const ImportPly *ply, ImportPart *part, GError **error)
{
    Tuple positions = FIND_TUPLE(ply, "vertex", "x y z");
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Corner));
    Faces faces = {list, g_array_new(false, false, sizeof(uint32_t))};
    part->shape = list_faces(ply, positions.count, &faces);
    part->vertex_count = list->len;
    part->face_count = faces.sizes->len;
    part->face_sizes = import_keep(model, g_array_free(faces.sizes, false));
    import_part_count_corners(model, part);
    const Corner *corners = (Corner *)(void *)list->data;
    if (!read_positions(model, &positions, corners, part, error))
        return false;
    part->vertices.values[IMPORT_NORMAL] = read_normals(model, ply, corners, list->len);
    part->vertices.values[IMPORT_COLOR] = read_colors(model, ply, corners, list->len);
    part->vertices.values[IMPORT_UV] = read_uvs(model, ply, corners, list->len);
    part->material = make_material(model, ply, &part->vertices);
    import_part_split_quadrilaterals(model, part);
    import_part_weld(model, part);
    return true;
}

bool import_read_ply(ImportModel *model, GError **error)
{
    g_autoptr(GBytes) stored = import_read_bytes(model, model->path, error);
    g_autoptr(GBytes) bytes = stored ? import_decode_text(stored, model->path, error) : NULL;
    g_autoptr(ImportPly) ply = bytes ? import_ply_parse(bytes, WANTED, error) : NULL;
    if (!ply)
        return false;
    ImportMesh *mesh = import_node_new(model, "mesh", NULL)->mesh = import_mesh_new(model, 1);
    return read_part(model, ply, mesh->parts, error);
}
