/* An object's material, its place, and the lights that shine on it. */
#include "model/sheet.h"

#include <glib/gi18n.h>
#include <string.h>

#include "model/object_commands.h"

/* A shader with more has only its best known ones in sight. */
enum { MOST_MAJOR_FIELDS = 12 };
/* Of more lights, the selected one has a switch too. */
enum { MOST_LINKS = 40 };
enum { LONGEST_SLOT_TITLE = 18 };

/* ---- Which of several materials */

/* Numbered, since two may look alike once they are cut short. To be freed. */
static char *slot_title(const GPtrArray *slots, guint index)
{
    g_autofree char *name = g_utf8_make_valid(pail_object_slot_material(slots->pdata[index]), -1);
    bool is_long = g_utf8_strlen(name, -1) > LONGEST_SLOT_TITLE;
    if (is_long)
        *g_utf8_offset_to_pointer(name, LONGEST_SLOT_TITLE - 1) = '\0';
    return g_strdup_printf("%u · %s%s", index + 1, g_strdelimit(name, "\n", ' '), is_long ? "…" : "");
}

/* A control's choices outlive any list of objects, as interned strings do. */
static const char *const *intern_choices(const char *lines)
{
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(known, lines))
        g_hash_table_insert(known, g_strdup(lines), g_strsplit(lines, "\n", -1));
    return g_hash_table_lookup(known, lines);
}

static const GPtrArray *slots_of(PailSceneEditor *editor, const char *object)
{
    return pail_object_list_slots(pail_scene_editor_lists(editor)->objects, object);
}

static void list_slots(PailSceneEditor *editor, const char *object, GArray *fields)
{
    const GPtrArray *slots = slots_of(editor, object);
    if (!slots)
        return;
    g_autoptr(GString) lines = g_string_new(NULL);
    guint selected = 0;
    for (guint i = 0; i < slots->len; i++) {
        g_autofree char *title = slot_title(slots, i);
        g_string_append_printf(lines, "%s%s", i > 0 ? "\n" : "", title);
        if (((const PailObjectInfo *)slots->pdata[i])->name == pail_scene_editor_selected_material(editor))
            selected = i;
    }
    const char *const *choices = intern_choices(lines->str);
    PailField *choice = pail_fields_add_text(fields, "@slot", _("Material"), choices[selected]);
    choice->control.kind = PAIL_CONTROL_CHOICE;
    choice->control.choices = choices;
}

static void set_slot(PailSceneEditor *editor, const char *object, const PailField *field)
{
    const GPtrArray *slots = slots_of(editor, object);
    for (guint i = 0; i < slots->len; i++)
        if (g_str_equal(field->control.choices[i], field->text))
            pail_scene_editor_select_object(editor, ((const PailObjectInfo *)slots->pdata[i])->name);
}

const PailSheet pail_slot_sheet = {list_slots, set_slot};

/* ---- The material */

static PailField *add_property(PailSceneEditor *editor, GArray *fields, PailProperty property)
{
    if (!pail_scene_editor_read(editor, &property))
        return NULL;
    PailParameter parameter = pail_property_as_parameter(&property);
    return pail_fields_add_parameter(fields, &parameter);
}

static void add_attribute(PailSceneEditor *editor, GArray *fields, const char *object, const char *name,
                          const char *title, bool is_minor)
{
    g_autofree char *key = g_strconcat("@", name, NULL);
    PailField *field =
        add_property(editor, fields, (PailProperty){PAIL_PROPERTY_SURFACE, object, .name = name});
    field->key = g_intern_string(key);
    field->control.title = title;
    field->is_minor = is_minor;
}

/* Of a large shader's parameters, those with no title of their own, and a few that have one. */
static bool is_rare(const PailField *field, const char *name)
{
    static const char *const rare[] = {
        "samples",   "subsurfaceanisotropy", "subsurfaceior", "absorptioncolor",
        "blackbody", "temperature",          "blackbodytint", NULL};
    return field->control.title == name || g_strv_contains(rare, name);
}

static void list_material(PailSceneEditor *editor, const char *object, GArray *fields)
{
    static const char *const surfaces[] = {"principled",     "principledhair", "plastic",
                                           "paintedplastic", "matte",          "metal",
                                           "shinymetal",     "constant",       NULL};
    PailProperty surface = {PAIL_PROPERTY_SURFACE, object, .name = "Surface"};
    const PailObjectInfo *info = pail_scene_editor_object(editor, object);
    if (!info || !info->surface || !pail_scene_editor_read(editor, &surface))
        return;
    PailField *choice = pail_fields_add_text(fields, "@Surface", _("Shader"), surface.text);
    choice->control.kind = PAIL_CONTROL_CHOICE;
    choice->control.choices = surfaces;
    /* These two multiply Color by a colour of their own. */
    bool is_principled = g_str_equal(surface.text, "principled"),
         is_hair = g_str_equal(surface.text, "principledhair");
    bool has_own_color = (is_principled || is_hair) && pail_floats_equal(info->color, (float[]){1, 1, 1}, 3);
    add_attribute(editor, fields, object, "Color", _("Color"),
                  has_own_color || g_str_equal(surface.text, "boundary"));

    const PailShaderInfo *shader = pail_scene_editor_shader(editor, surface.text);
    for (int i = 0; shader && i < shader->default_count; i++) {
        const char *name = shader->defaults[i].name;
        PailField *field =
            add_property(editor, fields, (PailProperty){PAIL_PROPERTY_ARGUMENT, object, .name = name});
        if (field && is_hair)
            field->is_minor = g_str_equal(name, "random"); /* which is for a primvar */
        else if (field)
            field->is_minor = shader->default_count > MOST_MAJOR_FIELDS && is_rare(field, name) &&
                              (i >= MOST_MAJOR_FIELDS || is_principled);
    }
    add_attribute(editor, fields, object, "Opacity", _("Opacity"), true);
}

