/* Coordinate systems, matrices and derivatives. */
#include "shading/machine.h"

/* A space's matrix, which may run either way, or else its transformation. Neither for camera space. */
typedef struct {
    const PailMatrix *matrix;
    bool to_camera;
    const PailTransform *transform;
} Space;

static Space find_named_space(PailRun *run, const PailInstruction *instruction, const char *name)
{
    const PailShadingSettings *settings = &run->points->worker->shading->settings;
    for (int i = settings->frame->coordinate_system_count - 1; i >= 0; i--)
        if (settings->frame->coordinate_systems[i].name == name)
            return (Space){.transform = &settings->frame->coordinate_systems[i].transform};
    if (*name)
        pail_warning(settings->diagnostics, instruction->where,
                     "there is no coordinate system called \"%s\"; camera space is used", name);
    return (Space){0};
}

static Space find_space(PailRun *run, const PailInstruction *instruction, float name, bool to_camera)
{
    const PailShading *shading = run->points->worker->shading;
    const PailCamera *camera = &shading->settings.frame->camera;
    PailStandardSpace space = 0;
    while (space < PAIL_SPACE_COUNT && shading->spaces[space] != name)
        space++;
    switch (space) {
    case PAIL_SPACE_WORLD:
        return (Space){to_camera ? &camera->world_to_camera : &camera->camera_to_world,
                       .to_camera = to_camera};
    case PAIL_SPACE_OBJECT:
        run->saw_object = true;
        return (Space){&run->points->grid->primitive->poses[0].object_to_camera, .to_camera = true};
    case PAIL_SPACE_SHADER:
        return (Space){.transform = &run->instance->transform};
    case PAIL_SPACE_SCREEN:
        return (Space){&camera->camera_to_screen, .to_camera = false};
    case PAIL_SPACE_NDC:
        return (Space){&camera->camera_to_ndc, .to_camera = false};
    case PAIL_SPACE_RASTER:
        return (Space){&camera->camera_to_raster, .to_camera = false};
    case PAIL_SPACE_COUNT:
        return find_named_space(run, instruction, pail_sl_string_text(name));
    default:
        return (Space){0};
    }
}

/* False for the identity. */
static bool find_matrix(PailRun *run, const PailInstruction *instruction, float name, bool to_camera,
                        PailMatrix *matrix)
{
    Space space = find_space(run, instruction, name, to_camera);
    if (space.transform) {
        *matrix = pail_camera_view(&run->points->worker->shading->settings.frame->camera, space.transform);
        space = (Space){matrix, .to_camera = true};
    }
    if (space.matrix)
        *matrix = space.to_camera == to_camera ? *space.matrix
                                               : *pail_worker_inverse(run->points->worker, space.matrix);
    return space.matrix != NULL;
}

PailMatrix pail_run_space(PailRun *run, const PailInstruction *instruction, float from, float to)
{
    PailMatrix first = PAIL_MATRIX_IDENTITY, second;
    bool has_first = find_matrix(run, instruction, from, true, &first);
    if (!find_matrix(run, instruction, to, false, &second))
        return first;
    return has_first ? pail_matrix_multiply(&first, &second) : second;
}

void pail_op_space(PailRun *run, const PailInstruction *instruction)
{
    PailMatrix matrix = pail_run_space(run, instruction, pail_run_number(run, instruction, 0),
                                       pail_run_number(run, instruction, 1));
    for (int i = 0; i < 16; i++)
        pail_run_set_number(run, instruction, i, matrix.m[i / 4][i % 4]);
}

/* Inverts the matrix in the operands, or takes its determinant, at each point that needs it. */
static void each_matrix(PailRun *run, const PailInstruction *instruction)
{
    size_t varying = PAIL_UNIFORM;
    for (int i = 0; i < 16; i++)
        varying |= pail_run_operand(run, instruction, i).varying;
    for (int point = run->running->start; point < (varying ? run->running->stop : run->running->start + 1);
         point++) {
        PailMatrix matrix, answer;
        run->loop_work += 4;
        for (int i = 0; i < 16; i++)
            matrix.m[i / 4][i % 4] = pail_channel_at(pail_run_operand(run, instruction, i), point);
        if (instruction->opcode == PAIL_OP_INVERT)
            pail_matrix_invert(&matrix, &answer);
        else
            answer.m[0][0] = pail_matrix_determinant(&matrix);
        for (int i = 0; i < instruction->result_count; i++) {
            if (varying)
                pail_run_result(run, instruction, i, varying)[point] = answer.m[i / 4][i % 4];
            else
                pail_run_set_number(run, instruction, i, answer.m[i / 4][i % 4]);
        }
    }
}

void pail_op_invert(PailRun *run, const PailInstruction *instruction)
{
    each_matrix(run, instruction);
}

void pail_op_determinant(PailRun *run, const PailInstruction *instruction)
{
    each_matrix(run, instruction);
}

static void differentiate(PailRun *run, const PailInstruction *instruction, int axis)
{
    const PailGrid *grid = run->points->grid;
    PailChannel value = pail_run_operand(run, instruction, 0);
    if (value.varying)
        grid->source->derivative(grid, axis, value.data, pail_run_result(run, instruction, 0, PAIL_VARYING));
    else
        pail_run_set_number(run, instruction, 0, 0);
}

void pail_op_du(PailRun *run, const PailInstruction *instruction)
{
    differentiate(run, instruction, 0);
}

void pail_op_dv(PailRun *run, const PailInstruction *instruction)
{
    differentiate(run, instruction, 1);
}
