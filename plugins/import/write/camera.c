/* RenderMan's camera space is left-handed, so the transformation to it mirrors the model's world. */
#include "write/camera.h"

#include "rib/writer.h"

enum { DEFAULT_WIDTH = 960, DEFAULT_HEIGHT = 720 };
#define FRAMING_FIELD_OF_VIEW 30 /* degrees, across the shorter side */
#define FRAMING_MARGIN 1.08f
#define NO_FAR_CLIP 1e30f

const ImportNode *import_camera_find(const ImportModel *model)
{
    const ImportNode *first = NULL;
    for (guint i = 0; i < model->nodes->len; i++) {
        const ImportNode *node = model->nodes->pdata[i];
        if (node->camera && node->in_scene && (!first || node->camera->rank < first->camera->rank))
            first = node;
    }
    return first;
}

void import_choose_size(const ImportNode *camera, int size[2])
{
    if (size[0] > 0)
        return;
    const ImportCamera *lens = camera ? camera->camera : &(ImportCamera){0};
    float aspect = (float)(lens->orthographic ? fabs(lens->half_width / lens->half_height) : lens->aspect);
    aspect = aspect > 0 ? pail_clamp(aspect, 0.1f, 10) : (float)DEFAULT_WIDTH / DEFAULT_HEIGHT;
    size[0] = (int)lroundf(DEFAULT_WIDTH * pail_min(aspect, 1));
    size[1] = (int)lroundf((float)size[0] / aspect);
}

static float aspect_of(const ImportView *view)
{
    return (float)view->width / (float)view->height;
}

static bool aim(ImportView *view, PailVec3 forward, PailVec3 up)
{
    view->forward = pail_vec3_normalize(forward);
    view->right = pail_vec3_normalize(pail_vec3_cross(view->forward, up));
    view->up = pail_vec3_cross(view->right, view->forward);
    return pail_vec3_length(view->up) > 0.5f;
}

/* From the front, a little to the right and above, as near as shows all of the bound. */
static void frame_model(ImportView *view, const ImportSpace *space)
{
    aim(view, pail_vec3(-0.5f, -0.35f, -0.85f), pail_vec3(0, 1, 0));
    view->half_width = tanf(pail_radians(FRAMING_FIELD_OF_VIEW) / 2) * pail_max(aspect_of(view), 1);
    float distance = 1.1f * space->radius;
    for (int i = 0; i < 8; i++) {
        PailVec3 offset = pail_vec3_sub(pail_bound_corner(space->bound, i), space->centre);
        float side = pail_max(fabsf(pail_vec3_dot(offset, view->right)),
                              fabsf(pail_vec3_dot(offset, view->up)) * aspect_of(view));
        distance = pail_max(distance,
                            FRAMING_MARGIN * side / view->half_width - pail_vec3_dot(offset, view->forward));
    }
    view->eye = pail_vec3_sub(space->centre, pail_vec3_scale(view->forward, distance));
    view->orthographic = false;
    view->near_clip = space->radius / 100;
    view->far_clip = NO_FAR_CLIP;
}

/* A picture of another shape shows all that the camera frames, and more on two sides. */
static bool look_through(ImportView *view, const ImportNode *node, const ImportSpace *space)
{
    const ImportCamera *camera = node->camera;
    view->eye = import_space_point(space, import_affine_point(&node->to_world, (ImportVector){0}));
    view->orthographic = camera->orthographic;
    view->half_width =
        (float)(camera->orthographic
                    ? fmax(fabs(camera->half_width), fabs(camera->half_height) * aspect_of(view))
                    : tan(camera->vertical_angle / 2) * fmax(camera->aspect, aspect_of(view)));
    view->near_clip = (float)camera->near_clip > 0 ? (float)camera->near_clip : space->radius / 1000;
    view->far_clip =
        (float)camera->far_clip > view->near_clip ? (float)fmin(camera->far_clip, NO_FAR_CLIP) : NO_FAR_CLIP;
    return aim(view, import_node_axis(node, (ImportVector){0, 0, -1}),
               import_node_axis(node, (ImportVector){0, 1, 0})) &&
           view->half_width > 0 && isfinite(view->half_width + pail_vec3_length(view->eye));
}

ImportView import_view_choose(const ImportModel *model, const ImportNode *camera, const ImportSpace *space,
                              const int size[2])
{
    ImportView view = {.width = size[0], .height = size[1]};
    if (camera && look_through(&view, camera, space))
        return view;
    if (camera)
        import_warn(model, "the camera \"%s\" has no direction or no field of view", camera->name);
    frame_model(&view, space);
    return view;
}

static ImportAffine world_to_camera(const ImportView *view)
{
    const PailVec3 axes[] = {view->right, view->up, view->forward};
    ImportAffine matrix;
    for (int column = 0; column < 3; column++) {
        for (int row = 0; row < 3; row++)
            matrix.m[row][column] = pail_vec3_axis(axes[column], row);
        matrix.m[3][column] = -pail_vec3_dot(view->eye, axes[column]);
    }
    return matrix;
}

void import_write_transform(GString *rib, const char *request, ImportAffine opening, ImportAffine closing)
{
    float matrices[32] = {[15] = 1, [31] = 1};
    bool moves = false;
    for (int i = 0; i < 12; i++) {
        matrices[i + i / 3] = (float)opening.m[i / 3][i % 3];
        matrices[16 + i + i / 3] = (float)closing.m[i / 3][i % 3];
        moves |= opening.m[i / 3][i % 3] != closing.m[i / 3][i % 3];
    }
    pail_rib_write_transform(rib, request, matrices, moves ? 2 : 1);
}

void import_write_view(GString *rib, const ImportView *view, const ImportView *closing)
{
    g_string_append_printf(rib, "Format %d %d 1\nClipping", view->width, view->height);
    pail_rib_write_float_array(rib, (const float[]){view->near_clip, view->far_clip}, 2);
    if (view->orthographic) {
        float x = view->half_width, y = x / aspect_of(view);
        g_string_append(rib, "\nProjection \"orthographic\"\nScreenWindow");
        pail_rib_write_float_array(rib, (const float[]){-x, x, -y, y}, 4);
    } else {
        g_string_append(rib, "\nProjection \"perspective\"");
        pail_rib_write_float_parameter(
            rib, "fov", 2 * atanf(view->half_width / pail_max(aspect_of(view), 1)) / pail_radians(1));
    }
    g_string_append(rib, closing ? "\nShutter 0 1\n" : "\n");
    import_write_transform(rib, "Transform", world_to_camera(view),
                           world_to_camera(closing ? closing : view));
}
