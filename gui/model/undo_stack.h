/* The history of the user's edits. Each step is a whole PailEdits, which is small, and the oldest are
 * dropped. */
#pragma once

#include "model/edits.h"

enum { PAIL_MOST_UNDO_STEPS = 500 };

typedef struct {
    GPtrArray *steps; /* PailEdits, oldest first; never empty */
    guint step;       /* the one in force */
    char *subject;    /* of that step, while more may join it */
    gint64 changed_at;
    bool in_gesture;
} PailUndoStack;

/* Makes `first` the only step. The stack may be zeroed. */
void pail_undo_stack_reset(PailUndoStack *stack, PailEdits *first);
void pail_undo_stack_clear(PailUndoStack *stack);

PailEdits *pail_undo_stack_current(const PailUndoStack *stack);
/* Takes `edits`, and drops what could be redone. It takes the place of the last step if that had the same
 * `subject`, a moment ago or in the same gesture. */
void pail_undo_stack_push(PailUndoStack *stack, PailEdits *edits, const char *subject);
/* The next push is a step of its own. */
void pail_undo_stack_end_step(PailUndoStack *stack);

/* `steps` is -1 for undo and 1 for redo. */
bool pail_undo_stack_can_step(const PailUndoStack *stack, int steps);
void pail_undo_stack_step(PailUndoStack *stack, int steps);

/* Merges what has changed from `ancestor` to `theirs` into every step, so that no undo takes it back. */
void pail_undo_stack_merge(PailUndoStack *stack, const PailEdits *ancestor, const PailEdits *theirs,
                           const PailSceneLists *lists);
