#include "shading/point_classes.h"

#include "base/hash.h"
#include "shading/hit_grid.h"

/* Runs the points of one class, and copies what they give to `results`. A derivative may read points that are
 * not running: a hit's neighbours go with the hit, and any others with the first class. */
static void run_class(PailRun *run, const PailInstruction *instruction, PailOperationFunction *operation,
                      const int32_t *mask, bool is_first, float *results)
{
    PailRunningState all = *run->running;
    PailArenaMark mark = pail_arena_mark(run->points->worker->scratch);
    run->running->mask = mask;
    run->running->partial = true;
    operation(run, instruction);
    *run->running = all;
    int own_count = pail_grid_own_point_count(run->points->grid);
    for (int i = 0; i < instruction->result_count; i++)
        for (int point = all.start; point < all.stop; point++)
            if (mask[point] || (!all.mask[point] && (is_first || mask[point % own_count])))
                results[i * run->stride + point] =
                    pail_channel_at(run->registers[instruction->results[i]].value, point);
    pail_arena_rewind(run->points->worker->scratch, mark);
}

/* The class of each running point, or NULL if all have one. The neighbours of a hit are in its class. */
static const uint64_t *find_classes(const PailRun *run, const PailInstruction *instruction,
                                    PailPointClassifier *classify)
{
    uint64_t *classes = pail_arena_array(run->points->worker->scratch, uint64_t, run->stride);
    int own_count = pail_grid_own_point_count(run->points->grid), first = -1;
    bool differ = false;
    for (int point = run->running->start; point < run->running->stop; point++) {
        if (!run->running->mask[point])
            continue;
        bool follows = point >= own_count && pail_run_is_running(run, point % own_count);
        classes[point] = follows ? classes[point % own_count] : classify(run, instruction, point);
        first = first < 0 ? point : first;
        differ |= classes[point] != classes[first];
    }
    return differ ? classes : NULL;
}

void pail_run_by_class(PailRun *run, const PailInstruction *instruction, PailPointClassifier *classify,
                       PailOperationFunction *operation)
{
    const uint64_t *classes = find_classes(run, instruction, classify);
    if (!classes) {
        operation(run, instruction);
        return;
    }
    PailArena *scratch = run->points->worker->scratch;
    int32_t *waiting = pail_run_mask(run), *mask = pail_arena_array(scratch, int32_t, run->stride);
    float *results = pail_arena_array0(scratch, float, (instruction->result_count * run->stride));
    for (int first = 0, class_count = 0; first < run->stride; first++) {
        if (!waiting[first])
            continue;
        for (int point = 0; point < run->stride; point++) {
            mask[point] = waiting[point] && classes[point] == classes[first] ? -1 : 0;
            waiting[point] &= ~mask[point];
        }
        run_class(run, instruction, operation, mask, class_count++ == 0, results);
    }
    pail_run_set_channels(run, instruction, 0, instruction->result_count, results);
}

/* ---- Settings */

#define OPERAND(n) (1U << (n))
enum { MAX_SETTING_OPERANDS = 7, NAMED = OPERAND(MAX_SETTING_OPERANDS) };

