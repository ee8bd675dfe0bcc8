/* A title, and after it a slider and a number, three numbers, a text, a choice or a switch. */
#include "ui/field_row.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/const.h"
#include "ui/choosers.h"
#include "ui/color_picker.h"
#include "ui/panel.h"

#define LARGEST_TYPED 1e9
enum { LONGEST_CHOICE = 20 };

struct _PailFieldRow { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkListBoxRow parent;
    PailDocument *document;
    const PailSheet *sheet;
    const char *subject, *key;
    PailControl control;
    bool updating;    /* the widgets are changing, but not by the user */
    const char *text; /* that the entry or the choice was last given */

    GtkBox *box;
    GtkAdjustment *slider, *numbers[3];
    GtkWidget *entry;
    PailColorPicker *picker;
    GtkSwitch *toggle;
    GtkDropDown *choice; /* after the control's choices, it may list one that only the scene has */
    const char *other_choice;
};

G_DEFINE_FINAL_TYPE(PailFieldRow, pail_field_row, GTK_TYPE_LIST_BOX_ROW)

/* ---- From the widgets to the sheet */

/* False while updating, and once the subject has gone. */
static bool find_field(const PailFieldRow *self, PailField *field)
{
    return !self->updating && pail_sheet_find(self->sheet, pail_document_editor(self->document),
                                              self->subject, self->key, field);
}

/* NaN leaves a number as it is. */
static void commit(PailFieldRow *self, const float floats[3], const char *text)
{
    PailField field;
    if (!find_field(self, &field))
        return;
    bool differs = text && !g_str_equal(text, field.text);
    field.text = g_intern_string(text);
    for (int i = 0; floats && i < 3; i++) {
        differs |= !isnan(floats[i]) && floats[i] != field.floats[i];
        field.floats[i] = isnan(floats[i]) ? field.floats[i] : floats[i];
    }
    if (differs)
        self->sheet->set(pail_document_editor(self->document), self->subject, &field);
}

static void on_number_changed(PailFieldRow *self, GtkAdjustment *adjustment)
{
    float floats[3] = {NAN, NAN, NAN};
    double shown = gtk_adjustment_get_value(adjustment);
    int index = adjustment == self->numbers[1] ? 1 : adjustment == self->numbers[2] ? 2 : 0;
    floats[index] = pail_control_value(
        &self->control, adjustment == self->slider && self->control.logarithmic ? exp2(shown) : shown);
    commit(self, floats, NULL);
}

static void on_color_picked(PailFieldRow *self)
{
    float color[3];
    pail_color_picker_get(self->picker, color);
    for (int i = 0; i < 3; i++)
        color[i] = roundf(color[i] * 1000) / 1000;
    commit(self, color, NULL);
}

static void on_switched(PailFieldRow *self)
{
    commit(self, (float[]){(float)gtk_switch_get_active(self->toggle), NAN, NAN}, NULL);
}

static void on_chosen(PailFieldRow *self)
{
    guint index = gtk_drop_down_get_selected(self->choice);
    const char *text = index < g_strv_length(pail_unconst(self->control.choices))
                           ? self->control.choices[index]
                           : self->other_choice;
    if (text)
        commit(self, NULL, text);
}

/* The sheet may tidy what was typed, or keep what it had. */
static void on_text_entered(PailFieldRow *self)
{
    g_autofree char *shown = g_utf8_make_valid(self->text, -1);
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->entry));
    PailField field;
    if (g_str_equal(text, shown))
        return;
    g_autoptr(PailFieldRow) kept G_GNUC_UNUSED = g_object_ref(self);
    commit(self, NULL, text);
    if (gtk_widget_get_root(GTK_WIDGET(self)) && find_field(self, &field)) {
        self->text = NULL;
        pail_field_row_update(self, &field);
    }
}

static void on_file_chosen(GtkWidget *row, const char *path)
{
    commit(PAIL_FIELD_ROW(row), NULL, path);
}

static void on_browse(PailFieldRow *self)
{
    g_autofree char *title = g_utf8_make_valid(self->control.title, -1);
    pail_choose_map(GTK_WIDGET(self), title,
                    g_path_is_absolute(self->text) ? self->text : pail_document_scene(self->document),
                    on_file_chosen);
}

/* ---- From the sheet to the widgets */

static double to_slider(const PailControl *control, double shown)
{
    return control->logarithmic ? log2(MAX(shown, 1e-30)) : shown;
}

static void update_slider(PailFieldRow *self, const PailField *field)
{
    double shown = gtk_adjustment_get_value(self->numbers[0]);
    PailControl *control = &self->control;
    if (shown < control->low || shown > control->high) {
        control->low = field->control.low;
        control->high = field->control.high;
    }
    double step = control->logarithmic ? 0.1 : control->step;
    /* Where values are rounded, the knob would else jump under the pointer. */
    double now = gtk_adjustment_get_value(self->slider);
    bool is_there = fabs((control->logarithmic ? exp2(now) : now) - shown) <= pow(10, -control->digits) / 2;
    gtk_adjustment_configure(self->slider, is_there ? now : to_slider(control, shown),
                             to_slider(control, control->low), to_slider(control, control->high), step,
                             10 * step, 0);
}

