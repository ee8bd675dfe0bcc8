/* The retained scene: tables of records in world space, each with a handle and a version.
 *
 *   instance ──┬── shape keys ── shapes        options ── camera
 *              └── material ──── shaders       lights     overrides
 *
 * A record never changes: a change puts another in its slot. So a copy of a world costs a few reference
 * counts, and a table is copied only when it is next written to. A frame (frame.h) keeps such a copy, and
 * one thread at a time changes the original. */
#pragma once

#include "scene/camera.h"
#include "scene/options.h"
#include "scene/shape.h"
#include "scene/store.h"

/* ---- Records */

/* A shape at each of some ascending times. All have one topology. */
typedef struct {
    const PailShape *const *shapes;
    const float *times;
    int count;
} PailShapeKeys;

/* Attributes that instances share. Each instance brings its own name, lights and visibility. */
typedef PailAttributes PailMaterial;

/* A node of a tree of solids. */
typedef struct PailSolid {
    enum { PAIL_SOLID_PRIMITIVE, PAIL_SOLID_UNION, PAIL_SOLID_INTERSECTION, PAIL_SOLID_DIFFERENCE } operation;
    const struct PailSolid *parent;
    const struct PailSolid *const *children;
    int child_count;
} PailSolid;

/* Which side of a surface is its outside. */
typedef struct {
    bool inside_out;     /* opposite to the handedness of its transformation, */
    PailAnchor measured; /* or the other way round if this space is a mirror image of the camera's */
} PailOrientation;

/* The name of a whole whose parts may have names of their own, such as one copy of an archive, or a solid. */
typedef struct PailAssembly {
    const struct PailAssembly *outer;
    const char *name;
    PailTransform transform;
    bool in_solid; /* it is an operand of one, or a part of an operand */
} PailAssembly;

typedef struct {
    PailHandle shape, material;
    PailTransform transform;
    const char *name;             /* or ""; not interned */
    const PailAssembly *assembly; /* the innermost, or NULL */
    const PailLightSet *lights;
    PailSeenBy seen_by;
    const char *groups; /* as in PailAttributes */
    PailOrientation orientation;
    const PailTransform *displacement_space; /* of the material's bound; NULL for object space */
    const PailDetail *detail;                /* or NULL */
    const PailSolid *solid;                  /* the "primitive" solid that it bounds, or NULL */
    PailLocation where;
} PailInstance;

/* The material, with what the instance brings. */
PailAttributes pail_instance_attributes(const PailInstance *instance, const PailMaterial *material);

/* The innermost of its assemblies with this name, or NULL. */
const PailAssembly *pail_instance_assembly(const PailInstance *instance, const char *name);

typedef struct {
    int light; /* its index */
    bool everywhere, on;
} PailLightLink;

/* What an override does to attributes. Each is NULL where it does nothing. */
typedef struct {
    const PailShaderInstance *surface, *displacement, *medium; /* another shader, or more arguments for it */
    const float *color, *opacity;
    const PailLightLink *links;
    int link_count;
} PailAttributeChanges;

void pail_attribute_changes_apply(const PailAttributeChanges *changes, PailAttributes *attributes,
                                  PailArena *arena);

/* Copies into `arena` all that an override may have put into them. */
void pail_attributes_detach(PailAttributes *attributes, PailArena *arena);

/* Changes to all the instances of one name, or in an assembly of that name. Those that procedurals have yet
 * to make get them too. */
typedef struct {
    const char *name;             /* interned */
    PailAttributeChanges changes; /* only its links reach the named parts of an assembly */
    const PailMatrix *placement;  /* applies last */
    bool moves_contents; /* of procedurals, whose bounds must then grow: nothing outside them has the name */
    bool hidden;
    int removed; /* those among the world's first so many instances, or made by them, are gone */
} PailOverride;

bool pail_override_only_removes(const PailOverride *override);

typedef struct {
    const char *name;
    PailTransform transform;
} PailCoordinateSystem;

