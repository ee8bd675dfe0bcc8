/* Shaders, as requests name them. */
#pragma once

#include "ri/call.h"

/* The shader that the call's first string names, with the call's parameters. NULL for "null", or after an
 * error. */
const PailShaderInstance *pail_call_shader(const PailCall *call, PailShaderKind kind);

/* The call's parameters as arguments of the instance's shader. */
PailValues pail_call_arguments(const PailCall *call, const PailShaderInstance *instance);
