/* The objects of a frame, as a renderer lists them. Like a rig, a list does not change once it is made, and
 * its strings are interned. */
#pragma once

#include "model/properties.h"
#include "model/rig.h"

typedef struct {
    GPtrArray *objects;  /* PailObjectInfo */
    GHashTable *by_name; /* also of material slots, and "" for the world, which are not among the objects */
    GHashTable *slots;   /* for the name of an object with several materials, a GPtrArray of PailObjectInfo */
    GHashTable *shaders; /* the PailShaderInfo of their surfaces, by name */
    PailMemoryPool pool;
} PailObjectList;

PailObjectList *pail_object_list_new(const PailObjectInfo *const *objects, int count);
void pail_object_list_unref(PailObjectList *list);
PAIL_DEFINE_SHARED(PailObjectList, pail_object_list)

/* A NULL list has no objects. */
static inline int pail_object_list_count(const PailObjectList *list)
{
    return list ? (int)list->objects->len : 0;
}

/* NULL if there is none. */
const PailObjectInfo *pail_object_list_find(const PailObjectList *list, const char *name);
const PailShaderInfo *pail_object_list_shader(const PailObjectList *list, const char *name);

/* NULL unless the object has several materials. */
const GPtrArray *pail_object_list_slots(const PailObjectList *list, const char *name);
/* The name of its material if `object` is a material slot of its assembly, and else NULL. */
const char *pail_object_slot_material(const PailObjectInfo *object);

/* Gives `property` the value that the object has. False if it has none. */
bool pail_object_read(const PailObjectInfo *object, PailProperty *property);
