/* Lowers a whole shader: its globals and parameters on the way in, and its results on the way out. */
#include "base/strings.h"
#include "sl/language_limits.h"
#include "sl/lower.h"
#include "sl/text.h"

#include <string.h>

static void lowering_init(PailLowering *lowering, const PailShader *shader,
                          const PailSpecialisation *specialisation, PailDiagnostics *diagnostics)
{
    *lowering = (PailLowering){.shader = shader,
                               .specialisation = specialisation,
                               .scratch = pail_arena_new(),
                               .slots = g_array_new(FALSE, FALSE, sizeof(int)),
                               .storage = g_new0(PailSlots, shader->variable_count),
                               .diagnostics = diagnostics};
    pail_builder_init(&lowering->builder, pail_arena_new());
    lowering->builder.where = shader->where;
}

static void lowering_clear(PailLowering *lowering)
{
    pail_arena_free(lowering->builder.arena);
    pail_builder_clear(&lowering->builder);
    pail_arena_free(lowering->scratch);
    g_array_unref(lowering->slots);
    g_free(lowering->storage);
}

/* ---- Inputs */

static PailOperands constant(PailLowering *lowering, float number)
{
    PailOperands values = pail_lower_new_operands(lowering, 1);
    values.items[0] = pail_builder_constant(&lowering->builder, number);
    return values;
}

static PailOperands input(PailLowering *lowering, PailOpcode opcode, int which, int width)
{
    return pail_lower_instruction(
        lowering, &(PailInstruction){.opcode = opcode, .immediate = which, .result_count = width});
}

static PailOpcode transform_for(PailSlBase base)
{
    return base == PAIL_SL_POINT    ? PAIL_OP_TRANSFORM
           : base == PAIL_SL_VECTOR ? PAIL_OP_TRANSFORM_VECTOR
                                    : PAIL_OP_TRANSFORM_NORMAL;
}

static int string(PailLowering *lowering, const char *text)
{
    return pail_builder_constant(&lowering->builder, pail_sl_string_id(text));
}

static PailOperands from_shader_space(PailLowering *lowering, PailSlBase base, PailOperands triple)
{
    int operands[5] = {string(lowering, "shader"), string(lowering, "current")};
    for (int i = 0; i < 3; i++)
        operands[2 + i] = triple.items[i % triple.count];
    return pail_lower_instruction(lowering, &(PailInstruction){.opcode = transform_for(base),
                                                               .operands = operands,
                                                               .operand_count = 5,
                                                               .result_count = 3});
}

static PailOperands initial_global(PailLowering *lowering, PailGlobal global)
{
    PailShaderKind kind = lowering->shader->kind;
    bool filters = kind == PAIL_SHADER_VOLUME || kind == PAIL_SHADER_IMAGER;
    if (global == (filters ? PAIL_GLOBAL_OI : PAIL_GLOBAL_OS) && lowering->specialisation->opaque_input)
        return constant(lowering, 1);
    if (global == PAIL_GLOBAL_OL ||
        (global == PAIL_GLOBAL_BOUNCES_DIFFUSE && lowering->specialisation->classic_lobes))
        return constant(lowering, 1);
    if (global >= PAIL_GLOBAL_L || (global == PAIL_GLOBAL_CI && !filters))
        return constant(lowering, 0);
    if (global == PAIL_GLOBAL_OI && !filters)
        return initial_global(lowering, PAIL_GLOBAL_OS);
    if (global == PAIL_GLOBAL_NS)
        return initial_global(lowering, PAIL_GLOBAL_N);
    if (global == PAIL_GLOBAL_IS)
        return initial_global(lowering, PAIL_GLOBAL_I);
    if (global == PAIL_GLOBAL_PS && kind != PAIL_SHADER_LIGHT)
        return initial_global(lowering, PAIL_GLOBAL_P);
    if (global == PAIL_GLOBAL_P && kind == PAIL_SHADER_LIGHT)
        return from_shader_space(lowering, PAIL_SL_POINT, constant(lowering, 0));
    return input(lowering, PAIL_OP_GLOBAL, global, pail_global_width(global));
}

static void declare(PailLowering *lowering, const PailSlVariable *variable, PailOperands values)
{
    lowering->storage[variable->number] = pail_lower_push(lowering, pail_sl_width(variable->type));
    pail_lower_write(lowering, lowering->storage[variable->number], values);
}

static void declare_outer_variables(PailLowering *lowering)
{
    pail_lower_push(lowering, PAIL_JUMP_SLOT + 1);
    for (int global = 0; global < PAIL_GLOBAL_COUNT; global++)
        declare(lowering, pail_sl_library()->globals[global], initial_global(lowering, global));
    for (int i = 0; i < lowering->shader->file_variables->child_count; i++)
        pail_lower_statement(lowering, lowering->shader->file_variables->children[i]);
}

