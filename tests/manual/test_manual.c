/* The manual keeps up with the product: its index, its links, and each program's options. */
#include "harness.h"

static char *project_path(const char *name)
{
    return g_test_build_filename(G_TEST_DIST, "..", name, NULL);
}

static char *read_text(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_assert_nonnull(file);
    return g_strndup(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
}

/* The first group of each match, with ^ at the start of any line. */
static GStrv find_all(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        g_strv_builder_add(found, group);
    }
    return g_strv_builder_end(found);
}

/* The files of a folder that end in `suffix`, named from the top of the project. */
static GStrv list_files(const char *folder, const char *suffix)
{
    g_autofree char *path = project_path(folder);
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *file = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, suffix))
            g_strv_builder_add(files, file);
    }
    GStrv list = g_strv_builder_end(files);
    g_assert_nonnull(list[0]);
    return list;
}

static void test_index(void)
{
    g_autofree char *path = project_path("README.md");
    g_autofree char *readme = read_text(path);
    const char *index = strstr(readme, "\n## Manual\n");
    g_assert_nonnull(index);
    g_auto(GStrv) pages = list_files("docs", ".md");
    for (char **page = pages; *page; page++)
        if (!strstr(index, *page))
            g_test_fail_printf("the README's index lacks %s", *page);
}

/* A heading's anchor is its words in lower case, joined by hyphens. */
static bool has_anchor(const char *path, const char *anchor)
{
    g_autofree char *text = read_text(path);
    g_auto(GStrv) headings = find_all("^#+ (.*)", text);
    for (char **heading = headings; *heading; heading++) {
        g_autoptr(GString) name = g_string_new(NULL);
        for (const char *c = *heading; *c; c++)
            if (g_ascii_isalnum(*c) || strchr(" -_", *c))
                g_string_append_c(name, *c == ' ' ? '-' : g_ascii_tolower(*c));
        if (g_str_equal(name->str, anchor))
            return true;
    }
    return false;
}

static void test_links(gconstpointer page)
{
    g_autofree char *path = project_path(page);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = read_text(path);
    g_auto(GStrv) links = find_all("\\]\\(([^):]+)\\)", text);
    for (char **link = links; *link; link++) {
        g_auto(GStrv) parts = g_strsplit(*link, "#", 2);
        g_autofree char *target = *parts[0] ? g_build_filename(folder, parts[0], NULL) : g_strdup(path);
        if (!g_file_test(target, G_FILE_TEST_EXISTS) || (parts[1] && !has_anchor(target, parts[1])))
            g_test_fail_printf("%s leads nowhere", *link);
    }
}

static void test_man_page(gconstpointer program)
{
    g_autofree char *name = g_path_get_basename(program);
    g_autofree char *page = g_strdup_printf("docs/man/%s.1", name);
    g_autofree char *path = project_path(page);
    g_autofree char *source = read_text(path);
    g_autoptr(GString) plain = g_string_new(source);
    g_string_replace(plain, "\\-", "-", 0);
    g_auto(GStrv) documented = find_all("(--[a-z][a-z-]*)", plain->str);

    g_autoptr(PailOutcome) help = pail_run(NULL, program, "--help");
    g_auto(GStrv) options = find_all("^ +(?:-., )?(--(?!help)[a-z][a-z-]*)", help->output);
    g_assert_nonnull(options[0]);
    for (char **option = options; *option; option++)
        if (!g_strv_contains((const char *const *)documented, *option))
            g_test_fail_printf("%s lacks %s", page, *option);
}

static void add_case(const char *kind, const char *name, const char *file, GTestDataFunc test)
{
    g_autofree char *path = g_build_path("/", "/manual", kind, name, NULL);
    g_test_add_data_func_full(path, g_strdup(file), test, g_free);
}

/* The arguments are the programs that are built. */
int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/manual/index", test_index);
    const char *const folders[] = {".", "docs", "scenes/everyday", "scenes/speed"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_auto(GStrv) pages = list_files(folders[i], ".md");
        for (char **page = pages; *page; page++)
            add_case("links", *page, *page, test_links);
    }
    for (int i = 1; i < argc; i++) {
        g_autofree char *name = g_path_get_basename(argv[i]);
        add_case("man", name, argv[i], test_man_page);
    }
    return g_test_run();
}
