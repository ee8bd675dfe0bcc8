/* Blocks, attributes and transformations. */
#include "host/ri/context.h"

#include "base/const.h"

/* ---- Requests that the binding itself must follow, to know how long arrays are */

static void save_state(bool written)
{
    if (written)
        g_array_append_val(pail_ri_context()->saved_states, pail_ri_context()->state);
}

static void end_block(const char *name)
{
    if (!pail_ri_write(name, NULL, ""))
        return;
    PailRiContext *context = pail_ri_context();
    GArray *saved = context->saved_states;
    if (saved->len > 0) {
        context->state = g_array_index(saved, PailRiState, saved->len - 1);
        g_array_set_size(saved, saved->len - 1);
    }
}

RtVoid RiFrameBegin(RtInt frame)
{
    save_state(pail_ri_write("FrameBegin", NULL, "i", frame));
}

RtVoid RiFrameEnd(void)
{
    end_block("FrameEnd");
}

RtVoid RiWorldBegin(void)
{
    save_state(pail_ri_write("WorldBegin", NULL, ""));
}

RtVoid RiWorldEnd(void)
{
    end_block("WorldEnd");
    pail_ri_flush();
}

RtVoid RiAttributeBegin(void)
{
    save_state(pail_ri_write("AttributeBegin", NULL, ""));
}

RtVoid RiAttributeEnd(void)
{
    end_block("AttributeEnd");
}

RtVoid RiSolidBegin(RtConstToken operation)
{
    save_state(pail_ri_write("SolidBegin", NULL, "s", operation));
}

RtVoid RiSolidEnd(void)
{
    end_block("SolidEnd");
}

static int next_handle(void)
{
    return pail_ri_context() ? ++pail_ri_context()->last_handle : 0;
}

RtObjectHandle RiObjectBegin(void)
{
    int handle = next_handle();
    save_state(pail_ri_write("ObjectBegin", NULL, "i", handle));
    return GINT_TO_POINTER(handle);
}

RtVoid RiObjectEnd(void)
{
    end_block("ObjectEnd");
}

RtArchiveHandle RiArchiveBeginV(RtConstToken name, RI_PARAMETER_LIST)
{
    save_state(pail_ri_write("ArchiveBegin", PAIL_RI_PLAIN_LIST, "s", name));
    return pail_unconst(g_intern_string(name));
}

RtVoid RiArchiveEnd(void)
{
    end_block("ArchiveEnd");
}

RtVoid RiBasis(RtBasis u_basis, RtInt u_step, RtBasis v_basis, RtInt v_step)
{
    if (u_step < 1 || v_step < 1) {
        pail_ri_fault(RIE_RANGE, "Basis: a step must be positive");
    } else if (pail_ri_write("Basis", NULL, "FiFi", 16, (RtFloat *)u_basis, u_step, 16, (RtFloat *)v_basis,
                             v_step)) {
        pail_ri_context()->state.steps[0] = u_step;
        pail_ri_context()->state.steps[1] = v_step;
    }
}

RtLightHandle RiLightSourceV(RtConstToken name, RI_PARAMETER_LIST)
{
    int handle = next_handle();
    return pail_ri_write("LightSource", PAIL_RI_PLAIN_LIST, "si", name, handle) ? GINT_TO_POINTER(handle)
                                                                                : NULL;
}

RtLightHandle RiAreaLightSourceV(RtConstToken name, RI_PARAMETER_LIST)
{
    int handle = next_handle();
    return pail_ri_write("AreaLightSource", PAIL_RI_PLAIN_LIST, "si", name, handle) ? GINT_TO_POINTER(handle)
                                                                                    : NULL;
}

/* ---- Requests that are only written */

RtVoid RiMotionBeginV(RtInt count, RtFloat times[])
{
    pail_ri_write("MotionBegin", NULL, "F", count, times);
}

RtVoid RiReadArchiveV(RtConstToken name, RtArchiveCallback callback, RI_PARAMETER_LIST)
{
    if (callback)
        pail_ri_warn("ReadArchive: the callback has no effect");
    pail_ri_write("ReadArchive", PAIL_RI_PLAIN_LIST, "s", name);
}

RtPoint *RiTransformPoints(G_GNUC_UNUSED RtConstToken from, G_GNUC_UNUSED RtConstToken to,
                           G_GNUC_UNUSED RtInt count, G_GNUC_UNUSED RtPoint points[])
{
    pail_ri_fault(RIE_UNIMPLEMENT, "RiTransformPoints is not supported");
    return NULL;
}

RtVoid RiTransformBegin(void)
{
    pail_ri_write("TransformBegin", NULL, "");
}

RtVoid RiTransformEnd(void)
{
    pail_ri_write("TransformEnd", NULL, "");
}

RtVoid RiMotionEnd(void)
{
    pail_ri_write("MotionEnd", NULL, "");
}

RtVoid RiObjectInstance(RtObjectHandle object)
{
    pail_ri_write("ObjectInstance", NULL, "i", GPOINTER_TO_INT(object));
}

RtVoid RiIfBeginV(RtConstToken expression, RI_PARAMETER_LIST)
{
    pail_ri_write("IfBegin", PAIL_RI_PLAIN_LIST, "s", expression);
}

RtVoid RiElseIfV(RtConstToken expression, RI_PARAMETER_LIST)
{
    pail_ri_write("ElseIf", PAIL_RI_PLAIN_LIST, "s", expression);
}

RtVoid RiElse(void)
{
    pail_ri_write("Else", NULL, "");
}

