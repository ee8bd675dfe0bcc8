/* The interface between libpail and a renderer plugin.
 *
 * A plugin is a shared module named pail-renderer-NAME.so that exports `const PailRenderer
 * pail_renderer`. The host opens a session on a job and calls render(), which blocks and tells an
 * observer what happens. The renderer delivers float pixels; quantising, display drivers and
 * statistics files are the host's work. Sessions share nothing, so several can run at once.
 *
 * Whatever a callback is given is valid until it returns. Coordinates are pixels of the uncropped
 * image, with y downward. Later versions add fields only at the end of a struct; a struct that its
 * reader may know in a longer form starts with its `size`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PAIL_RENDERER_ABI_VERSION 1
#define PAIL_EXPORT __attribute__((visibility("default")))

/* ---- Diagnostics and values */

typedef enum {
    PAIL_SEVERITY_OUTPUT, /* text that a shader printed */
    PAIL_SEVERITY_NOTE,
    PAIL_SEVERITY_WARNING,
    PAIL_SEVERITY_ERROR,
} PailSeverity;

typedef struct {
    PailSeverity severity;
    const char *file; /* or NULL */
    int line;         /* or 0 */
    const char *message;
} PailDiagnostic;

typedef enum {
    PAIL_TYPE_FLOAT,
    PAIL_TYPE_POINT,
    PAIL_TYPE_VECTOR,
    PAIL_TYPE_NORMAL,
    PAIL_TYPE_COLOR,
    PAIL_TYPE_HPOINT,
    PAIL_TYPE_MATRIX,
    PAIL_TYPE_STRING,
    PAIL_TYPE_INTEGER,
} PailType;

/* The floats, or strings, in one value of `type`. */
static inline int pail_type_width(PailType type)
{
    static const int widths[] = {1, 3, 3, 3, 3, 4, 16, 1, 1};
    return widths[type];
}

/* The type as RIB spells it. */
static inline const char *pail_type_name(PailType type)
{
    static const char *const names[] = {"float",  "point",  "vector", "normal", "color",
                                        "hpoint", "matrix", "string", "integer"};
    return names[type];
}

typedef struct {
    const char *name;
    PailType type;
    int count; /* floats or strings */
    const float *floats;
    const char *const *strings;
} PailParameter;

/* How many elements a primitive variable has, and how they are interpolated. */
typedef enum {
    PAIL_CLASS_CONSTANT,
    PAIL_CLASS_UNIFORM,
    PAIL_CLASS_VARYING,
    PAIL_CLASS_VERTEX,
    PAIL_CLASS_FACEVARYING,
    PAIL_CLASS_FACEVERTEX,
} PailClass;

/* x1 and y1 lie just outside. */
typedef struct {
    int x0, y0, x1, y1;
} PailRect;

/* The same in fractions of a pixel. */
typedef struct {
    float x0, y0, x1, y1;
} PailArea;

/* ---- What to render */

typedef enum { PAIL_ORDER_HORIZONTAL, PAIL_ORDER_SPIRAL, PAIL_ORDER_HILBERT } PailBucketOrder;

typedef enum {
    PAIL_INTEGRATOR_OF_SCENE,
    PAIL_INTEGRATOR_DIRECT, /* lights, reflections and refraction, but no diffuse bounce */
    PAIL_INTEGRATOR_PATH,
} PailIntegratorKind;

enum { PAIL_MAX_PATH_SAMPLES = 65536, PAIL_MAX_BOUNCES = 128 };

typedef struct PailRequestStream PailRequestStream;
typedef struct PailCheckpoint PailCheckpoint; /* in checkpoint.h */

/* A field left at zero means what the scene says, or the default. Overrides of the resolution and the
 * crop leave depth-only passes alone. The session keeps the pointers until it is closed. */
