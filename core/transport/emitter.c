/* Reads the arguments of the built-in light shaders. Their Cl is irradiance over pi. */
#include "transport/emitter.h"

#include "base/strings.h"
#include "shading/worker.h"
#include "transport/bsdf.h"

/* Beyond this, sums of a few lights could overflow. */
#define BRIGHTEST 1e30f
#define NARROWEST_SPREAD 0.002f
#define STEEPEST_FALLOFF 4

static float number_or(const PailShaderInstance *instance, const char *name, float otherwise)
{
    const PailValue *value = pail_shader_instance_value(instance, name);
    return value && value->type != PAIL_TYPE_STRING ? value->floats[0] : otherwise;
}

static PailVec3 triple_or(const PailShaderInstance *instance, const char *name, PailVec3 otherwise)
{
    const PailValue *value = pail_shader_instance_value(instance, name);
    return value && pail_type_width(value->type) == 3 ? pail_vec3_load(value->floats) : otherwise;
}

int pail_shader_instance_samples(const PailShaderInstance *instance)
{
    float samples = number_or(instance, "samples", NAN);
    return isnan(samples) ? 0 : (int)ceilf(pail_clamp(samples, 1, PAIL_MAX_PATH_SAMPLES));
}

/* It is asked for every grid of hits, and so takes no lock to intern the name. */
bool pail_surface_hides_reflections(const PailShaderInstance *surface)
{
    for (int i = 0; i < surface->arguments.count && pail_shader_is_standard(surface->shader); i++) {
        const PailValue *argument = &surface->arguments.items[i];
        if (*argument->name == 'r' && g_str_equal(argument->name, "reflections"))
            return argument->type != PAIL_TYPE_STRING && argument->floats[0] == 0;
    }
    return false;
}

PailVec3 pail_shader_instance_power(const PailShaderInstance *instance, const char *colour,
                                    const char *number, PailDiagnostics *diagnostics)
{
    PailVec3 given = pail_vec3_scale(triple_or(instance, colour, pail_vec3(1, 1, 1)),
                                     number ? number_or(instance, number, 1) : 1);
    float channels[3] = {given.x, given.y, given.z};
    for (int i = 0; i < 3; i++) {
        if (channels[i] >= 0 && channels[i] < BRIGHTEST)
            continue;
        pail_warning(diagnostics, instance->where,
                     "\"%s\" gives negative or infinite light, which counts as none in light transport",
                     instance->name);
        channels[i] = 0;
    }
    return pail_vec3_load(channels);
}

/* ---- Shapes */

typedef struct {
    PailShadingWorker *worker;
    const PailShaderInstance *instance;
    PailMatrix to_camera;
} Source;

static const PailTexture *map_named(const Source *source, const char *parameter)
{
    const PailValue *name = pail_shader_instance_value(source->instance, parameter);
    const PailValue *space = pail_shader_instance_value(source->instance, "colorspace");
    PailTexelConversion conversion = {.color_space = space ? pail_intern(space->strings[0]) : NULL};
    return name ? pail_worker_texture(source->worker, name->strings[0], conversion, source->instance->where)
                : NULL;
}

/* Puts the emitter at `from` and turns it toward `to`, or else along z, with its first axis as near to `up`
 * as can be. */
static void aim(const Source *source, PailEmitter *emitter)
{
    const PailShaderInstance *instance = source->instance;
    PailVec3 from = triple_or(instance, "from", pail_vec3(0, 0, 0)), z = {0, 0, 1};
    PailVec3 up = pail_matrix_vector(&source->to_camera, triple_or(instance, "up", pail_vec3(0, 1, 0)));
    emitter->origin = pail_matrix_point(&source->to_camera, from);
    const PailValue *to = pail_shader_instance_value(instance, "to");
    emitter->normal = pail_vec3_normalize(
        pail_matrix_vector(&source->to_camera, to ? pail_vec3_sub(pail_vec3_load(to->floats), from) : z));
    PailVec3 side = pail_vec3_cross(emitter->normal, up);
    if (!(pail_vec3_length(side) > 1e-4f * pail_vec3_length(up)))
        side = pail_vec3_cross(emitter->normal, pail_matrix_vector(&source->to_camera, z));
    emitter->axes[1] = pail_vec3_normalize(side);
    emitter->axes[0] = pail_vec3_cross(emitter->axes[1], emitter->normal);
}

