#include "render/live_scene.h"

#include "ri/editor.h"
#include "scene/builder.h"

struct PailLiveScene {
    PailWorld *unedited;
    PailWorld *edited; /* NULL while the edits wait to be applied again */
    PailEditor *editor;
    PailSceneBuilder *builder;
    GError *fault; /* of the last change */
};

PailLiveScene *pail_live_scene_new(PailSceneReader *reader, const PailWorld *world)
{
    PailLiveScene scene = {
        .unedited = pail_world_copy(world),
        .editor = pail_editor_new(reader),
        .builder = pail_scene_builder_new(world, reader->shaders, reader->volumes, reader->cached_strings,
                                          pail_scene_reader_last_lights(reader)),
    };
    return g_memdup2(&scene, sizeof scene);
}

void pail_live_scene_free(PailLiveScene *scene)
{
    g_clear_error(&scene->fault);
    pail_scene_builder_free(scene->builder);
    pail_editor_free(scene->editor);
    g_clear_pointer(&scene->edited, pail_world_free);
    pail_world_free(scene->unedited);
    g_free(scene);
}

const PailWorld *pail_live_scene_world(PailLiveScene *scene)
{
    if (scene->edited)
        return scene->edited;
    scene->edited = pail_world_copy(scene->unedited);
    pail_editor_apply_again(scene->editor, scene->edited);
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
    pail_editor_apply(scene->editor, scene->edited, name, text, applied, user);
}

void pail_live_scene_revert(PailLiveScene *scene)
{
    g_clear_pointer(&scene->edited, pail_world_free);
    scene->edited = pail_world_copy(scene->unedited);
    pail_editor_start_over(scene->editor);
}