typedef struct {
    size_t size;
    const char *const *files; /* read in order; ends with NULL; "-" reads `input_fd` */
    int input_fd;
    const char *directory;     /* where relative names start, in place of the working directory */
    const char *output_folder; /* everything that the scene writes goes here, and is found here again */
    const char *const *plugin_folders; /* set by the host; ends with NULL */
    int width, height;
    PailArea crop;     /* fractions of the image */
    const int *frames; /* pairs of first and last frame number */
    int frame_range_count;
    int threads;
    int bucket_size;
    PailBucketOrder bucket_order;
    PailArea focus;          /* a spiral starts at its middle; fractions of the image */
    size_t memory_budget;    /* bytes of cached geometry and textures */
    const char *accelerator; /* "none", "median", "sah" or "embree" */
    bool allow_programs;
    bool record_overlays;     /* fill the occlusion levels of each record, and report strips */
    bool progressive;         /* a renderer that can may deliver a rough pass first */
    bool interactive;         /* keep the last frame for inspect() and edit() */
    PailRequestStream *calls; /* set by the C binding; "-" reads these in place of `input_fd` */
    PailIntegratorKind integrator;
    int samples; /* paths for each pixel */
    bool has_bounces, has_seed;
    int bounces;
    uint32_t seed;
    float noise_threshold; /* of adaptive sampling; 0 gives each pixel all the samples */
    bool has_noise_threshold;
    bool unbiased; /* turns off all that the renderer approximates of its own accord */
    bool denoise;
    bool record_costs;                /* give each summary its `costs`; `record_overlays` does too */
    const PailCheckpoint *checkpoint; /* set by the host; or NULL */
} PailJob;

/* ---- Frames */

typedef struct {
    float zero, one, min, max, dither; /* `one` is 0 for floating-point output */
} PailQuantize;

typedef struct {
    const char *name;    /* the file to write */
    const char *type;    /* the driver: "file", "framebuffer", "zfile", ... */
    const int *channels; /* indices into the frame's channels */
    int channel_count;
    PailQuantize quantize;
    const PailParameter *parameters;
    int parameter_count;
    const char *file; /* where the scene asks for it */
    int line;
} PailDisplay;

typedef struct {
    size_t size;
    int number;
    int width, height;
    float pixel_aspect;
    PailRect crop; /* buckets cover exactly this */
    int bucket_count;
    int thread_count;
    /* "r", "g", "b" and "a" come first, with colour multiplied by alpha. Then "z" if a display asks for it or
     * the job is interactive, and shader outputs as "name", or "name.r" or "name.x" and so on. */
    const char *const *channel_names;
    int channel_count;
    const PailDisplay *displays; /* the first is the main one */
    int display_count;
    const char *const *driver_folders; /* the scene's display search path; ends with NULL; or NULL */
    bool depth_only;                   /* a pass whose displays hold nothing but z */
    float gamma;                       /* of the exposure that the pixels have had; 1 when linear */
    float near_clip, far_clip;
    float world_to_camera[16], world_to_screen[16]; /* points are rows; screen runs from -1 to 1, y upward */
    int x_samples, y_samples;
    float filter_width, filter_height;
} PailFrameInfo;

typedef enum {
    PAIL_STAGE_SPLIT,
    PAIL_STAGE_DICE,
    PAIL_STAGE_SHADE,
    PAIL_STAGE_SAMPLE,
    PAIL_STAGE_FILTER,
    PAIL_STAGE_TRACE,
    PAIL_STAGE_COUNT,
} PailStage;

/* `name` is a key in the statistics; "rays.count" nests. */
typedef struct {
    const char *name;
    double value;
} PailCounter;

/* Finished samples along the edge of one bucket, kept for the filters of its neighbours. */
typedef struct {
    int id;
    int bucket; /* that sampled it */
    PailArea area;
    int readers; /* buckets yet to read it; at 0 it is freed */
    size_t bytes;
} PailStrip;

/* One level of the occlusion tree as the bucket left it. Nodes start at the corner of `sampled`. */
typedef struct {
    int columns, rows;
    float node_width, node_height;
    const float *depths; /* farthest opaque depth; infinite where a sample is uncovered */
    int queries;         /* nodes of this level that queries looked at */
} PailOcclusionLevel;

typedef struct {
    size_t size;
    int index; /* from 0, in the order of work */
    PailRect rect;
    int thread;
    double start, end; /* seconds since the frame began */
    double stage_seconds[PAIL_STAGE_COUNT];
    const PailCounter *counters;
    int counter_count;
    bool rough; /* a preview: the bucket comes again, and displays do not get this one */
    PailArea sampled;
    const PailStrip *strips_taken;
    int strips_taken_count;
    const PailOcclusionLevel *occlusion_levels; /* from the root down */
    int occlusion_level_count;
    const PailArea *culled; /* bounds that the tree hid; at most a few dozen are kept */
    int culled_count;
} PailBucketRecord;

/* The time that a bucket took. Its stages may go beyond `start` and `end`: it is filtered when its neighbours
 * are done, and may have had rough rounds. */
