/* What the sheets have in common. */
#include "model/sheet.h"

#include <string.h>

bool pail_sheet_find(const PailSheet *sheet, PailSceneEditor *editor, const char *subject, const char *key,
                     PailField *field)
{
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(PailField));
    sheet->list(editor, subject, fields);
    for (guint i = 0; i < fields->len; i++) {
        *field = g_array_index(fields, PailField, i);
        if (g_str_equal(field->key, key))
            return true;
    }
    return false;
}

PailField *pail_fields_add_number(GArray *fields, const char *key, const char *title, PailControl control,
                                  double value)
{
    PailField field = {g_intern_string(key), control, .floats = {(float)value}};
    field.control.title = title;
    g_array_append_val(fields, field);
    return &g_array_index(fields, PailField, fields->len - 1);
}

PailField *pail_fields_add_switch(GArray *fields, const char *key, const char *title, bool is_on)
{
    return pail_fields_add_number(fields, key, title, (PailControl){.kind = PAIL_CONTROL_SWITCH}, is_on);
}

PailField *pail_fields_add_text(GArray *fields, const char *key, const char *title, const char *text)
{
    PailField *field =
        pail_fields_add_number(fields, key, title, (PailControl){.kind = PAIL_CONTROL_TEXT}, 0);
    field->type = PAIL_TYPE_STRING;
    field->text = g_intern_string(text);
    return field;
}

PailField *pail_fields_add_parameter(GArray *fields, const PailParameter *parameter)
{
    PailControl control = pail_control_for(parameter);
    if (control.kind == PAIL_CONTROL_NONE)
        return NULL;
    PailField *field = pail_fields_add_number(fields, parameter->name, control.title, control, 0);
    field->type = parameter->type;
    if (parameter->type == PAIL_TYPE_STRING)
        field->text = g_intern_string(parameter->strings[0]);
    else
        memcpy(field->floats, parameter->floats, sizeof(float) * parameter->count);
    return field;
}

PailParameter pail_field_as_parameter(const PailField *field)
{
    return (PailParameter){field->key, field->type, pail_type_width(field->type),
                           field->text ? NULL : field->floats, field->text ? &field->text : NULL};
}
