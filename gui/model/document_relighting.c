/* A draft of each edit at once, and the exact picture when the edits come to rest. */
#include "model/document_private.h"

#include "host/guard.h"

enum { REST_MILLISECONDS = 180 };

static void send_edit(PailDocument *self, bool draft)
{
    PailRelightRequest request = pail_light_editor_request(self->editor);
    self->edit = pail_render_thread_edit(self->render_thread, &request, draft);
}

static void settle(void *data)
{
    PailDocument *self = data;
    self->rest_timer = 0;
    send_edit(self, false);
}

void pail_document_report_edits_fault(PailDocument *document)
{
    const char *fault = pail_light_editor_fault(document->editor);
    pail_message_log_forget_file(&document->messages, "");
    if (fault)
        pail_message_log_add(&document->messages, &(PailDiagnostic){PAIL_SEVERITY_ERROR, "", 0, fault});
    fault = pail_light_editor_autosave_fault(document->editor);
    if (fault)
        pail_message_log_add(&document->messages, &(PailDiagnostic){PAIL_SEVERITY_WARNING, "", 0, fault});
}

void pail_document_on_editor_event(void *document, PailLightEditorEvent event)
{
    PailDocument *self = document;
    if (event == PAIL_LIGHT_EDITOR_EDITED && self->run) {
        g_clear_handle_id(&self->rest_timer, g_source_remove);
        self->rest_timer = g_timeout_add_once(REST_MILLISECONDS, settle, self);
        send_edit(self, true);
    } else if (event == PAIL_LIGHT_EDITOR_SETTLED && self->rest_timer) {
        g_source_remove(self->rest_timer);
        settle(self);
    }
    pail_document_report_edits_fault(self);
    pail_document_emit_changed(self);
}

void pail_document_drop_edit(PailDocument *document)
{
    g_clear_handle_id(&document->rest_timer, g_source_remove);
    document->edit = 0;
    document->wants_snapshot = false;
}

void pail_document_end_edit(PailDocument *document, guint command)
{
    if (command != document->edit)
        return;
    document->edit = 0;
    if (document->wants_snapshot)
        pail_document_take_snapshot(document);
}

PailLightEditor *pail_document_editor(PailDocument *document)
{
    return document->editor;
}

const PailViewPicture *pail_document_edited_picture(PailDocument *document)
{
    return pail_light_editor_is_ready(document->editor) ? document->live : NULL;
}

bool pail_document_is_relighting(PailDocument *document)
{
    return document->edit || document->rest_timer;
}

void pail_document_take_snapshot(PailDocument *document)
{
    document->wants_snapshot = pail_document_is_relighting(document);
    if (document->live && !document->wants_snapshot)
        pail_document_set_reference(document, document->live);
}

bool pail_document_save_edits(PailDocument *document, const char *path, GError **error)
{
    g_autoptr(PailGuard) guard = pail_guard_new(NULL, false);
    g_auto(GStrv) sources = pail_document_sources(document);
    for (char **source = sources; *source; source++)
        pail_guard_note_read(guard, *source);
    return pail_guard_allows(guard, &(PailTarget){.name = path}, error) &&
           pail_light_editor_save(document->editor, path, error);
}

/* Less its extension, or less all from its first dot. */
static char *edits_path_for(const PailDocument *self, bool from_first_dot)
{
    g_autofree char *folder = g_path_get_dirname(self->scene);
    g_autofree char *stem =
        pail_document_is_piped(self) ? g_strdup("piped") : g_path_get_basename(self->scene);
    if (g_str_has_suffix(stem, ".gz"))
        *strrchr(stem, '.') = '\0';
    char *dot = from_first_dot ? strchr(stem, '.') : strrchr(stem, '.');
    if (dot)
        *dot = '\0';
    g_autofree char *name = g_strconcat(stem, ".edits.rib", NULL);
    return g_build_filename(folder, name, NULL);
}

char *pail_document_default_edits_path(PailDocument *document)
{
    return edits_path_for(document, false);
}

char *pail_document_find_edits(PailDocument *document)
{
    for (int from_first_dot = 0; from_first_dot <= 1; from_first_dot++) {
        g_autofree char *path = edits_path_for(document, from_first_dot);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_equal(path, document->scene))
            return g_steal_pointer(&path);
    }
    return NULL;
}
