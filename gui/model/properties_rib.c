/* Each block lists its subjects in the order in which they were first touched. */
#include "model/properties_rib.h"

#include <string.h>

#define LABELS_MARK "#labels"
#define SNAPSHOT_START "\n# Snapshot "
#define GROUP_ATTRIBUTE "Attribute \"light\" \"string group\" "
#define NAME_ATTRIBUTE "Attribute \"identifier\" \"name\" ["

static const char *const plain_requests[] = {
    "Format", "FrameAspectRatio", "ScreenWindow", "Clipping", "DepthOfField", "PixelSamples", NULL};

/* ---- Writing */

static void write_quoted(GString *text, const char *before, const char *string, const char *after)
{
    g_string_append(text, before);
    pail_rib_write_string(text, string);
    g_string_append(text, after);
}

static void write_numbers(GString *text, const char *before, const PailProperty *property, const char *after)
{
    g_string_append(text, before);
    pail_rib_write_floats(text, property->floats, property->count);
    g_string_append(text, after);
}

static void write_labels(GString *text, const GArray *properties, const char *light)
{
    const PailProperty *name = pail_properties_find(properties, PAIL_PROPERTY_LABEL, light, "name");
    const PailProperty *group = pail_properties_find(properties, PAIL_PROPERTY_LABEL, light, "group");
    g_string_append(text, "  AttributeBegin\n");
    if (name)
        write_quoted(text, "    " NAME_ATTRIBUTE, name->text, "]\n");
    if (group)
        write_quoted(text, "    " GROUP_ATTRIBUTE "[", group->text, "]\n");
    g_string_append(text, "    EditLight ");
    pail_rib_write_handle(text, light);
    g_string_append(text, "\n  AttributeEnd\n");
}

/* `shader` names it, and its request is written already. */
static void write_shader(GString *text, const GArray *properties, const PailProperty *shader)
{
    pail_rib_write_string(text, shader->text);
    PAIL_FOR_EACH_PROPERTY (argument, properties) {
        PailParameter parameter = pail_property_as_parameter(argument);
        if (argument->kind == pail_request_argument_kind(shader->name) &&
            argument->subject == shader->subject)
            pail_text_write_parameter(text, &parameter);
    }
    g_string_append_c(text, '\n');
}

static void write_surface(GString *text, const GArray *properties, const char *object)
{
    write_quoted(text, "  " NAME_ATTRIBUTE, object, "]\n");
    PAIL_FOR_EACH_PROPERTY (property, properties) {
        if (property->kind != PAIL_PROPERTY_SURFACE || property->subject != object)
            continue;
        g_string_append_printf(text, "    %s ", property->name);
        if (property->text)
            write_shader(text, properties, property);
        else
            write_numbers(text, "", property, "\n");
    }
}

/* A block's body, with `write` called once for each subject of that kind. */
static GString *write_subjects(const GArray *properties, PailPropertyKind kind,
                               void (*write)(GString *text, const GArray *properties, const char *subject))
{
    GString *text = g_string_new(NULL);
    PAIL_FOR_EACH_PROPERTY (property, properties)
        if (property == pail_properties_find(properties, kind, property->subject, NULL))
            write(text, properties, property->subject);
    return text;
}

static GString *write_objects(const GArray *properties)
{
    GString *text = g_string_new(NULL);
    PAIL_FOR_EACH_PROPERTY (property, properties) {
        const char *flag = property->floats[0] != 0 ? " 1\n" : " 0\n";
        if (property->kind == PAIL_PROPERTY_LINK) {
            g_string_append(text, "  LinkLight ");
            pail_rib_write_handle(text, property->name);
            write_quoted(text, " ", property->subject, flag);
        } else if (property->kind == PAIL_PROPERTY_OBJECT && g_str_equal(property->name, "hidden")) {
            write_quoted(text, "  HideObject ", property->subject, flag);
        } else if (property->kind == PAIL_PROPERTY_OBJECT) {
            g_string_append(text, "  TransformBegin\n");
            pail_text_write_matrix(text, "    ", property->floats);
            write_quoted(text, "    MoveObject ", property->subject, "\n  TransformEnd\n");
        }
    }
    return text;
}

static GString *write_options(const GArray *properties)
{
    GString *text = g_string_new(NULL);
    const PailProperty *samples = pail_properties_find(properties, PAIL_PROPERTY_SHOT, "", "samples");
    PAIL_FOR_EACH_PROPERTY (property, properties) {
        bool is_on = property->floats[0] != 0;
        if (property->kind == PAIL_PROPERTY_ATMOSPHERE)
            write_shader(g_string_append(text, "  Atmosphere "), properties, property);
        if (property->kind != PAIL_PROPERTY_SHOT || property == samples)
            continue;
        if (g_strv_contains(plain_requests, property->name)) {
            g_string_append_printf(text, "  %s", property->name);
            write_numbers(text, property->count > 0 ? " " : "", property, "\n");
        } else if (g_str_equal(property->name, "denoise")) {
            g_string_append_printf(text, "  Option \"render\" \"int denoise\" [%d]\n", is_on);
        } else if (g_str_equal(property->name, "bounce")) {
            write_quoted(text, "  Integrator ", is_on ? "path" : "direct", samples ? "" : "\n");
            if (samples)
                write_numbers(text, " \"int samples\" [", samples, "]\n");
        } else if (is_on) {
            write_numbers(text, "  Projection \"perspective\" \"fov\" [", property, "]\n");
        } else {
            g_string_append(text, "  Projection \"orthographic\"\n");
        }
    }
    return text;
}

