programs += {'bsdf': []}
programs += {'lights': files('light_stage.c', '../scene/reading.c')}
programs += {'media_sampling': []}
