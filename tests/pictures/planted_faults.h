/* A still life, 96 by 64 pixels, with two faults that make it slow: the small "pebble" has a tiny shading
 * rate, and the dim light "fill" takes 96 shadow samples. */
#pragma once

#define PAIL_PLANTED_NAME(name) "Attribute \"identifier\" \"name\" \"" name "\" "

#define PAIL_PLANTED_OPTIONS                                                                                 \
    "Display \"faults.tif\" \"file\" \"rgb\" Format 96 64 1 PixelSamples 2 2 "                               \
    "Projection \"perspective\" \"fov\" 35 Translate 0 0 8 "

/* `fill` is that light's shader and its arguments. */
#define PAIL_PLANTED_WORLD(fill, surface)                                                                    \
    "WorldBegin\n"                                                                                           \
    "LightSource \"spot\" \"key\" \"intensity\" 60 \"from\" [-4 5 -6] \"to\" [0 0 0] \"samples\" 2\n"        \
    "LightSource " fill " \"intensity\" 10 \"from\" [4 2 -6] \"to\" [0 0 0] \"samples\" 96\n"                \
    "LightSource \"distantlight\" \"rim\" \"intensity\" 0.2 \"from\" [0 1 1] \"to\" [0 0 0]\n"               \
    "Surface " surface " " PAIL_PLANTED_NAME(                                                                \
        "wall") "Patch \"bilinear\" \"P\" [-5 -3 2 5 -3 2 -5 3 2 5 3 2]\n"                                   \
                "Surface \"matte\" Color [0.8 0.3 0.2] " PAIL_PLANTED_NAME(                                  \
                    "ball") "TransformBegin Translate -1.5 0 0 Sphere 1.2 -1.2 1.2 360 TransformEnd\n"       \
                            "Surface " surface " Color [0.3 0.5 0.8] ShadingRate 0.005 " PAIL_PLANTED_NAME(  \
                                "pebble") "Translate 1.5 0 0 Sphere 0.5 -0.5 0.5 360\nWorldEnd\n"

#define PAIL_PLANTED_FAULTS PAIL_PLANTED_OPTIONS PAIL_PLANTED_WORLD("\"spot\" \"fill\"", "\"plastic\"")
