foreach name : ['bsdf', 'bsdf_furnace', 'bsdf_sampling']
  programs += {name: files('bsdf_fixture.c')}
endforeach
programs += {'lights': files('light_stage.c', '../scene/reading.c')}
programs += {'media_sampling': []}
