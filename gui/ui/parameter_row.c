/* A title, and after it a slider and a number, three numbers, or a text. */
#include "ui/parameter_row.h"

#include <math.h>

#include "model/commands.h"
#include "model/controls.h"
#include "ui/choosers.h"
#include "ui/panel.h"

#define LARGEST_TYPED 1e9

struct _PailParameterRow { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkListBoxRow parent;
    PailLightEditor *editor;
    const char *handle, *name;
    PailType type;
    PailControl control;
    bool updating;    /* the widgets are changing, but not by the user */
    const char *text; /* that the entry was last given */

    GtkBox *box;
    GtkAdjustment *slider, *numbers[3];
    GtkWidget *entry, *color_button;
};

G_DEFINE_FINAL_TYPE(PailParameterRow, pail_parameter_row, GTK_TYPE_LIST_BOX_ROW)

/* NULL once the light has gone. */
static const PailParameter *find_parameter(const PailParameterRow *self)
{
    const PailLightInfo *light = pail_rig_find(pail_light_editor_lights(self->editor), self->handle);
    return light ? pail_light_parameter(light, self->name, self->type) : NULL;
}

static void commit(PailParameterRow *self, const float *floats, const char *text)
{
    PailParameter changed = {self->name, self->type, pail_type_width(self->type), floats,
                             text ? &text : NULL};
    if (!self->updating && !pail_parameter_equal(&changed, find_parameter(self)))
        pail_command_set_parameter(self->editor, self->handle, &changed);
}

static void on_number_changed(PailParameterRow *self, GtkAdjustment *adjustment)
{
    const PailParameter *parameter = find_parameter(self);
    float floats[3] = {0};
    for (int i = 0; parameter && i < pail_type_width(self->type); i++) {
        bool changed = adjustment == self->numbers[i] || adjustment == self->slider;
        floats[i] = changed ? pail_control_value(&self->control, gtk_adjustment_get_value(adjustment))
                            : parameter->floats[i];
    }
    if (parameter)
        commit(self, floats, NULL);
}

static void on_color_chosen(PailParameterRow *self)
{
    float color[3];
    pail_color_button_get(self->color_button, color);
    for (int i = 0; i < 3; i++)
        color[i] = pail_control_value(&self->control, color[i]);
    commit(self, color, NULL);
}

static void on_text_entered(PailParameterRow *self)
{
    g_autofree char *shown = g_utf8_make_valid(self->text, -1);
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->entry));
    if (!g_str_equal(text, shown))
        commit(self, NULL, text);
}

void pail_parameter_row_update(PailParameterRow *row)
{
    const PailParameter *parameter = find_parameter(row);
    if (!parameter)
        return;
    row->updating = true;
    /* Rounded as the field shows it, or merely leaving the field would change the light. */
    double scale = pow(10, row->control.digits);
    for (int i = 0; i < 3 && row->numbers[i]; i++)
        gtk_adjustment_set_value(
            row->numbers[i],
            round(pail_control_show(&row->control, parameter->floats[i]) * scale) / scale + 0.0);
    if (row->slider)
        gtk_adjustment_set_value(row->slider, gtk_adjustment_get_value(row->numbers[0]));
    if (row->color_button)
        pail_color_button_set(row->color_button, parameter->floats);
    if (row->entry && row->text != parameter->strings[0]) {
        g_autofree char *text = g_utf8_make_valid(parameter->strings[0], -1);
        row->text = parameter->strings[0];
        gtk_editable_set_text(GTK_EDITABLE(row->entry), text);
    }
    row->updating = false;
}

/* ---- Undo in a field */

/* False if nothing was typed since the field last showed the light's value. */
static bool take_back_typing(PailParameterRow *self, GtkWidget *field)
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
    if (!take_back_typing(row, field))
        gtk_widget_activate_action(field, "win.undo", NULL);
    return TRUE;
}

/* A field's own history knows nothing of the light, and begins with an empty text. */
static void share_undo(PailParameterRow *self, GtkWidget *field)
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
    gtk_widget_add_controller(field, keys);
    gtk_editable_set_enable_undo(GTK_EDITABLE(field), FALSE);
}

/* ---- Building */

