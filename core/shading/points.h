/* What the shaders of one grid share while it is shaded: its globals, its lights, and their messages. */
#pragma once

#include "shading/worker.h"

/* One float for each point. Point i is at data[i & varying], so a uniform value takes one vector. */
typedef struct {
    const float *data;
    size_t varying;
} PailChannel;

#define PAIL_UNIFORM ((size_t)0)
#define PAIL_VARYING SIZE_MAX

static inline float pail_channel_at(PailChannel channel, size_t point)
{
    return channel.data[point & channel.varying];
}

PAIL_INLINE PailWide pail_channel_load(PailChannel channel, size_t point)
{
    return pail_wide_load(channel.data + (point & channel.varying));
}

PAIL_INLINE PailWide3 pail_channels_load3(const PailChannel channels[3], size_t point)
{
    return (PailWide3){pail_channel_load(channels[0], point), pail_channel_load(channels[1], point),
                       pail_channel_load(channels[2], point)};
}

PailChannel pail_channel_uniform(PailArena *arena, float number);
PailChannel pail_channel_copy(PailArena *arena, PailChannel channel, int stride);
void pail_channel_expand(PailChannel channel, int stride, float *to);

/* A variable of one shader that others may read. */
typedef struct {
    const char *name; /* interned */
    PailSlType type;
    PailChannel *channels;
} PailMessage;

typedef struct {
    PailMessage *items;
    int count;
} PailMessageList;

const PailMessage *pail_messages_find(PailMessageList messages, const char *name);

typedef struct {
    PailShadingWorker *worker;
    const PailGrid *grid;
    const uint32_t *keys; /* what random() knows each point by, or NULL for its place in the grid */
    bool moving;          /* a shader is about to displace them */
    bool moved;           /* by displacement */
    PailChannel globals[PAIL_GLOBAL_COUNT][3];   /* no data until someone asks */
    PailMessageList messages[PAIL_ROLE_COUNT];   /* what each shader has left so far */
    PailMessageList parameters[PAIL_ROLE_COUNT]; /* what it starts with; no items until someone asks */
    struct PailLightCache *lights;               /* NULL until someone asks */
    bool ran_lights;          /* a shader has asked for diffuse light, or looped over the lights */
    struct PailProbeSky *sky; /* NULL unless the surface is being probed */
    PailVariant *bump;        /* a displacement shader that has yet to run, since nothing has needed it */
    float **published;        /* for each parameter of the surface, its channels once it has been published */
    PailShadingMemo *memo;    /* or NULL */
    PailShadedLobes lobes;    /* what the surface has handed over */
    PailArena *lobe_memory;
    PailArenaMark scratch_mark, grid_mark, light_mark;
} PailPoints;

/* Everything that is allocated between the two is taken back. Pairs may nest. */
void pail_points_begin(PailPoints *points, PailShadingWorker *worker, const PailGrid *grid);
void pail_points_end(PailPoints *points);

/* Whether a primvar gives N. Then Ng lies on its side, whichever way the primitive turns. */
bool pail_points_have_normals(const PailPoints *points);

/* Runs `bump`, if there is one. */
void pail_points_bump(PailPoints *points);

const PailChannel *pail_points_global(PailPoints *points, PailGlobal global);
void pail_points_set_global(PailPoints *points, PailGlobal global, const float *channels);

/* The lobes of the eight points from `point` on. */
PailLobeSet *pail_points_lobe_set(PailPoints *points, int point);

/* Runs the lights that the worker's integrator leaves to their shaders. */
void pail_points_light_lobes(PailPoints *points);

/* Calls the worker's integrator, if it has one. */
void pail_points_integrate(PailPoints *points, float *Ci, float *outputs);

/* Copies of a finished run's results. The channels of all the exports lie in one array. */
struct PailRun;
void pail_run_keep_global(const struct PailRun *run, PailArena *arena, PailGlobal global,
                          PailChannel *channels);
PailMessageList pail_run_keep_exports(const struct PailRun *run, PailArena *arena);