static inline double pail_bucket_seconds(const PailBucketRecord *record)
{
    double stages = 0;
    for (int stage = 0; stage < PAIL_STAGE_COUNT; stage++)
        stages += record->stage_seconds[stage];
    return stages > record->end - record->start ? stages : record->end - record->start;
}

/* The first three are ways to divide the frame's time, and so overlap. The others are what keeps objects from
 * being culled, and have no time. */
typedef enum {
    PAIL_COST_LIGHT,
    PAIL_COST_OBJECT,
    PAIL_COST_SHADER,
    PAIL_COST_TRANSPARENCY,
    PAIL_COST_LOOSE_BOUND,
    PAIL_COST_KIND_COUNT,
} PailCostKind;

/* A bucket's part in a cost. Amounts compare within one kind. */
typedef struct {
    PailRect rect;
    float amount;
} PailCostPatch;

typedef struct {
    PailCostKind kind;
    const char *name;   /* "" for all the objects that are past the renderer's limit */
    const char *shader; /* of a light or an object; else NULL */
    double seconds;     /* summed over threads */
    const PailCounter *counters;
    int counter_count;
    /* What drives it, the likeliest first: "shading_rate", "parameters.samples" of its shader, and so on. */
    const PailCounter *settings;
    int setting_count;
    /* Where it lies in the picture, by one of these two. Only with `record_overlays`. */
    const uint32_t *tags;
    int tag_count;
    const PailCostPatch *patches;
    int patch_count;
} PailFrameCost;

typedef struct {
    const PailFrameCost *items; /* by kind, and then dearest first; the cheapest may be left out */
    int count;
    double seconds;       /* of the whole frame, had none of its work been kept from an earlier one */
    const uint32_t *tags; /* of what each pixel of the crop shows, or 0; NULL without `record_overlays` */
} PailFrameCosts;

typedef struct {
    size_t size;
    bool cancelled;
    double parse_seconds, render_seconds;
    double stage_seconds[PAIL_STAGE_COUNT]; /* summed over threads */
    const PailCounter *counters;
    int counter_count;
    const PailFrameCosts *costs; /* or NULL */
} PailFrameSummary;

/* A file that the renderer makes itself, for a request such as MakeTexture. */
typedef struct {
    const char *name; /* the file to write */
    const char *file; /* where the scene asks for it */
    int line;
} PailTextureTarget;

/* The bucket and strip callbacks come from worker threads, several at once; `diagnostic` and those about
 * files and variables from any thread; the rest from the thread that called render() or edit(). A renderer
 * may rely on every callback being set. */
typedef struct {
    size_t size;
    void (*diagnostic)(void *user, const PailDiagnostic *diagnostic);
    /* The picture depends on this file: a scene, archive, shader, include or texture. */
    void (*file_read)(void *user, const char *path);
    /* False skips the frame, and frame_end does not come. */
    bool (*frame_begin)(void *user, const PailFrameInfo *frame);
    void (*bucket_begin)(void *user, int index, PailRect rect, int thread);
    /* Rows of `record->rect` without gaps, with the frame's channels interleaved. */
    void (*bucket_done)(void *user, const PailBucketRecord *record, const float *pixels);
    void (*strip_changed)(void *user, const PailStrip *strip);
    /* The displays' files are complete when this returns, but for one that replaces a picture
     * of another program or that edits will follow: it takes its place when the job is over. */
    void (*frame_end)(void *user, const PailFrameSummary *summary);

    /* The rest pass from a renderer to libpail, which guards the user's files. */

    /* The scene names this file where it may be read later, as in a shader's argument. */
    void (*file_named)(void *user, const char *path);
    /* Returns the path at which to write the texture, or NULL after reporting why there is none. */
    const char *(*texture_begin)(void *user, const PailTextureTarget *target);
    /* Follows each texture_begin that gave a path, whose `target` lasts until then. */
    void (*texture_end)(void *user, bool made);

    /* These two are for whatever keeps work from one run to the next. */

    /* The picture depends on there being no file at `path`, as where a search has passed. */
    void (*file_missed)(void *user, const char *path);
    /* The picture depends on this environment variable. */
    void (*variable_read)(void *user, const char *name);
} PailObserver;

/* ---- Inspection */

typedef struct {
    float depth;
    float color[3], opacity[3];
    const char *object, *shader;
} PailHitDetail;