static PailOperands default_value(PailLowering *lowering, const PailSlVariable *parameter)
{
    return parameter->initial ? pail_lower_expression(lowering, parameter->initial) : constant(lowering, 0);
}

/* What from_shader_space() was given, if it made `triple`; otherwise NULL. */
static const int *in_shader_space(PailLowering *lowering, PailSlBase base, const int *triple)
{
    const PailInstruction *transform =
        pail_builder_made_by(&lowering->builder, triple[0], transform_for(base));
    return transform && memcmp(transform->results, triple, 3 * sizeof(int)) == 0 &&
                   transform->operands[0] == string(lowering, "shader") &&
                   transform->operands[1] == string(lowering, "current")
               ? transform->operands + 2
               : NULL;
}

static void keep_if_given(PailLowering *lowering, int given, PailOperands argument, const int *fallback)
{
    for (int i = 0; i < argument.count; i++)
        argument.items[i] =
            pail_compute(&lowering->builder, PAIL_OP_SELECT, given, argument.items[i], fallback[i]);
}

/* An argument is in shader space. Most defaults are too, and then one transformation serves both. */
static void choose_triple(PailLowering *lowering, PailSlBase base, int given, PailOperands argument,
                          const int *fallback)
{
    const int *untransformed = in_shader_space(lowering, base, fallback);
    if (untransformed)
        keep_if_given(lowering, given, argument, untransformed);
    memcpy(argument.items, from_shader_space(lowering, base, argument).items, 3 * sizeof(int));
    if (!untransformed)
        keep_if_given(lowering, given, argument, fallback);
}

/* Even whether there is an argument is left to the preshader. */
static PailOperands argument_or_default(PailLowering *lowering, int index)
{
    const PailSlVariable *parameter = lowering->shader->variables[index];
    int width = pail_sl_width(parameter->type);
    PailOperands given_default = default_value(lowering, parameter),
                 fallback = pail_lower_new_operands(lowering, width);
    for (int i = 0; i < width; i++)
        fallback.items[i] = given_default.items[i % given_default.count];
    int *loaded = pail_lower_instruction(lowering, &(PailInstruction){.opcode = PAIL_OP_PARAMETER,
                                                                      .immediate = index,
                                                                      .result_count = 1 + width,
                                                                      .hoisted = true})
                      .items;
    PailOperands argument = {loaded + 1, width};
    PailSlBase base = parameter->type.base;
    if (pail_sl_is_triple(base) && base != PAIL_SL_COLOR) {
        for (int i = 0; i < width; i += 3)
            choose_triple(lowering, base, loaded[0], (PailOperands){argument.items + i, 3},
                          fallback.items + i);
    } else {
        keep_if_given(lowering, loaded[0], argument, fallback.items);
    }
    return argument;
}

static PailOperands parameter_value(PailLowering *lowering, int index)
{
    const PailSlVariable *parameter = lowering->shader->variables[index];
    PailBinding binding =
        lowering->specialisation->bindings ? lowering->specialisation->bindings[index] : (PailBinding){0};
    if (binding.from_primvar)
        return input(lowering, PAIL_OP_PARAMETER, index, pail_sl_width(parameter->type));
    if (parameter->type.base != PAIL_SL_STRING)
        return argument_or_default(lowering, index);
    if (!binding.strings)
        return default_value(lowering, parameter);
    PailOperands strings = pail_lower_new_operands(lowering, pail_sl_width(parameter->type));
    for (int i = 0; i < strings.count; i++)
        strings.items[i] = string(lowering, binding.strings[i]);
    return strings;
}

/* ---- Results */

static int *keep(PailProgram *program, PailOperands values)
{
    return pail_arena_copy(program->arena, values.items, values.count * sizeof(int));
}

static PailOperands value_of(PailLowering *lowering, int variable_number)
{
    return pail_lower_read(lowering, lowering->storage[variable_number]);
}

static void export_values(PailProgram *program, PailGlobal global, PailOperands values, int condition)
{
    program->globals[global] = keep(program, values);
    program->sets[global] = condition;
}

static void export_global(PailLowering *lowering, PailProgram *program, PailGlobal global)
{
    export_values(program, global, value_of(lowering, global), pail_builder_truth(&lowering->builder, true));
}

