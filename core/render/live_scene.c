#include "render/live_scene.h"

#include "ri/editor.h"
#include "scene/builder.h"

struct PailLiveScene {
    PailWorld *unedited;
    PailWorld *edited; /* NULL while the edits wait to be applied again */
    GPtrArray *edits;  /* pairs of a file's name and its text */
    PailEditor *editor;
    PailSceneBuilder *builder;
    GError *fault; /* of the last change */
};

PailLiveScene *pail_live_scene_new(PailSceneReader *reader, const PailWorld *world)
{
    PailLiveScene scene = {
        .unedited = pail_world_copy(world),
        .edits = g_ptr_array_new_with_free_func(g_free),
        .editor = pail_editor_new(reader),
        .builder = pail_scene_builder_new(world, reader->shaders, pail_scene_reader_last_lights(reader)),
    };
    return g_memdup2(&scene, sizeof scene);
}

void pail_live_scene_free(PailLiveScene *scene)
{
    g_clear_error(&scene->fault);
    pail_scene_builder_free(scene->builder);
    pail_editor_free(scene->editor);
    g_ptr_array_unref(scene->edits);
    g_clear_pointer(&scene->edited, pail_world_free);
    pail_world_free(scene->unedited);
    g_free(scene);
}

const PailWorld *pail_live_scene_world(PailLiveScene *scene)
{
    if (scene->edited)
        return scene->edited;
    scene->edited = pail_world_copy(scene->unedited);
    if (scene->edits->len > 0)
        pail_editor_start_over(scene->editor);
    for (guint i = 0; i < scene->edits->len; i += 2)
        pail_editor_apply(scene->editor, scene->edited, scene->edits->pdata[i], scene->edits->pdata[i + 1],
                          NULL, NULL);
    return scene->edited;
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
    pail_editor_apply(scene->editor, scene->edited, name, text, applied, user);
    g_ptr_array_add(scene->edits, g_strdup(name));
    g_ptr_array_add(scene->edits, g_strdup(text));
}

void pail_live_scene_revert(PailLiveScene *scene)
{
    g_ptr_array_set_size(scene->edits, 0);
    g_clear_pointer(&scene->edited, pail_world_free);
    pail_editor_start_over(scene->editor);
}