/* Takes `body`. */
static void write_block(GString *text, const char *heading, GString *body)
{
    if (body->len > 0)
        g_string_append_printf(text, PAIL_BLOCK_START "%s\n%sEditEnd\n", heading, body->str);
    g_string_free(body, TRUE);
}

void pail_properties_write_blocks(const GArray *properties, GString *text)
{
    write_block(text, "\"light\"  " LABELS_MARK,
                write_subjects(properties, PAIL_PROPERTY_LABEL, write_labels));
    write_block(text, "\"surface\"", write_subjects(properties, PAIL_PROPERTY_SURFACE, write_surface));
    write_block(text, "\"object\"", write_objects(properties));
    write_block(text, "\"options\"", write_options(properties));
}

/* ---- Reading. Each function takes one request, and is false if it is none of the writer's. */

typedef struct {
    GArray *properties;
    PailTokens *tokens;
    const char *name, *group; /* as the attributes give them; or NULL */
    float matrix[16];
} Reader;

static void put_numbers(Reader *reader, PailPropertyKind kind, const char *subject, const char *name)
{
    PailProperty property = {kind, subject, .name = name};
    property.count = pail_text_read_numbers(reader->tokens, property.floats);
    pail_properties_put(reader->properties, property);
}

/* Of a parameter whose name is known. */
static void put_bracketed(Reader *reader, const char *name)
{
    reader->tokens->next += 2;
    put_numbers(reader, PAIL_PROPERTY_SHOT, "", name);
    reader->tokens->next++;
}

static bool read_attribute(Reader *reader)
{
    bool is_name = g_str_equal(pail_text_read_value(reader->tokens), "identifier");
    reader->tokens->next += 2;
    *(is_name ? &reader->name : &reader->group) = pail_text_read_value(reader->tokens);
    return pail_text_accept(reader->tokens, "]");
}

static bool read_label(Reader *reader, const char *request)
{
    if (!g_str_equal(request, "EditLight"))
        return g_str_equal(request, "AttributeBegin") || g_str_equal(request, "AttributeEnd");
    const char *light = pail_text_read_value(reader->tokens);
    if (reader->name)
        pail_properties_put(reader->properties,
                            (PailProperty){PAIL_PROPERTY_LABEL, light, "name", .text = reader->name});
    if (reader->group)
        pail_properties_put(reader->properties,
                            (PailProperty){PAIL_PROPERTY_LABEL, light, "group", .text = reader->group});
    reader->name = reader->group = NULL;
    return true;
}

static void read_shader(Reader *reader, PailPropertyKind kind, const char *subject, const char *request)
{
    pail_properties_put(reader->properties,
                        (PailProperty){kind, subject, request, .text = pail_text_read_value(reader->tokens)});
    while (*pail_text_peek(reader->tokens) == '"') {
        PailParameter parameter;
        g_autoptr(GArray) values G_GNUC_UNUSED = pail_text_read_parameter(reader->tokens, &parameter);
        PailProperty argument = {pail_request_argument_kind(request), subject, .name = parameter.name};
        if (pail_property_take_value(&argument, &parameter))
            pail_properties_put(reader->properties, argument);
    }
}

static bool read_surface(Reader *reader, const char *request)
{
    if (!reader->name)
        return false;
    if (g_str_equal(request, "Color") || g_str_equal(request, "Opacity")) {
        PailProperty color = {PAIL_PROPERTY_SURFACE, reader->name, request, PAIL_TYPE_COLOR, .count = 3};
        pail_text_read_numbers(reader->tokens, color.floats);
        pail_properties_put(reader->properties, color);
        return true;
    }
    read_shader(reader, PAIL_PROPERTY_SURFACE, reader->name, request);
    return g_str_equal(request, "Surface") || g_str_equal(request, "Interior");
}

static bool read_object(Reader *reader, const char *request)
{
    if (g_str_equal(request, "ConcatTransform")) {
        pail_text_read_matrix(reader->tokens, reader->matrix);
    } else if (g_str_equal(request, "MoveObject")) {
        PailProperty placement = {PAIL_PROPERTY_OBJECT, pail_text_read_value(reader->tokens), "placement",
                                  PAIL_TYPE_MATRIX, .count = 16};
        memcpy(placement.floats, reader->matrix, sizeof placement.floats);
        pail_properties_put(reader->properties, placement);
    } else if (g_str_equal(request, "HideObject")) {
        put_numbers(reader, PAIL_PROPERTY_OBJECT, pail_text_read_value(reader->tokens), "hidden");
    } else if (g_str_equal(request, "LinkLight")) {
        const char *light = pail_text_read_value(reader->tokens);
        put_numbers(reader, PAIL_PROPERTY_LINK, pail_text_read_value(reader->tokens), light);
    } else {
        return g_str_has_prefix(request, "Transform");
    }
    return true;
}