RtVoid RiIfEnd(void)
{
    pail_ri_write("IfEnd", NULL, "");
}

RtVoid RiColor(RtColor color)
{
    pail_ri_write("Color", NULL, "c", color);
}

RtVoid RiOpacity(RtColor opacity)
{
    pail_ri_write("Opacity", NULL, "c", opacity);
}

RtVoid RiTextureCoordinates(RtFloat s1, RtFloat t1, RtFloat s2, RtFloat t2, RtFloat s3, RtFloat t3,
                            RtFloat s4, RtFloat t4)
{
    pail_ri_write("TextureCoordinates", NULL, "ffffffff", s1, t1, s2, t2, s3, t3, s4, t4);
}

RtVoid RiIlluminate(RtLightHandle light, RtBoolean on)
{
    pail_ri_write("Illuminate", NULL, "ii", GPOINTER_TO_INT(light), on);
}

RtVoid RiSurfaceV(RtConstToken name, RI_PARAMETER_LIST)
{
    pail_ri_write("Surface", PAIL_RI_PLAIN_LIST, "s", name);
}

RtVoid RiDisplacementV(RtConstToken name, RI_PARAMETER_LIST)
{
    pail_ri_write("Displacement", PAIL_RI_PLAIN_LIST, "s", name);
}

RtVoid RiAtmosphereV(RtConstToken name, RI_PARAMETER_LIST)
{
    pail_ri_write("Atmosphere", PAIL_RI_PLAIN_LIST, "s", name);
}

RtVoid RiInteriorV(RtConstToken name, RI_PARAMETER_LIST)
{
    pail_ri_write("Interior", PAIL_RI_PLAIN_LIST, "s", name);
}

RtVoid RiExteriorV(RtConstToken name, RI_PARAMETER_LIST)
{
    pail_ri_write("Exterior", PAIL_RI_PLAIN_LIST, "s", name);
}

RtVoid RiShadingRate(RtFloat area)
{
    pail_ri_write("ShadingRate", NULL, "f", area);
}

RtVoid RiShadingInterpolation(RtConstToken type)
{
    pail_ri_write("ShadingInterpolation", NULL, "s", type);
}

RtVoid RiMatte(RtBoolean on)
{
    pail_ri_write("Matte", NULL, "i", on);
}

RtVoid RiBound(RtBound bound)
{
    pail_ri_write("Bound", NULL, "F", 6, bound);
}

RtVoid RiDetail(RtBound bound)
{
    pail_ri_write("Detail", NULL, "F", 6, bound);
}

RtVoid RiDetailRange(RtFloat min_visible, RtFloat lower_transition, RtFloat upper_transition,
                     RtFloat max_visible)
{
    pail_ri_write("DetailRange", NULL, "ffff", min_visible, lower_transition, upper_transition, max_visible);
}

RtVoid RiGeometricApproximation(RtConstToken type, RtFloat value)
{
    pail_ri_write("GeometricApproximation", NULL, "sf", type, value);
}

RtVoid RiOrientation(RtConstToken orientation)
{
    pail_ri_write("Orientation", NULL, "s", orientation);
}

RtVoid RiReverseOrientation(void)
{
    pail_ri_write("ReverseOrientation", NULL, "");
}

RtVoid RiSides(RtInt sides)
{
    pail_ri_write("Sides", NULL, "i", sides);
}

RtVoid RiAttributeV(RtConstToken name, RI_PARAMETER_LIST)
{
    pail_ri_write("Attribute", PAIL_RI_PLAIN_LIST, "s", name);
}

RtVoid RiIdentity(void)
{
    pail_ri_write("Identity", NULL, "");
}

RtVoid RiTransform(RtMatrix matrix)
{
    pail_ri_write("Transform", NULL, "F", 16, (RtFloat *)matrix);
}

RtVoid RiConcatTransform(RtMatrix matrix)
{
    pail_ri_write("ConcatTransform", NULL, "F", 16, (RtFloat *)matrix);
}

RtVoid RiPerspective(RtFloat fov)
{
    pail_ri_write("Perspective", NULL, "f", fov);
}

RtVoid RiTranslate(RtFloat dx, RtFloat dy, RtFloat dz)
{
    pail_ri_write("Translate", NULL, "fff", dx, dy, dz);
}

RtVoid RiRotate(RtFloat angle, RtFloat dx, RtFloat dy, RtFloat dz)
{
    pail_ri_write("Rotate", NULL, "ffff", angle, dx, dy, dz);
}

RtVoid RiScale(RtFloat sx, RtFloat sy, RtFloat sz)
{
    pail_ri_write("Scale", NULL, "fff", sx, sy, sz);
}

RtVoid RiSkew(RtFloat angle, RtFloat dx1, RtFloat dy1, RtFloat dz1, RtFloat dx2, RtFloat dy2, RtFloat dz2)
{
    pail_ri_write("Skew", NULL, "fffffff", angle, dx1, dy1, dz1, dx2, dy2, dz2);
}

RtVoid RiDeformationV(RtConstToken name, RI_PARAMETER_LIST)
{
    pail_ri_write("Deformation", PAIL_RI_PLAIN_LIST, "s", name);
}

RtVoid RiCoordinateSystem(RtConstToken space)
{
    pail_ri_write("CoordinateSystem", NULL, "s", space);
}

RtVoid RiScopedCoordinateSystem(RtConstToken space)
{
    pail_ri_write("ScopedCoordinateSystem", NULL, "s", space);
}

RtVoid RiCoordSysTransform(RtConstToken space)
{
    pail_ri_write("CoordSysTransform", NULL, "s", space);
}
