/* ambient(), diffuse() and specular(): one pass over the grid for each light. */
#include "shading/bounce_probe.h"
#include "shading/span.h"
#include "sl/lanes.h"

typedef enum { AMBIENT, DIFFUSE, SPECULAR } Term;

/* The operands after the position: the normal, the direction to the eye, and the roughness. */
enum { NORMAL = 0, TO_EYE = 3, ROUGHNESS = 6, OPERAND_COUNT = 7 };

PAIL_INLINE void load_unit(const PailChannel *channels, size_t point, PailWide *unit)
{
    pail_channels_load(channels, 3, point, unit);
    PailWide scale = pail_wide_inverse_sqrt(pail_wide_dot(unit, unit));
    for (int i = 0; i < 3; i++)
        unit[i] *= scale;
}

/* The exponent is 8 / roughness, which is what scenes made for other renderers expect. */
PAIL_INLINE PailWide highlight(const PailChannel *operands, size_t point, const PailWide *normal,
                               const PailWide *to_light)
{
    PailWide half[3];
    for (int i = 0; i < 3; i++)
        half[i] = to_light[i] + pail_channel_load(operands[TO_EYE + i], point);
    PailWide cosine = pail_wide_dot(normal, half) * pail_wide_inverse_sqrt(pail_wide_dot(half, half));
    cosine = pail_wide_max(cosine, pail_wide(0));
    float shared = 8 / operands[ROUGHNESS].data[0];
    if (!operands[ROUGHNESS].varying && pail_is_small_whole(shared))
        return pail_wide_whole_power(cosine, (unsigned)shared);
    PailWide exponent = 8 / pail_channel_load(operands[ROUGHNESS], point);
    PailWide power = pail_wide_keep(cosine > 0, pail_wide_exp2(pail_wide_log2(cosine) * exponent));
    return pail_wide_redo_whole_powers(power, cosine, exponent);
}

PAIL_INLINE void add_light(Term term, PailPointSpan span, const PailChannel *operands, PailLightOutput sample,
                           float **sums)
{
    const PailChannel *withheld = term == DIFFUSE    ? sample.nondiffuse
                                  : term == SPECULAR ? sample.nonspecular
                                                     : NULL;
    bool parallel = !(sample.L[0].varying | sample.L[1].varying | sample.L[2].varying);
    PailWide to_light[3];
    load_unit(sample.L, 0, to_light);
    PAIL_EACH_RUNNING_VECTOR (point, span) {
        PailWide weight = pail_wide(1), normal[3];
        if (term != AMBIENT) {
            if (!parallel)
                load_unit(sample.L, point, to_light);
            pail_channels_load(operands + NORMAL, 3, point, normal);
            weight = pail_wide_dot(normal, to_light);
            PailMask faces = pail_wide_less_equal(pail_wide(0), weight);
            if (term == SPECULAR && !pail_mask_any(faces))
                continue;
            weight = pail_wide_keep(faces,
                                    term == SPECULAR ? highlight(operands, point, normal, to_light) : weight);
        }
        if (withheld)
            weight *= 1 - pail_channel_load(*withheld, point);
        for (int i = 0; i < 3; i++)
            pail_wide_store(sums[i] + point, pail_wide_load(sums[i] + point) +
                                                 pail_channel_load(sample.Cl[i], point) * weight);
    }
}

PAIL_INLINE void sum_lights(PailRun *run, const PailInstruction *instruction, Term term)
{
    PailChannel operands[OPERAND_COUNT];
    pail_run_read(run, instruction, 3,
                  term == SPECULAR  ? OPERAND_COUNT
                  : term == DIFFUSE ? TO_EYE
                                    : 0,
                  operands);
    int count = pail_run_lights(run, instruction)->count;
    size_t varying = term == AMBIENT ? PAIL_UNIFORM : PAIL_VARYING;
    for (int light = 0; light < count; light++) {
        const PailLightOutput *sample = pail_points_light_output(run->points, light, term == AMBIENT);
        varying |=
            sample ? sample->Cl[0].varying | sample->Cl[1].varying | sample->Cl[2].varying : PAIL_UNIFORM;
    }
    PailPointSpan span = pail_run_span(run, varying);
    float *sums[3];
    pail_run_triple(run, instruction, varying, sums);
    for (int i = 0; i < 3; i++)
        memset(sums[i] + span.start, 0, (span.stop - span.start) * sizeof(float));
    for (int light = 0; light < count; light++) {
        const PailLightOutput *sample = pail_points_light_output(run->points, light, term == AMBIENT);
        if (sample)
            add_light(term, span, operands, *sample, sums);
    }
    const PailProbeSky *sky = run->points->sky;
    for (int light = 0; term != AMBIENT && sky && light < sky->light_count; light++)
        add_light(term, span, operands, sky->lights[light], sums);
}

PAIL_KERNEL_OPERATION(ambient)
{
    /* Listing a grid's lights takes as long as there are lights, which a surface of lobes never does else. */
    const PailLightSet *set = run->points->grid->primitive->attributes->lights;
    if (run->points->worker->shading->has_ambient_lights || (set && set->local_count > 0))
        sum_lights(run, instruction, AMBIENT);
    else
        pail_run_set_defaults(run, instruction);
}

PAIL_KERNEL_OPERATION(diffuse)
{
    sum_lights(run, instruction, DIFFUSE);
    run->points->ran_lights = true;
}

PAIL_KERNEL_OPERATION(specular)
{
    sum_lights(run, instruction, SPECULAR);
}
