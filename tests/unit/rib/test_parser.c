/* Bytes to requests, in every encoding. */
#include "rib/parser.h"

#include <glib-unix.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static void append_message(void *transcript, const PailDiagnostic *diagnostic)
{
    g_string_append_printf(transcript, "%d! %s\n", diagnostic->line, diagnostic->message);
}

static void append_request(GString *transcript, const PailRequest *request)
{
    g_string_append_printf(transcript, "%d %s", request->where.line, request->name);
    for (int i = 0; i < request->argument_count; i++) {
        const PailArgument *argument = &request->arguments[i];
        g_string_append(transcript, argument->is_array ? " [" : "");
        for (int j = 0; j < argument->count; j++) {
            if (argument->is_text)
                g_string_append_printf(transcript, " '%s'", argument->strings[j]);
            else
                g_string_append_printf(transcript, " %.9g", argument->numbers[j]);
        }
        g_string_append(transcript, argument->is_array ? " ]" : "");
    }
    g_string_append_c(transcript, '\n');
}

/* A line for each request and each message. */
static char *transcribe(const char *bytes, size_t length)
{
    GString *transcript = g_string_new(NULL);
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(append_message, transcript);
    g_autoptr(PailRibParser) parser =
        pail_rib_parser_new((PailRibSource){-1, bytes, length}, "test.rib",
                            &(PailRibListener){.diagnostics = diagnostics, .threads = 5});
    for (const PailRequest *request; (request = pail_rib_parser_next(parser));)
        append_request(transcript, request);
    return g_string_free(transcript, FALSE);
}

#define assert_reads(literal, expected)                                                                      \
    do {                                                                                                     \
        g_autofree char *transcript = transcribe(literal, sizeof(literal) - 1);                              \
        g_assert_cmpstr(transcript, ==, expected);                                                           \
    } while (false)

static void test_layout(void)
{
    assert_reads("A 1 [2 3]\"x\"[\"y\"\"z\"][]B#c\n[4#]\n5]",
                 "1 A 1 [ 2 3 ] 'x' [ 'y' 'z' ] [ ]\n1 B [ 4 5 ]\n");
    assert_reads("A\r\nB #c\rC\n\nD [1\r\n2\r3] E", "1 A\n2 B\n3 C\n5 D [ 1 2 3 ]\n7 E\n");
    assert_reads("\357\273\277A 5.5Be-2 1Else\032", "1 A 5.5\n1 Be -2 1\n1 Else\n");
    assert_reads("\302\240 A\302\2401\302\240[2\302\2403]", "1 A 1 [ 2 3 ]\n");
}

typedef struct {
    GString *transcript;
    int requests_wanted;
} Taker;

static bool take_request(void *user, const PailRequest *request)
{
    Taker *taker = user;
    g_assert_false(request->lasting);
    append_request(taker->transcript, request);
    return --taker->requests_wanted > 0;
}

static void append_spelling(void *transcript, G_GNUC_UNUSED const char *text, const char *spelling)
{
    g_string_append_printf(transcript, "spelled %s\n", spelling);
}

static char *transcribe_file(int fd, int threads, int requests_wanted)
{
    Taker taker = {g_string_new(NULL), requests_wanted};
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(append_message, taker.transcript);
    g_assert_cmpint(lseek(fd, 0, SEEK_SET), ==, 0);
    PailRibListener listener = {diagnostics, NULL, append_spelling, taker.transcript, .threads = threads};
    g_autoptr(PailRibParser) parser = pail_rib_parser_new((PailRibSource){.fd = fd}, "test.rib", &listener);
    pail_rib_parser_run(parser, take_request, &taker);
    return g_string_free(taker.transcript, FALSE);
}

