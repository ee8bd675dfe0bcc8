/* What a shader can ask about its attributes, the options, the renderer and textures. */
#include "shading/machine.h"

/* One thing that can be asked for: a text, or `count` numbers. */
typedef struct {
    const char *name;
    int count;
    float numbers[4];
    const char *text;
} Token;

static void answer(PailRun *run, const PailInstruction *instruction, const PailValue *value)
{
    PailShadingWorker *worker = run->points->worker;
    int width = value && value->count > 0 ? pail_value_width(value) : 0;
    bool is_text = value && value->type == PAIL_TYPE_STRING;
    const PailCallArgument *output = &instruction->arguments[instruction->argument_count - 1];
    /* An undeclared list, such as a bucket size, arrives as several elements. */
    if (width > 0 && width * value->count == pail_sl_width(output->type))
        width *= value->count;
    PailChannel *channels = pail_arena_array(worker->scratch, PailChannel, width);
    for (int i = 0; i < width; i++)
        channels[i] = pail_channel_uniform(
            worker->scratch,
            is_text ? pail_worker_string(worker, value->strings[i], instruction->where) : value->floats[i]);
    pail_run_answer(run, instruction, (PailSlType){is_text ? PAIL_SL_STRING : PAIL_SL_FLOAT, width},
                    width ? channels : NULL);
}

/* The token's name is the argument before the output. What is not among the tokens is sought in `others`. */
static void answer_from(PailRun *run, const PailInstruction *instruction, const Token *tokens, int count,
                        PailValues others)
{
    const char *name = pail_run_text(run, instruction, instruction->argument_count - 2);
    const char *bare = g_str_has_prefix(name, "Ri:") ? name + strlen("Ri:") : name;
    for (const Token *token = tokens; token < tokens + count; token++) {
        if (g_ascii_strcasecmp(token->name, bare) == 0) {
            answer(run, instruction,
                   &(PailValue){.type = token->text ? PAIL_TYPE_STRING : PAIL_TYPE_FLOAT,
                                .array_length = token->count,
                                .count = 1,
                                .floats = token->numbers,
                                .strings = &token->text});
            return;
        }
    }
    answer(run, instruction, pail_values_find(others, name));
}

void pail_op_attribute(PailRun *run, const PailInstruction *instruction)
{
    const PailAttributes *attributes = run->points->grid->primitive->attributes;
    const Token tokens[] = {
        {"ShadingRate", 1, {attributes->shading_rate}, NULL},
        {"Sides", 1, {(float)attributes->sides}, NULL},
        {"Matte", 1, {attributes->matte}, NULL},
        {"displacementbound:sphere", 1, {attributes->displacement_bound}, NULL},
        {"displacementbound:coordinatesystem",
         1,
         {0},
         attributes->displacement_space ? attributes->displacement_space : "object"},
        {"identifier:name", 1, {0}, attributes->name ? attributes->name : ""},
    };
    answer_from(run, instruction, tokens, G_N_ELEMENTS(tokens), attributes->others);
}

void pail_op_option(PailRun *run, const PailInstruction *instruction)
{
    const PailFrame *frame = run->points->worker->shading->settings.frame;
    const PailCamera *camera = &frame->camera;
    float width = (float)camera->width, height = (float)camera->height;
    PailRect crop = frame->options.crop;
    const Token tokens[] = {
        {"Format", 3, {width, height, camera->pixel_aspect}, NULL},
        {"DeviceResolution", 3, {width, height, camera->pixel_aspect}, NULL},
        {"FrameAspectRatio", 1, {camera->frame_aspect}, NULL},
        {"CropWindow",
         4,
         {(float)crop.x0 / width, (float)crop.x1 / width, (float)crop.y0 / height, (float)crop.y1 / height},
         NULL},
        {"DepthOfField", 3, {camera->f_stop, camera->focal_length, camera->focal_distance}, NULL},
        {"Shutter", 2, {camera->shutter_open, camera->shutter_close}, NULL},
        {"Clipping", 2, {camera->near_clip, camera->far_clip}, NULL},
        {"Frame", 1, {(float)frame->number}, NULL},
    };
    answer_from(run, instruction, tokens, G_N_ELEMENTS(tokens), frame->options.others);
}

