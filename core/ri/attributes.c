/* The attributes that are not shaders. */
#include "ri/parameters.h"
#include "scene/categories.h"

#include <string.h>

#define NO_LIMIT 1e38f

static const char *const basis_names[] = {"bezier", "b-spline", "catmull-rom", "hermite", "power", NULL};

PailState pail_state_default(void)
{
    return (PailState){
        .attributes = pail_attributes_default(),
        .transform = pail_camera_space,
        .origin = &pail_camera_space,
        .bases = {&pail_standard_bases[PAIL_BASIS_BEZIER], &pail_standard_bases[PAIL_BASIS_BEZIER]}};
}

/* ---- Shading */

static void color(PailState *state, const PailCall *call)
{
    memcpy(pail_state_change(state)->color, call->numbers, sizeof(float[3]));
}

static void opacity(PailState *state, const PailCall *call)
{
    memcpy(pail_state_change(state)->opacity, call->numbers, sizeof(float[3]));
}

static void texture_coordinates(PailState *state, const PailCall *call)
{
    memcpy(pail_state_change(state)->texture_corners, call->numbers, sizeof(float[8]));
}

static void shading_rate(PailState *state, const PailCall *call)
{
    if (call->numbers[0] <= 0)
        pail_call_error(call, "the rate must be positive");
    else if (call->numbers[0] < PAIL_MIN_SHADING_RATE)
        pail_call_refuse(call, "the rate is finer than the limit of 1/%.0f", 1 / PAIL_MIN_SHADING_RATE);
    else
        pail_state_change(state)->shading_rate = call->numbers[0];
}

static void shading_interpolation(PailState *state, const PailCall *call)
{
    static const char *const kinds[] = {"constant", "smooth", NULL};
    int kind = pail_call_choice(call, kinds, call->strings[0]);
    if (kind >= 0)
        pail_state_change(state)->smooth_shading = kind == 1;
}

static void matte(PailState *state, const PailCall *call)
{
    pail_state_change(state)->matte = call->numbers[0] != 0;
}

/* ---- Geometry */

static void sides(PailState *state, const PailCall *call)
{
    if (call->numbers[0] == 1 || call->numbers[0] == 2)
        pail_state_change(state)->sides = (int)call->numbers[0];
    else
        pail_call_error(call, "a surface has 1 or 2 sides");
}

static void orientation(PailState *state, const PailCall *call)
{
    enum { OUTSIDE, INSIDE, LEFT_HANDED, RIGHT_HANDED };
    static const char *const kinds[] = {"outside", "inside", "lh", "rh", NULL};
    int kind = pail_call_choice(call, kinds, call->strings[0]);
    PailMatrix matrix = pail_transform_at(&state->transform, call->settings->camera.given.shutter_open);
    if (kind >= LEFT_HANDED)
        state->orientation = (PailOrientation){
            (kind == RIGHT_HANDED) != (pail_matrix_determinant(&matrix) < 0), state->transform.anchor};
    else if (kind >= OUTSIDE)
        state->orientation = (PailOrientation){.inside_out = kind == INSIDE};
}

static void reverse_orientation(PailState *state, G_GNUC_UNUSED const PailCall *call)
{
    state->orientation.inside_out = !state->orientation.inside_out;
}

static const PailBasis *basis_from(const PailCall *call, const PailArgument *matrix, float step)
{
    PailBasis given;
    if (!pail_to_integer(call, step, 1, "a step", &given.step))
        return NULL;
    if (matrix->is_text) {
        int index = pail_call_choice(call, basis_names, matrix->strings[0]);
        if (index < 0 || given.step == pail_standard_bases[index].step)
            return index < 0 ? NULL : &pail_standard_bases[index];
        given.matrix = pail_standard_bases[index].matrix;
    } else if (matrix->count == 16) {
        memcpy(given.matrix.m, matrix->numbers, sizeof given.matrix.m);
    } else {
        pail_call_error(call, "expected a name or 16 numbers, found %d", matrix->count);
        return NULL;
    }
    return pail_store_keep(call->geometry, given);
}