/* A file that is parsed ahead gives its requests and messages in order, and none past the last one wanted. */
static void test_reading_ahead(void)
{
    static const char *const rare[] = {"B ]\n", "C \"a\\tb\" [\"c\" \"d\"]\n", "WorldEnd\n", "D [1 \"e\"]\n"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 30000; i++) {
        g_string_append_printf(text, "A %d [1 2] \"s%d\"\n", i, i);
        if (i % 9000 == 0 || g_test_rand_int_range(0, 1500) == 0)
            g_string_append(text, rare[i / 9000]);
        for (int j = 0; i == 10000 && j <= 80000; j++)
            g_string_append_printf(text, j == 0 ? "E [%d" : j < 80000 ? " %d" : " %d]\n", j);
    }
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp(NULL, &path, NULL);
    g_assert_cmpint(write(fd, text->str, text->len), ==, text->len);
    g_unlink(path);
    for (int wanted = 1; wanted < 100000; wanted *= 8) {
        g_autofree char *alone = transcribe_file(fd, 1, wanted), *ahead = transcribe_file(fd, 3, wanted);
        g_assert_true(g_str_has_prefix(alone, "1 A 0 [ 1 2 ] 's0'\n"));
        g_assert_true(g_str_equal(alone, ahead));
    }
    close(fd);
}

/* Threads share a long array, whatever lies between its numbers and wherever something odd comes. */
static void test_long_arrays(void)
{
    static const char *const gaps[] = {" ", " ", "  ", "\n", " \r\n", "\t"};
    enum { COUNT = 400000 };
    for (int odd = COUNT; odd > COUNT / 10; odd /= 3) {
        g_autoptr(GString) text = g_string_new("A [");
        g_autoptr(GString) expected = g_string_new("1 A [");
        int line = 1;
        for (int i = 0; i < COUNT; i++) {
            const char *gap = i == odd ? " # 7\n+" : gaps[g_test_rand_int_range(0, G_N_ELEMENTS(gaps))];
            int number = g_test_rand_int_range(0, i < COUNT / 2 ? 10 : 1000);
            g_string_append_printf(text, "%s%d", gap, number);
            g_string_append_printf(expected, " %d", number);
            line += strchr(gap, '\n') != NULL;
        }
        g_string_append(text, "] B 1");
        g_string_append_printf(expected, " ]\n%d B 1\n", line);
        g_autofree char *transcript = transcribe(text->str, text->len);
        g_assert_true(g_str_equal(transcript, expected->str));
    }
}

static void test_strings(void)
{
    assert_reads("A \"\\141\\t\\\"#[\\\\\\18\" \"a\\\r\nb\" B", "1 A 'a\t\"#[\\\0018' 'ab'\n2 B\n");
}

static void test_faults(void)
{
    assert_reads("A [1 2\nB 3", "1! A: the array that starts here has no closing bracket\n2 B 3\n");
    assert_reads("A [1 nan 2] B [-1.#IND] C",
                 "1! \"nan\" is not a finite number\n1! \"-1.#IND\" is not a finite number\n1 C\n");
    assert_reads("A [1 \"x\"] B", "1! A: an array mixes numbers and strings\n1 B\n");
    assert_reads("A 0,5",
                 "1! \"0,5\" is not a finite number; RIB has no commas, and its decimal mark is a point\n");
    assert_reads("A\n\"open\nB", "2! the string that starts here has no closing quote\n");
    assert_reads("A \"open\nB \"name\" 1",
                 "1! the string that starts here seems to lack its closing quote\n");
    assert_reads("AttributeEnd ]\nsphere 1",
                 "1! AttributeEnd: a closing bracket has no opening one\n1 AttributeEnd\n2 sphere 1\n");
    assert_reads("A “x”\nB", "1! a typographic quote, dash or space stands here; type a plain one\n2 B\n");
    assert_reads("\377\376A\0", "1! the file is UTF-16 text; save it as UTF-8\n");
    assert_reads("A \313\177\377\377\377", "1! an array passes the limit of 268435456 numbers\n");
}

static void test_binary(void)
{
    assert_reads("\314\007\221A\246\007\200\377\203\377\377\377\354\205\001\200\244\077\100\0\0"
                 "\245\100\011\0\0\0\0\0\0\310\002\077\200\0\0\300\0\0\0\316\001\002\240\002hi\320\001\002",
                 "1 A 255 -20 1.5 0.75 3.125 [ 1 -2 ] 'hi'\n");
}

