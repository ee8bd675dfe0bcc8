/* Hair and fur, for curves. Pigments, dye and absorption add up, so any one of them may give the colour. The dye is
 * `tint` times Cs. `random` is for a primvar that gives each strand a number from 0 to 1. */
#include <pail/nodes/hair.sl>

surface principledhair(float melanin = 0.8, melaninredness = 1; color tint = 1, absorption = 0;
                       float roughness = 0.3, radialroughness = 0.3, coat = 0, ior = 1.55, offset = 2;
                       float randomcolor = 0, randomroughness = 0; varying float random = 0.5)
{
    float rougher = node_hair_variation(randomroughness, random);
    float pigment = melanin * node_hair_variation(clamp(randomcolor, 0, 1), random);
    color absorbed = node_hair_pigment(pigment, melaninredness) + absorption +
                     node_hair_dye(min(tint * Cs, 1), radialroughness * rougher);
    Oi = Os;
    Ci = Oi * node_hair(absorbed, roughness * rougher, radialroughness * rougher, coat, ior, radians(offset), 1);
}
