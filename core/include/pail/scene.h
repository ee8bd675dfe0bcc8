/* A scene that a host builds, changes and renders again; see docs/scene.md.
 *
 * Everything is in world space. A matrix is 16 floats, row by row, with points as rows, so the translation is
 * in elements 12 to 14; NULL is the identity. What moves has several *keys*, one after the other, which are
 * spread evenly from time 0 to time 1.
 *
 * Each definition starts with its `size`. A field left at zero means the default. A call copies all that it
 * is given. One that fails sets `error`, and leaves the scene as it was. The rules of host.h apply: only
 * pail_render_cancel() may be called while another call for the same render runs. */
#pragma once

#include <pail/host.h>

typedef struct PailScene PailScene;

/* ---- Shapes, in object space */

typedef enum {
    PAIL_POLYGON_MESH, /* faces of more than four corners may be concave */
    PAIL_SUBDIVISION_MESH,
    PAIL_LINEAR_CURVES,
    PAIL_BEZIER_CURVES,
    PAIL_B_SPLINE_CURVES,
    PAIL_CATMULL_ROM_CURVES,
    PAIL_POINTS,
    PAIL_SPHERE,
    /* The box round the grids of an OpenVDB file, which its constant string primvar "file" names. Its
     * material has an interior and no surface. */
    PAIL_VOLUME,
} PailShapeType;

/* A primitive variable, such as "N", "st", "Cs" or "width". */
typedef struct {
    PailParameter value; /* its count is that of all its floats, or strings */
    PailClass storage;
    int array_length; /* 2 for "st"; 0 unless it is an array */
} PailPrimvar;

typedef struct {
    int from, to; /* points */
    float sharpness;
} PailCrease;

typedef struct {
    int point;
    float sharpness;
} PailCorner;

/* What is sharp along the boundary of a subdivision mesh. With nothing, its faces there are not drawn. */
typedef enum { PAIL_SHARP_EDGES_AND_CORNERS, PAIL_SHARP_EDGES, PAIL_SHARP_NOTHING } PailBoundary;

typedef struct {
    size_t size;
    PailShapeType type;
    const float *points; /* x, y and z of each, for each key */
    int point_count;
    int key_count;
    const int *vertex_counts; /* of each face or curve */
    int vertex_count_count;
    const int *indices; /* of a mesh: the points of each face */
    int index_count;
    const PailCrease *creases; /* of a subdivision mesh */
    int crease_count;
    float radius; /* of a sphere; 1 */
    const PailPrimvar *primvars;
    int primvar_count;
    const PailCorner *corners; /* of a subdivision mesh, as are the holes and the boundary */
    int corner_count;
    const int *holes; /* faces that shape the surface, but are not drawn */
    int hole_count;
    PailBoundary boundary;
    bool periodic; /* each curve is a loop */
} PailShapeDef;

/* ---- Materials and lights */

typedef struct {
    const char *name; /* as in RIB: built in, or NAME.sl in the job's directory; or NULL */
    const PailParameter *arguments;
    int argument_count;
} PailShaderDef;

typedef struct {
    size_t size;
    PailShaderDef surface, displacement;
    const float *color, *opacity; /* three floats each; white */
    float displacement_bound;     /* in object space */
    float shading_rate;           /* 1 */
    bool one_sided;
    bool matte;
    /* A volume shader that calls medium(), such as "principledvolume". With no surface, only it is seen. */
    PailShaderDef interior;
} PailMaterialDef;

/* It shines on every instance that does not unlink it. */
typedef struct {
    size_t size;
    PailShaderDef shader;
    const float *transform;
    const char *name; /* its handle in files of edits, which its noise follows; "#1" for the first */
    bool traced_shadows;
} PailLightDef;

/* ---- Instances */

enum {
    PAIL_HIDDEN_FROM_CAMERA = 1 << 0,
    PAIL_HIDDEN_FROM_DIFFUSE = 1 << 1,
    PAIL_HIDDEN_FROM_SPECULAR = 1 << 2,
    PAIL_HIDDEN_FROM_SHADOWS = 1 << 3,
};

typedef struct {
    size_t size;
    PailHandle shape;
    PailHandle material; /* RIB's default surface */
    const float *transforms;
    int key_count;
    const char *name; /* for the inspector and files of edits; noise follows it too */
    unsigned hidden_from;
    bool inside_out;
    const PailHandle *unlinked_lights;
    int unlinked_light_count;
    const char *groups; /* names with commas, among which a light's "shadowsubset" chooses what blocks it */
} PailInstanceDef;

