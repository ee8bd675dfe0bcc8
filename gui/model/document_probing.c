/* What lies under the pointer, and what lies between a light and the things that it should reach. */
#include "model/document_private.h"

#include <float.h>

#include "model/commands.h"

void pail_document_pick_object(PailDocument *document, double x, double y)
{
    const PailViewPicture *picture = pail_document_edited_picture(document);
    if (!picture || document->crash)
        return;
    double near = picture->frame->near_clip;
    PailVec3 from = pail_raster_to_world(picture->frame, (PailRasterPoint){x, y, near});
    PailVec3 way = pail_raster_line_of_sight(picture->frame, x, y);
    PailProbeRay ray = {{from.x, from.y, from.z}, {way.x, way.y, way.z}, FLT_MAX, false};
    document->pick = pail_render_thread_probe(document->render_thread, PAIL_PROBE_PICK, &ray, 1);
}

/* The scene's own lights are where its author wants them, as a sun outside a room is. */
static bool was_placed(PailSceneEditor *editor, const PailLightInfo *light)
{
    const PailEdits *edits = pail_scene_editor_edits(editor);
    const PailLightInfo *change = pail_rig_find(edits->changes, light->handle);
    return change && (pail_edits_flags(edits, light->handle) & PAIL_CHANGE_PLACED ||
                      pail_light_parameter(change, "from", PAIL_TYPE_POINT));
}

void pail_document_probe_light(PailDocument *document)
{
    const PailLightInfo *light = pail_scene_editor_selected(document->editor);
    PailProbeRay rays[PAIL_VISIBLE_GRID * PAIL_VISIBLE_GRID];
    bool may_be_hidden = light && was_placed(document->editor, light) && pail_light_has_shadows(light);
    int count =
        may_be_hidden ? pail_visible_points_aim_rays(pail_document_visible_points(document), light, rays) : 0;
    if (count == 0 || light->handle != document->probed_light)
        document->obstruction = (PailObstruction){0};
    document->probed_light = light ? light->handle : NULL;
    document->light_probe =
        count > 0 ? pail_render_thread_probe(document->render_thread, PAIL_PROBE_LIGHT, rays, count) : 0;
}

const PailObstruction *pail_document_obstruction(PailDocument *document)
{
    return document->obstruction.object && pail_scene_editor_selected(document->editor)
               ? &document->obstruction
               : NULL;
}

void pail_document_receive_probe(PailDocument *document, const PailEvent *event)
{
    const PailProbeAnswer *answer = &event->probe;
    if (event->command == document->light_probe)
        document->obstruction = pail_visible_points_find_obstruction(&document->visible, answer->rays,
                                                                     answer->results, answer->count);
    if (event->command != document->pick)
        return;
    if (answer->first)
        pail_scene_editor_meet_object(document->editor, answer->first);
    pail_scene_editor_select_object(document->editor, answer->results[0].object);
}
