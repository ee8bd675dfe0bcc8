/* How to present a shader's parameter, going by its type and by the names that shaders commonly use. */
#pragma once

#include <pail/renderer.h>

typedef enum {
    PAIL_CONTROL_NONE, /* an array or a matrix, which only a file of edits can change */
    PAIL_CONTROL_NUMBER,
    PAIL_CONTROL_STOPS,
    PAIL_CONTROL_DEGREES,
    PAIL_CONTROL_COLOR,
    PAIL_CONTROL_TRIPLE,
    PAIL_CONTROL_TEXT,
    PAIL_CONTROL_FILE,
    PAIL_CONTROL_CHOICE,
    PAIL_CONTROL_SWITCH,
} PailControlKind;

/* Numbers are as they are shown. */
typedef struct {
    PailControlKind kind;
    const char *title; /* translated, or else the parameter's name */
    const char *unit;  /* or NULL */
    double low, high;  /* of a slider; a typed number may lie outside */
    double step;
    int digits;
    bool logarithmic;           /* its slider */
    const char *const *choices; /* ends with NULL */
} PailControl;

PailControl pail_control_for(const PailParameter *parameter);
double pail_control_show(const PailControl *control, float value);
float pail_control_value(const PailControl *control, double shown);

/* The colour of a glowing body in linear sRGB, with 6500 K as white and its largest part 1. */
enum { PAIL_LEAST_KELVINS = 1500, PAIL_MOST_KELVINS = 15000 };
void pail_color_of_temperature(double kelvins, float color[3]);
/* The temperature whose colour is nearest. */
double pail_temperature_of_color(const float color[3]);
