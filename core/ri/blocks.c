/* The requests that open and close blocks, and the stack of those that save the graphics state. */
#include "ri/interpreter.h"

static const char *const block_names[] = {"Attribute", "Transform", "Solid", "Object",
                                          "Instance",  "World",     "Frame"};

bool pail_block_push(PailInterpreter *in, PailBlockKind kind)
{
    if (in->blocks->len >= PAIL_MAX_BLOCK_DEPTH)
        return pail_reporter_refuse(&in->reporter, "blocks nest past the limit of %d", PAIL_MAX_BLOCK_DEPTH);
    g_array_set_size(in->blocks, in->blocks->len + 1);
    g_array_index(in->blocks, PailBlock, in->blocks->len - 1) =
        (PailBlock){kind, in->reporter.where, in->state};
    return true;
}

static const PailBlock *innermost(const PailInterpreter *in)
{
    return &g_array_index(in->blocks, PailBlock, in->blocks->len - 1);
}

static void end_motion(PailInterpreter *in)
{
    PailShapeKeys keys = pail_motion_block_end(&in->motion, &in->reporter, &in->state, in->geometry->arena);
    PailLocation where = in->reporter.where;
    in->reporter.where = in->motion.shape_where;
    if (keys.count > 0)
        pail_interpreter_add_instance(in, keys);
    in->reporter.where = where;
}

static void end_stray_motion(PailInterpreter *in)
{
    if (in->motion.open) {
        pail_reporter_error(&in->reporter, "the MotionBegin at line %d has no MotionEnd",
                            in->motion.where.line);
        end_motion(in);
    }
}

static void end_innermost(PailInterpreter *in)
{
    const PailBlock *block = innermost(in);
    end_stray_motion(in);
    if (block->kind == PAIL_BLOCK_SOLID)
        pail_solid_end(&in->solids, in->store->arena);
    else if (block->kind == PAIL_BLOCK_OBJECT)
        pail_object_end(in);
    else if (block->kind == PAIL_BLOCK_WORLD)
        pail_world_block_end(in);
    else if (block->kind == PAIL_BLOCK_FRAME)
        pail_frame_block_end(in);

    if (block->kind == PAIL_BLOCK_TRANSFORM)
        in->state.transform = block->state.transform;
    else
        in->state = block->state;
    g_array_set_size(in->blocks, in->blocks->len - 1);
}

/* An end may close lesser blocks on its way to its own, but never an object, a world or a frame. */
static bool is_open(const PailInterpreter *in, PailBlockKind kind)
{
    for (int i = (int)in->blocks->len - 1; i >= 0; i--) {
        PailBlockKind open = g_array_index(in->blocks, PailBlock, i).kind;
        if (open == kind)
            return true;
        if (open == PAIL_BLOCK_INSTANCE || (open > kind && open >= PAIL_BLOCK_OBJECT))
            return false;
    }
    return false;
}

bool pail_block_pop(PailInterpreter *in, PailBlockKind kind)
{
    if (!is_open(in, kind))
        return pail_reporter_error(&in->reporter, "there is no %sBegin to end", block_names[kind]);
    const PailBlock *block = innermost(in);
    if (block->kind != kind && !in->reporter.stopped)
        pail_reporter_warning(&in->reporter, "the %sBegin at line %d has no %sEnd", block_names[block->kind],
                              block->where.line, block_names[block->kind]);
    while (innermost(in)->kind != kind)
        end_innermost(in);
    end_innermost(in);
    return true;
}

void pail_interpreter_finish(PailInterpreter *in)
{
    in->reporter.stopped = in->reporter.stopped || pail_scene_reader_is_cancelled(in->reader);
    in->reporter.request = NULL;
    pail_archive_abandon(in);
    pail_conditions_finish(&in->conditions, &in->reporter);
    if (!in->reporter.stopped && in->frames.world.store)
        pail_reporter_error(&in->reporter, "the input ended before WorldEnd");
    else if (!in->reporter.stopped && in->blocks->len > 0)
        pail_reporter_warning(&in->reporter, "the input ended before %sEnd",
                              block_names[innermost(in)->kind]);
    while (in->blocks->len > 0)
        end_innermost(in);
}

static void attribute_begin(PailInterpreter *in, G_GNUC_UNUSED const PailCall *call)
{
    pail_block_push(in, PAIL_BLOCK_ATTRIBUTE);
}

static void attribute_end(PailInterpreter *in, G_GNUC_UNUSED const PailCall *call)
{
    pail_block_pop(in, PAIL_BLOCK_ATTRIBUTE);
}

static void transform_begin(PailInterpreter *in, G_GNUC_UNUSED const PailCall *call)
{
    pail_block_push(in, PAIL_BLOCK_TRANSFORM);
}

static void transform_end(PailInterpreter *in, G_GNUC_UNUSED const PailCall *call)
{
    pail_block_pop(in, PAIL_BLOCK_TRANSFORM);
}

static void motion_begin(PailInterpreter *in, const PailCall *call)
{
    end_stray_motion(in);
    pail_motion_block_begin(&in->motion, call);
}

static void motion_end(PailInterpreter *in, const PailCall *call)
{
    if (in->motion.open)
        end_motion(in);
    else
        pail_call_error(call, "there is no MotionBegin to end");
}

static void solid_begin(PailInterpreter *in, const PailCall *call)
{
    if (!in->world) {
        pail_call_error(call, "a solid must stand between WorldBegin and WorldEnd");
    } else if (pail_block_push(in, PAIL_BLOCK_SOLID)) {
        pail_interpreter_begin_assembly(in);
        pail_solid_begin(&in->solids, call);
    }
}

static void solid_end(PailInterpreter *in, G_GNUC_UNUSED const PailCall *call)
{
    pail_block_pop(in, PAIL_BLOCK_SOLID);
}

static void condition(PailInterpreter *in, const PailCall *call)
{
    pail_conditions_run(&in->conditions, call);
}

#define CONDITION (PAIL_RULE_CONDITION | PAIL_RULE_MOVES)

const PailRule pail_block_rules[] = {
    {"AttributeBegin", "", PAIL_RULE_RECORDED | PAIL_RULE_SHAPING, .control = attribute_begin},
    {"AttributeEnd", "", PAIL_RULE_RECORDED | PAIL_RULE_SHAPING | PAIL_RULE_MOVES, .control = attribute_end},
    {"TransformBegin", "", PAIL_RULE_RECORDED, .control = transform_begin},
    {"TransformEnd", "", PAIL_RULE_RECORDED | PAIL_RULE_MOVES, .control = transform_end},
    {"MotionBegin", "N", PAIL_RULE_RECORDED | PAIL_RULE_MOVES, .control = motion_begin},
    {"MotionEnd", "", PAIL_RULE_RECORDED | PAIL_RULE_MOVES, .control = motion_end},
    {"SolidBegin", "s", PAIL_RULE_RECORDED, .control = solid_begin},
    {"SolidEnd", "", PAIL_RULE_RECORDED | PAIL_RULE_MOVES, .control = solid_end},
    {"IfBegin", "sp", CONDITION, .control = condition},
    {"ElseIf", "sp", CONDITION, .control = condition},
    {"Else", "", CONDITION, .control = condition},
    {"IfEnd", "", CONDITION, .control = condition},
    {0},
};
