/* Puts a colour behind the picture and makes it opaque. Renderers differ on the parameter's name, so
 * either sets it. */
imager background(color bgcolor = 1; color background = bgcolor)
{
    Ci += (1 - Oi) * background;
    Oi = 1;
    alpha = 1;
}
