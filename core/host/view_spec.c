#include "host/view_spec.h"

static const PailParameter *find(const PailDisplay *display, const char *name, bool is_text)
{
    for (int i = 0; display && i < display->parameter_count; i++) {
        const PailParameter *parameter = &display->parameters[i];
        if (g_str_equal(parameter->name, name) && parameter->count > 0 &&
            (parameter->type == PAIL_TYPE_STRING) == is_text)
            return parameter;
    }
    return NULL;
}

static const char *find_text(const PailDisplay *display, const char *name)
{
    const PailParameter *given = find(display, name, true);
    return given && *given->strings[0] ? given->strings[0] : NULL;
}

static float find_number(const PailDisplay *display, const char *name, float otherwise)
{
    const PailParameter *given = find(display, name, false);
    return given ? given->floats[0] : otherwise;
}

PailViewSpec pail_view_spec_of_display(const PailDisplay *display)
{
    return (PailViewSpec){
        .view = find_text(display, "view"),
        .display = find_text(display, "viewdisplay"),
        .look = find_text(display, "viewlook"),
        .has_exposure = true,
        .exposure = find_number(display, "viewexposure", 0),
        .gamma = find_number(display, "viewgamma", 1),
    };
}

PailViewSpec pail_view_spec_override(PailViewSpec spec, const PailViewSpec *overrides)
{
    if (overrides->view)
        spec.view = overrides->view;
    if (overrides->view || overrides->display)
        spec.display = overrides->display;
    if (overrides->view || overrides->look)
        spec.look = overrides->look;
    if (overrides->has_exposure)
        spec.exposure = overrides->exposure;
    if (overrides->gamma != 0)
        spec.gamma = overrides->gamma;
    return spec;
}

bool pail_view_spec_is_classic(const PailViewSpec *spec)
{
    return !spec->view && !spec->display && !spec->look && spec->exposure == 0 && spec->gamma == 1;
}

static PailParameter text_parameter(const char *name, const char *const *text)
{
    static const char *const nothing = "";
    return (PailParameter){name, PAIL_TYPE_STRING, 1, .strings = *text ? text : &nothing};
}

void pail_view_spec_to_parameters(const PailViewSpec *spec,
                                  PailParameter parameters[PAIL_VIEW_PARAMETER_COUNT])
{
    parameters[0] = text_parameter("view", &spec->view);
    parameters[1] = text_parameter("viewdisplay", &spec->display);
    parameters[2] = text_parameter("viewlook", &spec->look);
    parameters[3] = (PailParameter){"viewexposure", PAIL_TYPE_FLOAT, 1, .floats = &spec->exposure};
    parameters[4] = (PailParameter){"viewgamma", PAIL_TYPE_FLOAT, 1, .floats = &spec->gamma};
}