typedef struct {
    float x, y;
    float time, lens_u, lens_v;
    float color[4];
    const PailHitDetail *hits; /* front to back, as far as the first opaque one */
    int hit_count;
} PailSampleDetail;

/* A visible micropolygon at shutter open. A triangle repeats its last corner. */
typedef struct {
    float x[4], y[4];
} PailMicropolygon;

typedef struct {
    const char *object, *shader;
    double seconds;
} PailCost;

typedef struct {
    PailRect rect;
    const PailSampleDetail *samples; /* all that lie within `rect` */
    int sample_count;
    const PailMicropolygon *micropolygons;
    int micropolygon_count;
    const PailCost *costs; /* dearest first */
    int cost_count;
} PailInspection;

/* How a path leaves a vertex. */
typedef enum {
    PAIL_BOUNCE_NONE,
    PAIL_BOUNCE_DIFFUSE,
    PAIL_BOUNCE_GLOSSY,
    PAIL_BOUNCE_MIRROR,
    PAIL_BOUNCE_TRANSMISSION,
    PAIL_BOUNCE_PASS, /* straight on, through what is not opaque */
    PAIL_BOUNCE_VOLUME,
    PAIL_BOUNCE_SUBSURFACE,
} PailBounceKind;

/* Places are in world space, and one at infinity is some way along its ray. The three kinds of light are what
 * reaches the start of the path, and over all its vertices they sum to its colour. */
typedef struct {
    const char *object, *shader; /* NULL where the ray leaves the scene */
    float position[3];
    float throughput[3];   /* of the ray that came */
    const char *light_met; /* the brightest light that this ray passed, or NULL */
    float met[3];
    float emitted[3];          /* all that the surface gave without a further ray */
    const char *light_sampled; /* or NULL */
    float light_position[3];
    bool blocked;
    float sampled[3];
    PailBounceKind bounce;
} PailVertexDetail;

typedef struct {
    int sample; /* among the pixel's; -1 for a path that starts on a shaded grid */
    float color[3];
    const PailVertexDetail *vertices;
    int vertex_count;
} PailPathDetail;

typedef struct {
    const char *object, *shader;
    float shading_rate;
} PailSurfaceDetail;

typedef struct {
    int x, y;
    const PailSurfaceDetail *surfaces; /* that its samples see */
    int surface_count;
    const PailPathDetail *paths; /* brightest first; the dimmest may be left out */
    int path_count;
    int traced_count;      /* with those */
    float traced_color[3]; /* the sum of them all */
} PailPixelDetail;

/* ---- Lights */

typedef struct {
    const char *handle; /* a number or a name, as the scene gives it */
    bool handle_is_number;
    const char *name; /* Attribute "identifier", or else the handle */
    const char *shader;
    const PailParameter *parameters; /* every input of the shader; points are in the light's own space */
    int parameter_count;
    float light_to_world[16];
    float placement[16]; /* the part of that which an edit gave; the identity if none did */
    bool traced_shadows;
    bool uses_shadow_map;
    bool muted;
    bool has_source; /* it shines from a place or a direction, unlike ambient light or a sky */
    bool distant;    /* only from a direction */
} PailLightInfo;

/* ---- The shot and its objects */

/* The camera and the quality, as the requests of the same names have left them. */
typedef struct {
    size_t size;
    int width, height;
    float pixel_aspect;
    float world_to_camera[16];
    bool perspective;
    float field_of_view;    /* degrees */
    float screen_window[4]; /* left, right, bottom, top */
    float near_clip, far_clip;
    float f_stop, focal_length, focal_distance; /* the f-stop is 0 for a pinhole */
    int x_samples, y_samples;                   /* of REYES */
    int path_samples;
    bool casts_camera_rays; /* Hider "raytrace", which takes only the path samples */
    bool bounces_diffuse, denoise;
} PailShotInfo;

typedef struct {
    const char *name;
    const PailParameter *defaults; /* of every input that has a constant one */
    int default_count;
} PailShaderInfo;

/* What an edit reaches by one name. Its look is that of its first primitive. Objects share the arrays that
 * they have in common. */
typedef struct {
    size_t size;
    const char *name;
    const char *assembly;        /* the name of the object that it is a part of, or NULL */
    float lowest[3], highest[3]; /* of its bound in the world, before any edit has moved it */
    float placement[16];         /* by which one has; the identity if none did */
    bool hidden;
    const PailShaderInfo *surface; /* NULL if it has only parts with names of their own */
    const PailParameter *arguments;
    int argument_count;
    float color[3], opacity[3];
    const char *const *unlinked_lights; /* the handles of those that do not shine on it */
    int unlinked_light_count;
    const PailShaderInfo *medium; /* its Interior, if that calls medium(); or NULL */
    const PailParameter *medium_arguments;
    int medium_argument_count;
} PailObjectInfo;

