/* Retained objects. Their shapes are made once, where they are defined; their other requests run again
 * for each instance, in the instance's graphics state and relative to its transformation. */
#include "base/const.h"
#include "base/strings.h"
#include "ri/interpreter.h"

typedef struct Step {
    struct Step *next;
    PailRequest request; /* only its name and place, if one of the next two is set */
    const PailShape *shape;
    const PailObject *object;
    const PailShaderInstance *surface; /* what a Surface request gave where it was recorded, or NULL */
} Step;

struct PailObject {
    const char *handle;
    PailObject *outer; /* whose definition this one interrupts */
    Step *first, **end;
    Step *last_surface;                       /* its last step, if that is a Surface request */
    const PailShaderInstance *surface_before; /* that step */
    int64_t weight;                           /* steps, with those of the objects inside */
    int depth;
    bool has_requests; /* which may ask for the instance's origin */
};

static void append(PailInterpreter *in, Step step)
{
    PailObject *object = in->object;
    /* Only what lasts as long as the object's shapes can be shared. */
    if (object->last_surface && in->store == in->geometry &&
        in->state.attributes.surface != object->surface_before)
        object->last_surface->surface = in->state.attributes.surface;
    *object->end = pail_store_keep(in->geometry, step);
    object->last_surface = g_str_equal(step.request.name, "Surface") ? *object->end : NULL;
    object->surface_before = in->state.attributes.surface;
    object->end = &(*object->end)->next;
    object->weight += 1 + (step.object ? step.object->weight : 0);
    if (step.object)
        object->depth = MAX(object->depth, step.object->depth + 1);
    if (object->weight > PAIL_MAX_OBJECT_REQUESTS)
        pail_reporter_refuse(&in->reporter, "an object passes the limit of %d requests",
                             PAIL_MAX_OBJECT_REQUESTS);
    else if (object->depth > PAIL_MAX_ARCHIVE_DEPTH)
        pail_reporter_refuse(&in->reporter, "objects nest past the limit of %d", PAIL_MAX_ARCHIVE_DEPTH);
}

void pail_object_record_request(PailInterpreter *in, const PailRequest *request)
{
    in->object->has_requests = true;
    in->media_scan.objects_hold_media |= pail_request_makes_medium(request);
    append(in, (Step){.request = pail_request_copy(request, in->geometry->arena)});
}

void pail_object_record_shape(PailInterpreter *in, const PailShape *shape)
{
    in->media_scan.objects_hold_media |= g_str_equal(in->reporter.request, "Geometry");
    append(in, (Step){.request = {.name = pail_intern(in->reporter.request), .where = in->reporter.where},
                      .shape = shape});
}

static void object_begin(PailInterpreter *in, const PailCall *call)
{
    if (!pail_block_push(in, PAIL_BLOCK_OBJECT))
        return;
    PailObject object = {.handle = pail_intern(call->strings[0]), .outer = in->object};
    in->object = pail_store_keep(in->geometry, object);
    in->object->end = &in->object->first;
}

void pail_object_end(PailInterpreter *in)
{
    pail_names_define(&in->dictionary.names, PAIL_NAMES_OBJECT, in->object->handle, in->object);
    in->object = in->object->outer;
}

static void object_end(PailInterpreter *in, G_GNUC_UNUSED const PailCall *call)
{
    pail_block_pop(in, PAIL_BLOCK_OBJECT);
}

/* A forest's instances differ only in their shader space, so they share the arguments that were read for the
 * definition. */
static void replay_surface(PailInterpreter *in, const Step *step)
{
    const PailShaderInstance *before = in->state.attributes.surface;
    PailRequest bare = step->request;
    bare.argument_count = 1;
    pail_interpret(in, &bare);
    PailShaderInstance *made = pail_unconst(in->state.attributes.surface);
    if (!made || made == before)
        return;
    if (made->shader != step->surface->shader) {
        pail_interpret(in, &step->request);
        return;
    }
    made->arguments = step->surface->arguments;
}

static void instantiate(PailInterpreter *in, const PailObject *object)
{
    const PailAssembly *assembly = in->state.assembly;
    pail_interpreter_begin_assembly(in);
    if (!pail_block_push(in, PAIL_BLOCK_INSTANCE))
        return;
    const char *request = in->reporter.request;
    /* An instance in a motion block stands still, and may hold motion blocks of its own. */
    bool in_motion = in->motion.open;
    in->motion.open = false;
    if (object->has_requests)
        in->state.origin = pail_store_keep(in->geometry, in->state.transform);
    for (const Step *step = object->first; step && !in->reporter.stopped; step = step->next) {
        in->reporter.request = step->request.name;
        in->reporter.where = step->request.where;
        if (step->shape)
            pail_interpreter_add_shape(in, step->shape);
        else if (step->object)
            instantiate(in, step->object);
        else if (step->surface)
            replay_surface(in, step);
        else
            pail_interpret(in, &step->request);
    }
    in->reporter.request = request;
    pail_block_pop(in, PAIL_BLOCK_INSTANCE);
    in->state.assembly = assembly;
    if (in_motion) {
        in->motion.open = true;
        in->motion.key_count = in->motion.shape_count = 0;
        in->motion.other_count = 1;
    }
}

static void object_instance(PailInterpreter *in, const PailCall *call)
{
    const PailObject *object = pail_names_find(&in->dictionary.names, PAIL_NAMES_OBJECT, call->strings[0]);
    if (!object)
        pail_reporter_error(&in->reporter, "there is no object %s", call->strings[0]);
    else if (in->object)
        append(in,
               (Step){.request = {.name = "ObjectInstance", .where = in->reporter.where}, .object = object});
    else
        instantiate(in, object);
}

const PailRule pail_object_rules[] = {
    {"ObjectBegin", "h", 0, .control = object_begin},
    {"ObjectEnd", "", 0, .control = object_end},
    {"ObjectInstance", "h", PAIL_RULE_GEOMETRY, .control = object_instance},
    {0},
};
