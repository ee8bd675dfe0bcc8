/* The lens and the picture's size; the world's medium; and the picture's quality. */
#include "model/sheet.h"

#include <glib/gi18n.h>

#include "model/object_commands.h"
#include "model/shot.h"
#include "model/shot_commands.h"

enum { LARGEST_SIDE = 16384 };

static const char *const aspect_names[] = {"1:1",  "5:4", "4:3", "3:2",  "16:9",
                                           "21:9", "4:5", "2:3", "9:16", NULL};

static double aspect_named(const char *name)
{
    char *colon;
    double width = g_ascii_strtod(name, &colon);
    return width / g_ascii_strtod(colon + 1, NULL);
}

static PailControl wide_range(const char *unit, double low, double high, int digits)
{
    return (PailControl){PAIL_CONTROL_NUMBER, NULL, unit, low, high, pow(10, -digits), digits,
                         .logarithmic = true};
}

static void list_aspect(const PailShotInfo *shot, GArray *fields)
{
    double aspect = shot->width * (double)shot->pixel_aspect / shot->height;
    char other[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *own = g_strconcat(g_ascii_formatd(other, sizeof other, "%.3g", aspect), ":1", NULL);
    const char *name = own;
    for (const char *const *known = aspect_names; *known; known++)
        if (fabs(aspect / aspect_named(*known) - 1) * MIN(shot->width, shot->height) < 1)
            name = *known;
    PailField *field = pail_fields_add_text(fields, "@aspect", _("Aspect"), name);
    field->control.kind = PAIL_CONTROL_CHOICE;
    field->control.choices = aspect_names;
}

static void list_lens(PailSceneEditor *editor, G_GNUC_UNUSED const char *subject, GArray *fields)
{
    PailShotInfo shot = pail_scene_editor_shot(editor);
    if (shot.size == 0)
        return;
    if (shot.perspective)
        pail_fields_add_number(fields, "@focal-length", _("Focal Length"), wide_range(_("mm"), 10, 300, 1),
                               pail_shot_focal_length(&shot));
    pail_fields_add_switch(fields, "@lens", _("Depth of Field"), shot.f_stop > 0);
    if (shot.f_stop > 0) {
        int digits = (int)CLAMP(2 - floorf(log10f(shot.focal_distance)), 1, 6);
        pail_fields_add_number(fields, "@f-stop", _("F-Stop"), wide_range("ƒ/", 0.05, 22, 2), shot.f_stop);
        pail_fields_add_number(fields, "@focus", _("Focus"),
                               wide_range(NULL, shot.focal_distance / 5, shot.focal_distance * 5, digits),
                               shot.focal_distance);
    }
    list_aspect(&shot, fields);
    pail_fields_add_number(fields, "@width", _("Width"), wide_range(_("px"), 64, 4096, 0), shot.width);
    pail_fields_add_number(fields, "@height", _("Height"), wide_range(_("px"), 64, 4096, 0), shot.height);
}

static void set_size(PailShotInfo *shot, double width, double height)
{
    pail_shot_set_size(shot, (int)CLAMP(round(width), 1, LARGEST_SIDE),
                       (int)CLAMP(round(height), 1, LARGEST_SIDE));
}

/* At first, the focus is on the middle of the selected object, or else on the world's origin. */
static double first_focus(PailSceneEditor *editor, const PailShotInfo *shot)
{
    const char *object = pail_scene_editor_selected_object(editor);
    PailBound box = object ? pail_object_bound(editor, object) : PAIL_BOUND_EMPTY;
    PailMatrix to_camera = pail_matrix_load(shot->world_to_camera);
    double depth =
        pail_matrix_point(&to_camera, pail_bound_is_finite(box) ? pail_bound_centre(box) : (PailVec3){0}).z;
    return shot->focal_distance > 0 ? shot->focal_distance : depth > 0 ? depth : 1;
}

static void set_lens(PailSceneEditor *editor, G_GNUC_UNUSED const char *subject, const PailField *field)
{
    PailShotInfo shot = pail_scene_editor_shot(editor);
    double value = field->floats[0], longer = MAX(shot.width, shot.height);
    double aspect = field->text ? aspect_named(field->text) / shot.pixel_aspect : 1;
    if (g_str_equal(field->key, "@lens") && value != 0) {
        pail_command_focus(editor, first_focus(editor, &shot));
        return;
    }
    if (g_str_equal(field->key, "@lens"))
        shot.f_stop = 0;
    else if (field->text)
        set_size(&shot, longer * MIN(aspect, 1), longer / MAX(aspect, 1));
    else if (!(value > 0))
        return;
    else if (g_str_equal(field->key, "@focal-length"))
        pail_shot_set_focal_length(&shot, value);
    else if (g_str_equal(field->key, "@f-stop"))
        pail_shot_set_f_stop(&shot, value);
    else if (g_str_equal(field->key, "@focus"))
        shot.focal_distance = (float)value;
    else if (g_str_equal(field->key, "@width"))
        set_size(&shot, value, shot.height);
    else
        set_size(&shot, shot.width, value);
    pail_command_set_shot(editor, &shot, field->control.kind == PAIL_CONTROL_NUMBER ? field->key : NULL);
}

const PailSheet pail_lens_sheet = {list_lens, set_lens};

/* ---- The world's medium */

typedef enum { HAZE_AS_IN_SCENE, HAZE_OWN, HAZE_NONE, HAZE_CHOICES } HazeChoice;

static const char *const *haze_choices(void)
{
    static const char *titles[HAZE_CHOICES + 1];
    titles[HAZE_AS_IN_SCENE] = _("As in the Scene");
    titles[HAZE_OWN] = _("Haze");
    titles[HAZE_NONE] = _("Clear Air");
    return titles;
}

/* The shader that the edits fill the world with, or NULL. */
static const char *chosen_shader(PailSceneEditor *editor)
{
    const GArray *properties = pail_scene_editor_edits(editor)->properties;
    const PailProperty *atmosphere = pail_properties_find(properties, PAIL_PROPERTY_ATMOSPHERE, "", NULL);
    return atmosphere ? atmosphere->text : NULL;
}

/* The one that the scene does, or NULL. */
static const char *shader_of_scene(PailSceneEditor *editor)
{
    const PailObjectInfo *world = pail_scene_editor_object(editor, "");
    return world ? world->medium->name : NULL;
}

static void list_haze(PailSceneEditor *editor, const char *world, GArray *fields)
{
    if (pail_scene_editor_shot(editor).size == 0)
        return;
    const char *shader = chosen_shader(editor);
    HazeChoice chosen = !shader ? HAZE_AS_IN_SCENE : g_str_equal(shader, "null") ? HAZE_NONE : HAZE_OWN;
    PailField *choice = pail_fields_add_text(fields, "@medium", _("Filled With"), haze_choices()[chosen]);
    choice->control.kind = PAIL_CONTROL_CHOICE;
    choice->control.choices = haze_choices();
    if (!shader || shader == shader_of_scene(editor)) {
        pail_medium_sheet.list(editor, world, fields);
        return;
    }
    PAIL_FOR_EACH_PROPERTY (argument, pail_scene_editor_edits(editor)->properties) {
        PailParameter parameter = pail_property_as_parameter(argument);
        if (argument->kind == PAIL_PROPERTY_MEDIUM && argument->subject == g_intern_string(world))
            pail_fields_add_parameter(fields, &parameter);
    }
}

static void put_shader(GArray *properties, const char *shader)
{
    pail_properties_put(properties,
                        (PailProperty){PAIL_PROPERTY_ATMOSPHERE, "", "Atmosphere", .text = shader});
}

/* It takes about a fifth of the light on its way from the subject to the camera, in any units. */
static void put_new_haze(PailSceneEditor *editor, GArray *properties)
{
    PailShotInfo shot = pail_scene_editor_shot(editor);
    double exact = 0.2 / first_focus(editor, &shot), unit = pow(10, floor(log10(exact)));
    const PailProperty arguments[] = {
        {PAIL_PROPERTY_MEDIUM, "", "density", .count = 1, .floats = {(float)(round(exact / unit) * unit)}},
        {PAIL_PROPERTY_MEDIUM, "", "scattercolor", PAIL_TYPE_COLOR, .count = 3, .floats = {0.9f, 0.9f, 0.9f}},
        {PAIL_PROPERTY_MEDIUM, "", "anisotropy", .count = 1, .floats = {0.3f}},
    };
    put_shader(properties, "principledvolume");
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
        pail_properties_put(properties, arguments[i]);
}

static void set_haze(PailSceneEditor *editor, const char *world, const PailField *field)
{
    if (!g_str_equal(field->key, "@medium")) {
        pail_medium_sheet.set(editor, world, field);
        return;
    }
    PailEdits *edits = pail_edits_new(pail_scene_editor_edits(editor));
    pail_properties_remove(edits->properties, PAIL_PROPERTY_ATMOSPHERE, world, NULL);
    pail_properties_remove(edits->properties, PAIL_PROPERTY_MEDIUM, world, NULL);
    bool is_haze = g_str_equal(field->text, haze_choices()[HAZE_OWN]);
    if (is_haze && shader_of_scene(editor))
        put_shader(edits->properties, shader_of_scene(editor));
    else if (is_haze)
        put_new_haze(editor, edits->properties);
    else if (g_str_equal(field->text, haze_choices()[HAZE_NONE]))
        put_shader(edits->properties, "null");
    pail_scene_editor_commit(editor, edits, NULL);
}

const PailSheet pail_haze_sheet = {list_haze, set_haze};

/* ---- The quality */

static void list_quality(PailSceneEditor *editor, G_GNUC_UNUSED const char *subject, GArray *fields)
{
    PailShotInfo shot = pail_scene_editor_shot(editor);
    if (shot.size == 0)
        return;
    pail_fields_add_switch(fields, "@bounce", _("Bounce Light"), shot.bounces_diffuse);
    pail_fields_add_switch(fields, "@denoise", _("Denoise"), shot.denoise);
    pail_fields_add_number(fields, "@samples", _("Samples"), wide_range(NULL, 1, 1024, 0),
                           pail_shot_samples(&shot));
}

static void set_quality(PailSceneEditor *editor, G_GNUC_UNUSED const char *subject, const PailField *field)
{
    PailShotInfo shot = pail_scene_editor_shot(editor);
    if (g_str_equal(field->key, "@bounce"))
        shot.bounces_diffuse = field->floats[0] != 0;
    else if (g_str_equal(field->key, "@denoise"))
        shot.denoise = field->floats[0] != 0;
    else
        pail_shot_set_samples(&shot, (int)CLAMP(field->floats[0], 1, PAIL_MAX_PATH_SAMPLES));
    pail_command_set_shot(editor, &shot, field->control.kind == PAIL_CONTROL_NUMBER ? field->key : NULL);
}

const PailSheet pail_quality_sheet = {list_quality, set_quality};
