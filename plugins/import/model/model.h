/* A model, whatever its format: each reader fills one, and the writer turns it into RIB. It is shaped after
 * glTF. World space is right-handed with y up, colours are linear, and (0, 0) is a picture's top left corner.
 * The model owns all that it points to. Whatever can be animated is a double, at an address that never
 * changes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "model/affine.h"

G_BEGIN_DECLS

/* ---- Materials */

typedef struct {
    const char *name;  /* of a file, as the model gives it; for an embedded picture, what messages call it */
    const void *bytes; /* of an embedded file, or NULL */
    size_t size;
} ImportPicture;

typedef enum {
    IMPORT_MAP_COLOR,
    IMPORT_MAP_EMISSION,
    IMPORT_MAP_METALLIC,
    IMPORT_MAP_ROUGHNESS,
    IMPORT_MAP_OPACITY,
    IMPORT_MAP_NORMAL,
    IMPORT_MAP_BUMP,
    IMPORT_MAP_OCCLUSION,
    IMPORT_MAP_SPECULAR,
    IMPORT_MAP_SPECULAR_COLOR,
    IMPORT_MAP_GLASS,
    IMPORT_MAP_COAT,
    IMPORT_MAP_COAT_ROUGHNESS,
    IMPORT_MAP_COAT_NORMAL,
    IMPORT_MAP_SHEEN,
    IMPORT_MAP_SHEEN_ROUGHNESS,
    IMPORT_MAP_ANISOTROPY,
    IMPORT_MAP_TRANSLUCENCY,
    IMPORT_MAP_TRANSLUCENCY_COLOR,
    IMPORT_MAP_SCATTER_COLOR,
    IMPORT_MAP_COUNT,
} ImportMapKind;

/* As the surface `principled` numbers them. */
typedef enum {
    IMPORT_ALPHA_OR_GREY = -1,
    IMPORT_RED,
    IMPORT_GREEN,
    IMPORT_BLUE,
    IMPORT_ALPHA
} ImportMapChannel;
typedef enum { IMPORT_REPEAT, IMPORT_CLAMP, IMPORT_MIRROR } ImportWrap;

/* It multiplies its material's value. Coordinates are scaled, turned and then offset. */
typedef struct {
    const ImportPicture *picture; /* or NULL for no map */
    ImportMapChannel channel;
    int uv_set;
    double scale[2], rotation, offset[2];
    ImportWrap wrap[2];
    bool nearest;
} ImportMap;

typedef enum { IMPORT_OPAQUE, IMPORT_MASK, IMPORT_BLEND } ImportAlphaMode;

typedef struct {
    const char *name; /* empty if it has none */
    double color[4], alpha_cutoff;
    double metallic, roughness, glossiness;
    double emission[3], emission_strength;
    double specular, specular_color[3], ior;
    double glass, thickness, attenuation_color[3], attenuation_distance, dispersion;
    double translucency, translucency_color[3];
    double scatter_color[3], scatter_anisotropy; /* of a volume, after all its scatterings */
    double coat, coat_roughness, coat_normal_scale;
    double sheen[3], sheen_roughness;
    double anisotropy, anisotropy_rotation;
    double film, film_thickness, film_ior;
    double normal_scale, occlusion_strength;
    double bump_height; /* as a share of the model's radius */
    ImportMap maps[IMPORT_MAP_COUNT];
    ImportAlphaMode alpha_mode;
    bool single_sided, unlit;
    bool specular_workflow;  /* `specular_color` is the head-on reflection, and stands in for `metallic` */
    bool by_glossiness;      /* `glossiness` stands in for `roughness`, and the roughness map holds it */
    const char *color_space; /* of its colour maps; NULL for what their files tell */
} ImportMaterial;

/* ---- Meshes */

enum { IMPORT_UV_SETS = 8 };

typedef enum {
    IMPORT_POSITION,
    IMPORT_NORMAL,
    IMPORT_TANGENT, /* the fourth number is the sign of the bitangent */
    IMPORT_COLOR,   /* with alpha */
    IMPORT_UV,      /* the first set */
    IMPORT_ATTRIBUTE_COUNT = IMPORT_UV + IMPORT_UV_SETS,
} ImportAttribute;

static inline int import_attribute_width(int attribute)
{
    return attribute < IMPORT_TANGENT ? 3 : attribute < IMPORT_UV ? 4 : 2;
}

/* Any may be NULL, but for a part's own positions. Parts may share arrays, so none is changed in place. */
typedef struct {
    const float *values[IMPORT_ATTRIBUTE_COUNT];
} ImportVertices;

typedef struct {
    uint32_t joint;
    float weight;
} ImportInfluence;

typedef enum { IMPORT_POINTS = 1, IMPORT_LINES, IMPORT_POLYGONS } ImportShape;

