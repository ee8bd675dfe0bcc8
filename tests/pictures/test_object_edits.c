/* Edits of objects, the lens and the quality give the bits of a scene that was written that way. */
#include "harness.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#define NAME(name) " Attribute \"identifier\" \"name\" \"" name "\" "
#define BLOCK(kind, requests) "EditBegin \"" kind "\" " requests " EditEnd\n"
#define BALL " Sphere 0.5 -0.5 0.5 360 "
#define PAN " MotionBegin [0 1] Translate 0 0 6 Translate 1 0 6 MotionEnd "
#define CONE " Cone 1 0.5 360 "

/* The parts of the scene that a case replaces. Offsets are powers of two, so that their order costs no bit.
 */
typedef struct {
    const char *options, *camera;
    const char *before_ball, *ball;
    const char *before_archive, *in_archive;
    const char *at_end;
} Parts;

static const char *or_else(const char *part, const char *otherwise)
{
    return part ? part : otherwise;
}

static char *scene_new(Parts parts)
{
    return g_strdup_printf(
        "Display \"out.tif\" \"file\" \"rgba\" Format 40 30 1 Projection \"perspective\" \"fov\" 40 %s %s "
        "WorldBegin\n"
        "Attribute \"light\" \"shadows\" \"on\" LightSource \"pointlight\" 1 \"from\" [2 3 -4] \"intensity\" "
        "20\n"
        "LightSource \"dome\" 2 \"samples\" 4 \"intensity\" 0.3 Surface \"matte\"\n"
        "ObjectBegin \"cone\"" CONE "ObjectEnd ArchiveBegin \"far\" %s" NAME("inner") BALL
        "ArchiveEnd\n"
        "AttributeBegin %s" NAME(
            "ball") "Translate -1 0 0 Color 1 0.5 0 Surface \"plastic\" %s AttributeEnd\n"
                    "AttributeBegin %s" NAME(
                        "archive") "Translate 1 0 0 "
                                   "Procedural \"DelayedReadArchive\" [\"far\"] [%s] "
                                   "AttributeEnd\n"
                                   "AttributeBegin Detail [-1 1 -1 1 -1 1] DetailRange 0 0 200 200 Translate "
                                   "0 1 0" BALL "DetailRange 200 200 1e9 1e9" CONE "AttributeEnd\n"
                                   "Patch \"bilinear\" \"P\" [-3 -3 1 3 -3 1 -3 3 1 3 3 1] %s WorldEnd\n",
        or_else(parts.options, ""), or_else(parts.camera, "Translate 0 0 6"), or_else(parts.in_archive, ""),
        or_else(parts.before_ball, ""), or_else(parts.ball, BALL), or_else(parts.before_archive, ""),
        parts.in_archive ? "-2 2 -2 2 -2 2" : "-0.5 0.5 -0.5 0.5 -0.5 0.5", or_else(parts.at_end, ""));
}

typedef struct {
    const char *name, *edits;
    Parts same;
} Case;

