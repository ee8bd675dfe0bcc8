foreach name : ['arguments', 'built_ins', 'control', 'lobes', 'node_library', 'shaders']
  programs += {name: files('bench.c')}
endforeach
