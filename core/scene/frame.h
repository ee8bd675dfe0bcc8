/* One world block as an immutable scene. Everything is in camera space at shutter open, which is also
 * the shading language's "current" space. Names are interned. */
#pragma once

#include "base/diagnostics.h"
#include "scene/camera.h"
#include "scene/files.h"
#include "scene/shape.h"
#include "sl/shader.h"

/* A shader with the arguments that a request gave it. */
typedef struct {
    const char *name;
    const PailShader *shader;
    PailValues arguments; /* checked against the shader's parameters; points are still in shader space */
    PailMatrix shader_to_camera;
    PailLocation where;
} PailShaderInstance;

typedef struct {
    const char *handle;
    bool handle_is_number;
    const char *name;
    PailShaderInstance instance;
    bool traced_shadows; /* Attribute "light" "shadows" */
    bool muted;          /* by an edit: it shines on nothing, whatever the light sets say */
    bool removed;        /* by an edit: it is muted, and only holds its place in the light sets */
    bool everywhere;     /* added by an edit: it is in no light set, and shines after those of every set */
} PailLight;

/* Indices into the frame's lights, ascending. Attributes with the same lights mostly share one set. */
typedef struct {
    const int *indices;
    int count;
    /* Lights that procedurals declare are not the frame's: they shine on what follows them there. */
    int local_count;
    const PailLight *const *local;
} PailLightSet;

typedef struct {
    float color[3], opacity[3];
    float texture_corners[8];
    const PailShaderInstance *surface; /* never NULL */
    const PailShaderInstance *displacement, *atmosphere, *interior, *exterior;
    const PailLightSet *lights;
    float shading_rate;
    bool smooth_shading;
    bool matte;
    int sides;
    bool right_handed;        /* Orientation, measured in camera space: "rh" */
    float displacement_bound; /* as declared; see the primitive's `displacement_radius` */
    const char *displacement_space;
    const char *name; /* or ""; not interned */
    bool seen_by_camera, seen_by_diffuse, seen_by_specular, seen_by_transmission;
    enum { PAIL_SHADOW_SHADER, PAIL_SHADOW_OS, PAIL_SHADOW_OPAQUE } shadow_opacity;
    float trace_bias; /* negative for automatic */
    int max_diffuse_depth, max_specular_depth;
    PailValues others; /* every Attribute but the name, as "group:name", for attribute() */
} PailAttributes;

/* A node of a tree of solids. */
typedef struct PailSolid {
    enum { PAIL_SOLID_PRIMITIVE, PAIL_SOLID_UNION, PAIL_SOLID_INTERSECTION, PAIL_SOLID_DIFFERENCE } operation;
    const struct PailSolid *parent;
    const struct PailSolid *const *children;
    int child_count;
} PailSolid;

/* A primitive at one moment. */
typedef struct {
    float time;                  /* 0 at shutter open, 1 at close */
    PailMatrix object_to_camera; /* with the camera's own motion; may be projective */
    PailMatrix object_to_world;
    /* The control points are those of `shape` blended toward `next_shape`; both have one topology. */
    const PailShape *shape, *next_shape;
    float blend;
} PailPose;

typedef struct {
    uint64_t number; /* stable, and ascending through the file; breaks ties in depth */
    const PailAttributes *attributes;
    /* One when it moves neither in the world nor before the camera. Otherwise from time 0 to 1, and close
     * enough that every point may move in a straight line from each to the next. Primvars but the position
     * come from poses[0].shape. */
    const PailPose *poses;
    int pose_count;
    bool deforms;
    /* Ng is dPdu x dPdv in camera space, or for a polygon the like product of its first two edges; negated
     * when this is set. */
    bool flip_normals;
    float displacement_radius; /* in camera space */
    float detail_range[2];     /* seen by the samples whose detail number in [0, 1) lies in this range */
    const PailSolid *solid;    /* the "primitive" solid that it bounds, or NULL */
    PailLocation where;
} PailPrimitive;

typedef struct {
    const char *name;
    PailMatrix to_camera;
} PailCoordinateSystem;

typedef enum {
    PAIL_FILTER_BOX,
    PAIL_FILTER_TRIANGLE,
    PAIL_FILTER_CATMULL_ROM,
    PAIL_FILTER_GAUSSIAN,
    PAIL_FILTER_SINC,
    PAIL_FILTER_MITCHELL,
    PAIL_FILTER_BLACKMAN_HARRIS,
} PailFilterKind;

/* A shader variable that a display asks for. */
typedef struct {
    const char *name;
    PailType type; /* of one or three floats */
} PailOutput;

typedef struct {
    PailRect crop;
    int x_samples, y_samples;
    bool jitter;
    PailFilterKind filter;
    float filter_width, filter_height;
    enum { PAIL_DEPTH_MIN, PAIL_DEPTH_MAX, PAIL_DEPTH_AVERAGE, PAIL_DEPTH_MIDPOINT } depth_filter;
    float depth_opacity[3]; /* Option "limits" "zthreshold": the opacity that a surface needs to count in z */
    float gain, gamma;
    const PailShaderInstance *imager;
    float shadow_bias;
    int max_ray_depth;
    bool samples_by_rejection; /* Option "trace" "sampler" */
    int bucket_size;           /* 0 unless the scene says */
    size_t texture_memory;     /* bytes; 0 unless the scene says */
    /* The channels are r, g, b, a, then z if `has_depth`, then the outputs in order. */
    bool has_depth;
    bool depth_only;
    const PailOutput *outputs;
    int output_count;
    const char *const *channel_names;
    int channel_count;
    const PailDisplay *displays;
    int display_count;
    const char *const *driver_folders;
    const PailSearchPaths *search_paths;
    PailValues others; /* every Option as "group:name", for option() */
} PailOptions;

typedef struct {
    int number;
    PailLocation where;
    PailOptions options;
    PailCamera camera;
    const PailLight *lights;
    int light_count;
    const PailCoordinateSystem *coordinate_systems;
    int coordinate_system_count;
    const PailPrimitive *const *primitives;
    int primitive_count;
    /* Equal in two frames only if they have the same primitives in the same order, with the same shapes,
     * poses, camera, displacement, shading rates and visibility. */
    uint64_t geometry_version;
} PailFrame;

PailFrame *pail_frame_ref(PailFrame *frame);
void pail_frame_unref(PailFrame *frame);
