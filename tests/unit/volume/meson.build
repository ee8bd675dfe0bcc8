if vdb_plugin.length() > 0
  programs = {'vdb': []}
  loads += vdb_plugin
endif