static const Case cases[] = {
    {"move",
     BLOCK("object", "Translate 4 4 4 MoveObject \"ball\"")
         BLOCK("object", "Translate 0 0.5 0 MoveObject \"ball\""),
     {.before_ball = "Translate 0 0.5 0"}},
    {"move-procedural",
     BLOCK("object", "Translate 0 -1 0 MoveObject \"archive\""),
     {.before_archive = "Translate 0 -1 0"}},
    {"move-in-procedural",
     BLOCK("object", "Translate -1 -1.5 0 MoveObject \"inner\""),
     {.in_archive = "Translate -1 -1.5 0"}},
    {"move-with-procedural",
     BLOCK("object",
           "Translate 0 -1 0 MoveObject \"inner\" Identity Scale 0.5 0.5 0.5 MoveObject \"archive\""),
     {.before_archive = "Scale 0.5 0.5 0.5", .in_archive = "Translate 0 -1 0"}},
    {"hide", BLOCK("object", "HideObject \"ball\""), {.ball = ""}},
    {"show-again",
     BLOCK("object", "HideObject \"ball\" HideObject \"inner\"") BLOCK("object", "HideObject \"ball\" 0"),
     {.in_archive = "DetailRange 0 0 0 0"}},
    {"remove", BLOCK("object", "RemoveObject \"ball\""), {.ball = ""}},
    {"add",
     BLOCK("geometry", "Color 0 1 0 Translate 0 -1 0 ObjectInstance \"cone\""),
     {.at_end = "Color 0 1 0 Translate 0 -1 0" CONE}},
    {"remove-and-add",
     BLOCK("object", "RemoveObject \"ball\"") BLOCK("geometry", NAME("ball") CONE),
     {.ball = "", .at_end = NAME("ball") CONE}},
    {"replace", "EditBegin \"geometry\" \"replace\" \"ball\"" CONE "EditEnd", {.ball = CONE}},
    {"replace-after-surface",
     BLOCK("surface", NAME("ball") "Surface \"matte\" Color 0 0 1") "EditBegin \"geometry\" \"replace\" "
                                                                    "\"ball\" Surface \"metal\"" CONE
                                                                    "EditEnd",
     {.ball = "Color 0 0 1 Surface \"metal\"" CONE}},
    {"colours",
     BLOCK("surface", NAME("ball") "Color 0 1 0 Opacity 0.5 0.5 0.5"),
     {.ball = "Color 0 1 0 Opacity 0.5 0.5 0.5" BALL}},
    {"moving-camera",
     BLOCK("camera", PAN) BLOCK("options", "Shutter 0 1"),
     {.options = "Shutter 0 1", .camera = PAN}},
    {"unlink", BLOCK("object", "LinkLight 1 \"ball\" 0"), {.before_ball = "Illuminate 1 0"}},
    {"unlink-procedural", BLOCK("object", "LinkLight 1 \"archive\" 0"), {.before_archive = "Illuminate 1 0"}},
    {"surface-in-procedural",
     BLOCK("surface", NAME("inner") "Surface \"metal\""),
     {.in_archive = "Surface \"metal\""}},
    {"camera-changes-detail", BLOCK("camera", "Translate 0 0 16"), {.camera = "Translate 0 0 16"}},
    {"lens",
     BLOCK("camera", "Projection \"perspective\" \"fov\" 25 DepthOfField 2 0.5 5"),
     {.options = "Projection \"perspective\" \"fov\" 25 DepthOfField 2 0.5 5"}},
    {"imager-outlives-its-block",
     BLOCK("options", "Imager \"background\" \"background\" [0 0.5 1] Display \"out.tif\" \"file\" \"rgba\"")
         BLOCK("options", "PixelSamples 1 1") BLOCK("camera", "Translate 0 0 16"),
     {.options = "Imager \"background\" \"background\" [0 0.5 1] PixelSamples 1 1",
      .camera = "Translate 0 0 16"}},
    {"resolution", BLOCK("options", "Format 24 36 1"), {.options = "Format 24 36 1"}},
    {"quality",
     BLOCK("options", "PixelSamples 3 3 PixelFilter \"box\" 1 1 ShadingRate 4"),
     {.options = "PixelSamples 3 3 PixelFilter \"box\" 1 1 ShadingRate 4"}},
};

static bool same_pixels(const PailPicture *a, const PailPicture *b)
{
    return memcmp(&a->rect, &b->rect, sizeof a->rect) == 0 && pail_picture_difference(a, b).rms == 0;
}