static void read_falloff(const PailShaderInstance *instance, PailEmitter *emitter)
{
    emitter->falloff.power = 2 - pail_clamp(number_or(instance, "falloff", 2), 0, STEEPEST_FALLOFF);
    emitter->falloff.smooth = pail_max(number_or(instance, "smooth", 0), 0);
    if (emitter->falloff.power != 0 || emitter->falloff.smooth > 0)
        emitter->flags |= PAIL_EMITTER_FALLS_OFF;
}

static void make_sphere(const Source *source, PailEmitter *emitter)
{
    const PailShaderInstance *instance = source->instance;
    float range = number_or(instance, "range", 0);
    aim(source, emitter);
    read_falloff(instance, emitter);
    emitter->radiance = pail_vec3_scale(emitter->radiance, PAIL_PI);
    emitter->map = map_named(source, "profile");
    emitter->sphere.radius = pail_max(number_or(instance, "radius", 0), 0);
    emitter->sphere.inverse_range = range > 0 ? 1 / range : 0;
    emitter->sphere.cone_cosine = -2;
    emitter->sphere.fade_rate = 2;
    if (range > 0 || emitter->map)
        emitter->flags |= PAIL_EMITTER_SHAPED;
}

static void make_spot(const Source *source, PailEmitter *emitter)
{
    const PailShaderInstance *instance = source->instance;
    float cone = pail_clamp(number_or(instance, "coneangle", 0), 0, PAIL_PI);
    float inner_cosine = cosf(cone - number_or(instance, "conedeltaangle", 0));
    make_sphere(source, emitter);
    emitter->flags |=
        PAIL_EMITTER_SHAPED | (number_or(instance, "softedge", 0) != 0 ? PAIL_EMITTER_SOFT_EDGE : 0);
    emitter->sphere.cone_cosine = cosf(cone);
    emitter->sphere.fade_rate = 1 / pail_max(inner_cosine - emitter->sphere.cone_cosine, 1e-9f);
    emitter->sphere.exponent = number_or(instance, "beamdistribution", 0);
}

/* Behind a honeycomb, radiance falls with the tangent of the angle, to none at half the spread. */
static void make_panel(const Source *source, PailEmitter *emitter)
{
    aim(source, emitter);
    read_falloff(source->instance, emitter);
    emitter->map = map_named(source, "map");
    if (emitter->map)
        emitter->flags |= PAIL_EMITTER_MAPPED;
    PailVec3 up = emitter->axes[0];
    emitter->axes[0] = emitter->axes[1];
    emitter->axes[1] = up;
    emitter->panel.half_width = fabsf(number_or(source->instance, "width", 1)) / 2;
    emitter->panel.half_height = fabsf(number_or(source->instance, "height", 1)) / 2;
    double half = pail_max(number_or(source->instance, "spread", PAIL_PI), NARROWEST_SPREAD) / 2.0;
    if (half < 1.57) {
        emitter->panel.spread_tangent = (float)tan(half);
        emitter->panel.spread_scale = (float)(1 / (tan(half) - half));
    }
}

static void make_sun(const Source *source, PailEmitter *emitter)
{
    aim(source, emitter);
    float half_chord = sinf(pail_clamp(number_or(source->instance, "angle", 0), 0, PAIL_PI) / 4);
    emitter->origin = pail_vec3_scale(emitter->normal, -1);
    emitter->radiance = pail_vec3_scale(emitter->radiance, PAIL_PI);
    emitter->sun.versine = 2 * half_chord * half_chord;
}

