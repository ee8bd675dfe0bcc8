/* One request on its way to its handler, and the rules that say which handler that is. A handler may read the
 * whole graphics state through its call, and can change only the part that its kind is given. */
#pragma once

#include "ri/reader.h"
#include "ri/state.h"
#include "rib/request.h"

/* ---- Messages */

typedef struct {
    PailSceneReader *reader;
    const char *request; /* the one being carried out, which messages name; or NULL */
    PailLocation where;
    int error_count;
    bool stop_at_error;
    bool stopped;
} PailReporter;

/* An error returns false. A refusal also ends the reading, with no picture. */
bool pail_reporter_error(PailReporter *reporter, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool pail_reporter_refuse(PailReporter *reporter, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pail_reporter_warning(PailReporter *reporter, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pail_reporter_warning_once(PailReporter *reporter, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define pail_call_error(call, ...) pail_reporter_error((call)->reporter, __VA_ARGS__)
#define pail_call_refuse(call, ...) pail_reporter_refuse((call)->reporter, __VA_ARGS__)
#define pail_call_warning(call, ...) pail_reporter_warning((call)->reporter, __VA_ARGS__)
#define pail_call_warning_once(call, ...) pail_reporter_warning_once((call)->reporter, __VA_ARGS__)

/* ---- Calls */

/* What a scene has declared and named. */
typedef struct {
    PailNames names;
    GHashTable *inline_declarations; /* or NULL */
    PailStore *store;                /* of the declarations */
} PailDictionary;

typedef struct {
    PailSceneReader *reader;
    PailReporter *reporter;
    PailDictionary *dictionary;
    const PailSettings *settings;
    const PailState *state;
    PailStore *store;    /* for attributes and options */
    PailStore *geometry; /* the same, except in a procedural */
    PailStore *archive;  /* holds the request's arrays, if it is of an inline archive; or NULL */

    /* The request's arguments, sorted by its rule's signature. */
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

/* Sorts the arguments. In a signature, a count stands for so many numbers, with or without brackets, and
 *   s  a string          h  a handle: a number or a string     c  a colour
 *   N  array of numbers  S  array of strings                   a  any one argument
 *   p  a parameter list  |  the rest may be left out           *  anything, unread */
bool pail_call_bind(PailCall *call, const char *signature);

/* The index of `word` in a list that ends with NULL, or -1. */
int pail_word_index(const char *const *words, const char *word);

/* The same, with an error that gives the choices. */
int pail_call_choice(const PailCall *call, const char *const *words, const char *word);

/* False, with an error that names the flag, unless the job may run programs. */
bool pail_call_may_run(const PailCall *call, const char *what);

/* Where to write the output that the scene calls `name`, to be freed. */
char *pail_call_output(const PailCall *call, const char *name);

/* ---- Rules */

typedef enum {
    PAIL_RULE_OPTION = 1 << 0,    /* only outside a world */
    PAIL_RULE_GEOMETRY = 1 << 1,  /* only in a world or an object */
    PAIL_RULE_RECORDED = 1 << 2,  /* in an object, it waits for each instance */
    PAIL_RULE_SHAPING = 1 << 3,   /* but it runs now too, since the object's shapes depend on it */
    PAIL_RULE_MOVES = 1 << 4,     /* may stand in a motion block */
    PAIL_RULE_ALWAYS = 1 << 5,    /* runs in a frame that is skipped */
    PAIL_RULE_CONDITION = 1 << 6, /* runs where a condition is false */
    PAIL_RULE_OUTERMOST = 1 << 7, /* comes too late in a procedural or an edit */
    PAIL_RULE_ABSOLUTE = 1 << 8,  /* its transformation replaces the current one */
    PAIL_RULE_SHAPE = PAIL_RULE_GEOMETRY | PAIL_RULE_MOVES,
} PailRuleFlags;

typedef struct PailInterpreter PailInterpreter;

/* Its handlers, mostly only one, run in this order. */
typedef struct {
    const char *name;
    const char *signature;
    PailRuleFlags flags;
    void (*act)(const PailCall *call);
    void (*option)(PailSettings *settings, const PailCall *call);
    void (*attribute)(PailState *state, const PailCall *call);
    bool (*transform)(PailMotionKey *key, const PailCall *call); /* false after an error */
    const PailShape *(*shape)(const PailCall *call);             /* NULL if there is nothing to draw */
    void (*control)(PailInterpreter *in, const PailCall *call);  /* changes which requests run, or where */
} PailRule;

/* Each ends with an empty rule. */
extern const PailRule pail_archive_rules[], pail_attribute_rules[], pail_block_rules[], pail_camera_rules[],
    pail_declaration_rules[], pail_display_rules[], pail_foreign_rules[], pail_frame_rules[],
    pail_instance_rules[], pail_make_rules[], pail_mesh_rules[], pail_object_rules[], pail_option_rules[],
    pail_procedural_rules[], pail_program_rules[], pail_resource_rules[], pail_shader_rules[],
    pail_surface_rules[], pail_transform_rules[];
