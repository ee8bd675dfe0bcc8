/* Writes the C binding's calls as RIB. */
#include "host/output_file.h"
#include "host/ri/outlet.h"
#include "rib/writer.h"

#include <errno.h>
#include <pail/ri.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    PailRiOutlet outlet;
    PailRiListener listener;
    char *name;
    PailOutputFile *file; /* NULL for standard output */
    FILE *stream;
    GString *line;
} FileOutlet;

static void write_argument(GString *rib, const PailRiArgument *argument)
{
    const void *items = argument->items;
    if (argument->kind == PAIL_RI_INTEGERS && argument->is_array)
        pail_rib_write_integer_array(rib, items, argument->length);
    else if (argument->kind == PAIL_RI_FLOATS && argument->is_array)
        pail_rib_write_float_array(rib, items, argument->length);
    else if (argument->is_array)
        pail_rib_write_string_array(rib, items, argument->length);
    for (int i = 0; i < argument->length && !argument->is_array; i++) {
        if (argument->kind == PAIL_RI_INTEGERS)
            pail_rib_write_integer(rib, ((const RtInt *)items)[i]);
        else if (argument->kind == PAIL_RI_FLOATS)
            pail_rib_write_float(rib, ((const RtFloat *)items)[i]);
        else
            pail_rib_write_string(rib, ((const RtString *)items)[i]);
    }
}

static void put_text(PailRiOutlet *outlet, const char *rib)
{
    fputs(rib, ((FileOutlet *)outlet)->stream);
}

static void put_call(PailRiOutlet *outlet, const PailRiCall *call)
{
    GString *line = g_string_assign(((FileOutlet *)outlet)->line, call->name);
    for (int i = 0; i < call->argument_count; i++)
        write_argument(line, &call->arguments[i]);
    put_text(outlet, g_string_append_c(line, '\n')->str);
}

static void flush(PailRiOutlet *outlet)
{
    fflush(((FileOutlet *)outlet)->stream);
}

static void set_system_error(GError **error, const char *name)
{
    int code = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code), "cannot write %s: %s", name,
                g_strerror(code));
}

static void file_outlet_free(FileOutlet *self)
{
    g_clear_pointer(&self->file, pail_output_file_free);
    g_string_free(self->line, TRUE);
    g_free(self->name);
    g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileOutlet, file_outlet_free)

static void finish(PailRiOutlet *outlet)
{
    g_autoptr(FileOutlet) self = (FileOutlet *)outlet;
    g_autoptr(GError) error = NULL;
    bool failed = fflush(self->stream) != 0 || ferror(self->stream);
    if ((self->file && fclose(self->stream) != 0) || failed)
        set_system_error(&error, self->name);
    else if (self->file)
        pail_output_file_keep(self->file, &error);
    if (error)
        self->listener(PAIL_SEVERITY_ERROR, error->message);
}

PailRiOutlet *pail_ri_outlet_to_file(const char *name, PailRiListener listener, GError **error)
{
    g_autoptr(FileOutlet) self = g_new(FileOutlet, 1);
    *self = (FileOutlet){{put_call, put_text, flush, finish},
                         listener,
                         g_strdup(name),
                         .stream = stdout,
                         .line = g_string_new(NULL)};
    if (strcmp(name, "-") != 0 && strcmp(name, "stdout") != 0) {
        self->file = pail_output_file_new(name, false, error);
        if (!self->file)
            return NULL;
        self->stream = fopen(pail_output_file_working_path(self->file), "wbe");
    }
    if (!self->stream) {
        set_system_error(error, name);
        return NULL;
    }
    put_text(&self->outlet, "##RenderMan RIB\nversion 3.03\n");
    return &g_steal_pointer(&self)->outlet;
}
