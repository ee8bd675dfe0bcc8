/* What the tests of lighting and of saving do to a document, as a lighter would. */
#pragma once

#include "model/commands.h"
#include "model/object_commands.h"
#include "model/sheet.h"
#include "model/shot_commands.h"
#include "support.h"

PailDocument *open_scene(const char *name, const char *edits);
const PailLightInfo *light_of(PailDocument *document, const char *handle);
float intensity_of(PailDocument *document, const char *handle);
void set_intensity(PailDocument *document, const char *handle, float intensity);
void move_light(PailDocument *document, const char *handle, double x, double y);
void move_camera(PailDocument *document, PailCameraMove move);
/* Of a sheet. */
PailField field_of(PailDocument *document, const PailSheet *sheet, const char *subject, const char *key);
void set_number(PailDocument *document, const PailSheet *sheet, const char *subject, const char *key,
                float number);
void set_text(PailDocument *document, const PailSheet *sheet, const char *subject, const char *key,
              const char *text);
GBytes *settled_pixels(PailDocument *document);
void assert_pixels(PailDocument *document, GBytes *expected, bool same);
char *read_file(const char *name);
void assert_saved_edits_give_the_picture(PailDocument *document, const char *name);
