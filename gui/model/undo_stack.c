#include "model/undo_stack.h"

enum { JOIN_MICROSECONDS = 800000 };

void pail_undo_stack_reset(PailUndoStack *stack, PailEdits *first)
{
    pail_undo_stack_clear(stack);
    stack->steps = g_ptr_array_new_with_free_func((GDestroyNotify)pail_edits_unref);
    g_ptr_array_add(stack->steps, pail_edits_ref(first));
    stack->step = 0;
}

void pail_undo_stack_clear(PailUndoStack *stack)
{
    g_clear_pointer(&stack->steps, g_ptr_array_unref);
    pail_undo_stack_end_step(stack);
}

PailEdits *pail_undo_stack_current(const PailUndoStack *stack)
{
    pail_assert(stack->step < stack->steps->len);
    return stack->steps->pdata[stack->step];
}

static bool joins_last_step(const PailUndoStack *stack, const char *subject)
{
    return subject && g_strcmp0(subject, stack->subject) == 0 &&
           (stack->in_gesture || g_get_monotonic_time() - stack->changed_at < JOIN_MICROSECONDS);
}

void pail_undo_stack_push(PailUndoStack *stack, PailEdits *edits, const char *subject)
{
    pail_assert(edits != pail_undo_stack_current(stack));
    g_ptr_array_set_size(stack->steps, (int)stack->step + !joins_last_step(stack, subject));
    g_ptr_array_add(stack->steps, edits);
    if (stack->steps->len > PAIL_MOST_UNDO_STEPS)
        g_ptr_array_remove_index(stack->steps, 0);
    stack->step = stack->steps->len - 1;
    g_free(stack->subject);
    stack->subject = g_strdup(subject);
    stack->changed_at = g_get_monotonic_time();
}

void pail_undo_stack_end_step(PailUndoStack *stack)
{
    g_clear_pointer(&stack->subject, g_free);
}

bool pail_undo_stack_can_step(const PailUndoStack *stack, int steps)
{
    return stack->step + steps < stack->steps->len;
}

void pail_undo_stack_step(PailUndoStack *stack, int steps)
{
    pail_assert(pail_undo_stack_can_step(stack, steps));
    stack->step += steps;
    pail_undo_stack_end_step(stack);
}

void pail_undo_stack_merge(PailUndoStack *stack, const PailEdits *ancestor, const PailEdits *theirs,
                           const PailSceneLists *lists)
{
    for (guint i = 0; i < stack->steps->len; i++) {
        g_autoptr(PailEdits) ours = stack->steps->pdata[i];
        stack->steps->pdata[i] = pail_edits_merge(ancestor, ours, theirs, lists);
    }
}
