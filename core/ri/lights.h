/* The lights that a scene has declared, and which of them are on. */
#pragma once

#include "ri/call.h"

typedef struct {
    GArray *lights;   /* of PailLight */
    GHashTable *sets; /* so that attributes with the same lights share one; NULL until there is one */
    bool local;       /* the lights are a procedural's own, and not the frame's */
} PailLightList;

/* LightSource or AreaLightSource. */
void pail_light_list_declare(PailLightList *list, PailState *state, const PailCall *call);

void pail_light_list_illuminate(PailLightList *list, PailState *state, const PailCall *call);

/* Forgets all but the first `count` lights, and the sets. */
void pail_light_list_truncate(PailLightList *list, int count);
