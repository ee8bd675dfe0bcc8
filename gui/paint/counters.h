/* Words for the counters and settings that renderers report by their keys in the statistics. */
#pragma once

#include <glib.h>
#include <pail/renderer.h>

/* Translated. The key itself for a counter that only some other renderer has. */
const char *pail_counter_label(const char *key);
/* With its unit; to be freed. */
char *pail_counter_format(PailCounter counter);
/* Such as "Shading rate 0.5"; to be freed. */
char *pail_setting_format(PailCounter setting);
