/* A model's materials as arguments of the built-in surface `principled`. */
#pragma once

#include "write/textures.h"

enum { IMPORT_UV_SLOTS = 4 };

/* The sets of coordinates that go into the primvars st and st1 to st3. */
typedef struct {
    int sets[IMPORT_UV_SLOTS];
    int count;
} ImportUvSlots;

ImportUvSlots import_material_slots(const ImportMaterial *material);

bool import_material_needs_tangents(const ImportMaterial *material);
bool import_part_is_opaque(const ImportPart *part);

/* Writes the attributes for the part. `radius` is the model's. */
void import_write_material(GString *rib, const ImportModel *model, ImportTextures *textures,
                           const ImportPart *part, float radius);
