/* A comparison has a line for each side. */
#include "paint/caption.h"

#include <glib/gi18n.h>

#include "model/shot_commands.h"

char *pail_caption_name(PailDocument *document, const PailViewPicture *picture)
{
    PailSceneEditor *editor = pail_document_editor(document);
    g_autoptr(GPtrArray) names = pail_snapshots_list(editor);
    for (guint i = names->len; picture->rig && i-- > 0;)
        if (pail_snapshot_rig(editor, names->pdata[i]) == picture->rig)
            return g_utf8_make_valid(names->pdata[i], -1);
    return g_strdup(picture->title);
}

static void add_part(GString *text, const char *part)
{
    g_string_append_printf(text, "%s%s", text->len > 0 ? " · " : "", part);
}

static void add_preview(GString *text, const PailWorkView *preview)
{
    if (preview->viewpoint != PAIL_VIEWPOINT_CAMERA)
        add_part(text, preview->viewpoint == PAIL_VIEWPOINT_TOP ? _("From above") : _("Through the light"));
    if (preview->size_halvings > 0 || preview->quality_steps > 0)
        add_part(text, _("Preview"));
}

static char *describe_side(PailDocument *document, const PailViewPicture *picture,
                           const PailViewPicture *other)
{
    g_autofree char *name = pail_caption_name(document, picture),
                    *time = g_date_time_format(picture->started, "%X");
    GString *text = g_string_new(name);
    add_part(text, picture == pail_document_edited_picture(document) ? _("now") : time);
    add_preview(text, &picture->preview);
    if (picture->frame->width != other->frame->width || picture->frame->height != other->frame->height)
        g_string_append_printf(text, " · %d × %d", picture->frame->width, picture->frame->height);
    return g_string_free(text, FALSE);
}

char *pail_caption(PailDocument *document)
{
    const PailHistory *history = pail_document_history(document);
    PailCompareMode mode = pail_settings_options(pail_document_settings(document))->compare;
    GString *text = g_string_new(NULL);
    if (history->shown && mode == PAIL_COMPARE_OFF) {
        if (history->shown->rig && history->shown != pail_document_edited_picture(document)) {
            g_autofree char *name = pail_caption_name(document, history->shown);
            add_part(text, name);
        }
        add_preview(text, &history->shown->preview);
    } else if (history->shown && !history->reference) {
        g_string_append(text, _("There is nothing to compare with; press K to take a snapshot"));
    } else if (history->shown) {
        g_autofree char *a = describe_side(document, history->shown, history->reference);
        g_autofree char *b = describe_side(document, history->reference, history->shown);
        const char *heading = history->shown == history->reference ? _("Both sides are the same picture")
                              : mode == PAIL_COMPARE_WIPE          ? _("A on the left, B on the right")
                                                          : _("Difference: black where A and B agree");
        g_string_printf(text, "%s\nA: %s\nB: %s", heading, a, b);
    }
    return g_string_free(text, FALSE);
}
