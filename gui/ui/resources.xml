<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/pail/Viewer">
    <file>bucket_list.ui</file>
    <file>camera_panel.ui</file>
    <file>color_picker.ui</file>
    <file>cost_list.ui</file>
    <file>cost_panel.ui</file>
    <file>export_bar.ui</file>
    <file>export_dialog.ui</file>
    <file>field_list.ui</file>
    <file>history_panel.ui</file>
    <file>history_row.ui</file>
    <file>inspect_panel.ui</file>
    <file>light_row.ui</file>
    <file>lights_panel.ui</file>
    <file>messages_panel.ui</file>
    <file>object_row.ui</file>
    <file>objects_panel.ui</file>
    <file>overlay_panel.ui</file>
    <file>picture_panel.ui</file>
    <file>picture_view.ui</file>
    <file>plugins_window.ui</file>
    <file>sample_list.ui</file>
    <file>snapshot_row.ui</file>
    <file>window.ui</file>
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">shortcuts.ui</file>
    <file alias="icons/scalable/apps/org.pail.Viewer.svg">org.pail.Viewer.svg</file>
  </gresource>
</gresources>
