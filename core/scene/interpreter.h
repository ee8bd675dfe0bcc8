/* Carries out requests. Private to this folder, where each family of requests has a file and a table of
 * rules. A job has one interpreter, and each expansion of a procedural and each edit has its own. */
#pragma once

#include "rib/parser.h"
#include "scene/library.h"
#include "scene/maxima.h"
#include "scene/search.h"
#include "scene/state.h"

/* What all the interpreters of a job share. */
struct PailSceneReader {
    const PailJob *job;
    PailSceneSink sink;
    PailFiles *files;
    PailShaderLibrary *shaders;
    GHashTable *rules;
    PailNames standard_names;
    PailStore *store;
    GMutex lock;
    GHashTable *told; /* warnings that come once */
    GMutex program_lock;
    GHashTable *programs; /* of RunProgram, by command */
};

typedef enum {
    PAIL_BLOCK_ATTRIBUTE,
    PAIL_BLOCK_TRANSFORM,
    PAIL_BLOCK_SOLID,
    PAIL_BLOCK_OBJECT,
    PAIL_BLOCK_INSTANCE, /* around the requests of an object or a procedural; they cannot close it */
    PAIL_BLOCK_WORLD,
    PAIL_BLOCK_FRAME,
} PailBlockKind;

typedef struct {
    PailBlockKind kind;
    PailLocation where;
    PailState state;
} PailBlock;

/* What a frame or world block gives back at its end. */
typedef struct {
    PailStore *store;
    PailSettings settings;
    PailNames names;
    int light_count;
} PailScope;

typedef struct {
    bool open;
    PailLocation where;
    int time_count;
    float times[PAIL_MAX_MOTION_TIMES];
    int key_count, shape_count, other_count;
    bool absolute; /* the keys replace the transformation */
    PailMotionKey *keys;
    const PailShape *shapes[PAIL_MAX_MOTION_TIMES];
    PailLocation shape_where;
} PailMotionBlock;

/* What a light's handle names. */
typedef struct {
    int index; /* among the frame's; -1 if its shader is missing or it is local */
    const PailLight *local;
    int uses; /* of this handle so far */
} PailLightHandle;

/* A primitive's number leaves so many low bits for those that a procedural makes. */
enum { PAIL_PROCEDURAL_NUMBER_BITS = 36 };

/* A second reading of the scene, for one of its worlds from another viewpoint. */
typedef struct {
    int ordinal;
    PailMatrix world_to_camera;
    PailWorld *result; /* with a reference */
} PailRereading;

typedef struct PailObject PailObject;
typedef struct PailArchive PailArchive;

typedef struct {
    PailSceneReader *reader;
    const char *request; /* the one being carried out */
    PailLocation where;
    PailStore *replaying; /* the innermost inline archive being read, or NULL */
    bool stopped;
    bool stop_at_error;
    bool ignores_cancel;
    PailRereading *rereading; /* or NULL */

    PailState state;
    PailSettings settings;
    PailNames names;
    GHashTable *inline_declarations;
    PailTransform origin; /* what Identity sets */
    GArray *blocks;
    PailScope frame_scope, world_scope;
    PailStore *store;     /* for attributes and options */
    PailStore *geometry;  /* the same, except in a procedural */
    PailStore *job_store; /* for declarations */

    bool in_frame, skipping_frame;
    int frame_number;
    int world_count, loose_world_count, product_count;
    const char *scene_name;
    PailWorld *world; /* the open one, or NULL */
    GPtrArray *primitives;
    uint64_t first_number;
    GArray *lights;
    GHashTable *light_sets;
    GArray *times;

    PailMotionBlock motion;
    GPtrArray *solids;      /* the open ones, each after its finished children so far */
    const PailSolid *solid; /* the innermost of them */
    int solid_depth, misplaced_solids;
    PailObject *object;   /* being defined */
    PailArchive *archive; /* being defined */
    GHashTable *archives; /* owns the inline ones */
    int archive_depth, archive_reads;
    GArray *conditions;
    const PailProcedural *procedural; /* being expanded */
    PailNames *names_at_end;          /* for the procedurals in this world or expansion, or NULL */
} PailInterpreter;