static void test_case(const void *data)
{
    const Case *edit = data;
    g_autofree char *scene = scene_new((Parts){0});
    g_autofree char *rewritten = scene_new(edit->same);
    g_autoptr(PailPicture) before = pail_picture_render_text(scene, &(PailJob){.interactive = true});
    g_autoptr(PailPicture) fresh =
        pail_picture_render_text(rewritten, &(PailJob){.interactive = true, .threads = 1});
    g_assert_false(same_pixels(before, fresh));
    const PailJob jobs[] = {{.threads = 2}, {.threads = 3, .bucket_size = 8, .memory_budget = 64 << 10}};
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        g_autoptr(PailPicture) edited = pail_picture_render_edited(scene, edit->edits, &jobs[i]);
        g_assert_cmpstr(edited->messages->str, ==, "");
        g_assert_cmpmem(&edited->rect, sizeof edited->rect, &fresh->rect, sizeof fresh->rect);
        pail_assert_same_bits(fresh, edited, edit->name);
    }
}

#define ASSET "AttributeBegin" NAME("part") "Translate 0 0.25 0" CONE "AttributeEnd "
#define COPY(name, requests) "AttributeBegin" NAME(name) requests " AttributeEnd "
#define DIFFERENCE(cutter)                                                                                   \
    "SolidBegin \"difference\" SolidBegin \"primitive\"" BALL                                                \
    "SolidEnd SolidBegin \"primitive\"" NAME("cutter") "Translate 0 0 -0.5" cutter "SolidEnd SolidEnd"

/* The parts of each scene's end: what is edited, and what should come of it. */
static void check_end(const char *before, const char *edits, const char *after)
{
    g_autofree char *scene = scene_new((Parts){.at_end = before});
    g_autofree char *rewritten = scene_new((Parts){.at_end = after});
    g_autoptr(PailPicture) edited = pail_picture_render_edited(scene, edits, NULL);
    g_autoptr(PailPicture) fresh = pail_picture_render_text(rewritten, &(PailJob){.interactive = true});
    g_autoptr(PailPicture) unedited = pail_picture_render_text(scene, &(PailJob){.interactive = true});
    g_assert_false(same_pixels(unedited, fresh));
    g_assert_cmpstr(edited->messages->str, ==, "");
    pail_assert_same_bits(fresh, edited, edits);
}

static void test_one_copy_of_an_asset(void)
{
#define ASSETS "ObjectBegin 1 " ASSET "ObjectEnd ArchiveBegin 2 " ASSET "ArchiveEnd Translate 0 -1.5 0 "
    const char *copies = ASSETS COPY("left", "Translate -1 0 0 ObjectInstance 1")
        COPY("right", "Translate 1 0 0 ReadArchive 2");
    check_end(copies, BLOCK("object", "LinkLight 1 \"right\" 0 Translate 0 0.5 0 MoveObject \"left\""),
              ASSETS COPY("left", "Translate -1 0.5 0 ObjectInstance 1")
                  COPY("right", "Illuminate 1 0 Translate 1 0 0 ReadArchive 2"));
    check_end(copies,
              BLOCK("object", "HideObject \"left\"") "EditBegin \"geometry\" \"replace\" \"right\"" BALL
                                                     "EditEnd",
              ASSETS COPY("right", "Translate 1 0 0" BALL));
    /* This name only lingers when the archive is read. */
    check_end(ASSETS NAME("first") BALL "ReadArchive 2", BLOCK("object", "HideObject \"first\""),
              ASSETS "ReadArchive 2");
}

#define MATERIAL(name) "Attribute \"identifier\" \"material\" \"" name "\" "
#define PAINTED(name, x, material, look) COPY(name, MATERIAL(material) look " Translate " x " 1 -1" BALL)

static void test_material_is_edited_wherever_it_is_used(void)
{
    check_end(PAINTED("a", "-1", "paint", "") PAINTED("b", "0", "paint", "") PAINTED("paint", "1", "wax", ""),
              BLOCK("surface", NAME("b") "Color 0 1 0")
                  BLOCK("surface", MATERIAL("paint") "Surface \"metal\" Color 1 0 0"),
              PAINTED("a", "-1", "paint", "Surface \"metal\" Color 1 0 0")
                  PAINTED("b", "0", "paint", "Surface \"metal\" Color 0 1 0")
                      PAINTED("paint", "1", "wax", ""));
}

