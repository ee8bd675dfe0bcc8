/* Rewrites OBJ and MTL as people write them into the narrower form that tinyobjloader reads rightly. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

/* Faces, lines or points that follow each other, with one name and one material. */
typedef struct {
    const char *name, *material;
    bool is_one_face; /* the library's count of corners stops at 255, so a larger face is a run of its own */
} ImportObjRun;

typedef struct {
    GString *text;        /* each run is an object, whose name is its index */
    GArray *runs;         /* of ImportObjRun */
    GPtrArray *libraries; /* all that follows each mtllib */
    bool has_free_forms;  /* curves or surfaces, which `text` lacks */
    GStringChunk *strings;
} ImportObjText;

/* Changes `text`. */
ImportObjText *import_obj_text_new(char *text);
void import_obj_text_free(ImportObjText *tidy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportObjText, import_obj_text_free)

/* What a material does not say reads as -1 for Pr, Ni and Ns, and as a grey for Kd. Names are escaped as in a
 * URI, since some versions of the library end them at a space. */
char *import_mtl_text_tidy(const char *text);

G_END_DECLS
