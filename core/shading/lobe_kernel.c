/* Copies the lobes that a surface hands over into the sets that light transport reads. */
#include "shading/hit_grid.h"
#include "shading/span.h"

/* A lobe's values, as channels. The first two triples are operands, with the kind between them. */
enum {
    WEIGHT = 0,
    NORMAL = 3,
    TANGENT = 6,
    COLOR = 9,
    TINT = 12,
    ROUGHNESS = 15,
    ANISOTROPY,
    IOR,
    COVER,
    FILM_THICKNESS,
    FILM_IOR,
    SINGLE_SCATTER,
    STACK,
    REFRACTION_ONLY,
    SOFTNESS,
    CHANNEL_COUNT
};
enum { KIND_OPERAND = 3, NORMAL_OPERAND = 4 };

#define EVERY_LANE(x)                                                                                        \
    {                                                                                                        \
        x, x, x, x, x, x, x, x                                                                               \
    }
static const PailWide zero = EVERY_LANE(0), one = EVERY_LANE(1);
static const PailWide usual_ior = EVERY_LANE(1.5f), usual_film_ior = EVERY_LANE(1.33f);

/* Sets of kinds. Fibres and subsurface lobes give some of PailLobe's fields a meaning of their own, so each
 * name of such a field holds only for some kinds. */
enum {
    ALL_KINDS = (1 << PAIL_LOBE_KINDS) - 1,
    SUBSURFACE = 1 << PAIL_LOBE_SUBSURFACE,
    FIBRES = 1 << PAIL_LOBE_HAIR | 1 << PAIL_LOBE_HAIR_REFLECTION | 1 << PAIL_LOBE_HAIR_TRANSMISSION,
};

static const struct {
    const char *name;
    int first, width;
    int kinds;
} fields[] = {
    {"roughness", ROUGHNESS, 1, ALL_KINDS},
    {"ior", IOR, 1, ALL_KINDS},
    {"stack", STACK, 1, ALL_KINDS},
    {"tangent", TANGENT, 3, ALL_KINDS},
    {"filmior", FILM_IOR, 1, ALL_KINDS},

    {"color", COLOR, 3, ~FIBRES},
    {"cover", COVER, 1, ~FIBRES},
    {"anisotropy", ANISOTROPY, 1, ~FIBRES},
    {"filmthickness", FILM_THICKNESS, 1, ~FIBRES},
    {"softness", SOFTNESS, 1, ~FIBRES},
    {"tint", TINT, 3, ~SUBSURFACE},
    {"singlescatter", SINGLE_SCATTER, 1, ~SUBSURFACE},
    {"refractiononly", REFRACTION_ONLY, 1, ~SUBSURFACE},

    {"absorption", COLOR, 3, FIBRES},
    {"coat", COVER, 1, FIBRES},
    {"radialroughness", ANISOTROPY, 1, FIBRES},
    {"width", FILM_THICKNESS, 1, FIBRES},
    {"tilt", SOFTNESS, 1, FIBRES},
    {"radius", TINT, 3, SUBSURFACE},
    {"uncompensated", SINGLE_SCATTER, 1, SUBSURFACE},
    {"refraction", REFRACTION_ONLY, 1, SUBSURFACE},
};

static const char *const kind_names[PAIL_LOBE_KINDS] = {
    [PAIL_LOBE_DIFFUSE] = "diffuse",
    [PAIL_LOBE_TRANSLUCENT] = "translucent",
    [PAIL_LOBE_METAL] = "metal",
    [PAIL_LOBE_DIELECTRIC] = "dielectric",
    [PAIL_LOBE_GLASS] = "glass",
    [PAIL_LOBE_THIN_GLASS] = "thinglass",
    [PAIL_LOBE_SHEEN] = "sheen",
    [PAIL_LOBE_SPECULAR] = "specular",
    [PAIL_LOBE_VELVET] = "velvet",
    [PAIL_LOBE_TOON] = "toon",
    [PAIL_LOBE_SUBSURFACE] = "subsurface",
    [PAIL_LOBE_HAIR] = "hair",
    [PAIL_LOBE_HAIR_REFLECTION] = "hairreflection",
    [PAIL_LOBE_HAIR_TRANSMISSION] = "hairtransmission",
};