/* Enough of them that the window cuts numbers at every place. */
static void test_numbers_match_strtod(void)
{
    static const char *const formats[] = {"%.0f",  "%.3f",  "%+.6f", "%.5g",  "%.9g",
                                          "%.15g", "%.17g", "%e",    "%.30f", "%E"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) rib = g_string_new("A [");
    g_autoptr(GArray) expected = g_array_new(FALSE, FALSE, sizeof(float));
    for (int i = 0; i < 200000; i++) {
        char digits[80];
        double value = g_rand_double_range(random, -1, 1) * (1 << g_rand_int_range(random, 0, 30));
        g_ascii_formatd(digits, sizeof digits, formats[i % G_N_ELEMENTS(formats)],
                        i % 7 ? value : value * 1e-24);
        g_array_append_vals(expected, &(float){(float)g_ascii_strtod(digits, NULL)}, 1);
        g_string_append_printf(rib, "%s%s", digits, i % 11 ? " " : "\r\n\t");
    }
    g_string_append(rib, "]");
    g_autoptr(PailRibParser) parser =
        pail_rib_parser_new((PailRibSource){-1, rib->str, rib->len}, "test.rib", &(PailRibListener){0});
    const PailArgument *array = pail_rib_parser_next(parser)->arguments;
    g_assert_cmpmem(array->numbers, sizeof(float) * array->count, expected->data,
                    sizeof(float) * expected->len);
}

static GBytes *gzip(const char *text, size_t length, int repeats)
{
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GZlibCompressor) compressor = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 6);
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(compressor));
    g_assert_true(g_output_stream_write_all(stream, text, length, NULL, NULL, NULL));
    g_assert_true(g_output_stream_close(stream, NULL, NULL));
    GByteArray *members = g_byte_array_new();
    for (int i = 0; i < repeats; i++)
        g_byte_array_append(members, g_memory_output_stream_get_data(G_MEMORY_OUTPUT_STREAM(memory)),
                            g_memory_output_stream_get_data_size(G_MEMORY_OUTPUT_STREAM(memory)));
    return g_byte_array_free_to_bytes(members);
}

static void test_gzip(void)
{
    g_autoptr(GBytes) two = gzip("A 1\n", 4, 2);
    g_autofree char *whole = transcribe(g_bytes_get_data(two, NULL), g_bytes_get_size(two));
    g_assert_cmpstr(whole, ==, "1 A 1\n2 A 1\n");
    g_autofree char *cut = transcribe(g_bytes_get_data(two, NULL), g_bytes_get_size(two) - 3);
    g_assert_nonnull(strstr(cut, "cut short"));

    g_autofree char *blanks = g_strnfill(1 << 20, ' ');
    g_autoptr(GBytes) bomb = gzip(blanks, 1 << 20, 1000);
    g_autofree char *refusal = transcribe(g_bytes_get_data(bomb, NULL), g_bytes_get_size(bomb));
    g_assert_nonnull(strstr(refusal, "expands past the limit"));
}

static void test_pipe_gives_world_end_at_once(void)
{
    static const char rib[] = "WorldBegin\nWorldEnd\n";
    int ends[2];
    atomic_bool cancelled = false;
    g_assert_true(g_unix_open_pipe(ends, FD_CLOEXEC, NULL));
    g_assert_cmpint(write(ends[1], rib, strlen(rib)), ==, strlen(rib));
    g_autoptr(PailRibParser) parser = pail_rib_parser_new((PailRibSource){.fd = ends[0]}, "pipe",
                                                          &(PailRibListener){.cancelled = &cancelled});
    g_assert_cmpstr(pail_rib_parser_next(parser)->name, ==, "WorldBegin");
    g_assert_cmpstr(pail_rib_parser_next(parser)->name, ==, "WorldEnd");
    cancelled = true;
    g_assert_null(pail_rib_parser_next(parser));
    close(ends[0]);
    close(ends[1]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/rib/layout", test_layout);
    g_test_add_func("/rib/strings", test_strings);
    g_test_add_func("/rib/long-arrays", test_long_arrays);
    g_test_add_func("/rib/reading-ahead", test_reading_ahead);
    g_test_add_func("/rib/faults", test_faults);
    g_test_add_func("/rib/binary", test_binary);
    g_test_add_func("/rib/numbers-match-strtod", test_numbers_match_strtod);
    g_test_add_func("/rib/gzip", test_gzip);
    g_test_add_func("/rib/pipe-gives-world-end-at-once", test_pipe_gives_world_end_at_once);
    return g_test_run();
}