static void basis(PailState *state, const PailCall *call)
{
    const PailBasis *u = basis_from(call, call->arrays[0], call->numbers[0]);
    const PailBasis *v = basis_from(call, call->arrays[1], call->numbers[1]);
    if (u && v) {
        state->bases[0] = u;
        state->bases[1] = v;
    }
}

static PailDetail *change_detail(PailState *state, const PailCall *call)
{
    PailDetail detail = state->detail ? *state->detail : (PailDetail){.limits = {0, 0, NO_LIMIT, NO_LIMIT}};
    PailDetail *changed = pail_store_keep(call->geometry, detail);
    state->detail = changed;
    return changed;
}

static void detail_bound(PailState *state, const PailCall *call)
{
    const float *given = call->numbers;
    PailDetail *detail = change_detail(state, call);
    detail->has_bound = true;
    detail->bound = (PailBound){{given[0], given[2], given[4]}, {given[1], given[3], given[5]}};
    detail->transform = state->transform;
    detail->scale = call->settings->relative_detail;
}

static void detail_range(PailState *state, const PailCall *call)
{
    const float *given = call->numbers;
    if (given[0] <= given[1] && given[1] <= given[2] && given[2] <= given[3])
        memcpy(change_detail(state, call)->limits, given, sizeof(float[4]));
    else
        pail_call_error(call, "the four numbers must ascend");
}

/* ---- The Attribute request */

static void set_name(PailState *state, PailSetterArgument argument)
{
    state->attributes.name = argument.value->strings[0];
}

static void set_groups(PailState *state, PailSetterArgument argument)
{
    state->attributes.groups = pail_categories_change(state->attributes.groups, argument.value->strings[0]);
}

static void set_displacement_bound(PailState *state, PailSetterArgument argument)
{
    state->attributes.displacement_bound = fabsf(argument.value->floats[0]);
}

static void set_displacement_space(PailState *state, PailSetterArgument argument)
{
    state->attributes.displacement_space = argument.value->strings[0];
    state->displacement_space = NULL;
}

static void set_displacement_matrix(PailState *state, PailSetterArgument argument)
{
    if (pail_value_width(argument.value) != 16) {
        pail_call_error(argument.call, "\"%s\": expected 16 numbers, found %d", argument.value->name,
                        pail_value_width(argument.value));
        return;
    }
    PailMatrix matrix;
    memcpy(matrix.m, argument.value->floats, sizeof matrix.m);
    PailTransform space = state->transform;
    space.matrix = pail_matrix_multiply(&matrix, &space.matrix);
    state->displacement_space = pail_store_keep(argument.call->geometry, space);
}

static void set_trim_sense(PailState *state, PailSetterArgument argument)
{
    static const char *const senses[] = {"inside", "outside", NULL};
    state->trim_outside = pail_call_choice(argument.call, senses, argument.value->strings[0]) == 1;
}

static void set_light_shadows(PailState *state, PailSetterArgument argument)
{
    state->light_shadows = pail_value_is_on(argument.value);
}

static void set_emitter(PailState *state, PailSetterArgument argument)
{
    state->attributes.emitter = pail_value_is_on(argument.value) ? PAIL_EMITTER_ALWAYS : PAIL_EMITTER_NEVER;
}

static void set_light_group(PailState *state, PailSetterArgument argument)
{
    state->attributes.light_group = argument.value->strings[0];
}

/* Aqsis would render this map by itself. The request of each light looks for the name. */
static void trace_instead(G_GNUC_UNUSED PailState *state, PailSetterArgument argument)
{
    pail_call_warning_once(argument.call, "\"%s\" makes no map: lights that name it trace their shadows",
                           argument.value->name);
}

static void set_seen_by_camera(PailState *state, PailSetterArgument argument)
{
    state->attributes.seen_by.camera = pail_value_is_on(argument.value);
}

static void set_seen_by_diffuse(PailState *state, PailSetterArgument argument)
{
    state->attributes.seen_by.diffuse = pail_value_is_on(argument.value);
}

static void set_seen_by_specular(PailState *state, PailSetterArgument argument)
{
    state->attributes.seen_by.specular = pail_value_is_on(argument.value);
}