void pail_op_renderer_info(PailRun *run, const PailInstruction *instruction)
{
    Token tokens[] = {
        {"version", 4, {0}, NULL}, {"renderer", 1, {0}, "Pail"}, {"versionstring", 1, {0}, PAIL_VERSION}};
    char *rest = PAIL_VERSION;
    for (int i = 0; i < 4 && *rest; i++)
        tokens[0].numbers[i] = (float)g_ascii_strtoull(rest + (i > 0), &rest, 10);
    answer_from(run, instruction, tokens, G_N_ELEMENTS(tokens), (PailValues){0});
}

void pail_op_texture_info(PailRun *run, const PailInstruction *instruction)
{
    PailShadingWorker *worker = run->points->worker;
    const PailFrame *frame = worker->shading->settings.frame;
    const char *name = pail_run_text(run, instruction, 0), *token_name = pail_run_text(run, instruction, 1);
    if (strcmp(token_name, "exists") == 0) {
        Token exists = {token_name, 1, {pail_worker_has_texture(worker, name)}, NULL};
        answer_from(run, instruction, &exists, 1, (PailValues){0});
        return;
    }
    const PailTexture *texture =
        pail_worker_has_texture(worker, name)
            ? pail_worker_texture(worker, name, (PailTexelConversion){0}, run->instance->where)
            : NULL;
    if (!texture) {
        pail_run_set_defaults(run, instruction);
        return;
    }
    const PailTextureInfo *info = pail_texture_info(texture);
    bool views = strcmp(token_name, "viewingmatrix") == 0;
    if (views || strcmp(token_name, "projectionmatrix") == 0) {
        PailMatrix matrix = pail_matrix_multiply(&frame->camera.camera_to_world,
                                                 views ? &info->world_to_camera : &info->world_to_screen);
        answer(run, instruction,
               &(PailValue){.type = PAIL_TYPE_MATRIX, .count = 1, .floats = (const float *)&matrix});
        return;
    }
    const Token tokens[] = {
        {"resolution", 2, {(float)info->width, (float)info->height}, NULL},
        {"channels", 1, {(float)info->channel_count}, NULL},
        {"alpha", 1, {0}, PAIL_ALPHA_NAMES[info->alpha]},
        {"type",
         1,
         {0},
         info->kind == PAIL_TEXTURE_PLAIN    ? "texture"
         : info->kind == PAIL_TEXTURE_SHADOW ? "shadow"
                                             : "environment"},
    };
    answer_from(run, instruction, tokens, G_N_ELEMENTS(tokens), (PailValues){0});
}

void pail_op_no_effect(PailRun *run, const PailInstruction *instruction)
{
    pail_run_set_defaults(run, instruction);
}

void pail_op_shader_name(PailRun *run, const PailInstruction *instruction)
{
    const PailAttributes *attributes = run->points->grid->primitive->attributes;
    const char *kind = instruction->operand_count > 0 ? pail_run_text(run, instruction, 0) : "";
    const struct {
        const char *kind;
        const PailShaderInstance *instance;
    } choices[] = {{"", run->instance},
                   {"surface", attributes->surface},
                   {"displacement", attributes->displacement},
                   {"atmosphere", attributes->atmosphere},
                   {"interior", attributes->medium ? attributes->medium : attributes->interior},
                   {"exterior", attributes->exterior},
                   {"lightsource", run->position ? run->instance : NULL}};
    const char *name = "";
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        if (choices[i].instance && strcmp(choices[i].kind, kind) == 0)
            name = choices[i].instance->shader->name;
    pail_run_set_number(run, instruction, 0,
                        pail_worker_string(run->points->worker, name, instruction->where));
}
