#include "write/meshes.h"

#include "base/bound.h"
#include "model/parts.h"
#include "rib/writer.h"
#include "write/materials.h"

/* Lines and points have no width in a model. These are shares of their part's diagonal. */
#define LINE_WIDTH 0.006f
#define MAX_POINT_WIDTH 0.03f

enum { NUMBERS_PER_LINE = 12 };

typedef struct {
    GString *rib;
    FILE *file;
    const ImportPart *part;
    const ImportVertices *vertices;
} Writer;

static void end_line(const Writer *writer)
{
    enum { BUFFER_BYTES = 1 << 16 };
    g_string_append_c(writer->rib, '\n');
    if (writer->rib->len > BUFFER_BYTES)
        pail_rib_flush(writer->rib, writer->file);
}

/* Gives the numbers of one vertex's value. */
typedef PailVec3 Variable(const ImportVertices *vertices, int attribute, size_t vertex);

static PailVec3 stored(const ImportVertices *vertices, int attribute, size_t vertex)
{
    const float *value = vertices->values[attribute] + vertex * import_attribute_width(attribute);
    return pail_vec3(value[0], value[1], attribute < IMPORT_UV ? value[2] : 0);
}

static PailVec3 alpha(const ImportVertices *vertices, int attribute, size_t vertex)
{
    float value = vertices->values[attribute][4 * vertex + 3];
    return pail_vec3(value, value, value);
}

static PailVec3 bitangent(const ImportVertices *vertices, int attribute, size_t vertex)
{
    return pail_vec3_scale(
        pail_vec3_cross(stored(vertices, IMPORT_NORMAL, vertex), stored(vertices, attribute, vertex)),
        vertices->values[attribute][4 * vertex + 3]);
}

/* Polygons index their vertices. Curves and points list one for each corner. */
static void write_variable(const Writer *writer, const char *name, Variable *variable, int attribute)
{
    if (!writer->vertices->values[attribute])
        return;
    const ImportPart *part = writer->part;
    bool is_indexed = part->shape == IMPORT_POLYGONS;
    int width = MIN(import_attribute_width(attribute), 3);
    g_string_append_printf(writer->rib, "\n  \"%s\" [", name);
    for (size_t i = 0; i < (is_indexed ? part->vertex_count : part->corner_count); i++) {
        PailVec3 value = variable(writer->vertices, attribute, is_indexed ? i : part->corners[i]);
        for (int axis = 0; axis < width; axis++)
            pail_rib_write_float(writer->rib, pail_vec3_axis(value, axis));
        if ((i + 1) * width % NUMBERS_PER_LINE == 0)
            end_line(writer);
    }
    g_string_append(writer->rib, "]");
}

static void write_face_sizes(const Writer *writer)
{
    GString *rib = writer->rib;
    const ImportPart *part = writer->part;
    g_string_append(rib, " [");
    for (size_t i = 0; i < part->face_count; i++) {
        pail_rib_write_integer(rib, (int)import_face_size(part, i));
        if ((i + 1) % (4 * NUMBERS_PER_LINE) == 0)
            end_line(writer);
    }
    g_string_append(rib, "]");
}

static void write_corners(const Writer *writer)
{
    GString *rib = writer->rib;
    const ImportPart *part = writer->part;
    g_string_append(rib, "\n  [");
    for (size_t i = 0; i < part->corner_count; i++) {
        pail_rib_write_integer(rib, (int)part->corners[i]);
        if ((i + 1) % NUMBERS_PER_LINE == 0)
            end_line(writer);
    }
    g_string_append(rib, "]");
}

/* Points are about wide enough to cover a surface. */
static float thin_width(const Writer *writer)
{
    const ImportPart *part = writer->part;
    PailBound bound = PAIL_BOUND_EMPTY;
    for (size_t i = 0; i < part->vertex_count; i++)
        bound = pail_bound_add(bound, stored(writer->vertices, IMPORT_POSITION, i));
    float share = part->shape == IMPORT_LINES
                      ? LINE_WIDTH
                      : pail_min(1 / sqrtf((float)part->vertex_count), MAX_POINT_WIDTH);
    return share * pail_vec3_length(pail_bound_size(bound));
}

static void write_surface_variables(const Writer *writer)
{
    static const char *const slot_names[IMPORT_UV_SLOTS] = {"st", "varying float[2] st1",
                                                            "varying float[2] st2", "varying float[2] st3"};
    const ImportPart *part = writer->part;
    write_variable(writer, "Cs", stored, IMPORT_COLOR);
    if (part->has_alpha && !import_part_is_opaque(part))
        write_variable(writer, "Os", alpha, IMPORT_COLOR);
    ImportUvSlots slots = import_material_slots(part->material);
    for (int i = 0; i < slots.count; i++)
        if (slots.sets[i] < IMPORT_UV_SETS)
            write_variable(writer, slot_names[i], stored, IMPORT_UV + slots.sets[i]);
    if (import_material_needs_tangents(part->material)) {
        write_variable(writer, "varying vector tangent", stored, IMPORT_TANGENT);
        write_variable(writer, "varying vector bitangent", bitangent, IMPORT_TANGENT);
    }
}

void import_write_part(GString *rib, FILE *file, const ImportPart *part, const ImportVertices *vertices)
{
    Writer writer = {rib, file, part, vertices};
    if (part->shape == IMPORT_POLYGONS) {
        g_string_append(rib, "PointsPolygons");
        write_face_sizes(&writer);
        write_corners(&writer);
    } else if (part->shape == IMPORT_LINES) {
        g_string_append(rib, "Curves \"linear\"");
        write_face_sizes(&writer);
        pail_rib_write_string(rib, "nonperiodic");
    } else {
        g_string_append(rib, "Points");
    }
    write_variable(&writer, "P", stored, IMPORT_POSITION);
    if (part->shape == IMPORT_POLYGONS)
        write_variable(&writer, "N", stored, IMPORT_NORMAL);
    else
        pail_rib_write_float_parameter(rib, "constantwidth", thin_width(&writer));
    write_surface_variables(&writer);
    g_string_append_c(rib, '\n');
}
