/* Each step to undo is a whole PailEdits, which is small. The picture is always the scene, then the verbatim
 * part of the followed file, then the step in force. */
#include "model/light_editor.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/const.h"
#include "model/autosave.h"
#include "model/edits_rib.h"
#include "model/properties_rib.h"
#include "model/watcher.h"

#define HEADING "# Edits from Pail's viewer. To render them: pail --edits THIS-FILE SCENE\n"

enum { MOST_STEPS = 500, JOIN_MICROSECONDS = 800000, FOLLOW_MILLISECONDS = 20, AUTOSAVE_MILLISECONDS = 150 };

/* A file of edits, as it was last read or written. */
typedef struct {
    char *path; /* or NULL */
    char *text;
    char *verbatim;      /* the start of `text` */
    PailEdits *edits;    /* the rest */
    GHashTable *deleted; /* see pail_edits_find_deleted() */
    GArray *properties;  /* the snapshots and groups of the verbatim part */
    char *fault;
} EditsFile;

struct PailLightEditor {
    void (*notify)(void *user, PailLightEditorEvent event);
    void *user;
    PailLightLists lists; /* the last that had a frame */
    bool is_known, is_ready;
    PailRig *lights;
    const char *selected, *selected_object; /* interned */
    GPtrArray *met_objects;

    GPtrArray *steps; /* PailEdits, oldest first */
    guint step;       /* the one in force */
    char *subject;    /* of that step, while more may join it */
    gint64 changed_at;
    bool in_gesture;

    EditsFile file;
    PailWatcher *watcher;
    char *copy_path, *copy_text; /* of the last save, if the followed file is read-only */
    char *saved_rib;             /* the step that was last saved or read */
    bool is_unsaved;

    PailAutosave *autosave, *orphan;
    guint autosave_timer;
    char *autosave_fault;
};

static void replace(char **holder, char *text)
{
    g_free(*holder);
    *holder = text;
}

static PailEdits *current(const PailLightEditor *self)
{
    pail_assert(self->step < self->steps->len);
    return self->steps->pdata[self->step];
}

/* ---- Keeping up with the step in force */

static bool write_autosave(PailLightEditor *self)
{
    g_clear_handle_id(&self->autosave_timer, g_source_remove);
    g_autofree char *rib = pail_edits_to_rib(current(self), NULL);
    g_autoptr(GError) error = NULL;
    PailAutosaveState state = {self->file.path ? self->file.path : "", self->file.text, rib};
    bool written = pail_autosave_write(self->autosave, &state, &error);
    replace(&self->autosave_fault,
            written ? NULL
                    : g_strdup_printf(_("Unsaved edits would not survive a crash: %s"), error->message));
    return written;
}

static void on_autosave_due(void *editor)
{
    PailLightEditor *self = editor;
    if (!write_autosave(self))
        self->notify(self->user, PAIL_LIGHT_EDITOR_CHANGED);
}

static void update_lights(PailLightEditor *self)
{
    g_autoptr(PailRig) rig = pail_edits_apply(current(self), self->lists.base, self->lists.listed);
    for (int i = pail_rig_count(rig); i-- > 0;) {
        const PailLightInfo *light = pail_rig_light(rig, i);
        if (light->muted && g_hash_table_contains(self->file.deleted, light->handle))
            g_array_remove_index(rig->lights, i);
    }
    pail_rig_set(&self->lights, rig);
}

/* The autosave waits for a pause, since writing it waits for the disk. */
static void update_unsaved(PailLightEditor *self)
{
    g_autofree char *rib = pail_edits_to_rib(current(self), NULL);
    self->is_unsaved = !g_str_equal(rib, self->saved_rib);
    g_clear_handle_id(&self->autosave_timer, g_source_remove);
    if (self->is_unsaved) {
        self->autosave_timer = g_timeout_add_once(AUTOSAVE_MILLISECONDS, on_autosave_due, self);
    } else {
        pail_autosave_remove(self->autosave);
        replace(&self->autosave_fault, NULL);
    }
}

