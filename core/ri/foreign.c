/* Requests that are read and have no effect: hints that Pail does not need, and other renderers' own. */
#include "ri/call.h"

static void unneeded(const PailCall *call)
{
    pail_call_warning_once(call, "it has no effect, as Pail needs no such hint");
}

static void unsupported(const PailCall *call)
{
    pail_call_warning_once(call, "it is not supported, and has no effect");
}

const PailRule pail_foreign_rules[] = {
    {"Bound", "*", PAIL_RULE_MOVES, .act = unneeded},
    {"GeometricApproximation", "*", 0, .act = unneeded},
    {"GeometricRepresentation", "*", 0, .act = unneeded},
    {"PixelVariance", "*", 0, .act = unsupported},
    {"Deformation", "*", 0, .act = unsupported},
    {"MakeBump", "*", 0, .act = unsupported},
    {"MakeOcclusion", "*", 0, .act = unsupported},
    {"ConnectShaderLayers", "*", 0, .act = unsupported},
    {"Shader", "*", 0, .act = unsupported},
    {"Camera", "*", 0, .act = unsupported},
    {0},
};
