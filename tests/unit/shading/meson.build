foreach name : ['arguments', 'built_ins', 'control', 'lobes', 'shaders']
  programs += {name: files('bench.c')}
endforeach
