<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/pail/shaders">
    <file alias="library/library.sl">../sl/library.sl</file>
    <file>ambientlight.sl</file>
    <file>background.sl</file>
    <file>bulb.sl</file>
    <file>bumpy.sl</file>
    <file>constant.sl</file>
    <file>defaultsurface.sl</file>
    <file>depthcue.sl</file>
    <file>disc.sl</file>
    <file>distantlight.sl</file>
    <file>dome.sl</file>
    <file>fog.sl</file>
    <file>matte.sl</file>
    <file>metal.sl</file>
    <file>nodes/inputs.sl</file>
    <file>nodes/sockets.sl</file>
    <file>paintedplastic.sl</file>
    <file>plastic.sl</file>
    <file>pointlight.sl</file>
    <file>principled.sl</file>
    <file>rectangle.sl</file>
    <file>shadowdistant.sl</file>
    <file>shadowpoint.sl</file>
    <file>shadowspot.sl</file>
    <file>shinymetal.sl</file>
    <file>spot.sl</file>
    <file>spotlight.sl</file>
    <file>sun.sl</file>
  </gresource>
</gresources>
