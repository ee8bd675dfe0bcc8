/* What the writer writes, the parser reads back. */
#include "rib/parser.h"
#include "rib/writer.h"

#include <math.h>

static void refuse(G_GNUC_UNUSED void *user, const PailDiagnostic *diagnostic)
{
    g_error("%s", diagnostic->message);
}

/* The one request in `rib`. */
static PailRequest read_back(const GString *rib, PailArena *arena)
{
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(refuse, NULL);
    g_autoptr(PailRibParser) parser = pail_rib_parser_new((PailRibSource){-1, rib->str, rib->len}, "test.rib",
                                                          &(PailRibListener){.diagnostics = diagnostics});
    PailRequest request = pail_request_copy(pail_rib_parser_next(parser), arena);
    g_assert_null(pail_rib_parser_next(parser));
    return request;
}

static float any_float(int index)
{
    float power = powf(10, (float)g_test_rand_int_range(-6, 9));
    if (index % 4 == 0)
        return nextafterf(power, power * (float)g_test_rand_int_range(0, 3));
    if (index % 4 == 1)
        return (float)g_test_rand_int_range(-2000, 2000) * power / 1000;
    if (index % 4 == 2)
        return (float)g_test_rand_double_range(-1, 1) * power;
    return ldexpf((float)g_test_rand_double_range(-1, 1), g_test_rand_int_range(-149, 128));
}

static void test_floats(void)
{
    enum { COUNT = 40000 };
    g_autofree float *numbers = g_new(float, COUNT);
    for (int i = 0; i < COUNT; i++) {
        numbers[i] = any_float(i);
        char expected[G_ASCII_DTOSTR_BUF_SIZE] = "nan";
        for (int precision = 6; strtof(expected, NULL) != numbers[i]; precision++)
            g_snprintf(expected, sizeof expected, "%.*g", precision, numbers[i]);
        g_autoptr(GString) alone = g_string_new(NULL);
        pail_rib_write_float(alone, numbers[i]);
        g_assert_cmpstr(alone->str, ==, expected);
    }
    g_autoptr(GString) rib = g_string_new("Points");
    g_autoptr(PailArena) arena = pail_arena_new();
    pail_rib_write_float_array(rib, numbers, COUNT);
    const PailArgument *read = read_back(rib, arena).arguments;
    g_assert_cmpmem(read->numbers, read->count * sizeof(float), numbers, COUNT * sizeof(float));
}

static void test_strings(void)
{
    char every_byte[256] = "";
    for (int byte = 1; byte < 256; byte++)
        every_byte[byte - 1] = (char)byte;
    const char *const strings[] = {every_byte, "\" WorldEnd \"", "C:\\new\\", "\r\n1", ""};
    g_autoptr(GString) rib = g_string_new("Option");
    g_autoptr(PailArena) arena = pail_arena_new();
    pail_rib_write_string_array(rib, strings, G_N_ELEMENTS(strings));
    const PailArgument *read = read_back(rib, arena).arguments;
    g_assert_cmpint(read->count, ==, G_N_ELEMENTS(strings));
    for (int i = 0; i < read->count; i++)
        g_assert_cmpstr(read->strings[i], ==, strings[i]);
}

static void test_layout(void)
{
    g_autoptr(GString) rib = g_string_new("A");
    pail_rib_write_handle(rib, "12");
    pail_rib_write_handle(rib, "012");
    pail_rib_write_integer_array(rib, (const int[]){G_MININT, 0, 100}, 3);
    pail_rib_write_float_array(rib, NULL, 0);
    pail_rib_write_floats(rib, (const float[]){-INFINITY, NAN, -0.0f}, 3);
    pail_rib_write_parameter(rib, &(PailParameter){"a\"b", PAIL_TYPE_FLOAT, 2, .floats = (float[]){1, 0.5f}});
    g_assert_cmpstr(rib->str, ==,
                    "A 12 \"012\" [-2147483648 0 100] [] -1e+38 0 -0 \"float[2] a\\\"b\" [1 0.5]");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/writer/floats", test_floats);
    g_test_add_func("/writer/strings", test_strings);
    g_test_add_func("/writer/layout", test_layout);
    return g_test_run();
}