static void test_replaced_operand_stays_in_its_solid(void)
{
    check_end(DIFFERENCE(BALL), "EditBegin \"geometry\" \"replace\" \"cutter\" Sphere 0.25 -1 1 360 EditEnd",
              DIFFERENCE(" Sphere 0.25 -1 1 360 "));
}

static void test_whole_solid_has_a_name(void)
{
    check_end(NAME("solid") DIFFERENCE(BALL), BLOCK("object", "Translate 0 -1 0 MoveObject \"solid\""),
              "Translate 0 -1 0" NAME("solid") DIFFERENCE(BALL));
}

static void test_faulty_block_changes_nothing(void)
{
    g_autofree char *scene = scene_new((Parts){0});
    g_autoptr(PailPicture) before = pail_picture_render_text(scene, &(PailJob){.interactive = true});
    g_autoptr(PailPicture) edited = pail_picture_render_edited(
        scene,
        "EditBegin \"object\" HideObject \"ball\" "
        "EditBegin \"geometry\" \"replace\" \"ball\" ReadArchive \"missing.rib\" EditEnd\n" BLOCK(
            "object", "Translate 1 0 0 MoveObject \"ball\" Color 1 0 0")
            BLOCK("camera", "Translate 0 0 6 Rotate [9 0 \"1\" 0]")
                BLOCK("camera", "Rotate 9 0 1 0 Translate 0 0"),
        NULL);
    g_assert_false(edited->fine);
    pail_assert_same_bits(before, edited, "faulty blocks");
}

static void test_added_light_can_be_unlinked(void)
{
    g_autofree char *scene = scene_new((Parts){0});
    g_autoptr(PailPicture) before = pail_picture_render_text(scene, NULL);
    g_autoptr(PailPicture) edited = pail_picture_render_edited(
        scene, BLOCK("light", "LightSource \"ambientlight\" 9") BLOCK("object", "LinkLight 9 \"ball\" 0"),
        NULL);
    g_assert_cmpfloat(pail_picture_at(edited, 13, 15)[0], ==, pail_picture_at(before, 13, 15)[0]);
    g_assert_cmpfloat(pail_picture_at(edited, 20, 27)[0], >, pail_picture_at(before, 20, 27)[0] + 0.9);
}

/* A session that has rendered the scene from a pipe, which is now at its end. */
static PailTestSession *read_from_pipe(void)
{
    g_autofree char *scene = scene_new((Parts){.before_archive = "DetailRange 0 0 0 0"});
    int ends[2];
    g_assert_cmpint(pipe2(ends, O_CLOEXEC), ==, 0);
    g_assert_cmpint(write(ends[1], scene, strlen(scene)), ==, strlen(scene));
    close(ends[1]);
    PailTestSession *session = pail_test_session_new(&(PailJob){.input_fd = ends[0], .interactive = true});
    g_assert_true(pail_render_run(session->render));
    close(ends[0]);
    return session;
}

static void test_piped_scene(void)
{
    g_autoptr(PailTestSession) session = read_from_pipe();
    g_assert_true(pail_render_edit(session->render, "edits", BLOCK("camera", "Translate 1 0 8"), false));
    g_autofree char *rewritten =
        scene_new((Parts){.camera = "Translate 1 0 8", .before_archive = "DetailRange 0 0 0 0"});
    g_autoptr(PailPicture) fresh = pail_picture_render_text(rewritten, &(PailJob){.interactive = true});
    pail_assert_same_bits(fresh, session->picture, "piped");
}