static void set_material(PailSceneEditor *editor, const char *object, const PailField *field)
{
    bool is_own = *field->key == '@';
    PailProperty property = {is_own ? PAIL_PROPERTY_SURFACE : PAIL_PROPERTY_ARGUMENT, object,
                             .name = field->key + is_own};
    PailParameter parameter = pail_field_as_parameter(field);
    pail_property_take_value(&property, &parameter);
    pail_command_set_property(editor, property);
}

const PailSheet pail_material_sheet = {list_material, set_material};

/* ---- The medium */

static void list_medium(PailSceneEditor *editor, const char *object, GArray *fields)
{
    const PailObjectInfo *info = pail_scene_editor_object(editor, object);
    for (int i = 0; info && info->medium && i < info->medium->default_count; i++) {
        const char *name = info->medium->defaults[i].name;
        PailField *field =
            add_property(editor, fields, (PailProperty){PAIL_PROPERTY_MEDIUM, object, .name = name});
        if (field)
            field->is_minor = is_rare(field, name) &&
                              (i >= MOST_MAJOR_FIELDS || g_str_equal(info->medium->name, "principledvolume"));
    }
}

static void set_medium(PailSceneEditor *editor, const char *object, const PailField *field)
{
    PailProperty property = {PAIL_PROPERTY_MEDIUM, object, .name = field->key};
    PailParameter parameter = pail_field_as_parameter(field);
    pail_property_take_value(&property, &parameter);
    pail_command_set_property(editor, property);
}

const PailSheet pail_medium_sheet = {list_medium, set_medium};

/* ---- The place */

static void list_placement(PailSceneEditor *editor, const char *object, GArray *fields)
{
    if (!pail_scene_editor_object(editor, object))
        return;
    PailObjectPose pose = pail_object_pose(editor, object);
    PailBound box = pail_object_bound(editor, object);
    int digits =
        pail_bound_is_finite(box) ? (int)CLAMP(2 - floorf(log10f(pail_bound_diagonal(box))), 1, 6) : 2;
    PailField *offset = pail_fields_add_number(
        fields, "@offset", _("Move"),
        (PailControl){PAIL_CONTROL_TRIPLE, .step = pow(10, -digits), .digits = digits}, 0);
    offset->type = PAIL_TYPE_VECTOR;
    memcpy(offset->floats, (float[]){pose.offset.x, pose.offset.y, pose.offset.z}, sizeof offset->floats);
    pail_fields_add_number(fields, "@turn", _("Rotation"),
                           (PailControl){PAIL_CONTROL_DEGREES, NULL, _("deg"), -180, 180, 1, .digits = 1},
                           pose.turn);
    pail_fields_add_number(
        fields, "@scale", _("Scale"),
        (PailControl){PAIL_CONTROL_NUMBER, NULL, "×", 0.1, 10, 0.01, 2, .logarithmic = true}, pose.scale);
    pail_fields_add_switch(fields, "@shown", _("Visible"), !pail_object_is_hidden(editor, object));
}

static void set_placement(PailSceneEditor *editor, const char *object, const PailField *field)
{
    PailObjectPose pose = pail_object_pose(editor, object);
    if (g_str_equal(field->key, "@offset"))
        pose.offset = pail_vec3_load(field->floats);
    else if (g_str_equal(field->key, "@turn"))
        pose.turn = field->floats[0];
    else if (g_str_equal(field->key, "@scale"))
        pose.scale = field->floats[0];
    if (g_str_equal(field->key, "@shown"))
        pail_command_toggle_hidden(editor, object);
    else
        pail_command_set_object_pose(editor, object, pose);
}

const PailSheet pail_placement_sheet = {list_placement, set_placement};

/* ---- Light links */

static void list_links(PailSceneEditor *editor, const char *object, GArray *fields)
{
    const PailRig *lights = pail_scene_editor_lights(editor);
    for (int i = 0; i < pail_rig_count(lights); i++) {
        const PailLightInfo *light = pail_rig_light(lights, i);
        PailProperty link = {PAIL_PROPERTY_LINK, object, .name = light->handle};
        if ((i < MOST_LINKS || light == pail_scene_editor_selected(editor)) &&
            pail_scene_editor_read(editor, &link))
            pail_fields_add_switch(fields, light->handle, light->name, link.floats[0] != 0);
    }
}

static void set_link(PailSceneEditor *editor, const char *object, const PailField *field)
{
    pail_command_set_property(editor, (PailProperty){PAIL_PROPERTY_LINK, object, field->key, .count = 1,
                                                     .floats = {field->floats[0]}});
}

const PailSheet pail_links_sheet = {list_links, set_link};
