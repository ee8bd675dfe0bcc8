/* Revises the session, and lists its lights at each stage. */
#include "model/relighter.h"

#include <string.h>

void pail_light_lists_copy(PailLightLists *lists, const PailLightLists *from)
{
    pail_rig_set(&lists->scene, from->scene);
    pail_rig_set(&lists->base, from->base);
    pail_rig_set(&lists->listed, from->listed);
    *lists = *from;
}

void pail_light_lists_clear(PailLightLists *lists)
{
    pail_light_lists_copy(lists, &(PailLightLists){0});
}

static void list_lights(PailRender *render, PailRig **holder)
{
    int count = 0;
    const PailLightInfo *lights = pail_render_list_lights(render, &count);
    g_autoptr(PailRig) rig = pail_rig_new(lights, count);
    pail_rig_set(holder, rig);
}

void pail_relighter_start(PailRelighter *relighter, PailRender *render, const float world_to_camera[16])
{
    PailLightLists *lists = &relighter->lists;
    list_lights(render, &lists->scene);
    pail_rig_set(&lists->base, lists->scene);
    pail_rig_set(&lists->listed, lists->scene);
    memcpy(lists->scene_camera, world_to_camera, sizeof lists->scene_camera);
    relighter->base_text = g_strdup("");
}

void pail_relighter_clear(PailRelighter *relighter)
{
    pail_light_lists_clear(&relighter->lists);
    g_clear_pointer(&relighter->base_text, g_free);
}

void pail_relighter_apply(PailRelighter *relighter, PailRender *render, const PailRelightRequest *request)
{
    PailLightLists *lists = &relighter->lists;
    if (!g_str_equal(request->text, relighter->base_text)) {
        pail_render_revise(render, request->name, request->text);
        list_lights(render, &lists->base);
        g_free(relighter->base_text);
        relighter->base_text = g_strdup(request->text);
    }
    g_autoptr(GString) text = g_string_new(request->text);
    pail_edits_write(text, request->edits, lists->base, lists->base);
    pail_render_revise(render, request->name, text->str);
    list_lights(render, &lists->listed);
}

bool pail_relight_request_is_empty(const PailRelightRequest *request)
{
    return !*request->text && pail_edits_are_empty(request->edits);
}
