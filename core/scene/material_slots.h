/* The material slots of an object that has several materials, which edits know as "OBJECT::MATERIAL".
 * A material without a name goes by its surface shader and its colour, as in "pot::plastic #ff0000". */
#pragma once

#include "scene/world.h"

#define PAIL_SLOT_SEPARATOR "::"

/* For an instance of `world`; to be freed. */
char *pail_material_slot_name(const PailWorld *world, const PailInstance *instance);

/* Whether the instance is in the slot of that name. It is quick for the instances of other objects. */
bool pail_material_slot_has(const char *slot_name, const PailWorld *world, const PailInstance *instance);

/* Whether any instance is. */
bool pail_material_slot_exists(const char *slot_name, const PailWorld *world);