static void announce_edit(PailLightEditor *self, bool settled)
{
    update_lights(self);
    update_unsaved(self);
    self->notify(self->user, PAIL_LIGHT_EDITOR_EDITED);
    if (settled)
        self->notify(self->user, PAIL_LIGHT_EDITOR_SETTLED);
}

/* ---- The followed file */

static void set_file_text(EditsFile *file, const char *text)
{
    size_t length;
    g_autoptr(PailEdits) edits = pail_edits_from_rib(text, &length);
    pail_edits_set(&file->edits, edits);
    replace(&file->verbatim, g_strndup(text, length));
    replace(&file->text, g_strdup(text));
    g_clear_pointer(&file->deleted, g_hash_table_unref);
    file->deleted = pail_edits_find_deleted(file->verbatim);
    g_array_set_size(file->properties, 0);
    pail_properties_read_snapshots(file->properties, file->verbatim);
    pail_properties_read_groups(file->properties, file->verbatim);
}

/* NULL, with a fault, if it cannot be had. */
static char *read_text(EditsFile *file)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    size_t length;
    if (!g_file_get_contents(file->path, &text, &length, &error))
        replace(&file->fault, g_strdup(error->message));
    else
        replace(&file->fault, strlen(text) < length ? g_strdup(_("Edits must be plain ASCII RIB")) : NULL);
    return file->fault ? NULL : g_steal_pointer(&text);
}

/* Merges what another program has changed into every step, so that no undo takes it back. */
static void reread_file(void *editor)
{
    PailLightEditor *self = editor;
    g_autofree char *text = read_text(&self->file);
    if (!text || g_str_equal(text, self->file.text)) {
        self->notify(self->user, PAIL_LIGHT_EDITOR_CHANGED);
        return;
    }
    g_autoptr(PailEdits) ancestor = pail_edits_ref(self->file.edits);
    g_autofree char *old_blocks = g_strdup(self->file.text + strlen(self->file.verbatim));
    set_file_text(&self->file, text);
    g_autofree char *old_rib = pail_edits_to_rib(ancestor, NULL);
    g_autofree char *new_rib = pail_edits_to_rib(self->file.edits, NULL);
    for (guint i = 0; i < self->steps->len && !g_str_equal(old_rib, new_rib); i++) {
        g_autoptr(PailEdits) ours = self->steps->pdata[i];
        self->steps->pdata[i] = pail_edits_merge(ancestor, ours, self->file.edits, &self->lists);
    }
    /* Text after the viewer's blocks makes them verbatim. The renderer will list the result, but a save may
     * come first. */
    if (self->lists.base && *old_blocks && strstr(self->file.verbatim, old_blocks)) {
        g_autoptr(PailRig) base = pail_edits_apply(ancestor, self->lists.base, self->lists.listed);
        pail_rig_set(&self->lists.base, base);
        self->lists.shot = pail_edits_shot(ancestor, &self->lists.shot);
    }
    if (!self->copy_path)
        replace(&self->saved_rib, g_steal_pointer(&new_rib));
    announce_edit(self, false);
}

/* `path` may be NULL. */
static void set_file(PailLightEditor *self, const char *path, const char *text)
{
    replace(&self->file.path, path ? g_canonicalize_filename(path, NULL) : NULL);
    replace(&self->file.fault, NULL);
    set_file_text(&self->file, text);
    replace(&self->saved_rib, pail_edits_to_rib(self->file.edits, NULL));
    replace(&self->copy_path, NULL);
    replace(&self->copy_text, NULL);
    pail_watcher_clear(self->watcher);
    if (self->file.path)
        pail_watcher_add(self->watcher, self->file.path);
}

static void forget_steps(PailLightEditor *self)
{
    g_ptr_array_set_size(self->steps, 0);
    g_ptr_array_add(self->steps, pail_edits_ref(self->file.edits));
    self->step = 0;
    replace(&self->subject, NULL);
}

