#include "ri/solids.h"

static bool is_leaf(const PailSolid *solid)
{
    return solid && solid->operation == PAIL_SOLID_PRIMITIVE;
}

static PailSolid *solid_new(PailSolidStack *stack, int operation, PailArena *arena)
{
    PailSolid solid = {.operation = operation, .parent = stack->innermost};
    PailSolid *kept = pail_arena_copy(arena, &solid, sizeof solid);
    g_ptr_array_add(stack->nodes, kept);
    return kept;
}

void pail_solid_begin(PailSolidStack *stack, const PailCall *call)
{
    static const char *const operations[] = {"primitive", "union", "intersection", "difference", NULL};
    int operation = pail_call_choice(call, operations, call->strings[0]);
    if (++stack->depth > PAIL_MAX_SOLID_DEPTH)
        pail_call_refuse(call, "solids nest past the limit of %d", PAIL_MAX_SOLID_DEPTH);
    if (is_leaf(stack->innermost)) {
        pail_call_error(call, "a \"primitive\" solid cannot hold other solids");
        stack->misplaced++;
    } else {
        stack->innermost = solid_new(stack, operation < 0 ? PAIL_SOLID_UNION : operation, call->store->arena);
    }
}

void pail_solid_end(PailSolidStack *stack, PailArena *arena)
{
    stack->depth--;
    if (stack->misplaced > 0) {
        stack->misplaced--;
        return;
    }
    GPtrArray *nodes = stack->nodes;
    guint first_child = nodes->len;
    while (nodes->pdata[first_child - 1] != stack->innermost)
        first_child--;
    PailSolid *solid = nodes->pdata[first_child - 1];
    solid->child_count = (int)(nodes->len - first_child);
    solid->children = pail_arena_copy(arena, nodes->pdata + first_child, sizeof(void *) * solid->child_count);
    stack->innermost = solid->parent;
    g_ptr_array_set_size(nodes, stack->innermost ? (int)first_child : 0);
}

const PailSolid *pail_solid_for_primitive(PailSolidStack *stack, PailReporter *reporter, PailArena *arena)
{
    if (!stack->innermost || is_leaf(stack->innermost))
        return stack->innermost;
    pail_reporter_warning_once(reporter,
                               "it stands outside a \"primitive\" solid, and counts as a solid of its own");
    return solid_new(stack, PAIL_SOLID_PRIMITIVE, arena);
}
