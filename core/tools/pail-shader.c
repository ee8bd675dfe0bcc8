/* pail-shader: checks shaders and lists their parameters. */
#include "rib/writer.h"
#include "sl/program.h"
#include "tools/printing.h"

#include <json-glib/json-glib.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_FAULT = 1, EXIT_USAGE = 2 };

typedef struct {
    GStrv include_folders, defines, words;
    gboolean json, version;
} Command;

static void print_diagnostic(G_GNUC_UNUSED void *user, const PailDiagnostic *diagnostic)
{
    pail_print_diagnostic("pail-shader", diagnostic);
}

/* As RIB would give it. */
static void print_default(const PailShaderParameter *parameter)
{
    const PailValue *value = &parameter->value;
    int width = pail_value_width(value);
    g_autoptr(GString) text = g_string_new(" =");
    if (parameter->space)
        pail_rib_write_string(text, parameter->space);
    if (value->strings && width > 1)
        pail_rib_write_string_array(text, value->strings, width);
    else if (value->strings)
        pail_rib_write_string(text, value->strings[0]);
    else if (width > 1)
        pail_rib_write_float_array(text, value->floats, width);
    else
        pail_rib_write_float(text, value->floats[0]);
    fputs(text->str, stdout);
}

static void print_text(const PailShader *shader)
{
    printf("%s %s\n", pail_shader_kind_name(shader->kind), shader->name);
    for (int i = 0; i < shader->parameter_count; i++) {
        const PailShaderParameter *parameter = &shader->parameters[i];
        const PailValue *value = &parameter->value;
        printf("    %s%s %s", parameter->output ? "output " : "", pail_type_name(value->type), value->name);
        if (value->array_length)
            printf("[%d]", value->array_length);
        if (value->count)
            print_default(parameter);
        printf("\n");
    }
}

/* So that 0.1 is not printed as 0.10000000149. */
static double as_decimal(float number)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    pail_rib_write_float(digits, number);
    return g_ascii_strtod(digits->str, NULL);
}

static void add_text(JsonBuilder *json, const char *member, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (member)
        json_builder_set_member_name(json, member);
    json_builder_add_string_value(json, valid);
}

static void add_default(JsonBuilder *json, const PailValue *value)
{
    bool is_list = pail_value_width(value) > 1 || value->array_length;
    if (is_list)
        json_builder_begin_array(json);
    for (int i = 0; i < pail_value_width(value); i++) {
        if (value->strings)
            add_text(json, NULL, value->strings[i]);
        else if (isfinite(value->floats[i]))
            json_builder_add_double_value(json, as_decimal(value->floats[i]));
        else
            json_builder_add_null_value(json);
    }
    if (is_list)
        json_builder_end_array(json);
}

static void add_parameter(JsonBuilder *json, const PailShaderParameter *parameter)
{
    const PailValue *value = &parameter->value;
    json_builder_begin_object(json);
    add_text(json, "name", value->name);
    add_text(json, "type", pail_type_name(value->type));
    json_builder_add_int_value(json_builder_set_member_name(json, "array_length"), value->array_length);
    json_builder_add_boolean_value(json_builder_set_member_name(json, "output"), parameter->output);
    if (parameter->space)
        add_text(json, "space", parameter->space);
    json_builder_set_member_name(json, "default");
    if (value->count)
        add_default(json, value);
    else
        json_builder_add_null_value(json);
    json_builder_end_object(json);
}

static void print_json(const PailShader *shader)
{
    g_autoptr(JsonBuilder) json = json_builder_new();
    json_builder_begin_object(json);
    add_text(json, "name", shader->name);
    add_text(json, "type", pail_shader_kind_name(shader->kind));
    json_builder_begin_array(json_builder_set_member_name(json, "parameters"));
    for (int i = 0; i < shader->parameter_count; i++)
        add_parameter(json, &shader->parameters[i]);
    json_builder_end_object(json_builder_end_array(json));
    g_autoptr(JsonNode) root = json_builder_get_root(json);
    g_autofree char *text = json_to_string(root, FALSE);
    printf("%s\n", text);
}

/* A name that is no file may be a standard shader's. */
static PailShader *compile(const char *name, const PailCompileOptions *options)
{
    PailShader *standard =
        g_file_test(name, G_FILE_TEST_EXISTS) ? NULL : pail_shader_compile_standard(name, options);
    return standard ? standard : pail_shader_compile_file(name, options);
}

static int run(const Command *command, bool lists)
{
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(print_diagnostic, NULL);
    PailCompileOptions options = {.include_folders = (const char *const *)command->include_folders,
                                  .defines = (const char *const *)command->defines,
                                  .diagnostics = diagnostics};
    for (char **name = command->words + 1; *name; name++) {
        g_autoptr(PailShader) shader = compile(*name, &options);
        if (shader && !lists)
            pail_program_free(pail_program_new(shader, &(PailSpecialisation){0}, diagnostics));
        else if (shader)
            (command->json ? print_json : print_text)(shader);
    }
    return pail_diagnostics_error_count(diagnostics) > 0 || fflush(stdout) != 0 ? EXIT_FAULT : EXIT_SUCCESS;
}

static int refuse(const char *fault)
{
    pail_print_line(stderr, "pail-shader: error: %s\nTry 'pail-shader --help'.", fault);
    return EXIT_USAGE;
}

static int dispatch(const Command *command)
{
    if (command->version) {
        printf("pail-shader %s\n", PAIL_VERSION);
        return EXIT_SUCCESS;
    }
    const char *verb = command->words ? command->words[0] : "";
    bool lists = strcmp(verb, "info") == 0;
    if (!command->words || (!lists && strcmp(verb, "check") != 0))
        return refuse("the first word must be check or info");
    if (!command->words[1])
        return refuse("no shader is named");
    return command->json && !lists ? refuse("--json belongs to info") : run(command, lists);
}

/* GOption reads -I DIR but not -IDIR, which is how compilers are called. */
static GStrv split_joined_options(char **arguments)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        if ((g_str_has_prefix(word, "-I") || g_str_has_prefix(word, "-D")) && word[2]) {
            g_strv_builder_add(words, word[1] == 'I' ? "-I" : "-D");
            word += 2;
        }
        g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    Command command = {0};
    const GOptionEntry entries[] = {
        {"include", 'I', 0, G_OPTION_ARG_FILENAME_ARRAY, &command.include_folders,
         "Also look for headers in DIR", "DIR"},
        {"define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &command.defines, "Define a macro", "NAME[=VALUE]"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &command.json, "With info, print one JSON object for each shader",
         NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &command.version, "Print the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command.words, NULL, "check|info FILE..."},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context, "  check   Compile each shader and report its faults\n"
                 "  info    List the parameters of each shader\n\n"
                 "FILE is RenderMan Shading Language source, or the name of a standard shader.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) arguments = split_joined_options(argv);
    g_autoptr(GError) error = NULL;
    int status = g_option_context_parse_strv(context, &arguments, &error) ? dispatch(&command)
                                                                          : refuse(error->message);
    g_strfreev(command.include_folders);
    g_strfreev(command.defines);
    g_strfreev(command.words);
    return status;
}