static void export_if_changed(PailLowering *lowering, PailProgram *program, PailGlobal global)
{
    PailOperands now = value_of(lowering, global);
    int same = pail_builder_equal_if(&lowering->builder, now.items, initial_global(lowering, global).items,
                                     now.count);
    if (same != pail_builder_truth(&lowering->builder, true))
        export_values(program, global, now, pail_compute(&lowering->builder, PAIL_OP_NOT, same));
}

/* Ng follows the points. It is mostly what the shader has already computed for N. */
static void export_displacement(PailLowering *lowering, PailProgram *program)
{
    export_if_changed(lowering, program, PAIL_GLOBAL_N);
    export_if_changed(lowering, program, PAIL_GLOBAL_P);
    if (!program->globals[PAIL_GLOBAL_P])
        return;
    PailInstruction normal = {.opcode = PAIL_OP_CALCULATE_NORMAL,
                              .operands = value_of(lowering, PAIL_GLOBAL_P).items,
                              .operand_count = 3,
                              .result_count = 3,
                              .arguments = &(PailCallArgument){.type = {PAIL_SL_POINT, 0}, .result = -1},
                              .argument_count = 1};
    export_values(program, PAIL_GLOBAL_NG, pail_lower_instruction(lowering, &normal),
                  program->sets[PAIL_GLOBAL_P]);
}

static void export_light(PailLowering *lowering, PailProgram *program)
{
    if (lowering->shader->has_direction)
        pail_lower_body(lowering,
                        g_hash_table_lookup(pail_sl_library()->functions, pail_intern("__finish_light")));
    for (PailGlobal global = PAIL_GLOBAL_L; global <= PAIL_GLOBAL_LIT; global++)
        export_global(lowering, program, global);
}

static void export_colors(PailLowering *lowering, PailProgram *program)
{
    export_global(lowering, program, PAIL_GLOBAL_OI);
    PailGlobal colour = lowering->specialisation->skips_colour ? PAIL_GLOBAL_OI : PAIL_GLOBAL_CI;
    export_values(program, PAIL_GLOBAL_CI, value_of(lowering, colour), program->sets[PAIL_GLOBAL_OI]);
    export_if_changed(lowering, program, PAIL_GLOBAL_ALPHA);
    if (pail_shader_calls(lowering->shader, "interior")) {
        export_global(lowering, program, PAIL_GLOBAL_INTERIOR_IOR);
        export_global(lowering, program, PAIL_GLOBAL_ABSORPTION);
    }
    int one = pail_builder_constant(&lowering->builder, 1);
    program->opaque = pail_builder_equal_if(&lowering->builder, program->globals[PAIL_GLOBAL_OI],
                                            (const int[]){one, one, one}, 3);
}

static void export_medium(PailLowering *lowering, PailProgram *program)
{
    for (PailGlobal global = PAIL_GLOBAL_ABSORPTION; global <= PAIL_GLOBAL_PHASE; global++)
        export_global(lowering, program, global);
}

static bool is_wanted(const PailSpecialisation *specialisation, const char *name)
{
    bool wanted = false;
    for (int i = 0; i < specialisation->wanted_count; i++)
        wanted |= specialisation->wanted[i] == name;
    return wanted;
}

static void export_variable(PailLowering *lowering, PailProgram *program, const PailSlVariable *variable)
{
    program->export_width += pail_sl_width(variable->type);
    program->exports[program->export_count++] =
        (PailExport){variable->name, variable->type, keep(program, value_of(lowering, variable->number))};
}

static void export_variables(PailLowering *lowering, PailProgram *program)
{
    const PailSpecialisation *specialisation = lowering->specialisation;
    const PailShader *shader = lowering->shader;
    program->exports =
        pail_arena_array(program->arena, PailExport, shader->parameter_count + specialisation->wanted_count);
    for (int i = 0; i < shader->parameter_count; i++) {
        const PailSlVariable *parameter = shader->variables[i];
        if (specialisation->exports_all || is_wanted(specialisation, parameter->name) ||
            (specialisation->exports_written && parameter->written))
            export_variable(lowering, program, parameter);
    }
    for (int global = 0; global < PAIL_GLOBAL_COUNT; global++)
        if (is_wanted(specialisation, pail_sl_library()->globals[global]->name))
            export_variable(lowering, program, pail_sl_library()->globals[global]);
}

