/* What a shader's parameters say to the renderer itself. */
#pragma once

#include "scene/attributes.h"

/* A shader's argument, or else its parameter's default; NULL if it has neither. */
const PailValue *pail_shader_instance_value(const PailShaderInstance *instance, const char *name);

/* Its parameter "lightgroup", or NULL. */
const char *pail_light_group_name(const PailLight *light);