const uint8_t pail_setting_operands[PAIL_OPCODE_COUNT] = {
    [PAIL_OP_TRANSFORM] = OPERAND(0) | OPERAND(1),
    [PAIL_OP_TRANSFORM_VECTOR] = OPERAND(0) | OPERAND(1),
    [PAIL_OP_TRANSFORM_NORMAL] = OPERAND(0) | OPERAND(1),
    [PAIL_OP_SPACE] = OPERAND(0) | OPERAND(1),
    [PAIL_OP_PERLIN] = OPERAND(0),
    [PAIL_OP_VORONOI] = OPERAND(0) | OPERAND(1),
    [PAIL_OP_LOBE] = OPERAND(3),
    [PAIL_OP_NEXT_LIGHT] = OPERAND(0) | OPERAND(1),
    [PAIL_OP_LIGHT] = OPERAND(3),
    [PAIL_OP_LIGHT_MESSAGE] = OPERAND(3) | OPERAND(4),
    [PAIL_OP_SURFACE_MESSAGE] = OPERAND(0),
    [PAIL_OP_DISPLACEMENT_MESSAGE] = OPERAND(0),
    [PAIL_OP_ATMOSPHERE_MESSAGE] = OPERAND(0),
    [PAIL_OP_INCIDENT_MESSAGE] = OPERAND(0),
    [PAIL_OP_OPPOSITE_MESSAGE] = OPERAND(0),
    [PAIL_OP_ATTRIBUTE] = OPERAND(0),
    [PAIL_OP_OPTION] = OPERAND(0),
    [PAIL_OP_RENDERER_INFO] = OPERAND(0),
    [PAIL_OP_TEXTURE_INFO] = OPERAND(0) | OPERAND(1),
    [PAIL_OP_SHADER_NAME] = OPERAND(0),
    [PAIL_OP_RAY_INFO] = OPERAND(0),
    [PAIL_OP_TEXTURE] = OPERAND(0) | OPERAND(1) | NAMED,
    [PAIL_OP_ENVIRONMENT] = OPERAND(0) | OPERAND(1) | NAMED,
    [PAIL_OP_SHADOW] = OPERAND(0) | OPERAND(1) | NAMED,
    [PAIL_OP_TRACE] = NAMED,
    [PAIL_OP_TRANSMISSION] = NAMED,
    [PAIL_OP_OCCLUSION] = NAMED,
    [PAIL_OP_INDIRECT_DIFFUSE] = NAMED,
    [PAIL_OP_GATHER] = OPERAND(0) | NAMED,
    [PAIL_OP_TEXTURE3D] = OPERAND(0) | NAMED,
};

static bool is_named_setting(const PailCallArgument *argument)
{
    static const char *const numbers[] = {"fill",        "pointbased",    "falloffmode",
                                          "microbufres", "maxsolidangle", NULL};
    return argument->result < 0 &&
           (argument->type.base == PAIL_SL_STRING || g_strv_contains(numbers, argument->name));
}

/* Hashes the settings that vary, at one point. False if none does. */
static bool hash_settings(const PailRun *run, const PailInstruction *instruction, int point, uint64_t *hash)
{
    unsigned settings = pail_setting_operands[instruction->opcode];
    bool vary = false;
    for (int i = 0; i < MIN(instruction->operand_count, MAX_SETTING_OPERANDS); i++) {
        if ((settings & OPERAND(i)) && pail_run_operand(run, instruction, i).varying) {
            *hash = pail_hash_floats(*hash, pail_run_operand(run, instruction, i).data + point, 1);
            vary = true;
        }
    }
    for (int i = instruction->argument_count - 1;
         (settings & NAMED) && i >= 0 && instruction->arguments[i].name; i--) {
        PailChannel value = pail_run_operand(run, instruction, instruction->arguments[i].first);
        if (value.varying && is_named_setting(&instruction->arguments[i])) {
            *hash = pail_hash_floats(*hash, value.data + point, 1);
            vary = true;
        }
    }
    return vary;
}

static uint64_t classify_settings(const PailRun *run, const PailInstruction *instruction, int point)
{
    uint64_t hash = 0;
    hash_settings(run, instruction, point, &hash);
    return hash;
}

void pail_run_by_settings(PailRun *run, const PailInstruction *instruction, PailOperationFunction *operation)
{
    if (!hash_settings(run, instruction, run->running->start, &(uint64_t){0})) {
        operation(run, instruction);
        return;
    }
    PailArenaMark mark = pail_arena_mark(run->points->worker->scratch);
    pail_run_by_class(run, instruction, classify_settings, operation);
    pail_arena_rewind(run->points->worker->scratch, mark);
}
