/* What the compiler refuses, what it tells of parameters, and what it leaves in a program. */
#include "messages.h"
#include "shaders/embedded.h"
#include "sl/program.h"

typedef struct {
    GString *messages;
    PailShader *shader;
    PailProgram *program;
} Compiled;

static void compiled_clear(Compiled *compiled)
{
    pail_program_free(compiled->program);
    pail_shader_free(compiled->shader);
    g_string_free(compiled->messages, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compiled, compiled_clear)

static Compiled compile(const char *source, PailSpecialisation specialisation)
{
    Compiled compiled = {.messages = g_string_new(NULL)};
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(append_message, compiled.messages);
    compiled.shader =
        pail_shader_compile_text("a.sl", source, &(PailCompileOptions){.diagnostics = diagnostics});
    compiled.program =
        compiled.shader ? pail_program_new(compiled.shader, &specialisation, diagnostics) : NULL;
    return compiled;
}

static int count_of(const Compiled *compiled, PailOpcode opcode)
{
    int count = 0;
    for (int i = 0; i < compiled->program->instruction_count; i++)
        count += compiled->program->instructions[i].opcode == opcode;
    return count;
}

static void assert_refused(const char *source, const char *message)
{
    g_auto(Compiled) compiled = compile(source, (PailSpecialisation){0});
    assert_mentions(compiled.messages->str, message);
    g_assert_null(compiled.program);
}

static void test_faults(void)
{
    static const char *const cases[][2] = {
        {"float x = P;", "a.sl:2: a point cannot be used as a float"},
        {"Ci = \"a\" + 1;", "'+' does not apply to a string and a float"},
        {"if (P < 1) Ci = 1;", "'<' does not apply"},
        {"Ci = (1, 2);", "not 2"},
        {"Ci = sin(1, 2);", "no form of sin takes (float, float)"},
        {"Ci = texture(\"a\", \"blur\");", "no form of texture"},
        {"s + 1 = 2;", "only a variable"},
        {"fresnel(I, N, 1, 2, 3);", "needs a variable"},
        {"while (s > 0) break 2;", "inside 1 loops"},
        {"float f() { return f(); }", "f calls itself"},
        {"float f() { return; }", "needs a float"},
        {"float a[2] = {1, 2, 3};", "room for only 2"},
        {"float a[s];", "must be a constant"},
        {"float a[1e9];", "limit of 16384"},
        {"{ float x; } Ci = x;", "x is not declared"},
        {"Ci = 1 \xe2\x80\x93 2;", "a typographic quote, dash"},
        {"printf(\"a);", "no closing quote"},
        {"Ci = 2 × 3;", "0xc3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *source = g_strdup_printf("surface a() {\n%s\n}", cases[i][0]);
        assert_refused(source, cases[i][1]);
    }
    assert_refused("float f() { return 1; }", "holds no shader");
    assert_refused("class a() {}", "RSL 2.0");
}

static void test_limits(void)
{
    g_autofree char *brackets = g_strnfill(100000, '(');
    g_autofree char *nested = g_strconcat("surface a() { Ci = ", brackets, NULL);
    assert_refused(nested, "deeper than the limit");

    g_autoptr(GString) sum = g_string_new("surface a() { Ci = s");
    for (int i = 0; i < 5000; i++)
        g_string_append(sum, " + s");
    assert_refused(g_string_append(sum, "; }")->str, "deeper than the limit");

    g_autoptr(GString) doubling = g_string_new("float f0(float x) { return sin(x); }");
    for (int i = 1; i < 40; i++)
        g_string_append_printf(doubling, "float f%d(float x) { return f%d(f%d(x)); }", i, i - 1, i - 1);
    assert_refused(g_string_append(doubling, "surface a() { Ci = f39(s); }")->str, "inlining");
}

static void test_every_prefix(void)
{
    const char *source = pail_embedded_source("shadowpoint.sl");
    for (size_t length = 0; source + length <= strrchr(source, '}'); length++) {
        g_autofree char *prefix = g_strndup(source, length);
        assert_refused(prefix, "a.sl:");
    }
}

static void test_standard_shaders(void)
{
    g_auto(GStrv) names =
        g_strsplit("constant matte metal shinymetal plastic paintedplastic defaultsurface "
                   "ambientlight distantlight pointlight spotlight shadowspot shadowdistant "
                   "shadowpoint depthcue fog bumpy background",
                   " ", -1);
    g_autoptr(GString) messages = g_string_new(NULL);
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(append_message, messages);
    PailCompileOptions options = {.diagnostics = diagnostics};
    for (char **name = names; *name; name++) {
        g_autoptr(PailShader) shader = pail_shader_compile_standard(*name, &options);
        g_assert_cmpstr(pail_shader_name(shader), ==, *name);
    }
    g_assert_null(pail_shader_compile_standard("library/library", &options));
    g_assert_cmpstr(messages->str, ==, "");
}

static void test_parameters(void)
{
    g_auto(Compiled) compiled = compile(
        "light a(float angle = radians(90), b[] = {1, 2}; point to = point \"shader\" (0, 0, 1);"
        "output varying color c = color \"hsv\" (0, 1, 1); string m = \"x\"; float d = s) { Cl = area(Ps); }",
        (PailSpecialisation){0});
    int count = 0;
    const PailShaderParameter *parameters = pail_shader_parameters(compiled.shader, &count);
    g_assert_cmpint(count, ==, 6);
    g_assert_cmpfloat_with_epsilon(parameters[0].value.floats[0], G_PI / 2, 1e-6);
    g_assert_cmpint(parameters[1].value.array_length, ==, 2);
    g_assert_cmpstr(parameters[2].space, ==, "shader");
    g_assert_cmpfloat(parameters[2].value.floats[2], ==, 1);
    g_assert_true(parameters[3].output);
    g_assert_cmpmem(parameters[3].value.floats, 3 * sizeof(float), ((float[]){1, 0, 0}), 3 * sizeof(float));
    g_assert_cmpstr(parameters[4].value.strings[0], ==, "x");
    g_assert_cmpint(parameters[5].value.count, ==, 0);
    g_assert_true(pail_shader_measures_surface(compiled.shader));
    g_assert_false(pail_shader_calls(compiled.shader, "shadow"));
}

static void test_folding(void)
{
    g_auto(Compiled) folded =
        compile("surface a(string map = \"\") { float Kr = 0, i, sum = 0, unused = noise(P);"
                "for (i = 0; i < 4; i += 1) sum += i; Ci = sum + Kr * trace(P, I);"
                "if (map != \"\") Ci = texture(map); }",
                (PailSpecialisation){.opaque_input = true});
    g_assert_cmpint(folded.program->instruction_count, ==, 0);
    g_assert_cmpint(folded.program->opaque, ==, PAIL_ALWAYS);

    g_auto(Compiled) shared =
        compile("surface a() { Ci = float noise(P) * s + float noise(P); }", (PailSpecialisation){0});
    g_assert_cmpint(count_of(&shared, PAIL_OP_NOISE), ==, 1);
    g_assert_cmpint(count_of(&shared, PAIL_OP_MULTIPLY_ADD), ==, 1);
    g_assert_cmpint(shared.program->opaque, ==, PAIL_NEVER);
}

static void test_registers_are_reused(void)
{
    g_auto(Compiled) compiled =
        compile("surface a() { float i, x = s; for (i = 0; i < 100; i += 1) x = sin(x); Ci = x; }",
                (PailSpecialisation){.opaque_input = true});
    g_assert_cmpint(count_of(&compiled, PAIL_OP_SIN), ==, 100);
    g_assert_cmpint(compiled.program->register_count - compiled.program->constant_count, ==, 2);
}

static void test_result_types(void)
{
    static const struct {
        const char *statement;
        int noises;
    } cases[] = {
        {"Ci = noise(P);", 3},     {"Ci = Cs * noise(P);", 3},        {"Ci = Cs * float noise(P);", 1},
        {"Ci = noise(P) * N;", 1}, {"Ci = mix(0, Cs, noise(P));", 1}, {"Ci = mix(noise(P), Cs, s);", 3}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *source = g_strdup_printf("surface a() { %s }", cases[i].statement);
        g_auto(Compiled) compiled = compile(source, (PailSpecialisation){0});
        g_assert_cmpint(count_of(&compiled, PAIL_OP_NOISE), ==, cases[i].noises);
    }
}

static void test_lit_slice(void)
{
    const char *source = "surface a() { Ci = float noise(P) * diffuse(normalize(N)); Oi = 1; }";
    g_auto(Compiled) lit = compile(source, (PailSpecialisation){.slice = PAIL_SLICE_LIT});
    g_assert_cmpint(count_of(&lit, PAIL_OP_RECALL), ==, 2);
    g_assert_cmpint(count_of(&lit, PAIL_OP_NOISE) + count_of(&lit, PAIL_OP_NORMALIZE), ==, 0);
    g_assert_false(lit.program->lit_opacity);
    g_auto(Compiled) fading =
        compile("surface a() { Oi = 1; illuminance(P) Oi *= 0.5; }", (PailSpecialisation){0});
    g_assert_true(fading.program->lit_opacity);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/compiler/faults", test_faults);
    g_test_add_func("/compiler/limits", test_limits);
    g_test_add_func("/compiler/every-prefix", test_every_prefix);
    g_test_add_func("/compiler/standard-shaders", test_standard_shaders);
    g_test_add_func("/compiler/parameters", test_parameters);
    g_test_add_func("/compiler/folding", test_folding);
    g_test_add_func("/compiler/registers-are-reused", test_registers_are_reused);
    g_test_add_func("/compiler/result-types", test_result_types);
    g_test_add_func("/compiler/lit-slice", test_lit_slice);
    return g_test_run();
}
