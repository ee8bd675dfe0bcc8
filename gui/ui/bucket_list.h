/* The slowest buckets of a picture, in a table that sorts. Activating one reveals it. */
#pragma once

#include <adwaita.h>

#include "model/picture.h"
#include "model/settings.h"

#define PAIL_TYPE_BUCKET_LIST (pail_bucket_list_get_type())
G_DECLARE_FINAL_TYPE(PailBucketList, pail_bucket_list, PAIL, BUCKET_LIST, AdwBin)

void pail_bucket_list_show(PailBucketList *list, const PailViewPicture *picture,
                           const PailViewOptions *options);