static void make_dome(const Source *source, PailEmitter *emitter)
{
    const PailMatrix *to_camera = &source->to_camera;
    PailVec3 x = pail_vec3_normalize(pail_vec3_load(to_camera->m[0]));
    emitter->normal = pail_vec3_normalize(pail_vec3_load(to_camera->m[2]));
    PailVec3 y = pail_vec3_normalize(pail_vec3_cross(emitter->normal, x));
    emitter->axes[0] = pail_vec3_cross(y, emitter->normal);
    emitter->axes[1] = pail_vec3_scale(y, copysignf(1, pail_vec3_dot(y, pail_vec3_load(to_camera->m[1]))));
    emitter->map = map_named(source, "map");
    if (!emitter->map && *pail_shader_instance_value(source->instance, "map")->strings[0])
        emitter->radiance = pail_vec3(0, 0, 0);
}

static const struct {
    const char *shader;
    PailEmitterShape shape;
    void (*make)(const Source *source, PailEmitter *emitter);
} makers[] = {
    {"bulb", PAIL_EMITTER_SPHERE, make_sphere},
    {"pointlight", PAIL_EMITTER_SPHERE, make_sphere},
    {"spot", PAIL_EMITTER_SPHERE, make_spot},
    {"spotlight", PAIL_EMITTER_SPHERE, make_spot},
    {"rectangle", PAIL_EMITTER_RECTANGLE, make_panel},
    {"disc", PAIL_EMITTER_DISC, make_panel},
    {"sun", PAIL_EMITTER_SUN, make_sun},
    {"distantlight", PAIL_EMITTER_SUN, make_sun},
    {"dome", PAIL_EMITTER_DOME, make_dome},
};

static bool darkens(const PailShaderInstance *instance)
{
    PailVec3 colour = pail_vec3_scale(triple_or(instance, "lightcolor", pail_vec3(1, 1, 1)),
                                      number_or(instance, "intensity", 1));
    return colour.x < 0 || colour.y < 0 || colour.z < 0;
}

static int hiding_flags(const PailShaderInstance *instance)
{
    static const char *const names[PAIL_SCATTER_KINDS] = {[PAIL_SCATTER_DIFFUSE] = "diffuserays",
                                                          [PAIL_SCATTER_GLOSSY] = "glossyrays",
                                                          [PAIL_SCATTER_TRANSMISSION] = "transmissionrays"};
    int flags = 0;
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++)
        flags |= (number_or(instance, names[kind], 1) == 0) << (PAIL_EMITTER_HIDDEN_SHIFT + kind);
    return flags | (number_or(instance, "volumerays", 1) == 0)
                       << (PAIL_EMITTER_HIDDEN_SHIFT + PAIL_HIDDEN_FROM_MEDIA);
}

const char *pail_light_shadow_subset(const PailLight *light)
{
    const PailValue *subset = pail_shader_instance_value(&light->instance, "shadowsubset");
    return subset && subset->type == PAIL_TYPE_STRING && *subset->strings[0] ? subset->strings[0] : NULL;
}

bool pail_emitter_from_light(PailShadingWorker *worker, const PailFrame *frame, const PailLight *light,
                             PailEmitter *emitter)
{
    const PailShaderInstance *instance = &light->instance;
    if (!frame->options.integrator.bounces_diffuse && darkens(instance))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(makers) && pail_shader_is_standard(instance->shader); i++) {
        if (!g_str_equal(makers[i].shader, pail_shader_name(instance->shader)))
            continue;
        bool shadowed = light->traced_shadows || number_or(instance, "shadows", 0) != 0;
        *emitter = (PailEmitter){
            .shape = makers[i].shape,
            .flags = (shadowed ? PAIL_EMITTER_SHADOWED : 0) |
                     (shadowed && pail_light_shadow_subset(light) ? PAIL_EMITTER_LINKED : 0) |
                     hiding_flags(instance),
            .radiance = pail_shader_instance_power(instance, "lightcolor", "intensity",
                                                   worker->shading->settings.diagnostics),
        };
        makers[i].make(&(Source){worker, instance, pail_camera_view(&frame->camera, &instance->transform)},
                       emitter);
        return true;
    }
    return false;
}
