/* Reads the built-in functions: the prototypes of the operations, and then sl/library.sl. */
#include "base/strings.h"
#include "shaders/embedded.h"
#include "sl/parser.h"

#define GLOBAL_ROW(ID, name, BASE) {name, PAIL_SL_##BASE},

static void declare_globals(PailSlParser *parser, PailSlLibrary *library)
{
    static const struct {
        const char *name;
        PailSlBase base;
    } globals[] = {PAIL_GLOBALS(GLOBAL_ROW)};
    for (int i = 0; i < PAIL_GLOBAL_COUNT; i++) {
        PailSlType type = {globals[i].base, 0};
        library->globals[i] = pail_sl_new_variable(parser, pail_intern(globals[i].name), type);
        pail_sl_declare_variable(parser, library->globals[i]);
    }
}

static void declare_operations(PailSlParser *parser)
{
    for (int opcode = 0; opcode < PAIL_OPCODE_COUNT; opcode++) {
        const char *text = pail_operations[opcode].prototypes;
        g_autoptr(GArray) tokens = pail_sl_tokenize("operations.h", text, strlen(text));
        parser->next = &g_array_index(tokens, PailSlToken, 0);
        for (; parser->next->kind != PAIL_SL_TOKEN_END; pail_sl_accept(parser, ";"))
            pail_sl_parse_prototype(parser, opcode);
    }
}

static void define_functions(PailSlParser *parser)
{
    const char *text = pail_embedded_source("library/library.sl");
    PailCompileOptions options = {.diagnostics = parser->diagnostics};
    g_autoptr(GArray) tokens = pail_sl_preprocess("library.sl", text, strlen(text), &options);
    parser->next = &g_array_index(tokens, PailSlToken, 0);
    while (parser->next->kind != PAIL_SL_TOKEN_END)
        pail_sl_parse_declaration(parser);
}

/* A fault here is in the build, not in anyone's scene. */
static void abort_on_fault(G_GNUC_UNUSED void *user, const PailDiagnostic *diagnostic)
{
    g_error("%s:%d: %s", diagnostic->file, diagnostic->line, diagnostic->message);
}

static void *read_library(G_GNUC_UNUSED void *unused)
{
    PailSlLibrary *library = g_new0(PailSlLibrary, 1);
    static PailStringSet *strings;
    PAIL_HOLD_STRINGS_IN(strings = pail_string_set_new(NULL));
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(abort_on_fault, NULL);
    PailSlParser parser;
    library->arena = pail_arena_new();
    pail_sl_parser_init(&parser, library, library->arena, diagnostics);
    library->variables = g_hash_table_ref(parser.variables);
    library->functions = g_hash_table_ref(parser.functions);
    declare_globals(&parser, library);
    declare_operations(&parser);
    define_functions(&parser);
    library->variable_count = parser.variable_count;
    pail_sl_parser_clear(&parser);
    return library;
}

const PailSlLibrary *pail_sl_library(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, read_library, NULL);
}