static void test_an_edit_redoes_only_what_depends_on_it(void)
{
    static const struct {
        const char *edit;
        bool dices;
    } steps[] = {
        {BLOCK("surface", NAME("ball") "Surface \"plastic\" \"Kd\" 0.2"), false},
        {BLOCK("object", "LinkLight 2 \"ball\" 0"), false},
        {BLOCK("light", "EditLight 1 \"intensity\" 9"), false},
        {BLOCK("object", "Translate 0 0.125 0 MoveObject \"ball\""), true},
    };
    g_autoptr(PailTestSession) session = read_from_pipe();
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_assert_true(pail_render_edit(session->render, "edits", steps[i].edit, false));
        g_assert_cmpint(pail_test_session_counter(session, "grids_diced") > 0, ==, steps[i].dices);
        g_assert_cmpfloat(pail_test_session_counter(session, "shaders.compiled"), ==, 0);
        g_assert_cmpfloat(pail_test_session_counter(session, "geometry.shapes_prepared"), ==, 0);
        g_assert_cmpfloat(pail_test_session_counter(session, "rays.shapes_built"), ==, 0);
        g_assert_cmpfloat(pail_test_session_counter(session, "rays.top_levels_built"), ==, steps[i].dices);
    }
}

static void test_procedurals_are_expanded_once(void)
{
    static const char *const edits[] = {
        BLOCK("surface", NAME("ball") "Color 0 1 0"),
        BLOCK("surface", NAME("inner") "Color 0 1 0"),
        BLOCK("object", "Translate 0 0.125 0 MoveObject \"inner\""),
        BLOCK("camera", "Translate 0.125 0 6"),
    };
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    pail_scratch_write(scratch, "part.rib", NAME("inner") "Polygon \"P\" [0 -1 0 1 -1 0 0 0 0]");
    g_autofree char *scene =
        scene_new((Parts){.before_archive = "DetailRange 0 0 0 0",
                          .at_end = "Procedural \"DelayedReadArchive\" [\"part.rib\"] [0 1 -1 0 0 0]"});
    pail_scratch_write(scratch, "scene.rib", scene);
    g_autoptr(PailTestSession) session = pail_test_session_new(&(PailJob){
        .files = (const char *const[]){"scene.rib", NULL}, .directory = scratch, .interactive = true});
    g_assert_true(pail_render_run(session->render));
    pail_scratch_write(scratch, "part.rib", "ThisWouldBeAnError");
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_assert_true(pail_render_edit(session->render, "edits", edits[i], false));
        if (i < 3)
            g_assert_cmpfloat(pail_test_session_counter(session, "rays.shapes_built"), ==, 0);
    }
}

/* Lines 2 and 3 are one object, line 4 is another, and "pair" is an assembly. */
#define STAGE                                                                                                \
    "Format 16 16 1 Translate 0 0 6 WorldBegin LightSource \"distantlight\" 1 Surface \"plastic\" \"Kd\" "   \
    "0.25\n"                                                                                                 \
    "Disk 1 0.25 360\n"                                                                                      \
    "Disk 2 0.5 360\n"                                                                                       \
    "Translate 2 0 0" BALL "ArchiveBegin \"two\"" NAME("inner") BALL                                         \
        "ArchiveEnd\n"                                                                                       \
        "Illuminate 1 0 Translate 0 2 0" NAME("pair") "ReadArchive \"two\" Translate 0 2 0" NAME(            \
            "lazy") "Procedural \"DelayedReadArchive\" [\"two\"] [-1 1 -1 1 -1 1] WorldEnd\n"

static PailTestSession *open_stage(const PailScratch *scratch, const char *scene)
{
    pail_scratch_write(scratch, "stage.rib", scene);
    PailTestSession *session = pail_test_session_new(&(PailJob){
        .files = (const char *const[]){"stage.rib", NULL}, .directory = scratch, .interactive = true});
    g_assert_true(pail_render_run(session->render));
    return session;
}