void pail_light_editor_follow(PailLightEditor *editor, const char *path)
{
    set_file(editor, path, "");
    g_autofree char *text = read_text(&editor->file);
    if (text)
        set_file(editor, path, text);
    forget_steps(editor);
    announce_edit(editor, false);
}

const char *pail_light_editor_followed(PailLightEditor *editor)
{
    return editor->file.path;
}

const char *pail_light_editor_fault(PailLightEditor *editor)
{
    return editor->file.fault;
}

/* ---- Saving */

/* The mode counts too, since root may write anything. */
static bool is_read_only(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 && (!(status.st_mode & 0222) || g_access(path, W_OK) != 0);
}

static bool is_same_file(const char *path, const char *other)
{
    GStatBuf first, second;
    return g_stat(path, &first) == 0 && g_stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* All or nothing, through a symbolic link, and with the mode that the file had. */
static bool write_text(const char *path, const char *text, GError **error)
{
    if (is_read_only(path)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_READ_ONLY, _("That file is read-only"));
        return false;
    }
    g_autofree char *target = realpath(path, NULL);
    GStatBuf status;
    bool exists = target && g_stat(target, &status) == 0;
    if (!g_file_set_contents_full(target ? target : path, text, -1,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  exists ? (int)status.st_mode & 0777 : 0666, error))
        return false;
    if (exists)
        g_chmod(target, (int)status.st_mode & 0777); /* whatever the umask */
    return true;
}

bool pail_light_editor_is_unsaved(PailLightEditor *editor)
{
    return editor->is_unsaved;
}

const char *pail_light_editor_save_path(PailLightEditor *editor)
{
    if (editor->file.path && !is_read_only(editor->file.path))
        return editor->file.path;
    /* Nothing merges what another program has done to the copy. */
    g_autofree char *text = NULL;
    bool is_intact = editor->copy_path && g_file_get_contents(editor->copy_path, &text, NULL, NULL) &&
                     g_str_equal(text, editor->copy_text);
    return is_intact ? editor->copy_path : NULL;
}

bool pail_light_editor_save(PailLightEditor *editor, const char *path, GError **error)
{
    const EditsFile *file = &editor->file;
    /* The watcher may not have heard of a change yet. */
    if (file->path)
        reread_file(editor);
    if (file->fault && is_same_file(path, file->path)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, file->fault);
        return false;
    }
    g_autofree char *rib = pail_edits_to_rib(current(editor), editor->lights);
    g_autofree char *text = g_strconcat(*file->text ? file->verbatim : HEADING, rib, NULL);
    if (!write_text(path, text, error))
        return false;

    if (file->path && is_read_only(file->path)) {
        replace(&editor->copy_path, g_canonicalize_filename(path, NULL));
        replace(&editor->copy_text, g_steal_pointer(&text));
        replace(&editor->saved_rib, pail_edits_to_rib(current(editor), NULL));
    } else {
        set_file(editor, path, text);
    }
    replace(&editor->subject, NULL);
    update_unsaved(editor);
    editor->notify(editor->user, PAIL_LIGHT_EDITOR_CHANGED);
    return true;
}

void pail_light_editor_discard(PailLightEditor *editor)
{
    forget_steps(editor);
    replace(&editor->saved_rib, pail_edits_to_rib(current(editor), NULL));
    announce_edit(editor, true);
}

/* ---- Autosave */

const char *pail_light_editor_autosave_fault(PailLightEditor *editor)
{
    return editor->autosave_fault;
}

bool pail_light_editor_can_restore(PailLightEditor *editor)
{
    return editor->orphan != NULL;
}

