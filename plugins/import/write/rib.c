/* Errors stay in the stream, and are noticed when it is closed. */
#include "write/rib.h"

#include "write/digits.h"

void rib_string(FILE *rib, const char *text)
{
    fputs(" \"", rib);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            fprintf(rib, "\\%c", *text);
        else if (g_ascii_iscntrl(*text))
            fprintf(rib, "\\%03o", (unsigned)*text);
        else
            fputc(*text, rib);
    }
    fputc('"', rib);
}

void rib_number(FILE *rib, float number)
{
    char text[1 + IMPORT_DIGITS_SIZE] = " ";
    fwrite_unlocked(text, 1, import_digits_of_float(text + 1, isfinite(number) ? number : 0) - text, rib);
}

void rib_index(FILE *rib, uint32_t index)
{
    char text[1 + IMPORT_DIGITS_SIZE] = " ";
    fwrite_unlocked(text, 1, import_digits_of_index(text + 1, index) - text, rib);
}

void rib_numbers(FILE *rib, const float *numbers, int count)
{
    fputs(" [", rib);
    for (int i = 0; i < count; i++)
        rib_number(rib, numbers[i]);
    fputs(" ]", rib);
}

void rib_matrix(FILE *rib, const ImportAffine *affine)
{
    float numbers[16] = {[15] = 1};
    for (int i = 0; i < 12; i++)
        numbers[i + i / 3] = (float)affine->m[i / 3][i % 3];
    rib_numbers(rib, numbers, 16);
}

void rib_motion(FILE *rib, const char *request, const ImportAffine poses[2])
{
    bool moves = false;
    for (int i = 0; i < 12; i++)
        moves |= poses[0].m[i / 3][i % 3] != poses[1].m[i / 3][i % 3];
    fputs(moves ? "MotionBegin [0 1] " : "", rib);
    for (int i = 0; i <= moves; i++) {
        fprintf(rib, "%s%s", i ? " " : "", request);
        rib_matrix(rib, &poses[i]);
    }
    fputs(moves ? " MotionEnd" : "", rib);
}

void rib_float(FILE *rib, const char *name, double value)
{
    rib_string(rib, name);
    rib_numbers(rib, &(float){(float)value}, 1);
}

void rib_triple(FILE *rib, const char *name, PailVec3 value)
{
    rib_string(rib, name);
    rib_numbers(rib, (const float[]){value.x, value.y, value.z}, 3);
}

void rib_text(FILE *rib, const char *name, const char *value)
{
    rib_string(rib, name);
    rib_string(rib, value);
}

void rib_identifier(FILE *rib, const char *name)
{
    fputs("Attribute \"identifier\"", rib);
    rib_text(rib, "name", name);
    fputc('\n', rib);
}