/* Most names differ in their first letter, and a small grid compares dozens. */
static bool same_name(const char *a, const char *b)
{
    return *a == *b && strcmp(a, b) == 0;
}

/* A float serves for a triple. */
static void read_field(const PailRun *run, const PailInstruction *instruction, PailLobeKind kind,
                       const PailCallArgument *argument, PailChannel *channels)
{
    int width = pail_sl_width(argument->type);
    for (size_t field = 0; field < G_N_ELEMENTS(fields) && argument->type.base != PAIL_SL_STRING; field++) {
        if (!same_name(fields[field].name, argument->name) || !(fields[field].kinds & 1 << kind) ||
            (width != 1 && width != fields[field].width))
            continue;
        for (int i = 0; i < fields[field].width; i++)
            channels[fields[field].first + i] =
                pail_run_operand(run, instruction, argument->first + i % width);
        return;
    }
    pail_warning(pail_run_diagnostics(run), instruction->where,
                 "bsdf(\"%s\") has no argument \"%s\" of this type, so it has no effect", kind_names[kind],
                 argument->name);
}

static void read_lobe(const PailRun *run, const PailInstruction *instruction, PailLobeKind kind,
                      PailChannel *channels)
{
    pail_run_read(run, instruction, 0, 3, channels + WEIGHT);
    pail_run_read(run, instruction, NORMAL_OPERAND, 3, channels + NORMAL);
    for (int i = TANGENT; i < CHANNEL_COUNT; i++)
        channels[i] = (PailChannel){(const float *)&zero, PAIL_UNIFORM};
    for (int i = 0; i < 3; i++)
        channels[COLOR + i].data = channels[TINT + i].data = (const float *)&one;
    channels[IOR].data = (const float *)&usual_ior;
    channels[FILM_IOR].data = (const float *)&usual_film_ior;
    for (int i = 0; i < instruction->argument_count; i++)
        read_field(run, instruction, kind, &instruction->arguments[i], channels);
}

/* NaN counts, so that light transport can name its source. */
PAIL_INLINE PailMask has_weight(PailWide3 weight)
{
    return (weight.x != 0) | (weight.y != 0) | (weight.z != 0);
}

/* Adds a lobe to the set of the eight points from `point` on, unless it has no weight at the `chosen` ones.
 */
PAIL_INLINE void add_lobe(const PailRun *run, PailLobeKind kind, const PailChannel *channels, int point,
                          PailWide3 weight, PailMask chosen)
{
    chosen &= has_weight(weight);
    if (!pail_mask_any(chosen))
        return;
    PailLobeSet *set = pail_points_lobe_set(run->points, point);
    PailLobe *lobe = pail_lobe_set_append(set, run->points->lobe_memory);
    lobe->kind = kind;
    lobe->weight = pail_wide3_select(chosen, weight, pail_wide3(pail_vec3(0, 0, 0)));
    lobe->normal = pail_channels_load3(channels + NORMAL, point);
    lobe->tangent = pail_channels_load3(channels + TANGENT, point);
    lobe->color = pail_channels_load3(channels + COLOR, point);
    lobe->tint = pail_channels_load3(channels + TINT, point);
    lobe->roughness = pail_channel_load(channels[ROUGHNESS], point);
    lobe->anisotropy = pail_channel_load(channels[ANISOTROPY], point);
    lobe->ior = pail_channel_load(channels[IOR], point);
    lobe->cover = pail_channel_load(channels[COVER], point);
    lobe->film_thickness = pail_channel_load(channels[FILM_THICKNESS], point);
    lobe->single_scatter = pail_channel_load(channels[SINGLE_SCATTER], point);
    lobe->film_ior = pail_channel_load(channels[FILM_IOR], point);
    lobe->stack = pail_channel_load(channels[STACK], point);
    lobe->refraction_only = pail_channel_load(channels[REFRACTION_ONLY], point);
    lobe->softness = pail_channel_load(channels[SOFTNESS], point);
}