/* A request's arguments, sorted by its rule's signature. */
typedef struct {
    const PailRequest *request;
    float numbers[PAIL_MAX_COLOR_SAMPLES];
    int number_count;
    const char *strings[8];
    int string_count;
    const PailArgument *arrays[10];
    int array_count;
    const PailArgument *parameters; /* pairs of a name and a value */
    int parameter_count;
    char handle[G_ASCII_DTOSTR_BUF_SIZE];
    bool handle_is_number;
} PailCall;

typedef enum {
    PAIL_RULE_OPTION = 1 << 0,    /* only outside a world */
    PAIL_RULE_GEOMETRY = 1 << 1,  /* only in a world or an object */
    PAIL_RULE_RECORDED = 1 << 2,  /* in an object, it waits for each instance */
    PAIL_RULE_SHAPING = 1 << 3,   /* but it runs now too, since the object's shapes depend on it */
    PAIL_RULE_MOVES = 1 << 4,     /* may stand in a motion block */
    PAIL_RULE_ALWAYS = 1 << 5,    /* runs in a frame that is skipped */
    PAIL_RULE_CONDITION = 1 << 6, /* runs where a condition is false */
    PAIL_RULE_SHAPE = PAIL_RULE_GEOMETRY | PAIL_RULE_MOVES,
} PailRuleFlags;

/* In a signature, a count stands for so many numbers, with or without brackets, and
 *   s  a string          h  a handle: a number or a string     c  a colour
 *   N  array of numbers  S  array of strings                   a  any one argument
 *   p  a parameter list  |  the rest may be left out           *  anything, unread */
typedef struct {
    const char *name;
    const char *signature;
    void (*run)(PailInterpreter *in, const PailCall *call);
    PailRuleFlags flags;
} PailRule;

/* Each ends with an empty rule. */
extern const PailRule pail_archive_rules[], pail_attribute_rules[], pail_block_rules[], pail_camera_rules[],
    pail_condition_rules[], pail_declaration_rules[], pail_display_rules[], pail_foreign_rules[],
    pail_make_rules[], pail_mesh_rules[], pail_motion_rules[], pail_object_rules[], pail_option_rules[],
    pail_procedural_rules[], pail_resource_rules[], pail_shader_rules[], pail_solid_rules[],
    pail_surface_rules[], pail_transform_rules[], pail_world_rules[];

/* ---- reader.c */

/* `rereading` is NULL the first time. */
void pail_scene_read(PailSceneReader *reader, PailRereading *rereading);
bool pail_reader_is_cancelled(const PailSceneReader *reader);

/* ---- interpreter.c */

void pail_interpreter_init(PailInterpreter *in, PailSceneReader *reader, PailStore *store);
void pail_interpreter_clear(PailInterpreter *in);
GHashTable *pail_rules_new(void);

void pail_interpret(PailInterpreter *in, const PailRequest *request);
void pail_interpret_all(PailInterpreter *in, PailRibParser *parser);
PailRibParser *pail_interpreter_parser(PailInterpreter *in, PailRibSource source, const char *name,
                                       bool reads_answers);

/* Messages at the current request, which they name. An error returns false; a refusal also ends the
 * reading, with no picture. */