static void update_choice(PailFieldRow *self)
{
    GtkStringList *list = GTK_STRING_LIST(gtk_drop_down_get_model(self->choice));
    guint index = 0;
    while (self->control.choices[index] && !g_str_equal(self->control.choices[index], self->text))
        index++;
    if (!self->control.choices[index] && self->other_choice != self->text) {
        g_autofree char *valid = g_utf8_make_valid(self->text, -1);
        g_autofree char *name = g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), LONGEST_CHOICE));
        gtk_string_list_splice(list, index, self->other_choice != NULL, (const char *[]){name, NULL});
        self->other_choice = self->text;
    }
    gtk_drop_down_set_selected(self->choice, index);
}

void pail_field_row_update(PailFieldRow *row, const PailField *field)
{
    row->updating = true;
    /* Rounded as the field shows it, or merely leaving the field would change the value. */
    double scale = pow(10, row->control.digits);
    for (int i = 0; i < 3 && row->numbers[i]; i++)
        gtk_adjustment_set_value(
            row->numbers[i], round(pail_control_show(&row->control, field->floats[i]) * scale) / scale + 0.0);
    if (row->slider)
        update_slider(row, field);
    if (row->picker)
        pail_color_picker_set(row->picker, field->floats);
    if (row->toggle)
        gtk_switch_set_active(row->toggle, field->floats[0] != 0);
    if (row->text != field->text) {
        g_autofree char *text = g_utf8_make_valid(field->text, -1);
        row->text = field->text;
        if (row->choice) {
            update_choice(row);
        } else {
            gtk_editable_set_text(GTK_EDITABLE(row->entry), text);
            gtk_editable_set_position(GTK_EDITABLE(row->entry), -1);
        }
    }
    row->updating = false;
}

bool pail_field_row_is_for(PailFieldRow *row, const PailField *field)
{
    return row->key == field->key && row->control.kind == field->control.kind &&
           row->control.title == field->control.title && row->control.choices == field->control.choices;
}

/* ---- Undo and Esc in a field */

/* False if nothing was typed since the field last showed its value. */
static bool revert_typing(PailFieldRow *self, GtkWidget *field)
{
    g_autofree char *value =
        GTK_IS_SPIN_BUTTON(field)
            ? g_strdup_printf("%.*f", self->control.digits, gtk_spin_button_get_value(GTK_SPIN_BUTTON(field)))
            : g_utf8_make_valid(self->text, -1);
    if (g_str_equal(value, gtk_editable_get_text(GTK_EDITABLE(field))))
        return false;
    gtk_editable_set_text(GTK_EDITABLE(field), value);
    return true;
}

static gboolean undo_in_field(GtkWidget *field, G_GNUC_UNUSED GVariant *arguments, void *row)
{
    if (!revert_typing(row, field))
        gtk_widget_activate_action(field, "win.undo", NULL);
    return TRUE;
}

static gboolean leave_field(GtkWidget *field, G_GNUC_UNUSED GVariant *arguments, void *row)
{
    revert_typing(row, field);
    return gtk_widget_activate_action(field, "win.focus-picture", NULL);
}

/* A field's own history knows nothing of the edits, and begins with an empty text. */
static void share_undo(PailFieldRow *self, GtkWidget *field)
{
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys), gtk_shortcut_new(gtk_shortcut_trigger_parse_string("<Control>z"),
                                                        gtk_callback_action_new(undo_in_field, self, NULL)));
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string("<Control><Shift>z|<Control>y"),
                         gtk_named_action_new("win.redo")));
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys),
                                         gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                                                          gtk_callback_action_new(leave_field, self, NULL)));
    gtk_widget_add_controller(field, keys);
    gtk_editable_set_enable_undo(GTK_EDITABLE(field), FALSE);
}

/* ---- Building */

