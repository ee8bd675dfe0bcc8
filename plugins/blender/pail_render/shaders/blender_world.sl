/* Puts Blender's world behind the picture: `tint`, times a latitude-longitude map in the space "sky". */
imager blender_world(color tint = 1; string map = "")
{
    color sky = tint;
    if (map != "") {
        point near = transform("raster", "sky", point(xcomp(P), ycomp(P), 0));
        point further = transform("raster", "sky", point(xcomp(P), ycomp(P), 0.999));
        sky *= color environment(map, further - near);
    }
    Ci += sky * (1 - alpha);
    Oi = 1;
    alpha = 1;
}
