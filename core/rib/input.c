/* Fills the window, through zlib where the input starts with gzip's mark. */
#include "rib/input.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    WINDOW_SIZE = 1 << 20, /* enough of a long array for several threads */
    CANCEL_CHECK_MILLISECONDS = 50,
    /* Real RIB packs to a tenth or so. Any small file may do better, but a large one may not. */
    FREE_INFLATION = 128 << 20,
    MAX_INFLATION_RATIO = 250,
};

void pail_rib_input_init(PailRibInput *input, PailRibSource source, const atomic_bool *cancelled)
{
    *input = (PailRibInput){.source = source, .cancelled = cancelled};
    input->cursor = input->end = input->window = g_malloc(WINDOW_SIZE + PAIL_INPUT_PADDING);
    memset(input->window, 0, PAIL_INPUT_PADDING);
}

void pail_rib_input_clear(PailRibInput *input)
{
    g_clear_error(&input->error);
    g_clear_object(&input->inflater);
    g_free(input->window);
    g_free(input->packed);
}

static size_t read_descriptor(PailRibInput *input, uint8_t *bytes, size_t room)
{
    struct pollfd readable = {input->source.fd, POLLIN, 0};
    while (!input->cancelled || !atomic_load(input->cancelled)) {
        if (poll(&readable, 1, CANCEL_CHECK_MILLISECONDS) <= 0)
            continue;
        ssize_t count = read(input->source.fd, bytes, room);
        if (count >= 0)
            return count;
        if (errno != EINTR && errno != EAGAIN) {
            g_set_error_literal(&input->error, G_IO_ERROR, G_IO_ERROR_FAILED, g_strerror(errno));
            break;
        }
    }
    return 0;
}

static size_t read_source(PailRibInput *input, uint8_t *bytes, size_t room)
{
    PailRibSource *source = &input->source;
    if (source->fd >= 0)
        return read_descriptor(input, bytes, room);
    size_t count = MIN(room, source->length);
    if (count > 0) {
        memcpy(bytes, source->text, count);
        source->text += count;
        source->length -= count;
    }
    return count;
}

/* One step of zlib. False when it needs more input or has failed. */
static bool inflate_step(PailRibInput *input, uint8_t *bytes, size_t room, size_t *written)
{
    size_t used = 0;
    GConverterResult result = g_converter_convert(input->inflater, input->packed + input->packed_start,
                                                  input->packed_end - input->packed_start, bytes, room,
                                                  G_CONVERTER_NO_FLAGS, &used, written, &input->error);
    if (result == G_CONVERTER_ERROR) {
        if (g_error_matches(input->error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
            g_clear_error(&input->error);
        return false;
    }
    input->packed_start += used;
    input->packed_total += used;
    input->inflated_total += *written;
    /* Files joined with cat hold several members. */
    input->between_members = result == G_CONVERTER_FINISHED;
    if (input->between_members)
        g_converter_reset(input->inflater);
    return true;
}

static size_t read_inflated(PailRibInput *input, uint8_t *bytes, size_t room)
{
    size_t written = 0;
    while (written == 0 && !input->error) {
        if (inflate_step(input, bytes, room, &written) || input->error)
            continue;
        input->packed_start = 0;
        input->packed_end = read_source(input, input->packed, WINDOW_SIZE);
        if (input->packed_end > 0)
            continue;
        if (!input->between_members && !input->error)
            g_set_error_literal(&input->error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                                "the gzip data is cut short");
        return 0;
    }
    if (!input->error && input->inflated_total > FREE_INFLATION &&
        input->inflated_total > input->packed_total * MAX_INFLATION_RATIO)
        g_set_error(&input->error, G_IO_ERROR, G_IO_ERROR_FAILED,
                    "the gzip data expands past the limit of %d times its size", MAX_INFLATION_RATIO);
    return input->error ? 0 : written;
}

/* By its mark, or by the zeros beside its first two letters. Binary RIB starts with neither. */
static bool is_utf16(const uint8_t *start, size_t count)
{
    if (count >= 2 && start[0] >= 0xfe && start[1] == (start[0] ^ 1))
        return true;
    return count >= 4 && start[0] < 0x80 &&
           ((start[0] && !start[1] && start[2] && !start[3]) ||
            (!start[0] && start[1] && !start[2] && start[3]));
}

static size_t read_start(PailRibInput *input)
{
    static const uint8_t gzip_mark[] = {0x1f, 0x8b};
    input->started = true;
    size_t count = read_source(input, input->window, WINDOW_SIZE);
    if (count == 1 && input->window[0] == gzip_mark[0])
        count += read_source(input, input->window + 1, WINDOW_SIZE - 1);
    if (count < sizeof gzip_mark || memcmp(input->window, gzip_mark, sizeof gzip_mark) != 0)
        return count;
    input->inflater = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
    input->packed = memcpy(g_malloc(WINDOW_SIZE), input->window, count);
    input->packed_end = count;
    return read_inflated(input, input->window, WINDOW_SIZE);
}

bool pail_rib_input_refill(PailRibInput *input)
{
    if (input->ended)
        return false;
    size_t kept = input->end - input->cursor;
    memmove(input->window, input->cursor, kept);
    uint8_t *space = input->window + kept;
    bool is_first = !input->started;
    size_t count = is_first          ? read_start(input)
                   : input->inflater ? read_inflated(input, space, WINDOW_SIZE - kept)
                                     : read_source(input, space, WINDOW_SIZE - kept);
    if (is_first && is_utf16(space, count)) {
        g_set_error_literal(&input->error, G_CONVERT_ERROR, G_CONVERT_ERROR_ILLEGAL_SEQUENCE,
                            "the file is UTF-16 text; save it as UTF-8");
        count = 0;
    }
    memset(space + count, 0, PAIL_INPUT_PADDING);
    input->cursor = input->window;
    input->end = space + count;
    input->ended = count == 0;
    return count > 0;
}
