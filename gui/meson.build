# model/ and paint/ hold the logic and know nothing of GTK; ui/ holds the widgets.
adwaita = dependency('libadwaita-1', version: '>= 1.2', include_type: 'system', required: get_option('viewer'))
viewer_program = []
if not adwaita.found()
  subdir_done()
endif

i18n = import('i18n')
viewer_include = include_directories('.',  '../display-drivers')
viewer_arguments = ['-DGETTEXT_PACKAGE="pail"']
logic_needs = [libpail, guard, gio_unix, libm, dependency('pangocairo', include_type: 'system')]

viewer_logic = declare_dependency(
  link_with: static_library('viewer-logic',
    'model/autosave.c',
    'model/commands.c',
    'model/controls.c',
    'model/copy.c',
    'model/deferred_free.c',
    'model/document.c',
    'model/document_events.c',
    'model/document_inspection.c',
    'model/document_relighting.c',
    'model/edits.c',
    'model/edits_rib.c',
    'model/event_queue.c',
    'model/event_source.c',
    'model/history.c',
    'model/light_editor.c',
    'model/listener.c',
    'model/manipulator.c',
    'model/message_log.c',
    'model/picture.c',
    'model/render_thread.c',
    'model/rig.c',
    'model/settings.c',
    'model/space.c',
    'model/watcher.c',
    'paint/charts.c',
    'paint/export.c',
    'paint/facts.c',
    'paint/handles.c',
    'paint/layers.c',
    'paint/legend.c',
    'paint/overlay.c',
    'paint/overlay_heat.c',
    'paint/overlay_occlusion.c',
    'paint/overlay_overlap.c',
    'paint/overlay_samples.c',
    'paint/painter.c',
    'paint/palette.c',
    'paint/tone.c',
    'paint/viewport.c',
    stream_reader_sources,
    include_directories: viewer_include,
    dependencies: logic_needs,
  ),
  include_directories: viewer_include,
  dependencies: logic_needs,
)

viewer_widgets = declare_dependency(
  link_whole: static_library('viewer-widgets',
    'ui/application.c',
    'ui/bucket_list.c',
    'ui/canvas.c',
    'ui/choosers.c',
    'ui/export_dialog.c',
    'ui/fact_list.c',
    'ui/history_panel.c',
    'ui/history_row.c',
    'ui/inspect_panel.c',
    'ui/light_row.c',
    'ui/lights_panel.c',
    'ui/messages_panel.c',
    'ui/overlay_panel.c',
    'ui/panel.c',
    'ui/parameter_row.c',
    'ui/picture_panel.c',
    'ui/picture_view.c',
    'ui/plugins_window.c',
    'ui/sample_list.c',
    'ui/tiles.c',
    'ui/tool_camera.c',
    'ui/tool_lights.c',
    'ui/tool_navigate.c',
    'ui/tool_region.c',
    'ui/tool_wipe.c',
    'ui/window.c',
    'ui/window_actions.c',
    'ui/window_lighting.c',
    import('gnome').compile_resources('resources', 'ui/resources.xml', source_dir: ['ui', 'data'], c_name: 'pail'),
    c_args: viewer_arguments,
    dependencies: [viewer_logic, adwaita],
  ),
  dependencies: [viewer_logic, adwaita],
)

viewer_program = executable('pail-view', 'main.c',
  c_args: [viewer_arguments, '-DPAIL_LOCALE_FROM_PROGRAM="@0@"'.format('..' / get_option('localedir'))],
  dependencies: viewer_widgets,
  install: true,
  install_rpath: program_rpath,
)

subdir('data')
