/* Finds the rule for each request and decides whether it runs now, later or never. */
#include "ri/interpreter.h"

#include "base/const.h"
#include "rib/stream.h"

#include <string.h>

GHashTable *pail_rules_new(void)
{
    const PailRule *const families[] = {
        pail_archive_rules,     pail_attribute_rules, pail_block_rules,      pail_camera_rules,
        pail_declaration_rules, pail_display_rules,   pail_foreign_rules,    pail_frame_rules,
        pail_instance_rules,    pail_make_rules,      pail_mesh_rules,       pail_object_rules,
        pail_option_rules,      pail_program_rules,   pail_procedural_rules, pail_resource_rules,
        pail_shader_rules,      pail_surface_rules,   pail_transform_rules,
    };
    GHashTable *rules = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (const PailRule *rule = families[i]; rule->name; rule++)
            g_hash_table_insert(rules, pail_unconst(rule->name), pail_unconst(rule));
    return rules;
}

/* ---- Life cycle */

void pail_interpreter_init(PailInterpreter *in, PailSceneReader *reader, PailStore *store)
{
    *in = (PailInterpreter){
        .reader = reader,
        .reporter = {.reader = reader},
        .state = pail_state_default(),
        .dictionary = {.names.outer = &reader->standard_names, .store = store},
        .store = store,
        .geometry = store,
        .blocks = g_array_new(FALSE, FALSE, sizeof(PailBlock)),
        .media_scan.bytes_left = PAIL_MOST_SCANNED_BYTES,
        .lights = {.lights = g_array_new(FALSE, FALSE, sizeof(PailLight))},
        .solids = {.nodes = g_ptr_array_new()},
    };
}

void pail_interpreter_clear(PailInterpreter *in)
{
    pail_names_clear(&in->dictionary.names);
    g_clear_pointer(&in->dictionary.inline_declarations, g_hash_table_unref);
    g_clear_pointer(&in->archives.stores, g_hash_table_unref);
    g_clear_pointer(&in->media_scan.answers, g_hash_table_unref);
    pail_light_list_truncate(&in->lights, 0);
    g_array_unref(in->lights.lights);
    g_array_unref(in->blocks);
    g_ptr_array_unref(in->solids.nodes);
    g_free(in->motion.keys);
}

void pail_interpreter_resume(PailInterpreter *in, const PailFinalState *final_state)
{
    in->settings = final_state->settings;
    in->dictionary.names.outer = &final_state->names;
    in->overflowed = final_state->overflowed;
    in->lights.local = true;
    in->nesting = 1;
}

const PailFinalState *pail_interpreter_final_state(PailInterpreter *in)
{
    if (!in->final_state)
        in->final_state = pail_arena_array0(in->geometry->arena, PailFinalState, 1);
    return in->final_state;
}

static void hold_archive(G_GNUC_UNUSED void *name, void *store, void *holder)
{
    pail_store_hold(holder, store);
}

void pail_interpreter_keep_final_state(PailInterpreter *in)
{
    PailFinalState *final_state = g_steal_pointer(&in->final_state);
    if (!final_state)
        return;
    *final_state =
        (PailFinalState){in->geometry, in->settings, in->state,
                         pail_names_copy(&in->dictionary.names, PAIL_NAMES_DECLARATION), in->overflowed};
    pail_store_own(in->geometry, &final_state->names, (GDestroyNotify)pail_names_clear);
    if (in->archives.stores)
        g_hash_table_foreach(in->archives.stores, hold_archive, in->geometry);
}

/* ---- Dispatch */

PailCall pail_interpreter_call(PailInterpreter *in, const PailRequest *request)
{
    return (PailCall){.reader = in->reader,
                      .reporter = &in->reporter,
                      .dictionary = &in->dictionary,
                      .settings = &in->settings,
                      .state = &in->state,
                      .store = in->store,
                      .geometry = in->geometry,
                      .archive = request->lasting ? in->archives.replaying : NULL,
                      .request = request};
}

static bool detail_is_needed(const PailInterpreter *in)
{
    float range[2];
    return !in->state.detail || !in->final_camera ||
           pail_detail_range(in->state.detail, in->final_camera, range);
}

/* Whether the request may run here. It says why not, unless that is no fault. */
static bool admits(PailInterpreter *in, const PailRule *rule)
{
    PailReporter *reporter = &in->reporter;
    if (rule->flags & PAIL_RULE_OPTION && in->world) {
        pail_reporter_warning_once(reporter, "it has no effect after WorldBegin");
        return false;
    }
    if (rule->flags & PAIL_RULE_OUTERMOST && in->nesting > 0) {
        pail_reporter_warning_once(reporter, "it has no effect in a procedural or an edit");
        return false;
    }
    if (rule->flags & PAIL_RULE_GEOMETRY && !in->object) {
        if (!in->world)
            return pail_reporter_error(reporter, "geometry must stand between WorldBegin and WorldEnd");
        if (!detail_is_needed(in))
            return false;
    }
    if (in->motion.open && !(rule->flags & PAIL_RULE_MOVES) && in->motion.other_count++ > 0) {
        pail_reporter_warning_once(reporter,
                                   "it cannot move, so only the first in a motion block has an effect");
        return false;
    }
    return true;
}