bool pail_request_error(PailInterpreter *in, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool pail_request_refuse(PailInterpreter *in, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pail_request_warning(PailInterpreter *in, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pail_request_warning_once(PailInterpreter *in, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The index of `word` in a list that ends with NULL, or -1. */
int pail_word_index(const char *const *words, const char *word);

/* The same, with an error that gives the choices. */
int pail_request_choice(PailInterpreter *in, const char *const *words, const char *word);

/* False, with an error that names the flag, unless the job may run programs. */
bool pail_request_may_run(PailInterpreter *in, const char *what);

/* ---- signature.c */

bool pail_call_bind(PailInterpreter *in, const char *signature, PailCall *call);

/* ---- blocks.c, world.c and solids.c */

bool pail_block_push(PailInterpreter *in, PailBlockKind kind);

/* Ends the innermost block of this kind, and any left open inside it. */
bool pail_block_pop(PailInterpreter *in, PailBlockKind kind);

void pail_world_end(PailInterpreter *in);
void pail_frame_end(PailInterpreter *in);
void pail_solid_end(PailInterpreter *in);

/* The solid that a primitive here bounds, or NULL. */
const PailSolid *pail_solid_for_primitive(PailInterpreter *in);

/* Closes what the input left open. */
void pail_interpreter_finish(PailInterpreter *in);

/* Fills `names_at_end`, if a procedural asked for it. */
void pail_interpreter_keep_names(PailInterpreter *in);

/* ---- camera.c, options.c and displays.c */

PailSettings pail_settings_default(PailFiles *files);

/* These complete the open world's frame from the settings and the job. */
void pail_displays_resolve(PailInterpreter *in, PailOptions *options);
void pail_camera_resolve(PailInterpreter *in, PailFrame *frame);

/* Where to write the output that the scene calls `name`, to be freed. */
char *pail_request_output(PailInterpreter *in, const char *name);

/* ---- transforms.c and motion_blocks.c */

PailMatrix pail_to_camera_at(const PailInterpreter *in, const PailTransform *transform, float time);

/* The current transformation at shutter open. */
PailMatrix pail_current_to_camera(const PailInterpreter *in);

/* A standard or named coordinate system. False if there is none. */
bool pail_find_space(const PailInterpreter *in, const char *name, PailTransform *transform);

void pail_motion_add_key(PailInterpreter *in, const PailMotionKey *key, bool absolute);
void pail_motion_add_shape(PailInterpreter *in, const PailShape *shape);
void pail_motion_end(PailInterpreter *in);

/* ---- attributes.c and shaders.c */

PailState pail_state_default(void);

/* The attributes, to be changed. */
static inline PailAttributes *pail_change_attributes(PailInterpreter *in)
{
    in->state.kept = NULL;
    in->state.revision++;
    return &in->state.attributes;
}

/* The shader that the call's first string names, with the call's parameters. NULL for "null", or after
 * an error. */
const PailShaderInstance *pail_shader_instance_new(PailInterpreter *in, const PailCall *call,
                                                   PailShaderKind kind);

/* `name` is interned. NULL if there is none. */
const PailValue *pail_shader_find_parameter(const PailShader *shader, const char *name);

/* The call's parameters as arguments of the instance's shader. */
PailValues pail_shader_arguments(PailInterpreter *in, const PailCall *call,
                                 const PailShaderInstance *instance);

/* ---- primitives.c and topology.c */

void pail_camera_set_poses(PailInterpreter *in, PailCamera *camera);
bool pail_shapes_match(const PailShape *a, const PailShape *b);

/* Makes a primitive of the shape, or gives it to the open object or motion block. */
void pail_add_shape(PailInterpreter *in, const PailShape *shape);

/* One shape for each time. */
void pail_add_primitive(PailInterpreter *in, const PailShape *const *shapes, const float *times, int count);

/* False when the level of detail hides all that comes here. */
bool pail_detail_is_seen(const PailInterpreter *in);

/* ---- objects.c, archives.c, conditions.c and programs.c */

void pail_object_record_request(PailInterpreter *in, const PailRequest *request);
void pail_object_record_shape(PailInterpreter *in, const PailShape *shape);
void pail_object_end(PailInterpreter *in);

void pail_archive_record(PailInterpreter *in, const PailRequest *request);
void pail_archive_abandon(PailInterpreter *in);

/* Makes the inline archives last as long as the geometry, for its procedurals. */
void pail_archives_hold(PailInterpreter *in);
void pail_read_archive(PailInterpreter *in, const char *name);

/* Reads the file at `path`, which messages call `name`. */
void pail_read_file(PailInterpreter *in, const char *path, const char *name);

/* False inside a branch that is not taken. */
bool pail_conditions_hold(const PailInterpreter *in);
void pail_conditions_finish(PailInterpreter *in);

/* False, with an error, if the expression is faulty. */
bool pail_evaluate(PailInterpreter *in, const char *expression, bool *truth);

void pail_run_program(PailInterpreter *in, const char *command, const char *data, float detail);
void pail_run_module(PailInterpreter *in, const char *name, const char *data, float detail);
void pail_run_command(PailInterpreter *in, const char *command);
void pail_child_program_free(void *data);
