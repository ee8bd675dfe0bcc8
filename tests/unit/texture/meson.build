fixture = files('fixture.c')
programs = {'files': fixture, 'filter': fixture, 'cache': fixture, 'ies': [], 'released_maps': fixture}
if openimageio.found()
  programs += {'picture_formats': fixture}
  loads += images_plugin
endif