static void append(PailFieldRow *self, GtkWidget *widget, const char *part)
{
    g_autofree char *title = g_utf8_make_valid(self->control.title, -1);
    g_autofree char *label = g_strjoin(" ", title, part, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    gtk_widget_set_valign(widget, GTK_ALIGN_CENTER);
    if (GTK_IS_EDITABLE(widget))
        share_undo(self, widget);
    gtk_box_append(self->box, widget);
}

static GtkAdjustment *new_adjustment(PailFieldRow *self, double low, double high)
{
    GtkAdjustment *adjustment =
        gtk_adjustment_new(0, low, high, self->control.step, 10 * self->control.step, 0);
    g_signal_connect_object(adjustment, "value-changed", G_CALLBACK(on_number_changed), self,
                            G_CONNECT_SWAPPED);
    return adjustment;
}

/* Its buttons would leave no room for three in a row; the arrow keys do their work. */
static void append_number(PailFieldRow *self, int index, const char *part)
{
    self->numbers[index] = new_adjustment(self, -LARGEST_TYPED, LARGEST_TYPED);
    GtkWidget *field = gtk_spin_button_new(self->numbers[index], 1, self->control.digits);
    g_object_set(field, "width-chars", self->picker ? 4 : 5, "max-width-chars", 5, "xalign", 1.0, "hexpand",
                 !self->slider, "update-policy", GTK_UPDATE_IF_VALID, NULL);
    for (GtkWidget *child = gtk_widget_get_first_child(field); child;
         child = gtk_widget_get_next_sibling(child))
        gtk_widget_set_visible(child, !GTK_IS_BUTTON(child));
    append(self, field, part);
}

static void append_slider(PailFieldRow *self)
{
    self->slider = new_adjustment(self, 0, 0);
    append(self, g_object_new(GTK_TYPE_SCALE, "adjustment", self->slider, "hexpand", TRUE, NULL),
           self->control.unit);
    gtk_box_append(self->box,
                   g_object_new(GTK_TYPE_LABEL, "label", self->control.unit ? self->control.unit : "",
                                "width-chars", 4, "xalign", 1.0, "css-classes",
                                (const char *[]){"dim-label", "caption", NULL}, NULL));
    append_number(self, 0, self->control.unit);
}

static void append_entry(PailFieldRow *self)
{
    self->entry = g_object_new(GTK_TYPE_ENTRY, "hexpand", TRUE, "width-chars", 4, NULL);
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_text_entered), self);
    g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(on_text_entered), self);
    gtk_widget_add_controller(self->entry, focus);
    append(self, self->entry, NULL);
    if (self->control.kind != PAIL_CONTROL_FILE)
        return;
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", "document-open-symbolic", "tooltip-text",
                                     _("Choose a File"), NULL);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_browse), self);
    append(self, button, _("Choose a File"));
}

static void append_title(PailFieldRow *self)
{
    PailControlKind kind = self->control.kind;
    g_autofree char *title = g_utf8_make_valid(self->control.title, -1);
    g_autofree char *name = *self->key == '@' ? NULL : g_utf8_make_valid(self->key, -1);
    int characters = kind == PAIL_CONTROL_COLOR ? 9 : 11;
    gtk_box_append(self->box,
                   g_object_new(GTK_TYPE_LABEL, "label", title, "tooltip-text", name, "xalign", 0.0,
                                "width-chars", characters, "max-width-chars", characters, "hexpand",
                                kind == PAIL_CONTROL_SWITCH || kind == PAIL_CONTROL_CHOICE, "wrap", TRUE,
                                "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL));
}

static void *append_listening(PailFieldRow *self, void *widget, const char *signal,
                              void (*handler)(PailFieldRow *))
{
    g_signal_connect_swapped(widget, signal, G_CALLBACK(handler), self);
    append(self, widget, NULL);
    return widget;
}

static void append_control(PailFieldRow *self)
{
    PailControlKind kind = self->control.kind;
    if (kind == PAIL_CONTROL_COLOR)
        self->picker =
            append_listening(self, g_object_new(PAIL_TYPE_COLOR_PICKER, NULL), "picked", on_color_picked);
    if (kind == PAIL_CONTROL_COLOR || kind == PAIL_CONTROL_TRIPLE)
        for (int i = 0; i < 3; i++)
            append_number(self, i, (char[]){(self->picker ? "RGB" : "XYZ")[i], '\0'});
    else if (kind == PAIL_CONTROL_TEXT || kind == PAIL_CONTROL_FILE)
        append_entry(self);
    else if (kind == PAIL_CONTROL_SWITCH)
        self->toggle = append_listening(self, gtk_switch_new(), "notify::active", on_switched);
    else if (kind == PAIL_CONTROL_CHOICE)
        self->choice = append_listening(self, gtk_drop_down_new_from_strings(self->control.choices),
                                        "notify::selected", on_chosen);
    else
        append_slider(self);
}

PailFieldRow *pail_field_row_new(PailDocument *document, const PailSheet *sheet, const char *subject,
                                 const PailField *field)
{
    PailFieldRow *self = g_object_new(PAIL_TYPE_FIELD_ROW, "activatable", FALSE, "focusable", FALSE, NULL);
    self->document = document;
    self->sheet = sheet;
    self->subject = subject;
    self->key = field->key;
    self->control = field->control;
    append_title(self);
    append_control(self);
    pail_widget_ignore_wheel(GTK_WIDGET(self));
    pail_field_row_update(self, field);
    return self;
}

static void pail_field_row_class_init(G_GNUC_UNUSED PailFieldRowClass *class)
{
}

static void pail_field_row_init(PailFieldRow *self)
{
    self->box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4));
    gtk_list_box_row_set_child(GTK_LIST_BOX_ROW(self), GTK_WIDGET(self->box));
}