/* All ones for the points that are lit. Only some are running where the kind of lobe varies. */
static const int32_t *lit_mask(const PailRun *run)
{
    int count = pail_grid_own_point_count(run->points->grid);
    if (!run->running->partial)
        return run->points->worker->masks + PAIL_GRID_MAX_POINTS - count;
    int32_t *mask = pail_run_mask(run);
    memset(mask + count, 0, (run->stride - count) * sizeof *mask);
    return mask;
}

/* diffuse() grows with the length of its normal, and takes light from the side to which that points. */
static void add_classic_diffuse(const PailRun *run, const PailChannel *channels)
{
    const PailChannel *Ng = pail_points_global(run->points, PAIL_GLOBAL_NG);
    const PailChannel *I = pail_points_global(run->points, PAIL_GLOBAL_I);
    const int32_t *mask = lit_mask(run);
    for (int point = 0, count = pail_grid_own_point_count(run->points->grid); point < count;
         point += PAIL_LANES) {
        PailWide3 normal = pail_channels_load3(channels + NORMAL, point),
                  face = pail_channels_load3(Ng, point);
        PailWide3 weight = pail_channels_load3(channels + WEIGHT, point);
        PailMask lit = pail_wide_load_int(mask + point) & has_weight(weight);
        weight = pail_wide3_scale(weight, pail_wide_sqrt(pail_wide3_dot(normal, normal)));
        PailMask behind =
            pail_wide3_dot(normal, face) * pail_wide3_dot(pail_channels_load3(I, point), face) > 0;
        add_lobe(run, PAIL_LOBE_DIFFUSE, channels, point, weight, lit & ~behind);
        add_lobe(run, PAIL_LOBE_TRANSLUCENT, channels, point, weight, lit & behind);
    }
}

PAIL_KERNEL_OPERATION(lobe)
{
    PailChannel channels[CHANNEL_COUNT];
    const char *name = pail_run_text(run, instruction, KIND_OPERAND);
    /* Whether hits have lobes decides their albedo, so it must not turn on the weights of one batch. */
    if (run->points->grid->arrival)
        pail_points_lobe_set(run->points, 0);
    PailLobeKind kind = 0;
    while (kind < PAIL_LOBE_KINDS && !same_name(kind_names[kind], name))
        kind++;
    if (kind < PAIL_LOBE_KINDS) {
        read_lobe(run, instruction, kind, channels);
        const int32_t *mask = lit_mask(run);
        for (int point = 0, count = pail_grid_own_point_count(run->points->grid); point < count;
             point += PAIL_LANES)
            add_lobe(run, kind, channels, point, pail_channels_load3(channels + WEIGHT, point),
                     pail_wide_load_int(mask + point));
    } else if (same_name(name, PAIL_CLASSIC_DIFFUSE)) {
        read_lobe(run, instruction, PAIL_LOBE_DIFFUSE, channels);
        add_classic_diffuse(run, channels);
    } else {
        pail_warning(pail_run_diagnostics(run), instruction->where,
                     "bsdf() has no kind \"%s\", and gives black", name);
    }
}

PAIL_KERNEL_OPERATION(emit)
{
    PailPoints *points = run->points;
    if (!points->lobes.emission)
        points->lobes.emission = pail_arena_array0(points->lobe_memory, float, 3 * run->stride);
    PailChannel weight[3];
    pail_run_read(run, instruction, 0, 3, weight);
    for (int point = 0; point < run->stride; point += PAIL_LANES)
        pail_wide3_store(points->lobes.emission, run->stride, point,
                         pail_wide3_add(pail_wide3_load(points->lobes.emission, run->stride, point),
                                        pail_channels_load3(weight, point)));
}