/* Goes back to the moment of the autosave, and then takes in what has happened to the file since. */
static void restore_state(PailLightEditor *self, PailAutosaveState state)
{
    size_t skipped;
    if (*state.path) {
        set_file(self, state.path, state.file_text);
        forget_steps(self);
    }
    g_autoptr(PailEdits) none = pail_edits_new(NULL), edits = pail_edits_from_rib(state.edits, &skipped);
    /* Edits that were made without a file go on top of the one that is open now. */
    pail_light_editor_commit(self,
                             *state.path ? pail_edits_ref(edits)
                                         : pail_edits_merge(none, edits, current(self), &self->lists),
                             NULL);
    if (self->file.path)
        reread_file(self);
}

void pail_light_editor_answer_restore(PailLightEditor *editor, bool restore)
{
    pail_assert(editor->orphan);
    if (restore)
        restore_state(editor, pail_autosave_state(editor->orphan));
    if (!restore || !editor->is_unsaved || write_autosave(editor))
        pail_autosave_remove(editor->orphan);
    g_clear_pointer(&editor->orphan, pail_autosave_free);
}

/* ---- Life cycle */

static void leave_scene(PailLightEditor *self)
{
    if (self->autosave_timer)
        write_autosave(self);
    g_clear_pointer(&self->autosave, pail_autosave_free);
    g_clear_pointer(&self->orphan, pail_autosave_free);
    replace(&self->autosave_fault, NULL);
    pail_light_lists_clear(&self->lists);
    self->is_known = self->is_ready = self->is_unsaved = false;
    self->selected = self->selected_object = NULL;
    g_ptr_array_set_size(self->met_objects, 0);
    set_file(self, NULL, "");
    forget_steps(self);
    update_lights(self);
}

void pail_light_editor_reset(PailLightEditor *editor, const char *scene)
{
    leave_scene(editor);
    editor->autosave = pail_autosave_new(scene);
    editor->orphan = pail_autosave_adopt(scene);
}

PailLightEditor *pail_light_editor_new(void (*notify)(void *user, PailLightEditorEvent event), void *user)
{
    PailLightEditor *self = g_new0(PailLightEditor, 1);
    self->notify = notify;
    self->user = user;
    self->steps = g_ptr_array_new_with_free_func((GDestroyNotify)pail_edits_unref);
    self->met_objects = g_ptr_array_new_with_free_func((GDestroyNotify)pail_object_list_unref);
    self->file.properties = g_array_new(FALSE, FALSE, sizeof(PailProperty));
    self->watcher = pail_watcher_new(reread_file, self);
    pail_watcher_hurry(self->watcher, FOLLOW_MILLISECONDS);
    leave_scene(self);
    return self;
}

void pail_light_editor_free(PailLightEditor *editor)
{
    leave_scene(editor);
    pail_watcher_free(editor->watcher);
    g_free(editor->file.text);
    g_free(editor->file.verbatim);
    pail_edits_unref(editor->file.edits);
    g_hash_table_unref(editor->file.deleted);
    g_array_unref(editor->file.properties);
    g_ptr_array_unref(editor->met_objects);
    g_free(editor->saved_rib);
    pail_rig_unref(editor->lights);
    g_ptr_array_unref(editor->steps);
    g_free(editor);
}

/* ---- With the renderer */

PailRelightRequest pail_light_editor_request(PailLightEditor *editor)
{
    return (PailRelightRequest){editor->file.path ? editor->file.path : "edits", editor->file.verbatim,
                                .edits = current(editor)};
}

void pail_light_editor_receive(PailLightEditor *editor, const PailLightLists *lists)
{
    editor->is_known = true;
    editor->is_ready = lists->scene != NULL;
    if (editor->is_ready)
        pail_light_lists_copy(&editor->lists, lists);
    update_lights(editor);
}

bool pail_light_editor_is_known(PailLightEditor *editor)
{
    return editor->is_known;
}

bool pail_light_editor_is_ready(PailLightEditor *editor)
{
    return editor->is_ready;
}

/* ---- The lights */

PailRig *pail_light_editor_lights(PailLightEditor *editor)
{
    return editor->lights;
}

