/* The dicer's view of the camera, and the rate that it gives each primitive. */
#include "geometry/dicer.h"

/* Blur and displacement bring in what lies just outside the image. */
static const float view_margin = 1.25f;

/* Displacement and motion can turn a foreshortened surface toward the eye, so it keeps more detail. */
static const float least_slant = 0.04f;
static const float least_changing_slant = 0.25f;

/* Without such a limit, a vast floor that an orthographic camera sees edge on would never be done. */
static const float edge_on_steps = 4;

enum { FACE_LIST_COUNT = 2 * PAIL_DIVISION_MAX_STEPS * PAIL_DIVISION_MAX_STEPS };

PailDicer *pail_dicer_new(const PailDicerSettings *settings)
{
    const PailCamera *camera = settings->camera;
    const float(*m)[4] = camera->camera_to_raster.m;
    const float half[2] = {0.5f * camera->width, 0.5f * camera->height};
    PailDicer *dicer = g_new0(PailDicer, 1);
    dicer->settings = *settings;
    dicer->lattice_faces = g_malloc0_n(FACE_LIST_COUNT, sizeof *dicer->lattice_faces);

    for (int i = 0; i < 4; i++) {
        dicer->to_raster[0][i] = m[i][0] - half[0] * m[i][3];
        dicer->to_raster[1][i] = m[i][1] - half[1] * m[i][3];
        dicer->to_raster[2][i] = m[i][3];
    }
    for (int axis = 0; axis < 2; axis++)
        dicer->inverse_reach[axis] = settings->uniform ? 0 : 1 / (view_margin * half[axis] + 4);
    dicer->nearest = pail_max(fabsf(camera->near_clip * m[2][3] + m[3][3]), 1e-6f);
    dicer->focal_length = sqrtf(pail_vec3_length(pail_vec3_load(dicer->to_raster[0])) *
                                pail_vec3_length(pail_vec3_load(dicer->to_raster[1])));
    return dicer;
}

void pail_dicer_free(PailDicer *dicer)
{
    if (!dicer)
        return;
    for (int i = 0; i < FACE_LIST_COUNT; i++)
        g_free(dicer->lattice_faces[i]);
    g_free(dicer->lattice_faces);
    g_free(dicer);
}

PailRate pail_dicer_rate(const PailDicer *dicer, const PailPrimitive *primitive)
{
    bool displaced =
        dicer->settings.for_rays ? dicer->settings.displaces : primitive->displacement_radius > 0;
    float area = primitive->attributes->shading_rate * dicer->settings.rate_scale;
    bool changes = displaced || primitive->pose_count > 1;
    float slant = dicer->settings.uniform
                      ? 1
                      : pail_max(dicer->settings.least_slant, changes ? least_changing_slant : least_slant);
    float aspect = dicer->settings.uniform ? 1 : dicer->inverse_reach[1] / dicer->inverse_reach[0];
    return (PailRate){
        .steps_per_pixel = 1 / sqrtf(area),
        .least_slant = slant,
        .edge_on_pixels = changes || slant == 1 ? INFINITY : edge_on_steps * sqrtf(area),
        .squeeze = aspect * aspect,
        .shape_only = dicer->settings.for_rays && !displaced,
        .perspective = dicer->to_raster[2][2] != 0,
    };
}
