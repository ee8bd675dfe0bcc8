/* The scenes that were stored with a release give the pictures that they gave then. */
#include "harness.h"

typedef struct {
    const char *picture;
    const char *words[4];
    int first_row; /* of a crop */
} Case;

static const Case cases[] = {
    {"stored.png", {"stored.rib"}, 0},
    {"edited.png", {"stored.rib", "--edits=stored.edits.rib"}, 0},
    /* Rows through the beam, the prism and the spectrum, since all of it takes long. */
    {"prism.png",
     {"prism.light2d", "--resolution=96x96", "--view-transform=raw", "--crop=0,1,0.375,0.5"},
     36},
};

static void test_picture(const void *data)
{
    const Case *test = data;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_copy_in(folder, "released/7897434");
    g_autoptr(PailOutcome) outcome = pail_run(folder, "pail", "--output=now.png", test->words[0],
                                              test->words[1], test->words[2], test->words[3]);
    g_assert_cmpstr(outcome->errors, ==, "");
    g_assert_cmpint(outcome->status, ==, 0);
    g_autoptr(PailPicture) now = pail_picture_read(folder, "now.png");
    g_autoptr(PailPicture) then = pail_picture_read(folder, test->picture);
    PailPicture rows = {now->rect, then->channel_count,
                        .pixels =
                            then->pixels + (size_t)test->first_row * then->rect.x1 * then->channel_count};
    g_assert_cmpint(now->rect.x1, ==, then->rect.x1);
    PailDifference difference = pail_picture_difference(now, &rows);
    g_assert_cmpfloat(difference.mean, <, 0.05);
    g_assert_cmpfloat(difference.far, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/released/", cases[i].picture, NULL);
        g_test_add_data_func(path, &cases[i], test_picture);
    }
    return g_test_run();
}
