/* Turns a frame and a Display request into a driver's parameter list. */
#include "host/dspy_parameters.h"

#include "base/const.h"

static void clear_parameter(void *element)
{
    UserParameter *parameter = element;
    g_free(parameter->name);
    if (parameter->vtype == 's')
        g_strfreev(parameter->value);
    else
        g_free(parameter->value);
}

/* The interface counts values in a char. */
static int fitting_count(int count)
{
    return MIN(count, G_MAXINT8);
}

static void add_numbers(GArray *list, const char *name, char type, int count, const void *values)
{
    G_STATIC_ASSERT(sizeof(int) == sizeof(float));
    int bytes = fitting_count(count) * (int)sizeof(float);
    UserParameter parameter = {g_strdup(name), type, (char)fitting_count(count), g_memdup2(values, bytes),
                               bytes};
    g_array_append_val(list, parameter);
}

static void add_strings(GArray *list, const char *name, int count, const char *const *values)
{
    count = fitting_count(count);
    char **copies = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        copies[i] = g_strdup(values[i]);
    UserParameter parameter = {g_strdup(name), 's', (char)count, copies, count * (int)sizeof(char *)};
    g_array_append_val(list, parameter);
}

static void add_scene_parameter(GArray *list, const PailParameter *given)
{
    if (given->type == PAIL_TYPE_STRING) {
        add_strings(list, given->name, given->count, given->strings);
    } else if (given->type == PAIL_TYPE_INTEGER) {
        int integers[G_MAXINT8];
        UserParameter floats = {"", 'f', (char)fitting_count(given->count), pail_unconst(given->floats), 0};
        DspyFindIntsInParamList("", &(int){G_MAXINT8}, integers, 1, &floats);
        add_numbers(list, given->name, 'i', given->count, integers);
    } else {
        add_numbers(list, given->name, 'f', given->count, given->floats);
    }
}

GArray *pail_dspy_parameters_new(const PailFrameInfo *frame, const PailDisplay *display, float gamma,
                                 const char *color_space)
{
    GArray *list = g_array_new(false, false, sizeof(UserParameter));
    g_array_set_clear_func(list, clear_parameter);
    add_numbers(list, "NP", 'f', 16, frame->world_to_screen);
    add_numbers(list, "Nl", 'f', 16, frame->world_to_camera);
    add_numbers(list, "near", 'f', 1, &frame->near_clip);
    add_numbers(list, "far", 'f', 1, &frame->far_clip);
    add_numbers(list, "origin", 'i', 2, (int[]){frame->crop.x0, frame->crop.y0});
    add_numbers(list, "OriginalSize", 'i', 2, (int[]){frame->width, frame->height});
    add_numbers(list, "PixelAspectRatio", 'f', 1, &frame->pixel_aspect);
    add_numbers(list, "ExposureGamma", 'f', 1, &gamma);
    if (color_space)
        add_strings(list, "ColorSpace", 1, &color_space);
    add_strings(list, "Software", 1, (const char *[]){"Pail " PAIL_VERSION});
    add_strings(list, "HostComputer", 1, (const char *[]){g_get_host_name()});
    for (int i = 0; i < display->parameter_count; i++)
        add_scene_parameter(list, &display->parameters[i]);
    return list;
}