const PailEdits *pail_light_editor_edits(PailLightEditor *editor)
{
    return current(editor);
}

const PailLightLists *pail_light_editor_lists(PailLightEditor *editor)
{
    return &editor->lists;
}

bool pail_light_editor_is_dark(PailLightEditor *editor, const PailLightInfo *light)
{
    const char *solo = current(editor)->solo;
    return solo && pail_rig_find(editor->lights, solo) ? light->handle != solo : light->muted;
}

const PailLightInfo *pail_light_editor_selected(PailLightEditor *editor)
{
    const PailLightInfo *light = pail_rig_find(editor->lights, editor->selected);
    /* Scenes often begin with an ambient light, which has no handle to drag. */
    for (int i = 0; !light && i < pail_rig_count(editor->lights); i++)
        if (pail_rig_light(editor->lights, i)->has_source)
            light = pail_rig_light(editor->lights, i);
    return light || pail_rig_count(editor->lights) == 0 ? light : pail_rig_light(editor->lights, 0);
}

void pail_light_editor_select(PailLightEditor *editor, const char *handle)
{
    editor->selected = g_intern_string(handle);
    editor->notify(editor->user, PAIL_LIGHT_EDITOR_CHANGED);
}

const char *pail_light_editor_group(PailLightEditor *editor, const PailLightInfo *light)
{
    const PailParameter *own = pail_light_parameter(light, "lightgroup", PAIL_TYPE_STRING);
    const PailProperty *label =
        pail_properties_find(current(editor)->properties, PAIL_PROPERTY_LABEL, light->handle, "group");
    if (!label)
        label = pail_properties_find(editor->file.properties, PAIL_PROPERTY_LABEL, light->handle, "group");
    return own ? own->strings[0] : label ? label->text : g_intern_static_string("");
}

/* ---- The shot and the objects */

PailShotInfo pail_light_editor_shot(PailLightEditor *editor)
{
    return pail_edits_shot(current(editor), &editor->lists.shot);
}

const PailObjectInfo *pail_light_editor_object(PailLightEditor *editor, const char *name)
{
    const PailObjectInfo *object = pail_object_list_find(editor->lists.objects, name);
    for (guint i = 0; !object && i < editor->met_objects->len; i++)
        object = pail_object_list_find(editor->met_objects->pdata[i], name);
    return object;
}

const PailShaderInfo *pail_light_editor_shader(PailLightEditor *editor, const char *name)
{
    const PailShaderInfo *shader = pail_object_list_shader(editor->lists.objects, name);
    shader = shader ? shader : pail_object_list_shader(editor->lists.restyled, name);
    for (guint i = 0; !shader && i < editor->met_objects->len; i++)
        shader = pail_object_list_shader(editor->met_objects->pdata[i], name);
    return shader;
}

bool pail_light_editor_read(PailLightEditor *editor, PailProperty *property)
{
    const GArray *properties = current(editor)->properties;
    const PailProperty *own =
        pail_properties_find(properties, property->kind, property->subject, property->name);
    const PailObjectInfo *object = pail_light_editor_object(editor, property->subject);
    if (own)
        *property = *own;
    if (own || !object)
        return own != NULL;
    /* Another shader starts from its defaults. */
    PailObjectInfo restyled = *object;
    const PailProperty *surface =
        pail_properties_find(properties, PAIL_PROPERTY_SURFACE, property->subject, "Surface");
    if (property->kind == PAIL_PROPERTY_ARGUMENT && surface && object->surface &&
        surface->text != object->surface->name) {
        restyled.surface = pail_light_editor_shader(editor, surface->text);
        restyled.argument_count = 0;
    }
    return pail_object_read(&restyled, property);
}