static void append(PailParameterRow *self, GtkWidget *widget, const char *part)
{
    g_autofree char *label = g_strjoin(" ", self->control.title, part, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    gtk_widget_set_valign(widget, GTK_ALIGN_CENTER);
    if (GTK_IS_EDITABLE(widget))
        share_undo(self, widget);
    gtk_box_append(self->box, widget);
}

static GtkAdjustment *new_adjustment(PailParameterRow *self, double low, double high)
{
    GtkAdjustment *adjustment =
        gtk_adjustment_new(0, low, high, self->control.step, 10 * self->control.step, 0);
    g_signal_connect_object(adjustment, "value-changed", G_CALLBACK(on_number_changed), self,
                            G_CONNECT_SWAPPED);
    return adjustment;
}

/* Its buttons would leave no room for three in a row; the arrow keys do their work. */
static void append_number(PailParameterRow *self, int index, const char *part)
{
    self->numbers[index] = new_adjustment(self, -LARGEST_TYPED, LARGEST_TYPED);
    GtkWidget *field = gtk_spin_button_new(self->numbers[index], 1, self->control.digits);
    g_object_set(field, "width-chars", 5, "max-width-chars", 5, "xalign", 1.0, "hexpand", !self->slider,
                 "update-policy", GTK_UPDATE_IF_VALID, NULL);
    for (GtkWidget *child = gtk_widget_get_first_child(field); child;
         child = gtk_widget_get_next_sibling(child))
        gtk_widget_set_visible(child, !GTK_IS_BUTTON(child));
    append(self, field, part);
}

static void append_slider(PailParameterRow *self)
{
    self->slider = new_adjustment(self, self->control.low, self->control.high);
    append(self, g_object_new(GTK_TYPE_SCALE, "adjustment", self->slider, "hexpand", TRUE, NULL),
           self->control.unit);
    gtk_box_append(self->box,
                   g_object_new(GTK_TYPE_LABEL, "label", self->control.unit ? self->control.unit : "",
                                "width-chars", 5, "xalign", 1.0, "css-classes",
                                (const char *[]){"dim-label", "caption", NULL}, NULL));
    append_number(self, 0, self->control.unit);
}

static void append_entry(PailParameterRow *self)
{
    self->entry = g_object_new(GTK_TYPE_ENTRY, "hexpand", TRUE, "width-chars", 4, NULL);
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_text_entered), self);
    g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(on_text_entered), self);
    gtk_widget_add_controller(self->entry, focus);
    append(self, self->entry, NULL);
}

static void append_title(PailParameterRow *self)
{
    const PailControl *control = &self->control;
    g_autofree char *title = g_utf8_make_valid(control->title, -1);
    g_autofree char *name = g_utf8_make_valid(self->name, -1);
    int characters = control->kind == PAIL_CONTROL_COLOR ? 6 : 11;
    gtk_box_append(self->box, g_object_new(GTK_TYPE_LABEL, "label", title, "tooltip-text", name, "xalign",
                                           0.0, "width-chars", characters, "max-width-chars", characters,
                                           "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL));
}

PailParameterRow *pail_parameter_row_new(PailLightEditor *editor, const char *handle,
                                         const PailParameter *parameter)
{
    PailControl control = pail_control_for(parameter);
    if (control.kind == PAIL_CONTROL_NONE)
        return NULL;
    PailParameterRow *self =
        g_object_new(PAIL_TYPE_PARAMETER_ROW, "activatable", FALSE, "focusable", FALSE, NULL);
    self->editor = editor;
    self->handle = handle;
    self->name = parameter->name;
    self->type = parameter->type;
    self->control = control;
    append_title(self);
    if (control.kind == PAIL_CONTROL_COLOR) {
        self->color_button = pail_color_button_new(G_CALLBACK(on_color_chosen), self);
        append(self, self->color_button, NULL);
    }
    if (control.kind == PAIL_CONTROL_TEXT)
        append_entry(self);
    else if (parameter->count == 1)
        append_slider(self);
    for (int i = 0; i < 3 && parameter->count == 3; i++)
        append_number(self, i, (char[]){(self->color_button ? "RGB" : "XYZ")[i], '\0'});
    pail_widget_ignore_wheel(GTK_WIDGET(self));
    pail_parameter_row_update(self);
    return self;
}

static void pail_parameter_row_class_init(G_GNUC_UNUSED PailParameterRowClass *class)
{
}

static void pail_parameter_row_init(PailParameterRow *self)
{
    self->box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4));
    gtk_list_box_row_set_child(GTK_LIST_BOX_ROW(self), GTK_WIDGET(self->box));
}
