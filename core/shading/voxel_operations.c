/* voxels(): looks up a grid of an OpenVDB file, which lies in the primitive's object space. */
#include "shading/machine.h"
#include "shading/voxel_probe.h"

enum { FILE_OPERAND, GRID_OPERAND, POINT_OPERAND };

static void set_result(const PailVoxelQuery *query, int point, PailVec3 value)
{
    if (query->result_count == 3)
        pail_vec3_set(query->results, query->stride, point, value);
    else
        query->results[point] = (value.x + value.y + value.z) / 3;
}

static bool same_point(PailVec3 a, PailVec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static void probe_cells(const PailVoxelGrid *grid, const PailVoxelQuery *query, PailVoxelProbe *probe)
{
    PailVec3 reach = {0}, last_centre = {NAN, NAN, NAN};
    for (int axis = 0; axis < 3; axis++) {
        PailVec3 edge = pail_matrix_vector(&query->to_index, probe->half_edges[axis]);
        reach = pail_vec3_add(reach, pail_vec3(fabsf(edge.x), fabsf(edge.y), fabsf(edge.z)));
        probe->voxels_per_length = pail_max(
            pail_vec3_length(edge) / pail_vec3_length(probe->half_edges[axis]), probe->voxels_per_length);
    }
    probe->has_read_grid = true;
    PailVoxelRange range = {0};
    for (int point = 0; point < query->stride; point++) {
        if (!query->active[point])
            continue;
        PailVec3 moved = pail_vec3_sub(pail_vec3_get(query->position, query->stride, point),
                                       pail_vec3_get(probe->position, query->stride, point));
        PailVec3 centre = pail_vec3_add(probe->centres[point], moved);
        if (!same_point(centre, last_centre)) {
            PailVec3 middle = pail_matrix_point(&query->to_index, centre);
            range = pail_voxel_grid_range(
                grid, (PailBound){pail_vec3_sub(middle, reach), pail_vec3_add(middle, reach)});
            last_centre = centre;
        }
        probe->is_uneven[point] |= !same_point(range.least, range.most);
        set_result(query, point, pail_vec3_lerp(range.least, range.most, probe->shares[point]));
    }
}

/* Answers the active points, which all name the same grid. */
static void answer(PailRun *run, const PailInstruction *instruction, PailVoxelQuery query, const char *file,
                   const char *name)
{
    PailShadingWorker *worker = run->points->worker;
    const PailCallArgument *fallback = pail_instruction_find(instruction, "missing", query.result_count);
    fallback = fallback ? fallback : pail_instruction_find(instruction, "missing", 1);
    PailNamedGrid found = pail_worker_grid(worker, file, name, fallback != NULL, run->instance->where);
    if (found.grid) {
        run->saw_object = true;
        const PailMatrix *to_object =
            pail_worker_inverse(worker, &run->points->grid->primitive->poses[0].object_to_camera);
        query.to_index = pail_matrix_multiply(to_object, pail_voxel_grid_to_index(found.grid));
        if (worker->voxel_probe)
            probe_cells(found.grid, &query, worker->voxel_probe);
        else
            pail_voxel_grid_look_up(found.grid, &query);
    }
    for (int i = 0; found.is_missing && fallback && i < query.result_count; i++) {
        PailChannel value =
            pail_run_operand(run, instruction, fallback->first + i % pail_sl_width(fallback->type));
        for (int point = 0; point < query.stride; point++)
            if (query.active[point])
                query.results[i * query.stride + point] = pail_channel_at(value, point);
    }
}

/* A grid that cannot be read is 0. */
void pail_op_voxels(PailRun *run, const PailInstruction *instruction)
{
    PailChannel files = pail_run_operand(run, instruction, FILE_OPERAND),
                names = pail_run_operand(run, instruction, GRID_OPERAND);
    int32_t *waiting = pail_run_mask(run),
            *active = files.varying || names.varying ? pail_run_mask(run) : waiting;
    PailVoxelQuery query = {.position = pail_run_channels(run, instruction, POINT_OPERAND, 3),
                            .active = active,
                            .stride = run->stride,
                            .results = pail_run_scratch(run, instruction->result_count),
                            .result_count = instruction->result_count};
    memset(query.results, 0, sizeof(float) * query.result_count * query.stride);
    for (int first = 0; first < query.stride; first++) {
        if (!waiting[first])
            continue;
        float file = pail_channel_at(files, first), name = pail_channel_at(names, first);
        for (int point = 0; active != waiting && point < query.stride; point++) {
            active[point] = pail_channel_at(files, point) == file && pail_channel_at(names, point) == name
                                ? waiting[point]
                                : 0;
            waiting[point] &= ~active[point];
        }
        answer(run, instruction, query, pail_sl_string_text(file), pail_sl_string_text(name));
        if (active == waiting)
            break;
    }
    pail_run_set_channels(run, instruction, 0, query.result_count, query.results);
}
