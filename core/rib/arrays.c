/* The fast way through arrays of plain ASCII numbers, which are most of a large scene. */
#include "rib/lexer.h"

#include "base/pool.h"
#include "rib/number.h"

/* An array is shared among threads once it has had so many plain numbers, in parts of at least so many bytes.
 */
enum { LONG_ARRAY = 4096, SHORTEST_PART = 64 << 10, MAX_PARTS = 16 };

/* A scan, which moves `text` and `next` on. */
typedef struct {
    const uint8_t *text;
    float *next;
    const float *full;
    int lines;
} Scan;

/* Takes numbers that each end with one space, as in nearly every large array. With the spaces found first,
 * a number need not wait for the one before it, and the processor works on several at once. */
static const uint8_t *take_spaced_numbers(const uint8_t *text, float **place, const float *full)
{
    enum { MOST_IN_A_RUN = 32 };
    float *next = *place;
    size_t start = 0;
    for (uint64_t spaces = 0; full - next >= MOST_IN_A_RUN && (spaces = pail_scan_spaces(text));) {
        for (; spaces; spaces &= spaces - 1) {
            double value = 0;
            size_t end = __builtin_ctzll(spaces);
            if (G_UNLIKELY(pail_scan_number(text + start, &value) != text + end))
                break;
            *next++ = (float)value;
            start = end + 1;
        }
        text += start;
        start = 0;
        if (spaces)
            break;
    }
    *place = next;
    return text;
}

static void take_plain_numbers(Scan *scan)
{
    const uint8_t *text = scan->text;
    float *next = scan->next;
    const float *full = scan->full;
    int lines = 0;
    while (next < full) {
        while (G_UNLIKELY(*text <= ' ')) {
            if (*text == '\n')
                lines++;
            else if (*text != ' ' && *text != '\t' && !(text[0] == '\r' && text[1] == '\n'))
                break;
            text++;
        }
        /* The window's padding is no blank, so a number that the window cuts is left for later. */
        double value;
        const uint8_t *after = pail_scan_number(text, &value);
        if (!after || (*after != ' ' && *after != ']' && !pail_rib_is_blank(*after)))
            break;
        *next++ = (float)value;
        text = *after == ' ' ? take_spaced_numbers(after + 1, &next, full) : after;
    }
    *scan = (Scan){text, next, full, lines};
}

static void accept_scan(PailLexer *lexer, const Scan *scan, const float *numbers)
{
    float *place = lexer->numbers + lexer->number_count;
    if (numbers != place)
        memmove(place, numbers, (scan->next - numbers) * sizeof(float));
    lexer->number_count += (int)(scan->next - numbers);
    lexer->input.cursor = scan->text;
    lexer->where.line = MIN(lexer->where.line + scan->lines, G_MAXINT / 2);
    lexer->token_line = lexer->where.line;
}

static void take_part(void *parts, int part, G_GNUC_UNUSED int thread)
{
    take_plain_numbers((Scan *)parts + part);
}

/* Cuts `length` bytes at spaces, and puts a bracket in the place of each, where its part will stop. A number
 * takes two bytes or more, which tells each part where there is room for its numbers. */
static int cut_parts(PailLexer *lexer, size_t length, int count, Scan *parts, uint8_t **cuts)
{
    uint8_t *start = lexer->input.window + (lexer->input.cursor - lexer->input.window);
    float *room = lexer->numbers + lexer->number_count;
    size_t offset = 0;
    for (int part = 0;; part++) {
        parts[part] = (Scan){start + offset, room + offset / 2, lexer->numbers + lexer->number_capacity, 0};
        size_t middle = MAX(offset, length / count * (part + 1));
        cuts[part] = part + 1 < count ? memchr(start + middle, ' ', length - middle) : NULL;
        if (!cuts[part])
            return part + 1;
        *cuts[part] = ']';
        offset = cuts[part] + 1 - start;
    }
}

static void share_numbers(PailLexer *lexer)
{
    const PailRibInput *input = &lexer->input;
    const uint8_t *bracket = memchr(input->cursor, ']', input->end - input->cursor);
    size_t length = (bracket ? bracket : input->end) - input->cursor;
    int count = MIN(MAX_PARTS, (int)(length / SHORTEST_PART));
    int most = (int)length / 2 + 1;
    if (count < 2 || most > PAIL_RIB_MAX_NUMBERS - lexer->number_count || !pail_lexer_reserve(lexer, most))
        return;

    Scan parts[MAX_PARTS], starts[MAX_PARTS];
    uint8_t *cuts[MAX_PARTS];
    count = cut_parts(lexer, length, count, parts, cuts);
    memcpy(starts, parts, count * sizeof *parts);
    if (lexer->before_long_array)
        lexer->before_long_array(lexer->listener.user);
    pail_pool_run(lexer->listener.threads, count, take_part, parts);
    for (int part = 0; part < count; part++) {
        if (!lexer->has_odd_arrays)
            accept_scan(lexer, &parts[part], starts[part].next);
        if (cuts[part]) {
            lexer->has_odd_arrays |= parts[part].text != cuts[part];
            *cuts[part] = ' ';
        }
    }
}

/* True if it stopped only because it had `most`. */
static bool take_at_most(PailLexer *lexer, int most)
{
    float *first = lexer->numbers + lexer->number_count;
    Scan scan = {lexer->input.cursor, first, first + MIN(most, lexer->number_capacity - lexer->number_count),
                 0};
    take_plain_numbers(&scan);
    accept_scan(lexer, &scan, first);
    return scan.next - first == most;
}

void pail_lexer_take_numbers(PailLexer *lexer)
{
    if (!take_at_most(lexer, LONG_ARRAY))
        return;
    if (lexer->listener.threads > 1 && !lexer->has_odd_arrays)
        share_numbers(lexer);
    take_at_most(lexer, G_MAXINT);
}