static void test_listing(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autoptr(PailTestSession) session = open_stage(scratch, STAGE);
    g_assert_cmpfloat(pail_picture_at(session->picture, 8, 8)[3], ==, 1);
    g_assert_true(pail_render_edit(
        session->render, "edits",
        BLOCK("object", "HideObject \"stage.rib:2\" Translate 0 3 0 MoveObject \"pair\""), false));
    g_assert_cmpstr(session->picture->messages->str, ==, "");
    g_assert_cmpfloat(pail_picture_at(session->picture, 8, 8)[3], ==, 0);

    static const char *const names[] = {"stage.rib:2", "stage.rib:4", "pair", "inner", "lazy"};
    int count;
    const PailObjectInfo *const *objects = pail_render_list_objects(session->render, &count);
    g_assert_cmpint(count, ==, G_N_ELEMENTS(names));
    for (int i = 0; i < count; i++) {
        g_assert_cmpstr(objects[i]->name, ==, names[i]);
        g_assert_cmpint(objects[i]->hidden, ==, i == 0);
        g_assert_cmpint(objects[i]->surface == NULL, ==, i == 2);
        g_assert_cmpint(objects[i]->unlinked_light_count, ==, i >= 2);
    }
    g_assert_cmpfloat_with_epsilon(objects[0]->highest[2], 2, 1e-3);
    g_assert_cmpstr(objects[1]->surface->name, ==, "plastic");
    g_assert_cmpfloat(objects[1]->arguments[0].floats[0], ==, 0.25);
    g_assert_cmpfloat_with_epsilon(objects[2]->lowest[1], 1.5, 0.1);
    g_assert_cmpfloat(objects[2]->placement[13], ==, 3);
    g_assert_cmpstr(objects[3]->assembly, ==, "pair");
    g_assert_cmpint(pail_render_describe_shot(session->render)->width, ==, 16);
}

static void note_hit(void *text, int ray, float distance, const PailObjectInfo *object)
{
    g_string_append_printf(text, "%d %.1f %s %s; ", ray, distance, object->name,
                           object->assembly ? object->assembly : "-");
}

static void test_probing(void)
{
    static const PailProbeRay rays[] = {
        {{0.4f, 0, -5}, {0, 0, 1}, 100, false}, {{0, 0, -5}, {0, 0, 1}, 5, false},
        {{2, 4, -5}, {0, 0, 1}, 100, false},    {{2, -5, 0}, {0, 1, 0}, 100, true},
        {{NAN, 0, 0}, {0, 0, 0}, 1, true},
    };
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autoptr(PailTestSession) session = open_stage(scratch, STAGE);
    g_autoptr(GString) hits = g_string_new(NULL);
    g_assert_true(pail_render_probe(session->render, rays, G_N_ELEMENTS(rays), note_hit, hits));
    g_assert_cmpstr(hits->str, ==, "0 7.0 stage.rib:2 -; 2 4.5 inner lazy; 3 4.5 stage.rib:4 -; ");
}

static void test_probing_runs_of_polygons(void)
{
    g_autoptr(GString) scene =
        g_string_new("Display \"out.tif\" \"file\" \"rgba\" Format 4 4 1 WorldBegin\n");
    PailProbeRay rays[6];
    for (int i = 0; i < 12; i++) {
        g_string_append_printf(scene, "%s Polygon \"P\" [%d 0 1 %d 0 1 %d 1 1]\n",
                               i == 5   ? "Color 1 0 0"
                               : i == 8 ? NAME("last")
                                        : "",
                               i, i + 1, i);
        rays[5 - i / 2] = (PailProbeRay){{(float)i + 0.2f, 0.2f, 0}, {0, 0, 1}, 100, false};
    }
    g_string_append(scene, "WorldEnd\n");
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autoptr(PailTestSession) session = open_stage(scratch, scene->str);
    g_autoptr(GString) hits = g_string_new(NULL);
    g_assert_true(pail_render_probe(session->render, rays, G_N_ELEMENTS(rays), note_hit, hits));
    g_assert_cmpstr(hits->str, ==,
                    "0 1.0 last -; 1 1.0 last -; 2 1.0 stage.rib:7 -; 3 1.0 stage.rib:7 -; "
                    "4 1.0 stage.rib:2 -; 5 1.0 stage.rib:2 -; ");
}