static void apply_key(PailInterpreter *in, const PailMotionKey *key, bool absolute)
{
    if (in->motion.open) {
        pail_motion_block_add_key(&in->motion, &in->reporter, key, absolute);
        return;
    }
    PailTransform *transform = &in->state.transform;
    if (absolute)
        *transform = *in->state.origin;
    transform->matrix = pail_matrix_multiply(&key->matrix, &transform->matrix);
}

static void handle(PailInterpreter *in, const PailRule *rule, const PailCall *call)
{
    PailMotionKey key;
    if (rule->act)
        rule->act(call);
    if (rule->option)
        rule->option(&in->settings, call);
    const char *name = in->state.attributes.name;
    if (rule->attribute)
        rule->attribute(&in->state, call);
    if (in->state.attributes.name != name)
        in->state.named_at = in->world ? pail_world_slot_count(in->world, PAIL_RECORD_INSTANCE) : G_MAXINT;
    if (rule->transform && rule->transform(&key, call))
        apply_key(in, &key, rule->flags & PAIL_RULE_ABSOLUTE);
    const PailShape *shape = rule->shape ? rule->shape(call) : NULL;
    if (shape)
        pail_interpreter_add_shape(in, shape);
    if (rule->control)
        rule->control(in, call);
}

static void run(PailInterpreter *in, const PailRequest *request)
{
    const PailRule *rule = g_hash_table_lookup(in->reader->rules, request->name);
    PailRuleFlags flags = rule ? rule->flags : 0;
    if (!(flags & PAIL_RULE_CONDITION) && !pail_conditions_hold(&in->conditions))
        return;
    if (in->frames.skipping && !(flags & PAIL_RULE_ALWAYS))
        return;
    if (!rule) {
        pail_reporter_warning_once(&in->reporter, "unknown request; it is ignored");
        return;
    }
    if (in->object && flags & PAIL_RULE_RECORDED) {
        pail_object_record_request(in, request);
        if (!(flags & PAIL_RULE_SHAPING))
            return;
    }
    PailCall call = pail_interpreter_call(in, request);
    if (admits(in, rule) && pail_call_bind(&call, rule->signature))
        handle(in, rule, &call);
}

void pail_interpret(PailInterpreter *in, const PailRequest *request)
{
    PailReporter *reporter = &in->reporter;
    if ((!in->ignores_cancel && pail_scene_reader_is_cancelled(in->reader)) ||
        (reporter->stop_at_error && pail_diagnostics_error_count(in->reader->sink.diagnostics) > 0))
        reporter->stopped = true;
    if (reporter->stopped)
        return;
    const char *outer_request = reporter->request;
    reporter->request = request->name;
    reporter->where = request->where;
    if (in->archives.open)
        pail_archive_record(in, request);
    else
        run(in, request);
    reporter->request = outer_request;
}

/* ---- Sources of requests */

static bool take_request(void *user, const PailRequest *request)
{
    PailInterpreter *in = user;
    pail_interpret(in, request);
    return !in->reporter.stopped;
}

void pail_interpret_all(PailInterpreter *in, PailRibParser *parser)
{
    if (!in->reporter.stopped)
        pail_rib_parser_run(parser, take_request, in);
    in->reporter.stopped = in->reporter.stopped || pail_rib_parser_gave_up(parser);
}

void pail_interpret_call(PailInterpreter *in, const PailRequest *request)
{
    if (request->name) {
        pail_interpret(in, request);
        return;
    }
    const char *text = request->arguments[0].strings[0];
    g_autoptr(PailRibParser) parser =
        pail_interpreter_parser(in, (PailRibSource){-1, text, strlen(text)}, "<verbatim>", false);
    pail_interpret_all(in, parser);
}

static void note_spelling(void *files, const char *text, const char *spelling)
{
    pail_files_note_spelling(files, text, spelling);
}

PailRibParser *pail_interpreter_parser(PailInterpreter *in, PailRibSource source, const char *name,
                                       bool reads_answers)
{
    PailSceneReader *reader = in->reader;
    PailRibListener listener = {reader->sink.diagnostics,
                                in->ignores_cancel ? NULL : reader->sink.cancelled,
                                note_spelling,
                                reader->files,
                                reads_answers,
                                in->nesting > 0 ? 1 : reader->sink.threads};
    return pail_rib_parser_new(source, name, &listener);
}