/* A world has exactly one of these. */
typedef struct {
    int frame_number;
    PailLocation where;
    PailOptions options;
    PailHandle camera;
    float shading_rate; /* in place of every material's, unless it is 0 */
    const PailCoordinateSystem *coordinate_systems;
    int coordinate_system_count;
} PailWorldOptions;

/* ---- Tables */

enum { PAIL_RECORD_KIND_COUNT = PAIL_RECORD_OVERRIDE + 1 };

typedef struct {
    /* By its kind, a PailShapeKeys, PailMaterial, PailInstance, PailLight, PailCameraSettings,
     * PailWorldOptions or PailOverride. NULL once it is removed. */
    const void *data;
    PailStore *store; /* holds the data, and all that it points to; in a slot, NULL for the world's own */
    /* Equal versions promise equal data. Give 0 for a version that has never been used. */
    uint64_t version;
} PailRecord;

typedef struct PailRecordTable PailRecordTable;
typedef struct PailWorldTrial PailWorldTrial;

typedef struct {
    const PailJob *job;
    PailDiagnostics *diagnostics;
    PailStore *store; /* records in it need no reference of their own */
    uint32_t tag;     /* in all its handles, and those of its copies */
    PailRecordTable *tables[PAIL_RECORD_KIND_COUNT];
    PailWorldTrial *trial; /* or NULL */
} PailWorld;

PailWorld *pail_world_new(const PailJob *job, PailDiagnostics *diagnostics, PailStore *store);
PailWorld *pail_world_copy(const PailWorld *world);
void pail_world_free(PailWorld *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailWorld, pail_world_free)

/* Slots stay in the order of their making, and none is used twice. */
PailHandle pail_world_add(PailWorld *world, PailRecordKind kind, PailRecord record);
void pail_world_set(PailWorld *world, PailHandle handle, PailRecord record);
void pail_world_remove(PailWorld *world, PailHandle handle);

/* The changes between these two can be taken back, at a cost that follows their number and not the world's
 * size. */
void pail_world_begin_trial(PailWorld *world);
void pail_world_end_trial(PailWorld *world, bool keep);

/* With those whose records are removed. */
int pail_world_slot_count(const PailWorld *world, PailRecordKind kind);
const PailRecord *pail_world_slot(const PailWorld *world, PailRecordKind kind, int index);

/* Equal for tables whose records have the same versions. */
uint64_t pail_world_table_version(const PailWorld *world, PailRecordKind kind);

/* The same of its first `count` slots, in time that follows the number of the others. */
uint64_t pail_world_prefix_version(const PailWorld *world, PailRecordKind kind, int count);

static inline bool pail_worlds_share_table(const PailWorld *a, const PailWorld *b, PailRecordKind kind)
{
    return pail_world_table_version(a, kind) == pail_world_table_version(b, kind);
}

bool pail_worlds_equal(const PailWorld *a, const PailWorld *b);

/* ---- Handles */

enum { PAIL_HANDLE_INDEX_BITS = 28 };

static inline PailHandle pail_world_handle(const PailWorld *world, PailRecordKind kind, int index)
{
    return (PailHandle)world->tag << 32 | (PailHandle)kind << PAIL_HANDLE_INDEX_BITS | (PailHandle)index;
}

static inline PailRecordKind pail_handle_kind(PailHandle handle)
{
    return (uint32_t)handle >> PAIL_HANDLE_INDEX_BITS;
}

static inline int pail_handle_index(PailHandle handle)
{
    return (int)(handle & ((1 << PAIL_HANDLE_INDEX_BITS) - 1));
}

static inline const PailRecord *pail_world_record(const PailWorld *world, PailHandle handle)
{
    return pail_world_slot(world, pail_handle_kind(handle), pail_handle_index(handle));
}

static inline const PailWorldOptions *pail_world_options(const PailWorld *world)
{
    return pail_world_slot(world, PAIL_RECORD_OPTIONS, 0)->data;
}

/* The job, whose size and crop come before the camera's; or NULL for a depth-only pass, which keeps its own.
 */
static inline const PailJob *pail_world_sizing_job(const PailWorld *world)
{
    return pail_world_options(world)->options.depth_only ? NULL : world->job;
}
