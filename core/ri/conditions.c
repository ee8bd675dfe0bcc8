#include "ri/conditions.h"

typedef enum {
    TAKING,
    WAITING, /* no branch has been true yet */
    DONE,    /* one has, or the whole block lies in a branch that is not taken */
} Branch;

static Branch *innermost(const PailConditions *conditions)
{
    GArray *branches = conditions->branches;
    return branches && branches->len > 0 ? &g_array_index(branches, Branch, branches->len - 1) : NULL;
}

bool pail_conditions_hold(const PailConditions *conditions)
{
    return !innermost(conditions) || *innermost(conditions) == TAKING;
}

void pail_conditions_finish(PailConditions *conditions, PailReporter *reporter)
{
    if (innermost(conditions) && !reporter->stopped)
        pail_reporter_error(reporter, "the input ended before IfEnd");
    g_clear_pointer(&conditions->branches, g_array_unref);
}

static Branch test(const PailCall *call)
{
    bool truth = true;
    return (call->string_count == 0 || pail_evaluate(call, call->strings[0], &truth)) && truth ? TAKING
                                                                                               : WAITING;
}

static void begin(PailConditions *conditions, const PailCall *call)
{
    Branch branch = pail_conditions_hold(conditions) ? test(call) : DONE;
    if (!conditions->branches)
        conditions->branches = g_array_new(FALSE, FALSE, sizeof(Branch));
    if (conditions->branches->len == PAIL_MAX_BLOCK_DEPTH)
        pail_call_refuse(call, "conditions nest past the limit of %d", PAIL_MAX_BLOCK_DEPTH);
    g_array_append_val(conditions->branches, branch);
}

void pail_conditions_run(PailConditions *conditions, const PailCall *call)
{
    Branch *branch = innermost(conditions);
    bool ends = g_str_equal(call->request->name, "IfEnd");
    if (g_str_equal(call->request->name, "IfBegin"))
        begin(conditions, call);
    else if (!branch)
        pail_call_error(call, ends ? "there is no IfBegin to end" : "there is no IfBegin before it");
    else if (ends)
        g_array_set_size(conditions->branches, conditions->branches->len - 1);
    else
        *branch = *branch == WAITING ? test(call) : DONE;
}
