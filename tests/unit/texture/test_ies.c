/* IES files as they are found, and damaged ones. */
#include "texture/ies.h"

#include <string.h>

#define START "IESNA:LM-63-2002\n[TEST] 1\nTILT=NONE\n"
#define HEADER(vertical, horizontal) "1 1000 1 " #vertical " " #horizontal " 1 2 0 0 0\n1 1 60\n"
#define ROUND HEADER(3, 1) "0 45 90\n0\n200 100 0"

static PailImage *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PailIesProfile) profile = pail_ies_parse(text, strlen(text), &error);
    g_assert_no_error(error);
    return pail_ies_draw_map(profile, 360, 720, NULL);
}

static float at(const PailImage *image, float vertical, float horizontal)
{
    int x = (int)(fmodf(horizontal + 180, 360) / 360 * (float)image->info.width);
    return *(const float *)pail_image_texel(image, x, (int)(vertical / 180 * (float)image->info.height));
}

static void test_spellings(void)
{
    const char *texts[] = {
        "\xef\xbb\xbfIESNA91\r\n[MANUFAC] L\xfc"
        "men\r\nTILT=NONE\r\n" ROUND "\r\n\x1a",
        "\xef\xbb\xbfTILT=NONE\n" ROUND,
        "an old file\rtilt = none\r1,1000,1,3,1,1,2,0,0,0\r1,1,60\r0,45,90\r0\r2e2,\t100.0,0,\rEND",
        "IES:LM-63-2019\nTILT=INCLUDE\n1\n2\n0 90\n1 0.9\n" ROUND,
        "IESNA91\nTILT=lamp.tlt\n" ROUND,
    };
    g_autoptr(PailImage) clean = parse(START ROUND);
    g_assert_cmpfloat_with_epsilon(at(clean, 0, 0), 1, 0.005);
    g_assert_cmpfloat_with_epsilon(at(clean, 22.5f, 70), 0.75, 0.005);
    g_assert_cmpfloat(at(clean, 91, 0), ==, 0);
    size_t size = clean->info.height * sizeof(float);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(PailImage) image = parse(texts[i]);
        g_assert_cmpmem(image->texels, size, clean->texels, size);
    }
}

static void test_symmetries(void)
{
    const struct {
        const char *angles;
        float expected[4]; /* at 45, 135, 225 and 315 degrees */
    } cases[] = {
        {"0 45 90", {0.5f, 0.5f, 0.5f, 0.5f}},        {"0 90 180", {0.75f, 0.25f, 0.25f, 0.75f}},
        {"90 180 270", {0.75f, 0.75f, 0.25f, 0.25f}}, {"0 180 360", {0.875f, 0.625f, 0.375f, 0.125f}},
        {"0 90 270", {0.75f, 0.375f, 0.125f, 0.5f}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strconcat(START HEADER(2, 3) "0 180\n", cases[i].angles, "\n8 8 4 4 0 0", NULL);
        g_autoptr(PailImage) image = parse(text);
        for (int quarter = 0; quarter < 4; quarter++)
            g_assert_cmpfloat_with_epsilon(at(image, 60, 45 + 90 * (float)quarter),
                                           cases[i].expected[quarter], 0.01);
    }
}

static void assert_refused(const char *text, size_t length, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(pail_ies_parse(text, length, &error));
    if (!strstr(error->message, cause))
        g_assert_cmpstr(error->message, ==, cause);
}

static void test_damage(void)
{
    const char *cases[][2] = {
        {"<html>", "no line starts with TILT="},
        {START HEADER(3, 1) "0 45 90\n0\n200 nan 0",
         "line 8 of the IES file has something other than a number in its candelas"},
        {START HEADER(3, 1) "0 4x5 90\n0\n200 100 0", "in its vertical angles"},
        {START HEADER(3, 1) "0 90 45\n0\n200 100 0", "do not ascend"},
        {START HEADER(3, 1) "0 45 90\n400\n200 100 0", "one is 400"},
        {START HEADER(3, 1) "0 45 90\n0\n0 0 -1", "no light"},
        {START HEADER(1, 1) "0\n0\n5", "only one vertical angle"},
        {START HEADER(2000000000, 1), "the limits are 1 and 4096"},
        {START HEADER(2, -1) "0 90", "-1 horizontal angles"},
        {START "1 1000 1 3 1 2 2 0 0 0\n1 1 60\n-45 0 45\n0\n1 2 1", "photometric type 2"},
        {"TILT=INCLUDE\n1\n1e9\n", "tilt angles"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    assert_refused("\xff\xfeI\0E\0S\0", 8, "UTF-16");
    for (size_t length = 0; length < strlen(START ROUND); length++) {
        g_autofree char *prefix = g_strndup(START ROUND, length);
        assert_refused(prefix, length,
                       g_str_has_suffix(prefix, "45 9") ? "ascend"
                       : strstr(prefix, "TILT=")        ? "cut short"
                                                        : "TILT=");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ies/spellings", test_spellings);
    g_test_add_func("/ies/symmetries", test_symmetries);
    g_test_add_func("/ies/damage", test_damage);
    return g_test_run();
}
