#include "render/live_scene.h"

#include "ri/editor.h"
#include "scene/builder.h"

#include <string.h>

/* A text of edits, which is applied again when a host changes the scene beneath it. */
typedef struct {
    const char *name; /* interned */
    char text[];
} Edit;

struct PailLiveScene {
    PailWorld *unedited;
    PailWorld *edited; /* NULL while the edits wait to be applied again */
    GQueue edits;
    /* The link in `edits` for each subject since the last text that had none. A text makes the last one of
     * its subject pointless, so a drag of any length leaves one. */
    GHashTable *subjects;
    PailEditor *editor;
    PailSceneBuilder *builder;
    GError *fault; /* of the last change */
};

PailLiveScene *pail_live_scene_new(PailSceneReader *reader, const PailWorld *world)
{
    PailLiveScene scene = {
        .unedited = pail_world_copy(world),
        .subjects = g_hash_table_new(NULL, NULL),
        .editor = pail_editor_new(reader),
        .builder = pail_scene_builder_new(world, reader->shaders, reader->volumes,
                                          pail_scene_reader_last_lights(reader)),
    };
    return g_memdup2(&scene, sizeof scene);
}

void pail_live_scene_free(PailLiveScene *scene)
{
    g_clear_error(&scene->fault);
    pail_scene_builder_free(scene->builder);
    pail_editor_free(scene->editor);
    g_queue_clear_full(&scene->edits, g_free);
    g_hash_table_unref(scene->subjects);
    g_clear_pointer(&scene->edited, pail_world_free);
    pail_world_free(scene->unedited);
    g_free(scene);
}

const PailWorld *pail_live_scene_world(PailLiveScene *scene)
{
    if (scene->edited)
        return scene->edited;
    scene->edited = pail_world_copy(scene->unedited);
    if (scene->edits.length > 0)
        pail_editor_start_over(scene->editor);
    for (const GList *link = scene->edits.head; link; link = link->next) {
        const Edit *edit = link->data;
        pail_editor_apply(scene->editor, scene->edited, edit->name, edit->text, NULL, NULL);
    }
    return scene->edited;
}

const PailWorld *pail_live_scene_unedited(const PailLiveScene *scene)
{
    return scene->unedited;
}

const char *pail_live_scene_change(PailLiveScene *scene, PailSceneChange *change)
{
    g_clear_error(&scene->fault);
    if (!pail_scene_builder_apply(scene->builder, scene->unedited, change, &scene->fault))
        return scene->fault->message;
    g_clear_pointer(&scene->edited, pail_world_free);
    return NULL;
}

void pail_live_scene_edit(PailLiveScene *scene, const char *name, const char *text,
                          void (*applied)(void *user), void *user)
{
    if (!*text)
        return;
    pail_live_scene_world(scene);
    void *subject =
        GSIZE_TO_POINTER(pail_editor_apply(scene->editor, scene->edited, name, text, applied, user));
    GList *earlier = g_hash_table_lookup(scene->subjects, subject);
    if (earlier) {
        g_free(earlier->data);
        g_queue_delete_link(&scene->edits, earlier);
    }
    size_t size = strlen(text) + 1;
    Edit *edit = g_malloc(sizeof *edit + size);
    edit->name = g_intern_string(name);
    memcpy(edit->text, text, size);
    g_queue_push_tail(&scene->edits, edit);
    if (subject)
        g_hash_table_insert(scene->subjects, subject, scene->edits.tail);
    else
        g_hash_table_remove_all(scene->subjects);
}

void pail_live_scene_revert(PailLiveScene *scene)
{
    g_queue_clear_full(&scene->edits, g_free);
    g_hash_table_remove_all(scene->subjects);
    g_clear_pointer(&scene->edited, pail_world_free);
    pail_editor_start_over(scene->editor);
}