static void test_display_adds_outputs(void)
{
    g_autofree char *scene = scene_new((Parts){0});
    g_autofree char *rewritten =
        scene_new((Parts){.options = "Display \"out.exr\" \"file\" \"rgba,normal\""});
    g_autoptr(PailPicture) edited = pail_picture_render_edited(
        scene, BLOCK("options", "Display \"out.exr\" \"file\" \"rgba,normal\""), NULL);
    g_autoptr(PailPicture) fresh = pail_picture_render_text(rewritten, &(PailJob){.interactive = true});
    g_assert_cmpint(edited->channel_count, ==, 8);
    pail_assert_same_bits(fresh, edited, "outputs");
}

static void test_revising_warns_of_stale_maps(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    pail_scratch_write(
        scratch, "mapped.rib",
        "FrameBegin 1 Display \"sun.shd\" \"shadow\" \"z\" Format 8 8 1 WorldBegin WorldEnd FrameEnd\n"
        "Display \"out.tif\" \"file\" \"rgba\" Format 8 8 1 Translate 0 0 5 WorldBegin\n"
        "LightSource \"shadowdistant\" 7 \"shadowname\" \"sun.shd\"" NAME("ball") BALL "WorldEnd\n");
    static const char *const edits[][2] = {
        {BLOCK("light", "EditLight 7 \"from\" [1 0 0]"), "light 7 has moved"},
        {BLOCK("object", "HideObject \"ball\""), "objects have changed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        pail_scratch_write(scratch, "edits.rib", edits[i][0]);
        g_autoptr(PailOutcome) outcome = pail_run(scratch, "pail", "--edits", "edits.rib", "mapped.rib");
        pail_assert_contains(outcome->errors, edits[i][1]);
    }
}

/* With a copy of a table for each block, this would take minutes. */
static void test_many_blocks(void)
{
    enum { COUNT = 20000 };
    g_autoptr(GString) edits = g_string_new(NULL);
    for (int i = 0; i < COUNT; i++)
        g_string_append_printf(edits, BLOCK("geometry", NAME("%d") BALL) BLOCK("object", "HideObject \"%d\""),
                               i, i);
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autoptr(PailTestSession) session = open_stage(scratch, STAGE);
    g_assert_true(pail_render_revise(session->render, "edits", edits->str));
    int count;
    const PailObjectInfo *const *objects = pail_render_list_objects(session->render, &count);
    g_assert_cmpint(count, ==, COUNT + 5);
    g_assert_true(objects[count - 1]->hidden);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/object-edits/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/object-edits/added-light-can-be-unlinked", test_added_light_can_be_unlinked);
    g_test_add_func("/object-edits/one-copy-of-an-asset", test_one_copy_of_an_asset);
    g_test_add_func("/object-edits/operand-of-a-solid", test_replaced_operand_stays_in_its_solid);
    g_test_add_func("/object-edits/whole-solid", test_whole_solid_has_a_name);
    g_test_add_func("/object-edits/faulty-block", test_faulty_block_changes_nothing);
    g_test_add_func("/object-edits/piped-scene", test_piped_scene);
    g_test_add_func("/object-edits/only-what-depends", test_an_edit_redoes_only_what_depends_on_it);
    g_test_add_func("/object-edits/procedurals-are-expanded-once", test_procedurals_are_expanded_once);
    g_test_add_func("/object-edits/listing", test_listing);
    g_test_add_func("/object-edits/probing", test_probing);
    g_test_add_func("/object-edits/probing-runs", test_probing_runs_of_polygons);
    g_test_add_func("/object-edits/display", test_display_adds_outputs);
    g_test_add_func("/object-edits/stale-maps", test_revising_warns_of_stale_maps);
    g_test_add_func("/object-edits/many-blocks", test_many_blocks);
    g_test_add_func("/object-edits/material", test_material_is_edited_wherever_it_is_used);
    return g_test_run();
}
