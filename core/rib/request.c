#include "rib/request.h"

#include "base/hash.h"

#include <string.h>

static PailArgument argument_copy(PailArgument argument, PailArena *arena)
{
    if (!argument.is_text) {
        argument.numbers = pail_arena_copy(arena, argument.numbers, sizeof(float) * argument.count);
        return argument;
    }
    const char **strings = pail_arena_array(arena, const char *, argument.count);
    for (int i = 0; i < argument.count; i++)
        strings[i] = pail_arena_strdup(arena, argument.strings[i]);
    argument.strings = strings;
    return argument;
}

PailRequest pail_request_copy(const PailRequest *request, PailArena *arena)
{
    PailArgument *arguments = pail_arena_array(arena, PailArgument, request->argument_count);
    for (int i = 0; i < request->argument_count; i++)
        arguments[i] = argument_copy(request->arguments[i], arena);
    return (PailRequest){pail_arena_strdup(arena, request->name), request->where, arguments,
                         request->argument_count, .lasting = true};
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = pail_hash_child(hash, (unsigned char)*text);
    return pail_hash_child(hash, 0);
}

static uint64_t hash_number(uint64_t hash, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return pail_hash_child(hash, bits);
}

uint64_t pail_request_hash(const PailRequest *request, uint64_t seed)
{
    uint64_t hash = pail_hash_child(hash_text(seed, request->name), request->argument_count);
    for (int i = 0; i < request->argument_count; i++) {
        const PailArgument *argument = &request->arguments[i];
        hash = pail_hash_child(hash, 2 * (uint64_t)argument->count + argument->is_text);
        for (int j = 0; j < argument->count; j++)
            hash = argument->is_text
                       ? hash_text(hash, argument->strings[j])
                       : hash_number(hash, argument->is_array ? argument->numbers[j] : argument->exact);
    }
    return hash;
}