void pail_light_editor_meet_object(PailLightEditor *editor, PailObjectList *list)
{
    const PailObjectInfo *object = pail_object_list_count(list) > 0 ? list->objects->pdata[0] : NULL;
    if (object && !pail_light_editor_object(editor, object->name))
        g_ptr_array_add(editor->met_objects, g_atomic_rc_box_acquire(list));
}

GPtrArray *pail_light_editor_unlisted_objects(PailLightEditor *editor)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < editor->met_objects->len; i++) {
        const PailObjectList *met = editor->met_objects->pdata[i];
        const PailObjectInfo *object = met->objects->pdata[0];
        g_ptr_array_add(names, pail_unconst(object->name));
    }
    PAIL_FOR_EACH_PROPERTY (property, current(editor)->properties)
        if (property->kind == PAIL_PROPERTY_OBJECT && g_str_equal(property->name, "hidden") &&
            !pail_light_editor_object(editor, property->subject))
            g_ptr_array_add(names, pail_unconst(property->subject));
    return names;
}

const char *pail_light_editor_selected_object(PailLightEditor *editor)
{
    const PailObjectInfo *object = pail_light_editor_object(editor, editor->selected_object);
    return !object ? NULL : pail_object_slot_material(object) ? object->assembly : object->name;
}

const char *pail_light_editor_selected_material(PailLightEditor *editor)
{
    const PailObjectInfo *object = pail_light_editor_object(editor, editor->selected_object);
    const GPtrArray *slots = pail_object_list_slots(editor->lists.objects, editor->selected_object);
    object = slots ? slots->pdata[0] : object;
    return object ? object->name : NULL;
}

void pail_light_editor_select_object(PailLightEditor *editor, const char *name)
{
    editor->selected_object = g_intern_string(name);
    editor->notify(editor->user, PAIL_LIGHT_EDITOR_CHANGED);
}

const GArray *pail_light_editor_verbatim_properties(PailLightEditor *editor)
{
    return editor->file.properties;
}

/* ---- Changing */

static bool joins_last_step(const PailLightEditor *self, const char *subject)
{
    return subject && g_strcmp0(subject, self->subject) == 0 &&
           (self->in_gesture || g_get_monotonic_time() - self->changed_at < JOIN_MICROSECONDS);
}

static void add_step(PailLightEditor *editor, PailEdits *edits, const char *subject)
{
    pail_assert(editor->autosave && edits != current(editor));
    g_ptr_array_set_size(editor->steps, (int)editor->step + !joins_last_step(editor, subject));
    g_ptr_array_add(editor->steps, edits);
    if (editor->steps->len > MOST_STEPS)
        g_ptr_array_remove_index(editor->steps, 0);
    editor->step = editor->steps->len - 1;
    replace(&editor->subject, g_strdup(subject));
    editor->changed_at = g_get_monotonic_time();
}

void pail_light_editor_commit(PailLightEditor *editor, PailEdits *edits, const char *subject)
{
    add_step(editor, edits, subject);
    announce_edit(editor, !subject);
}

void pail_light_editor_annotate(PailLightEditor *editor, PailEdits *edits)
{
    add_step(editor, edits, NULL);
    update_lights(editor);
    update_unsaved(editor);
    editor->notify(editor->user, PAIL_LIGHT_EDITOR_CHANGED);
}

void pail_light_editor_begin_gesture(PailLightEditor *editor)
{
    editor->in_gesture = true;
    replace(&editor->subject, NULL);
}

void pail_light_editor_end_gesture(PailLightEditor *editor)
{
    editor->in_gesture = false;
    replace(&editor->subject, NULL);
    editor->notify(editor->user, PAIL_LIGHT_EDITOR_SETTLED);
}

bool pail_light_editor_can_step(PailLightEditor *editor, int steps)
{
    return editor->step + steps < editor->steps->len;
}

void pail_light_editor_step(PailLightEditor *editor, int steps)
{
    if (!pail_light_editor_can_step(editor, steps))
        return;
    editor->step += steps;
    replace(&editor->subject, NULL);
    announce_edit(editor, true);
}