static void lower_shader(PailLowering *lowering, PailProgram *program)
{
    const PailShader *shader = lowering->shader;
    program->opaque = pail_builder_truth(&lowering->builder, false);
    for (int global = 0; global < PAIL_GLOBAL_COUNT; global++)
        program->sets[global] = pail_builder_truth(&lowering->builder, false);
    declare_outer_variables(lowering);
    for (int i = 0; i < shader->parameter_count; i++)
        declare(lowering, shader->variables[i], parameter_value(lowering, i));
    if (!lowering->specialisation->skips_body) {
        pail_lower_body(lowering, &(PailSlFunction){.result = {PAIL_SL_VOID, 0}, .body = shader->body});
        if (shader->kind == PAIL_SHADER_DISPLACEMENT || lowering->specialisation->displaces)
            export_displacement(lowering, program);
        else if (shader->kind == PAIL_SHADER_LIGHT)
            export_light(lowering, program);
        else if (pail_shader_is_medium(shader))
            export_medium(lowering, program);
        else
            export_colors(lowering, program);
    }
    export_variables(lowering, program);
    if (shader->kind == PAIL_SHADER_SURFACE && program->globals[PAIL_GLOBAL_CI])
        pail_builder_extract_lobes(&lowering->builder, program, lowering->specialisation->classic_lobes);
}

static bool try_program(PailLowering *lowering, PailProgram *program)
{
    if (setjmp(lowering->on_error))
        return false;
    lower_shader(lowering, program);
    pail_builder_add_guards(&lowering->builder, program);
    if (pail_builder_finish(&lowering->builder, program, lowering->specialisation->slice))
        return true;
    pail_error(lowering->diagnostics, lowering->shader->where,
               "%s holds more than the limit of %d floats at once", lowering->shader->name,
               PAIL_SL_MAX_REGISTERS);
    return false;
}

PailProgram *pail_program_new(const PailShader *shader, const PailSpecialisation *specialisation,
                              PailDiagnostics *diagnostics)
{
    g_autoptr(PailProgram) program = g_new0(PailProgram, 1);
    program->arena = pail_arena_new();
    program->shader = shader;
    PailLowering lowering;
    lowering_init(&lowering, shader, specialisation, diagnostics);
    bool ok = try_program(&lowering, program);
    lowering_clear(&lowering);
    return ok ? g_steal_pointer(&program) : NULL;
}

void pail_program_free(PailProgram *program)
{
    if (program)
        pail_arena_free(program->arena);
    g_free(program);
}

/* ---- Defaults */

/* Leaves `value` without a count unless all of `values` are constants. */
static void store_default(PailLowering *lowering, PailArena *arena, PailOperands values, PailValue *value)
{
    for (int i = 0; i < values.count; i++)
        if (!pail_is_constant(values.items[i]))
            return;
    int width = pail_value_width(value);
    float *floats = pail_arena_array(arena, float, width);
    const char **strings =
        value->type == PAIL_TYPE_STRING ? pail_arena_array(arena, const char *, width) : NULL;
    for (int i = 0; i < width; i++) {
        floats[i] = pail_builder_number(&lowering->builder, values.items[i % values.count]);
        if (strings)
            strings[i] = pail_intern(pail_sl_string_text(floats[i]));
    }
    value->count = 1;
    value->floats = strings ? NULL : floats;
    value->strings = strings;
}

static PailShaderParameter describe_parameter(PailLowering *lowering, PailArena *arena, int index)
{
    const PailSlVariable *variable = lowering->shader->variables[index];
    PailShaderParameter parameter = {.value = {.name = variable->name,
                                               .type = (PailType)variable->type.base,
                                               .array_length = variable->type.length},
                                     .output = variable->output};
    PailOperands values = default_value(lowering, variable);
    declare(lowering, variable, values);
    store_default(lowering, arena, values, &parameter.value);
    const PailSlNode *cast = variable->initial;
    while (cast && cast->kind == PAIL_NODE_CONVERT)
        cast = cast->children[0];
    if (parameter.value.count == 0 && cast && cast->kind == PAIL_NODE_CALL && cast->text) {
        parameter.space = cast->text;
        store_default(lowering, arena, pail_lower_expression(lowering, cast->children[1]), &parameter.value);
    }
    return parameter;
}

static bool try_parameters(PailLowering *lowering, PailShader *shader)
{
    if (setjmp(lowering->on_error))
        return false;
    declare_outer_variables(lowering);
    for (int i = 0; i < shader->parameter_count; i++)
        shader->parameters[i] = describe_parameter(lowering, shader->arena, i);
    return true;
}

bool pail_lower_describe_parameters(PailShader *shader, PailDiagnostics *diagnostics)
{
    PailLowering lowering;
    PailSpecialisation defaults = {0};
    lowering_init(&lowering, shader, &defaults, diagnostics);
    shader->parameters = pail_arena_array(shader->arena, PailShaderParameter, shader->parameter_count);
    bool ok = try_parameters(&lowering, shader);
    lowering_clear(&lowering);
    return ok;
}
