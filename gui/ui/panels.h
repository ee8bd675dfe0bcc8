/* The pages of the side panel. */
#pragma once

#include "ui/panel.h"

#define PAIL_TYPE_PICTURE_PANEL (pail_picture_panel_get_type())
G_DECLARE_FINAL_TYPE(PailPicturePanel, pail_picture_panel, PAIL, PICTURE_PANEL, PailPanel)

#define PAIL_TYPE_LIGHTS_PANEL (pail_lights_panel_get_type())
G_DECLARE_FINAL_TYPE(PailLightsPanel, pail_lights_panel, PAIL, LIGHTS_PANEL, PailPanel)

/* Gives the keyboard to the selected light's row. */
void pail_lights_panel_focus_list(PailLightsPanel *panel);

#define PAIL_TYPE_OBJECTS_PANEL (pail_objects_panel_get_type())
G_DECLARE_FINAL_TYPE(PailObjectsPanel, pail_objects_panel, PAIL, OBJECTS_PANEL, PailPanel)

void pail_objects_panel_focus_search(PailObjectsPanel *panel);

#define PAIL_TYPE_CAMERA_PANEL (pail_camera_panel_get_type())
G_DECLARE_FINAL_TYPE(PailCameraPanel, pail_camera_panel, PAIL, CAMERA_PANEL, PailPanel)

#define PAIL_TYPE_OVERLAY_PANEL (pail_overlay_panel_get_type())
G_DECLARE_FINAL_TYPE(PailOverlayPanel, pail_overlay_panel, PAIL, OVERLAY_PANEL, PailPanel)

#define PAIL_TYPE_INSPECT_PANEL (pail_inspect_panel_get_type())
G_DECLARE_FINAL_TYPE(PailInspectPanel, pail_inspect_panel, PAIL, INSPECT_PANEL, PailPanel)

#define PAIL_TYPE_COST_PANEL (pail_cost_panel_get_type())
G_DECLARE_FINAL_TYPE(PailCostPanel, pail_cost_panel, PAIL, COST_PANEL, PailPanel)

#define PAIL_TYPE_HISTORY_PANEL (pail_history_panel_get_type())
G_DECLARE_FINAL_TYPE(PailHistoryPanel, pail_history_panel, PAIL, HISTORY_PANEL, PailPanel)

#define PAIL_TYPE_MESSAGES_PANEL (pail_messages_panel_get_type())
G_DECLARE_FINAL_TYPE(PailMessagesPanel, pail_messages_panel, PAIL, MESSAGES_PANEL, PailPanel)
