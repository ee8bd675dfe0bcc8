#include "shading/point_classes.h"

#include "shading/hit_grid.h"

/* Runs the points of one class, and copies what they give to `results`. */
static void run_class(PailRun *run, const PailInstruction *instruction, PailOperationFunction *operation,
                      const int32_t *mask, float *results)
{
    PailRunningState all = *run->running;
    PailArenaMark mark = pail_arena_mark(run->points->worker->scratch);
    run->running->mask = mask;
    run->running->partial = true;
    operation(run, instruction);
    *run->running = all;
    for (int i = 0; i < instruction->result_count; i++)
        for (int point = all.start; point < all.stop; point++)
            if (mask[point])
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
    for (int first = 0; first < run->stride; first++) {
        if (!waiting[first])
            continue;
        for (int point = 0; point < run->stride; point++) {
            mask[point] = waiting[point] && classes[point] == classes[first] ? -1 : 0;
            waiting[point] &= ~mask[point];
        }
        run_class(run, instruction, operation, mask, results);
    }
    pail_run_set_channels(run, instruction, 0, instruction->result_count, results);
}
