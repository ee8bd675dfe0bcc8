/* The preprocessor gives the tokens that C's would, and refuses what has no end. */
#include "base/strings.h"
#include "messages.h"
#include "sl/tokens.h"

#include <glib/gstdio.h>

/* The tokens with a space between each two, or the messages after a failure. */
static char *preprocess(const char *file, const char *source)
{
    GString *text = g_string_new(NULL);
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(append_message, text);
    PailCompileOptions options = {.diagnostics = diagnostics,
                                  .defines = (const char *const[]){"FLAG", "SIZE=4", NULL}};
    g_autoptr(GArray) tokens = pail_sl_preprocess(pail_intern(file), source, strlen(source), &options);
    if (tokens)
        g_string_truncate(text, 0);
    for (guint i = 0; tokens && i + 1 < tokens->len; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", g_array_index(tokens, PailSlToken, i).text);
    return g_string_free(text, FALSE);
}

static void test_expansion(void)
{
    static const char *const cases[][2] = {
        {"FLAG SIZE PAIL", "1 4 1"},
        {"#define F(x) (x*x)\nF(F(a))", "( ( a * a ) * ( a * a ) )"},
        {"#define F (x)\nF", "( x )"},
        {"#define F(x) x\nF + F\n(2)", "F + 2"},
        {"#define a a b\n#define b a\na b", "a a a b"},
        {"#define G F\n#define F(x) [x]\nG(1)", "[ 1 ]"},
        {"#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"},
        {"#define S(x) #x\nS(a  + \"b\")", "\"a + \\\"b\\\"\""},
        {"#define J(a,b) a##b\nJ(x,1) J(,y) J(SI,ZE)", "x1 y 4"},
        {"#define V(a,...) a:__VA_ARGS__\nV(1,2,(3,4)) V(5)", "1 : 2 , ( 3 , 4 ) 5 :"},
        {"#define N(p) noise(p)\nN(x,y)", "noise ( x , y )"},
        {"#define A 1\nA\n#undef A\nA", "1 A"},
        {"#define F(a,b) b\nF(1,\n#ifdef FLAG\n2\n#else\n3\n#endif\n)", "2"},
        {"\xef\xbb\xbf#define L \\ \r\n 7\r\n/*\r*/ L __LINE__", "7 4"},
        {"#define\302\240A\302\240(1)\n\302\240A\302\240b", "( 1 ) b"},
        {"a/**/b // c /*\n\"/* d */\" 1.e-3 .5 N.L", "a b \"/* d */\" 1.e-3 .5 N . L"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = preprocess("a.sl", cases[i][0]);
        g_assert_cmpstr(text, ==, cases[i][1]);
    }
}

static void test_conditions(void)
{
    static const char *const truths[] = {
        "1 + 2 * 3 == 7",          "defined FLAG && !defined(OTHER)", "UNKNOWN == 0",  "10 - 3 - 2 == 5",
        "(SIZE << 2 | 1) == 0x11", "0 && 1 / 0 || 7 % 4 == 3",        "-1 < 0 ? 1 : 0"};
    for (size_t i = 0; i < G_N_ELEMENTS(truths); i++) {
        g_autofree char *source =
            g_strdup_printf("#if !(%s)\n#if 1\ndon't\n#endif\n#elif %s\nyes\n#elif 1\nno\n#else\nno\n#endif",
                            truths[i], truths[i]);
        g_autofree char *text = preprocess("a.sl", source);
        g_assert_cmpstr(text, ==, "yes");
    }
}

static void test_faults(void)
{
    static const char *const cases[][2] = {
        {"\n#if 1\n", "a.sl:2: this #if has no #endif"},
        {"#else\n", "a.sl:1: #else has no #if"},
        {"#if (1\n#endif", "a.sl:1: the condition"},
        {"\n\n#error not here", "a.sl:3: #error not here"},
        {"a\n/* b\n\n", "a.sl:2: this comment never ends"},
        {"#define F(a,b) a\nF(1)", "a.sl:2: macro F takes 2 arguments, not 1"},
        {"#define F(a) a\nF(1", "a.sl:2: the call of macro F has no closing"},
        {"#define F(a b) a", "malformed"},
        {"#include <none.h>", "cannot find the included file none.h"},
        {"\xff\xfes", "UTF-16"},
        {"#define A(x) x x x x x x x x\nA(A(A(A(A(A(A(A(A(A(1))))))))))",
         "a.sl:2: macro expansion passes the limit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = preprocess("a.sl", cases[i][0]);
        assert_mentions(text, cases[i][1]);
    }
}

static void test_includes(void)
{
    g_autofree char *folder = g_dir_make_tmp("pail-XXXXXX", NULL);
    g_autofree char *header = g_build_filename(folder, "self.h", NULL),
                    *file = g_build_filename(folder, "a.sl", NULL);
    g_assert_true(g_file_set_contents(header, "#pragma once\nx\n#include \"self.h\"", -1, NULL));
    g_autofree char *once =
        preprocess(file, "#define NAME \".\\self.h\"\n#include NAME\n#include <self.h>\ny");
    g_assert_cmpstr(once, ==, "x y");
    g_assert_true(g_file_set_contents(header, "#include \"self.h\"", -1, NULL));
    g_autofree char *endless = preprocess(file, "#include \"self.h\"");
    assert_mentions(endless, "self.h:1: including");
    g_remove(header);
    g_rmdir(folder);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/preprocessor/expansion", test_expansion);
    g_test_add_func("/preprocessor/conditions", test_conditions);
    g_test_add_func("/preprocessor/faults", test_faults);
    g_test_add_func("/preprocessor/includes", test_includes);
    return g_test_run();
}
