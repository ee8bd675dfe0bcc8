/* Carries out requests: it holds the graphics state, decides which handler runs when, and puts the results
 * into a world. A job has one interpreter, and each expansion of a procedural and each edit has its own.
 * Only the requests that steer it see this header; the others get a PailCall. */
#pragma once

#include "ri/conditions.h"
#include "ri/lights.h"
#include "ri/media_scan.h"
#include "ri/motion_block.h"
#include "ri/solids.h"
#include "rib/parser.h"

typedef enum {
    PAIL_BLOCK_ATTRIBUTE,
    PAIL_BLOCK_TRANSFORM,
    PAIL_BLOCK_SOLID,
    PAIL_BLOCK_OBJECT,
    PAIL_BLOCK_INSTANCE, /* around the requests of an object, a procedural or an edit; they cannot close it */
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
    PailStore *store; /* NULL unless the block is open */
    PailSettings settings;
    PailNames names;
    int light_count;
} PailScope;

typedef struct {
    const char *scene_name;
    PailScope frame, world;
    PailLocation world_begin;
    int loose_world_count; /* of those outside any frame */
    bool skipping;
} PailFrameBlocks;

typedef struct PailObject PailObject;
typedef struct PailArchive PailArchive;

typedef struct {
    PailArchive *open;    /* being defined */
    GHashTable *stores;   /* of the inline ones */
    PailStore *replaying; /* the innermost inline one being read, or NULL */
    int depth, reads;
} PailArchives;

struct PailInterpreter {
    PailSceneReader *reader;
    PailReporter reporter;
    bool ignores_cancel;
    int nesting; /* how many procedurals and edits it is inside */

    PailState state;
    PailSettings settings;
    PailDictionary dictionary;
    PailStore *store, *geometry; /* as in a call */

    GArray *blocks;
    PailFrameBlocks frames;
    PailArchives archives;
    PailMediaScan media_scan;
    PailConditions conditions;
    PailLightList lights;
    PailMotionBlock motion;
    PailSolidStack solids;
    PailObject *object; /* being defined */

    PailWorld *world;               /* the open one, or NULL */
    const PailCamera *final_camera; /* if no other will look at it, so that unseen levels of detail can go */
    PailFinalState *final_state;    /* to be filled at its end, or NULL */
    int *overflowed;                /* see PailFinalState */
};

/* ---- interpreter.c */

GHashTable *pail_rules_new(void);

void pail_interpreter_init(PailInterpreter *in, PailSceneReader *reader, PailStore *store);
void pail_interpreter_clear(PailInterpreter *in);

/* Goes on from `final_state`, which must outlive all that it makes. */
void pail_interpreter_resume(PailInterpreter *in, const PailFinalState *final_state);

/* It is filled by pail_interpreter_keep_final_state(). */
const PailFinalState *pail_interpreter_final_state(PailInterpreter *in);
void pail_interpreter_keep_final_state(PailInterpreter *in);

/* With no arguments bound yet. */
PailCall pail_interpreter_call(PailInterpreter *in, const PailRequest *request);

void pail_interpret(PailInterpreter *in, const PailRequest *request);
void pail_interpret_all(PailInterpreter *in, PailRibParser *parser);

/* A call of the C binding, which may carry RIB text. */
void pail_interpret_call(PailInterpreter *in, const PailRequest *request);

PailRibParser *pail_interpreter_parser(PailInterpreter *in, PailRibSource source, const char *name,
                                       bool reads_answers);

/* ---- blocks.c and frames.c */

bool pail_block_push(PailInterpreter *in, PailBlockKind kind);

/* Ends the innermost block of this kind, and any left open inside it. */
bool pail_block_pop(PailInterpreter *in, PailBlockKind kind);

void pail_world_block_end(PailInterpreter *in);
void pail_frame_block_end(PailInterpreter *in);

/* Closes what the input left open. */
void pail_interpreter_finish(PailInterpreter *in);

/* ---- instances.c */

/* Sets the state's `kept`. */
void pail_interpreter_keep_material(PailInterpreter *in);

/* Makes an instance of the shape, or gives it to the open object or motion block. */
void pail_interpreter_add_shape(PailInterpreter *in, const PailShape *shape);
void pail_interpreter_add_instance(PailInterpreter *in, PailShapeKeys keys);

/* Before the requests of an archive, an object or a solid. The caller restores the state's assembly after
 * them. */
void pail_interpreter_begin_assembly(PailInterpreter *in);

/* ---- objects.c, archives.c and programs.c */

void pail_object_record_request(PailInterpreter *in, const PailRequest *request);
void pail_object_record_shape(PailInterpreter *in, const PailShape *shape);
void pail_object_end(PailInterpreter *in);

void pail_archive_record(PailInterpreter *in, const PailRequest *request);
void pail_archive_abandon(PailInterpreter *in);
void pail_read_archive(PailInterpreter *in, const char *name);

/* Its PailRequests, or NULL if none has that name. */
const GArray *pail_inline_archive_requests(const PailInterpreter *in, const char *name);

/* Reads the file at `path`, which messages call `name`. */
void pail_read_file(PailInterpreter *in, const char *path, const char *name);

void pail_run_program(PailInterpreter *in, const char *command, const char *data, float detail);
void pail_run_module(PailInterpreter *in, const char *name, const char *data, float detail);
void pail_child_program_free(void *data);