/* Faces of one shape and material. Seen from the front, a polygon's corners run anticlockwise. */
typedef struct {
    ImportShape shape;
    const ImportMaterial *material;
    bool unlit;
    bool has_alpha;      /* in its vertex colours */
    ImportVector origin; /* where the positions start from */
    size_t vertex_count, corner_count, face_count;
    ImportVertices vertices;
    const uint32_t *corners;
    const uint32_t *face_sizes; /* NULL if each face has `shape` corners */
    ImportVertices *targets;    /* for morphing: what each adds at a weight of 1 */
    size_t target_count;
    const ImportInfluence *influences; /* `influence_count` for each vertex */
    size_t influence_count;
} ImportPart;

typedef struct {
    ImportPart *parts;
    size_t part_count;
    double *weights; /* of the parts' targets */
    size_t weight_count;
} ImportMesh;

/* ---- Nodes */

/* It looks along -z, with y up. */
typedef struct {
    bool orthographic;
    double vertical_angle, aspect;  /* an aspect of 0 is the picture's */
    double half_width, half_height; /* if orthographic */
    double near_clip, far_clip;     /* or 0 */
    int rank;                       /* the camera with the lowest is used */
} ImportCamera;

typedef enum { IMPORT_SUN, IMPORT_BULB, IMPORT_SPOT } ImportLightKind;

/* It shines along -z. */
typedef struct {
    ImportLightKind kind;
    double color[3], intensity;
    double falloff[3]; /* divides the intensity: a constant, and factors of distance and its square */
    double range;      /* or 0 */
    double inner_angle, outer_angle; /* from the axis */
} ImportLight;

typedef struct ImportNode ImportNode;

typedef struct {
    const ImportNode *node;
    ImportAffine mesh_to_joint;
} ImportJoint;

struct ImportNode {
    const char *name;
    ImportNode *parent;
    ImportTrs trs;
    const ImportAffine *matrix; /* if set, in place of `trs` */
    bool is_root;               /* of the scene; a node that is under none only serves as a joint */
    double visible;             /* 0 also hides the nodes below */

    ImportMesh *mesh;
    double *weights;           /* if set, in place of the mesh's */
    const ImportJoint *joints; /* if set, they place the mesh, and the node does not */
    size_t joint_count;
    const ImportAffine *copies; /* if set, the mesh appears at each, within the node */
    size_t copy_count;
    const ImportCamera *camera;
    const ImportLight *light;

    /* Set by import_pose(): */
    ImportAffine to_world;
    bool in_scene, shown;
};

/* ---- Animation */

typedef enum { IMPORT_STEP, IMPORT_LINEAR, IMPORT_SPHERICAL, IMPORT_CUBIC } ImportInterpolation;

typedef struct {
    double *target;
    size_t width, key_count;
    ImportInterpolation interpolation;
    const float *times;  /* in seconds, in order */
    const float *values; /* `width` for each key; if cubic, with as many of slope before them and after */
} ImportChannel;

/* ---- The model */

typedef struct {
    void (*warning)(void *user, const char *message);
    void (*file_read)(void *user, const char *path);
    void *user;
    void (*error)(void *user, const char *message); /* one that the conversion survives */
} ImportListener;

typedef struct {
    const char *path;
    const ImportListener *listener;
    GPtrArray *nodes;     /* of ImportNode; a parent comes before its children */
    GPtrArray *meshes;    /* of ImportMesh */
    GArray *channels;     /* of ImportChannel */
    bool z_is_up;         /* in the file, so the roots are to be turned upright */
    bool physical_lights; /* intensities are irradiance or radiant intensity, in watts or lumens */
    GPtrArray *memory;
    GHashTable *warnings;
} ImportModel;

ImportModel *import_model_new(const char *path, const ImportListener *listener);
void import_model_free(ImportModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportModel, import_model_free)

/* Makes memory from g_malloc() the model's, and returns it. */
void *import_keep(ImportModel *model, void *memory);
#define import_new(model, Type, count) ((Type *)import_keep((model), g_new0(Type, (count))))
const char *import_keep_text(ImportModel *model, const char *text);

/* With the defaults: a white, rough, opaque dielectric with two sides. */
ImportMaterial *import_material_new(ImportModel *model);
/* For what the older formats leave unsaid. */
ImportMaterial *import_material_new_grey(ImportModel *model);
ImportMesh *import_mesh_new(ImportModel *model, size_t part_count);
/* With no parent, it is a root of the scene. */
ImportNode *import_node_new(ImportModel *model, const char *name, ImportNode *parent);

/* The roughness whose highlight is that of a Blinn exponent. */
double import_roughness_of_exponent(double exponent);
float import_linear_of_srgb(float encoded);

/* Each message is given once. */
void import_warn(const ImportModel *model, const char *format, ...) G_GNUC_PRINTF(2, 3);

G_END_DECLS
