/* The names by which edits know objects. Instances that have none go by their place, as in "shot.rib:12".
 * A run of those with one material and one transformation, such as a model's polygons, is one object, and has
 * the place of its first. */
#pragma once

#include "scene/world.h"

/* For a walk through a world's instances in order. It starts zeroed. */
typedef struct {
    const PailInstance *last;
    char place[256];
} PailObjectNamer;

/* Valid until the next call. It is empty only for what a host has added without a name. */
const char *pail_object_namer_next(PailObjectNamer *namer, const PailInstance *instance);

/* For the instance in `slot` alone. */
const char *pail_object_namer_seek(PailObjectNamer *namer, const PailWorld *world, int slot);

/* Its Attribute "identifier" "material", or NULL. */
const char *pail_material_name(const PailMaterial *material);

/* The name of the override for all that has this material, to be freed. No object's name begins like it. */
char *pail_material_override_name(const char *material_name);