static void put_flag(Reader *reader, const char *name, bool is_on)
{
    pail_properties_put(reader->properties,
                        (PailProperty){PAIL_PROPERTY_SHOT, "", name, .count = 1, .floats = {is_on}});
}

static bool read_option(Reader *reader, const char *request)
{
    if (g_str_equal(request, "Atmosphere")) {
        read_shader(reader, PAIL_PROPERTY_ATMOSPHERE, "", request);
        return true;
    }
    if (g_strv_contains(plain_requests, request)) {
        put_numbers(reader, PAIL_PROPERTY_SHOT, "", request);
        return true;
    }
    const char *kind = pail_text_read_value(reader->tokens);
    bool has_parameter = *pail_text_peek(reader->tokens) == '"';
    if (g_str_equal(request, "Integrator"))
        put_flag(reader, "bounce", g_str_equal(kind, "path"));
    else if (g_str_equal(request, "Projection"))
        put_flag(reader, "fov", false);
    if (has_parameter)
        put_bracketed(reader, g_str_equal(kind, "render")        ? "denoise"
                              : g_str_equal(kind, "perspective") ? "fov"
                                                                 : "samples");
    return true;
}

bool pail_properties_read_block(GArray *properties, const char *kind, PailTokens *tokens)
{
    if (g_str_equal(kind, "light") && !pail_text_accept(tokens, LABELS_MARK))
        return true;
    bool (*read)(Reader *, const char *) = g_str_equal(kind, "light")     ? read_label
                                           : g_str_equal(kind, "surface") ? read_surface
                                           : g_str_equal(kind, "object")  ? read_object
                                                                          : read_option;
    Reader reader = {properties, .tokens = tokens};
    while (!pail_text_accept(tokens, "EditEnd")) {
        const char *request = pail_text_read_value(tokens);
        if (!*request ||
            !(g_str_equal(request, "Attribute") ? read_attribute(&reader) : read(&reader, request)))
            return false;
    }
    return true;
}

void pail_properties_read_groups(GArray *properties, const char *text)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^[ \t]*" GROUP_ATTRIBUTE "\\[(" PAIL_STRING_PATTERN ")\\](?:\\s|#.*)*+"
                    "EditLight (" PAIL_STRING_PATTERN "|[0-9]+)",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *group = g_match_info_fetch(match, 1), *light = g_match_info_fetch(match, 2);
        pail_properties_put(properties, (PailProperty){PAIL_PROPERTY_LABEL, pail_text_token_value(light),
                                                       "group", .text = pail_text_token_value(group)});
    }
}

/* ---- Snapshots. A rig's own strings have no line breaks, so each of its lines stays a comment. */

void pail_properties_write_snapshots(const GArray *properties, GString *text)
{
    PAIL_FOR_EACH_PROPERTY (snapshot, properties) {
        if (snapshot->kind != PAIL_PROPERTY_SNAPSHOT)
            continue;
        write_quoted(text, SNAPSHOT_START, snapshot->subject, "\n");
        g_auto(GStrv) lines = g_strsplit(snapshot->text, "\n", -1);
        for (char **line = lines; line[0] && line[1]; line++)
            g_string_append_printf(text, "#|%s\n", *line);
    }
}

void pail_properties_read_snapshots(GArray *properties, const char *text)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^# Snapshot (" PAIL_STRING_PATTERN ")\\r?\\n", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autoptr(GString) rig = g_string_new(NULL);
        int end;
        g_match_info_fetch_pos(match, 0, NULL, &end);
        for (const char *line = text + end; g_str_has_prefix(line, "#|") && strchr(line, '\n');
             line = strchr(line, '\n') + 1)
            g_string_append_c(g_string_append_len(rig, line + 2, (gssize)strcspn(line + 2, "\r\n")), '\n');
        pail_properties_put(properties, (PailProperty){PAIL_PROPERTY_SNAPSHOT, pail_text_token_value(name),
                                                       "rig", .text = rig->str});
    }
}

size_t pail_properties_read_last_snapshots(GArray *properties, const char *text)
{
    const char *last_block = g_strrstr(text, PAIL_BLOCK_START);
    for (const char *start = last_block ? last_block : text; (start = strstr(start, SNAPSHOT_START));
         start++) {
        g_autoptr(GString) again = g_string_new(NULL);
        pail_properties_read_snapshots(properties, start);
        pail_properties_write_snapshots(properties, again);
        if (g_str_equal(again->str, start))
            return start - text;
        g_array_set_size(properties, 0);
    }
    return strlen(text);
}