static void set_seen_by_trace(PailState *state, PailSetterArgument argument)
{
    set_seen_by_diffuse(state, argument);
    set_seen_by_specular(state, argument);
}

/* The word that says how opaque a surface is to shadow rays, in any renderer's spelling. */
static void set_shadow_opacity(PailState *state, PailSetterArgument argument)
{
    enum { FIRST_OS = 3, OPAQUE = 5 };
    static const char *const words[] = {"shader", "shade", "surface", "Os", "primitive", "opaque", NULL};
    int index = pail_call_choice(argument.call, words, argument.value->strings[0]);
    if (index >= 0)
        state->attributes.shadow_opacity = index == OPAQUE     ? PAIL_SHADOW_OPAQUE
                                           : index >= FIRST_OS ? PAIL_SHADOW_OS
                                                               : PAIL_SHADOW_SHADER;
}

static void set_casts_shadows(PailState *state, PailSetterArgument argument)
{
    static const char *const none[] = {"none", "transparent", "off", NULL};
    bool is_text = argument.value->type == PAIL_TYPE_STRING;
    bool casts =
        is_text ? pail_word_index(none, argument.value->strings[0]) < 0 : pail_value_is_on(argument.value);
    state->attributes.seen_by.transmission = casts;
    if (casts && !pail_value_is_on(argument.value))
        set_shadow_opacity(state, argument);
}

/* BMRT's sum of 1 for the camera, 2 for reflections and 4 for shadows. */
static void set_visibility_bits(PailState *state, PailSetterArgument argument)
{
    PailAttributes *attributes = &state->attributes;
    int bits = (int)pail_clamp(argument.value->floats[0], 0, 255);
    attributes->seen_by.camera = bits & 1;
    attributes->seen_by.diffuse = attributes->seen_by.specular = bits & 2;
    attributes->seen_by.transmission = bits & 4;
}

static void set_trace_bias(PailState *state, PailSetterArgument argument)
{
    state->attributes.trace_bias = argument.value->floats[0];
}

static void set_diffuse_depth(PailState *state, PailSetterArgument argument)
{
    state->attributes.max_diffuse_depth = (int)pail_clamp(argument.value->floats[0], 0, PAIL_MAX_RAY_DEPTH);
}

static void set_specular_depth(PailState *state, PailSetterArgument argument)
{
    state->attributes.max_specular_depth = (int)pail_clamp(argument.value->floats[0], 0, PAIL_MAX_RAY_DEPTH);
}

/* Switches for what Pail always does, such as displacing for rays too. */
static void keep_on(G_GNUC_UNUSED PailState *state, PailSetterArgument argument)
{
    if (!pail_value_is_on(argument.value))
        pail_call_warning_once(argument.call, "\"%s\" has no effect: Pail always has it on",
                               argument.value->name);
}

static void keep_off(G_GNUC_UNUSED PailState *state, PailSetterArgument argument)
{
    if (pail_value_is_on(argument.value))
        pail_call_warning_once(argument.call, "\"%s\" has no effect: Pail always has it at 0",
                               argument.value->name);
}

/* For a value that the renderer reads from among the attributes' `others`. */
static void keep_as_given(G_GNUC_UNUSED PailState *state, G_GNUC_UNUSED PailSetterArgument argument)
{
}

