/* The pipe display driver: streams float buckets to another program, as they finish.
 *
 * The display's name is a pipe, such as /dev/fd/3. Each bucket is a Header and then its rows from the top,
 * with channels interleaved, all in this machine's byte order. A picture that is denoised comes twice: first
 * with its noise, so that there is something to show meanwhile. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <pail/display.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* In pixels from the top left corner of the crop. */
typedef struct {
    int32_t x, y, width, height, channels;
} Header;

typedef struct {
    FILE *stream;
    GStrv names;  /* of the display's channels */
    int *sources; /* their places among the frame's, if it is denoised; or NULL */
    int source_count;
    PailRect crop;
} Pipe;

static PtDspyError report_errno(void)
{
    DspyError("pipe", "%s", errno == ENXIO ? "nothing reads the pipe" : g_strerror(errno));
    return PkDspyErrorNoResource;
}

PtDspyError DspyImageOpen(PtDspyImageHandle *handle, G_GNUC_UNUSED const char *driver_name,
                          const char *file_name, G_GNUC_UNUSED int width, G_GNUC_UNUSED int height,
                          G_GNUC_UNUSED int parameter_count, G_GNUC_UNUSED const UserParameter *parameters,
                          int format_count, PtDspyDevFormat *format, G_GNUC_UNUSED PtFlagStuff *flags)
{
    struct stat status;
    if (stat(file_name, &status) != 0)
        return report_errno();
    if (!S_ISFIFO(status.st_mode)) {
        DspyError("pipe", "it is not a pipe");
        return PkDspyErrorBadParams;
    }
    /* Opening must not wait for a reader that may never come, but writing waits for a slow one. */
    int descriptor = open(file_name, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return report_errno();
    FILE *stream = fcntl(descriptor, F_SETFL, 0) == 0 ? fdopen(descriptor, "wb") : NULL;
    if (!stream) {
        PtDspyError error = report_errno();
        close(descriptor);
        return error;
    }
    Pipe pipe = {stream, .names = g_new0(char *, format_count + 1)};
    for (int i = 0; i < format_count; i++) {
        format[i].type = PkDspyFloat32;
        pipe.names[i] = g_strdup(format[i].name);
    }
    *handle = g_memdup2(&pipe, sizeof pipe);
    return PkDspyErrorNone;
}

static bool send_bucket(const Pipe *pipe, Header header, const void *pixels)
{
    size_t count = (size_t)header.width * header.height * header.channels;
    return fwrite(&header, sizeof header, 1, pipe->stream) == 1 &&
           fwrite(pixels, sizeof(float), count, pipe->stream) == count && fflush(pipe->stream) == 0;
}

PtDspyError DspyImageData(PtDspyImageHandle handle, int x_min, int x_end, int y_min, int y_end,
                          int entry_size, const unsigned char *data)
{
    Header header = {x_min, y_min, x_end - x_min, y_end - y_min, entry_size / (int)sizeof(float)};
    return send_bucket(handle, header, data) ? PkDspyErrorNone : report_errno();
}

PtDspyError DspyImageClose(PtDspyImageHandle handle)
{
    g_autofree Pipe *pipe = handle;
    g_strfreev(pipe->names);
    g_free(pipe->sources);
    return fclose(pipe->stream) == 0 ? PkDspyErrorNone : report_errno();
}

/* ---- The noisy picture */

static int find_channel(const PailFrameInfo *frame, const char *name)
{
    int channel = frame->channel_count - 1;
    while (channel >= 0 && !g_str_equal(frame->channel_names[channel], name))
        channel--;
    return channel;
}

static bool on_frame_begin(void *handle, const PailFrameInfo *frame)
{
    Pipe *pipe = handle;
    if (find_channel(frame, "noisy.r") < 0)
        return true;
    pipe->crop = frame->crop;
    pipe->source_count = frame->channel_count;
    pipe->sources = g_new(int, g_strv_length(pipe->names));
    for (int i = 0; pipe->names[i]; i++)
        pipe->sources[i] = MAX(find_channel(frame, pipe->names[i]), 0);
    return true;
}

/* A failure is reported when the final bucket fails too. */
static void on_bucket_done(void *handle, const PailBucketRecord *record, const float *pixels)
{
    const Pipe *pipe = handle;
    if (!pipe->sources || !record->rough)
        return;
    const PailRect rect = record->rect;
    Header header = {rect.x0 - pipe->crop.x0, rect.y0 - pipe->crop.y0, rect.x1 - rect.x0, rect.y1 - rect.y0,
                     (int)g_strv_length(pipe->names)};
    const size_t count = (size_t)header.width * header.height;
    g_autofree float *chosen = g_new(float, count *header.channels);
    for (size_t pixel = 0; pixel < count; pixel++)
        for (int i = 0; i < header.channels; i++)
            chosen[pixel * header.channels + i] = pixels[pixel * pipe->source_count + pipe->sources[i]];
    send_bucket(pipe, header, chosen);
}

const PailDisplayExtras pail_display_extras = {
    .size = sizeof pail_display_extras,
    .description = "Float buckets through a pipe, for another program to show",
    .observer = &(const PailObserver){.size = sizeof(PailObserver),
                                      .frame_begin = on_frame_begin,
                                      .bucket_done = on_bucket_done},
};
