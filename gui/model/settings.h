/* How the user wants to see pictures. Each field of PailViewOptions is a property, so that widgets and
 * actions bind to it, and most are remembered in a key file. */
#pragma once

#include <glib-object.h>
#include <pail/host.h>

typedef enum {
    PAIL_OVERLAY_NONE,
    PAIL_OVERLAY_OVERLAP,
    PAIL_OVERLAY_OCCLUSION,
    PAIL_OVERLAY_TIMING,
    PAIL_OVERLAY_SAMPLES,
    PAIL_OVERLAY_RAYS,
    PAIL_OVERLAY_COUNT,
} PailOverlayKind;

typedef enum { PAIL_VIEW_FILE, PAIL_VIEW_SRGB, PAIL_VIEW_SOFT, PAIL_VIEW_RAW, PAIL_VIEW_NAMED } PailColorView;
typedef enum { PAIL_COMPARE_OFF, PAIL_COMPARE_WIPE, PAIL_COMPARE_DIFFERENCE } PailCompareMode;
typedef enum { PAIL_RAY_TESTS_ALL, PAIL_RAY_TESTS_BOX, PAIL_RAY_TESTS_PRIMITIVE } PailRayTests;
typedef enum { PAIL_STYLE_SYSTEM, PAIL_STYLE_LIGHT, PAIL_STYLE_DARK } PailStyle;

/* Plain data: a copy can go to another thread. */
typedef struct {
    double exposure; /* stops */
    double gamma;
    PailColorView color_view;
    PailViewSpec named_view;     /* for PAIL_VIEW_NAMED; its strings are interned */
    gboolean view_is_remembered; /* from an earlier run, and not chosen since */
    gboolean checkerboard, mark_invalid, mark_clipped;
    int layer; /* index into the picture's layers */
    PailCompareMode compare;
    double wipe; /* fraction of the width that shows side A */

    PailOverlayKind overlay;
    double opacity[PAIL_OVERLAY_COUNT];
    int occlusion_level;
    gboolean show_overdraw, show_culled;
    int stage; /* 0 for the total, else a PailStage plus 1 */
    PailRayTests ray_tests;
    gboolean count_tests; /* trace with an accelerator that counts its tests */

    gboolean select_region; /* a plain drag marks a region instead of panning */
    gboolean edit_lights;   /* the Lights page is in sight, so the picture has handles */
    gboolean edit_objects;  /* likewise the Objects page */
    int viewpoint;          /* a PailViewpointKind */
    int preview_size;       /* halvings */
    int preview_quality;    /* steps below the shot's */
    gboolean move_camera;   /* a plain drag moves the camera */
    gboolean watch_files;
    int history_megabytes;
    PailStyle style;
    gboolean show_panel, maximized;
    int window_width, window_height;
    int export_format;
} PailViewOptions;

#define PAIL_TYPE_SETTINGS (pail_settings_get_type())
G_DECLARE_FINAL_TYPE(PailViewerSettings, pail_settings, PAIL, SETTINGS, GObject)

/* Reads `path` if it exists. */
PailViewerSettings *pail_settings_new(const char *path);
/* The first thing in the file that could not be read, with its path; or NULL. */
const char *pail_settings_fault(PailViewerSettings *settings);
/* Writes only what has changed since, so that two viewers do not undo each other's settings. */
gboolean pail_settings_save(PailViewerSettings *settings, GError **error);

const PailViewOptions *pail_settings_options(PailViewerSettings *settings);
/* Sets a property from text as the key file has it. False if the text is no value of it. */
gboolean pail_settings_parse(PailViewerSettings *settings, const char *name, const char *text);

/* Sets "view". Only the names of `named` count; it may be NULL unless the view is PAIL_VIEW_NAMED. */
void pail_settings_choose_view(PailViewerSettings *settings, PailColorView view, const PailViewSpec *named);

/* Paths, newest first, ending with NULL. The signal "recent-changed" tells of a change. */
const char *const *pail_settings_recent(PailViewerSettings *settings);
void pail_settings_add_recent(PailViewerSettings *settings, const char *path);

/* As the command line and the actions spell it. */
const char *pail_overlay_nick(PailOverlayKind kind);
