/* Reads declarations, for the scene and for the C binding. */
#include "rib/declaration.h"

#include <glib.h>
#include <string.h>

const char *const pail_standard_declarations[] = {"vertex point P",
                                                  "vertex float Pz",
                                                  "vertex hpoint Pw",
                                                  "varying normal N",
                                                  "uniform normal Np",
                                                  "varying normal Ng",
                                                  "varying color Cs",
                                                  "varying color Os",
                                                  "varying float s",
                                                  "varying float t",
                                                  "varying float[2] st",
                                                  "varying float width",
                                                  "varying float u",
                                                  "varying float v",
                                                  "varying float du",
                                                  "varying float dv",
                                                  "varying vector dPdu",
                                                  "varying vector dPdv",
                                                  "varying vector I",
                                                  "varying point E",
                                                  "varying color Ci",
                                                  "varying color Oi",
                                                  "varying vector dPdtime",
                                                  "constant float constantwidth",
                                                  NULL};

static int class_from_word(const char *word)
{
    for (int storage = PAIL_CLASS_CONSTANT; storage <= PAIL_CLASS_FACEVERTEX; storage++)
        if (g_ascii_strcasecmp(word, pail_class_name(storage)) == 0)
            return storage;
    return -1;
}

static int type_from_word(const char *word)
{
    for (int type = PAIL_TYPE_FLOAT; type <= PAIL_TYPE_INTEGER; type++)
        if (g_ascii_strcasecmp(word, pail_type_name(type)) == 0)
            return type;
    return strcmp(word, "int") == 0 ? PAIL_TYPE_INTEGER : strcmp(word, "mpoint") == 0 ? PAIL_TYPE_MATRIX : -1;
}

/* Blanks out "[n]", wherever it stands. */
static bool take_array_length(char *text, int *length)
{
    char *open = strchr(text, '[');
    if (!open)
        return true;
    char *close;
    gint64 number = g_ascii_strtoll(open + 1, &close, 10);
    close += strspn(close, " \t");
    if (*close != ']' || number < 1 || number > PAIL_MAX_ARRAY_LENGTH)
        return false;
    *length = (int)number;
    memset(open, ' ', close - open + 1);
    return true;
}

bool pail_declaration_parse(const char *text, PailValue *declaration, const char *(*intern)(const char *name))
{
    g_autofree char *copy = g_strdup(text);
    if (!take_array_length(copy, &declaration->array_length))
        return false;
    const char *words[4];
    int count = 0;
    char *rest = NULL;
    for (char *word; count < 4 && (word = strtok_r(count ? NULL : copy, " \t\n", &rest));)
        words[count++] = word;
    if (!declaration->name && count > 0)
        declaration->name = intern(words[--count]);
    if (count < 1 || count > 2)
        return false;
    int storage = count == 2 ? class_from_word(words[0]) : PAIL_CLASS_UNIFORM;
    int type = type_from_word(words[count - 1]);
    declaration->storage = MAX(storage, 0);
    declaration->type = MAX(type, 0);
    return storage >= 0 && type >= 0;
}
