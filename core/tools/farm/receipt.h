/* Proof of finished work: the stamps of every file that a task read or wrote. The work stays done for as long
 * as none of them changes. A task that fails leaves its stamps too, so that a changed input can be named. */
#pragma once

#include "tools/farm/plan.h"

/* `part` is a tile, or the crop for the finished picture. */
typedef struct {
    const PailFarmPlan *plan;
    const PailFarmPicture *picture;
    PailRect part;
} PailReceipt;

bool pail_receipt_save(PailReceipt receipt, PailFileStamps *files, GError **error);
void pail_receipt_save_failure(PailReceipt receipt, PailFileStamps *files);
void pail_receipt_remove(PailReceipt receipt);

/* Whether it is there and its files are unchanged. If so they are added to `files`, which may be NULL. */
bool pail_receipt_holds(PailReceipt receipt, PailFileStamps *files);

/* Names the files that have changed since the tasks of these pictures read them, or between the plan and a
 * task that failed. NULL if there are none. */
char *pail_receipts_describe_changes(const PailFarmPlan *plan, const PailFarmPicture *const *pictures,
                                     guint count);

static inline PailReceipt pail_receipt_of_picture(const PailFarmPlan *plan, const PailFarmPicture *picture)
{
    return (PailReceipt){plan, picture, picture->crop};
}

static inline PailReceipt pail_receipt_of_tile(const PailFarmPlan *plan, const PailFarmPicture *picture,
                                               int tile)
{
    return (PailReceipt){plan, picture, pail_farm_tile_rect(plan, picture, tile)};
}
