programs += {'bsdf': []}