/* A ray in world space. */
typedef struct {
    float origin[3], direction[3]; /* the direction has unit length */
    float length;
    bool is_shadow; /* it meets what casts opaque shadows; else what the camera sees */
} PailProbeRay;

/* Told of each ray that meets something. */
typedef void (*PailProbeHit)(void *user, int ray, float distance, const PailObjectInfo *object);

/* ---- Changes to a scene */

/* Names a record of one scene, and is never used again. 0 names nothing. */
typedef uint64_t PailHandle;

typedef enum {
    PAIL_RECORD_SHAPE,
    PAIL_RECORD_MATERIAL,
    PAIL_RECORD_INSTANCE,
    PAIL_RECORD_LIGHT,
    PAIL_RECORD_CAMERA,
    PAIL_RECORD_OPTIONS,
    PAIL_RECORD_OVERRIDE, /* only edits make these */
} PailRecordKind;

/* One call of scene.h. */
typedef struct {
    enum { PAIL_SCENE_ADD, PAIL_SCENE_SET, PAIL_SCENE_REMOVE } action;
    PailRecordKind kind;
    PailHandle handle;      /* the renderer fills it in for a record that it adds */
    const void *definition; /* the kind's: a PailShapeDef and so on */
} PailSceneChange;

/* ---- The plugin */

enum {
    PAIL_FEATURE_OVERLAP = 1 << 0,   /* `sampled` and strips */
    PAIL_FEATURE_OCCLUSION = 1 << 1, /* `occlusion_levels` and `culled` */
    PAIL_FEATURE_RAYS = 1 << 2,      /* the counters "rays.*" */
};

typedef struct PailSession PailSession;

/* Only cancel() and probe() may be called while another function of the same session runs. */
typedef struct {
    uint32_t abi_version;
    size_t size;
    const char *name;
    const char *description;
    const char *const *extensions; /* ".rib"; ends with NULL */
    uint32_t features;

    PailSession *(*open)(const PailJob *job, const PailObserver *observer, void *user);
    /* Reads the files and renders each frame. Faults are diagnostics. */
    void (*render)(PailSession *session);
    /* From any thread: makes the running call, and any that starts before resume(), return soon. */
    void (*cancel)(PailSession *session);
    void (*resume)(PailSession *session);
    void (*close)(PailSession *session);

    /* The rest may be NULL. They work on the last frame of an interactive job, and what they return is
     * valid until the session's next call. */

    /* Renders `rect` again, to the same bits, and keeps every detail. NULL if there is no frame. */
    const PailInspection *(*inspect)(PailSession *session, PailRect rect);
    const PailLightInfo *(*list_lights)(PailSession *session, int *count);
    /* Applies the EditBegin blocks in `text`, read from the file `name`, and delivers the frame again
     * after each. A draft is quick and its buckets are rough; empty text then delivers the final ones. */
    void (*edit)(PailSession *session, const char *name, const char *text, bool draft);
    /* Puts the blocks in `text` in place of all edits so far, keeping whatever they leave valid, and
     * reports the faults in `name` afresh. Delivers nothing; edit() with empty text does. */
    void (*revise)(PailSession *session, const char *name, const char *text);
    /* Changes the scene of that frame, or an empty one before render(), beneath its edits.
     * Returns NULL, or why the scene stays as it was. Delivers nothing; edit() with empty text does. */
    const char *(*change)(PailSession *session, PailSceneChange *change);
    /* Renders one pixel again, to the same bits, and keeps its paths. NULL if there is no such pixel. */
    const PailPixelDetail *(*inspect_pixel)(PailSession *session, int x, int y);
    /* NULL if there is no frame. */
    const PailShotInfo *(*describe_shot)(PailSession *session);
    /* In the scene's order, less what procedurals make. */
    const PailObjectInfo *const *(*list_objects)(PailSession *session, int *count);
    /* From any thread, also while a picture is being rendered: finds what each ray meets first, within
     * procedurals too. False if there is no frame, or the session is cancelled. */
    bool (*probe)(PailSession *session, const PailProbeRay *rays, int count, PailProbeHit hit, void *user);
} PailRenderer;
