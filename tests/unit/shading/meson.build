foreach name : ['arguments', 'built_ins', 'control', 'shaders']
  programs += {name: files('bench.c')}
endforeach