static const PailSetter attribute_setters[] = {
    {"identifier:name", "s", .attribute = set_name},
    {"identifier:material", "s", .attribute = keep_as_given},
    {"identifier:cryptoobject", "s", .attribute = keep_as_given},
    {"identifier:cryptoasset", "s", .attribute = keep_as_given},
    {"grouping:membership", "s", .attribute = set_groups},
    {"displacementbound:sphere", "n", .attribute = set_displacement_bound},
    {"displacementbound:coordinatesystem", "s", .attribute = set_displacement_space},
    {"displacementbound:transform", "n", .attribute = set_displacement_matrix},
    {"displacementbound:guess", "n", .attribute = keep_as_given},
    {"cull:hidden", "n", .attribute = keep_as_given},
    {"cull:backfacing", "n", .attribute = keep_as_given},
    {"dice:rasterorient", "n", .attribute = keep_as_given},
    {"bound:displacement", "n", .attribute = set_displacement_bound},
    {"trimcurve:sense", "s", .attribute = set_trim_sense},
    {"light:shadows", "ns", .attribute = set_light_shadows},
    {"light:emitter", "ns", .attribute = set_emitter},
    {"light:group", "s", .attribute = set_light_group},
    {"autoshadows:shadowmapname", "s", .attribute = trace_instead},
    {"visibility:camera", "ns", .attribute = set_seen_by_camera},
    {"visibility:diffuse", "ns", .attribute = set_seen_by_diffuse},
    {"visibility:indirect", "ns", .attribute = set_seen_by_diffuse},
    {"visibility:specular", "ns", .attribute = set_seen_by_specular},
    {"visibility:reflection", "ns", .attribute = set_seen_by_trace},
    {"visibility:trace", "ns", .attribute = set_seen_by_trace},
    {"visibility:transmission", "ns", .attribute = set_casts_shadows},
    {"visibility:shadow", "ns", .attribute = set_casts_shadows},
    {"render:casts_shadows", "ns", .attribute = set_casts_shadows},
    {"render:visibility", "n", .attribute = set_visibility_bits},
    {"render:truedisplacement", "ns", .attribute = keep_on},
    {"shade:tintsbackdrop", "n", .attribute = keep_as_given},
    {"shade:transmissionhitmode", "s", .attribute = set_shadow_opacity},
    {"trace:bias", "n", .attribute = set_trace_bias},
    {"trace:maxdiffusedepth", "n", .attribute = set_diffuse_depth},
    {"trace:maxspeculardepth", "n", .attribute = set_specular_depth},
    {"trace:displacements", "ns", .attribute = keep_on},
    {"irradiance:maxerror", "n", .attribute = keep_off},
    {0},
};

/* Scenes name every object, and GLib's table of interned strings is costly to grow and never shrinks. */
static bool take_lone_name(PailState *state, const PailCall *call)
{
    const PailArgument *pair = call->parameters;
    if (call->parameter_count != 1 || strcmp(call->strings[0], "identifier") != 0 || !pair[1].is_text)
        return false;
    const char *last_space = strrchr(pair[0].strings[0], ' ');
    if (strcmp(last_space ? last_space + 1 : pair[0].strings[0], "name") != 0)
        return false;
    pail_state_change(state)->name = pail_arena_strdup(call->store->arena, pair[1].strings[0]);
    return true;
}

static void attribute(PailState *state, const PailCall *call)
{
    if (take_lone_name(state, call))
        return;
    PailAttributes *attributes = pail_state_change(state);
    PailValues values = pail_call_values(call, call->strings[0]);
    attributes->others = pail_call_merge(call, attributes->others, values);
    pail_call_set_attributes(call, values, attribute_setters, state);
}

const PailRule pail_attribute_rules[] = {
    {"Color", "c", PAIL_RULE_RECORDED, .attribute = color},
    {"Opacity", "c", PAIL_RULE_RECORDED, .attribute = opacity},
    {"TextureCoordinates", "8", PAIL_RULE_RECORDED, .attribute = texture_coordinates},
    {"ShadingRate", "1", PAIL_RULE_RECORDED, .attribute = shading_rate},
    {"ShadingInterpolation", "s", PAIL_RULE_RECORDED, .attribute = shading_interpolation},
    {"Matte", "1", PAIL_RULE_RECORDED, .attribute = matte},
    {"Sides", "1", PAIL_RULE_RECORDED, .attribute = sides},
    {"Orientation", "s", PAIL_RULE_RECORDED, .attribute = orientation},
    {"ReverseOrientation", "", PAIL_RULE_RECORDED, .attribute = reverse_orientation},
    {"Basis", "a1a1", PAIL_RULE_RECORDED | PAIL_RULE_SHAPING, .attribute = basis},
    {"Detail", "6", PAIL_RULE_RECORDED, .attribute = detail_bound},
    {"DetailRange", "4", PAIL_RULE_RECORDED, .attribute = detail_range},
    {"Attribute", "sp", PAIL_RULE_RECORDED | PAIL_RULE_SHAPING, .attribute = attribute},
    {0},
};
