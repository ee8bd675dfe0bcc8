stage = files('stage.c')
programs = {'kernels': stage, 'patches': stage, 'quadrics': stage, 'shape_cache': []}
if subdiv_plugin.length() > 0
  programs += {'subdivision': stage}
  loads += subdiv_plugin
endif