/* ---- Cameras and options */

/* Camera space looks along +z, with y up and x to the right. */
typedef struct {
    size_t size;
    const float *world_to_camera;
    int key_count;
    int width, height;   /* 640 by 480 */
    float field_of_view; /* in degrees, across the shorter side; 90 */
    bool orthographic;
    const float *screen_window; /* left, right, bottom and top; from -1 to 1 across the shorter side */
    float near_clip, far_clip;
    float f_stop, focal_length, focal_distance; /* all three, or none for a pinhole */
    float shutter_open, shutter_close;
} PailCameraDef;

/* Channels for the observer, after "z". */
enum {
    PAIL_WITH_NORMAL = 1 << 0,     /* "normal.x" and so on, in world space */
    PAIL_WITH_OBJECT_IDS = 1 << 1, /* Cryptomatte: "CryptoObject00.r" is the id of what covers most */
};

/* Here zero means what the scene's files gave, or else the default of RIB. */
typedef struct {
    size_t size;
    PailHandle camera; /* the one in use, which at first is the first that is added */
    int x_samples, y_samples;
    const char *filter;
    float filter_width;
    float shading_rate; /* in place of every material's */
    float gain, gamma;
    int max_ray_depth;
    int path_samples; /* for each pixel: chooses Hider "raytrace" and Integrator "path" */
    bool has_bounces;
    int bounces;
    bool denoise;
    PailShaderDef imager;
    unsigned outputs;
    PailShaderDef atmosphere; /* a medium that fills the world */
    bool has_volume_bounces;
    int volume_bounces;
} PailOptionsDef;

/* ---- Calls */

/* The scene of the last frame of an interactive job, or an empty one if the job has not run. It belongs to
 * `render`. pail_render_run() starts it anew, and makes its handles invalid. */
PAIL_EXPORT PailScene *pail_render_scene(PailRender *render);

/* These return 0 after an error. */
PAIL_EXPORT PailHandle pail_scene_add_shape(PailScene *scene, const PailShapeDef *shape, GError **error);
PAIL_EXPORT PailHandle pail_scene_add_material(PailScene *scene, const PailMaterialDef *material,
                                               GError **error);
PAIL_EXPORT PailHandle pail_scene_add_instance(PailScene *scene, const PailInstanceDef *instance,
                                               GError **error);
PAIL_EXPORT PailHandle pail_scene_add_light(PailScene *scene, const PailLightDef *light, GError **error);
PAIL_EXPORT PailHandle pail_scene_add_camera(PailScene *scene, const PailCameraDef *camera, GError **error);

/* These replace the whole definition. Instances follow their shape and their material. */
PAIL_EXPORT bool pail_scene_set_shape(PailScene *scene, PailHandle handle, const PailShapeDef *shape,
                                      GError **error);
PAIL_EXPORT bool pail_scene_set_material(PailScene *scene, PailHandle handle, const PailMaterialDef *material,
                                         GError **error);
PAIL_EXPORT bool pail_scene_set_instance(PailScene *scene, PailHandle handle, const PailInstanceDef *instance,
                                         GError **error);
PAIL_EXPORT bool pail_scene_set_light(PailScene *scene, PailHandle handle, const PailLightDef *light,
                                      GError **error);
PAIL_EXPORT bool pail_scene_set_camera(PailScene *scene, PailHandle handle, const PailCameraDef *camera,
                                       GError **error);
PAIL_EXPORT bool pail_scene_set_options(PailScene *scene, const PailOptionsDef *options, GError **error);

/* A shape or a material must first have no instances. Without the camera in use, the scene goes back to the
 * one that it started with. */
PAIL_EXPORT bool pail_scene_remove(PailScene *scene, PailHandle handle, GError **error);

/* The id that the instances of this name have in the channels of PAIL_WITH_OBJECT_IDS. */
PAIL_EXPORT float pail_scene_object_id(const char *name);

/* Renders the scene as it stands, to the observer and the displays, and redoes only what the changes need. A
 * draft is quick, its buckets are rough, and displays do not get it. False if an error was reported. */
PAIL_EXPORT bool pail_scene_render(PailScene *scene, bool draft);
