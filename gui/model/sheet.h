/* A sheet is a list of fields, each a value with the control that shows it. Widgets know nothing of what the
 * values mean. */
#pragma once

#include "model/controls.h"
#include "model/scene_editor.h"

typedef struct {
    const char *key; /* interned; a shader's parameter, or one of the sheet's own that starts with '@' */
    PailControl control;
    PailType type;
    float floats[3];
    const char *text; /* interned; NULL for numbers */
    bool is_minor;    /* it is shown only on demand */
} PailField;

/* `subject` is a light's handle, an object's name, or "" for the shot. */
typedef struct {
    /* Appends PailFields; none if the subject has gone. */
    void (*list)(PailSceneEditor *editor, const char *subject, GArray *fields);
    /* `field` is a listed one with another value. */
    void (*set)(PailSceneEditor *editor, const char *subject, const PailField *field);
} PailSheet;

extern const PailSheet pail_light_sheet;
extern const PailSheet pail_slot_sheet, pail_material_sheet, pail_medium_sheet, pail_placement_sheet,
    pail_links_sheet;
extern const PailSheet pail_lens_sheet, pail_haze_sheet, pail_quality_sheet;

/* False if the sheet has no such field. */
bool pail_sheet_find(const PailSheet *sheet, PailSceneEditor *editor, const char *subject, const char *key,
                     PailField *field);

/* ---- For the sheets themselves. What is returned is valid until the next is added. */

PailField *pail_fields_add_number(GArray *fields, const char *key, const char *title, PailControl control,
                                  double value);
PailField *pail_fields_add_switch(GArray *fields, const char *key, const char *title, bool is_on);
PailField *pail_fields_add_text(GArray *fields, const char *key, const char *title, const char *text);
/* NULL if it has no control. */
PailField *pail_fields_add_parameter(GArray *fields, const PailParameter *parameter);
/* It points into `field`. */
PailParameter pail_field_as_parameter(const PailField *field);
