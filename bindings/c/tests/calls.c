// Every call, used well and badly. Its arguments are the shared scene's pack and an empty folder.

#include "support.h"
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

static File pack;
static const char *folder;

static TcWorld *scene(TcOptions options) {
    TcWorld *world;
    OK(tc_world_open_bytes(pack.bytes, pack.length, &options, &world));
    return world;
}

// A lawn of ten by ten cells, whose top is at height 1.
static TcWorld *lawn(TcSpace space) {
    TcWorld *world;
    OK(tc_world_new(NULL, &(TcOptions){.space = space}, &world));
    OK(tc_world_run_blocking(world, "fill 0,0,0 9,0,9 grass"));
    return world;
}

static TcView *live(TcWorld *world) {
    TcView *view;
    OK(tc_world_view_blocking(world, &view));
    return view;
}

static TcTile tile(TcView *view, const char *kind) {
    TcTile tile;
    OK(tc_view_tile(view, kind, &tile));
    return tile;
}

static TcTile body(TcView *view, int x, int y, int z) {
    TcTile tile;
    OK(tc_view_cell(view, &(TcCell){x, y, z}, TC_SLOT_BODY, &tile));
    return tile;
}

static TcWorldInfo info(TcWorld *world) {
    TcWorldInfo info;
    OK(tc_world_info(world, &info));
    return info;
}

static bool near(TcPoint a, double x, double y, double z) {
    return fabs(a.x - x) + fabs(a.y - y) + fabs(a.z - z) < 1e-6;
}

static TcText text(const char *text) {
    return (TcText){text, strlen(text)};
}

static void finish(TcWorld *world, TcView *view) {
    OK(tc_world_free(world));
    OK(tc_view_free(view));
}

static void bad_handles_are_errors(void) {
    TcWorld *world = lawn((TcSpace){0});
    TcView *view = live(world), *moment;
    TcStream *stream;
    TcWorldInfo about;
    TcFrame frame;
    TcTile found = 7;
    EXPECT(tc_interface() == TC_INTERFACE);
    OK(tc_world_view(world, &moment));
    OK(tc_stream_new(world, NULL, &stream));
    FAILS(tc_world_info(NULL, &about), TC_BAD_HANDLE, "TcWorld is null");
    FAILS(tc_world_info((TcWorld *)view, &about), TC_BAD_HANDLE, "TcWorld");
    FAILS(tc_world_info((TcWorld *)&about, &about), TC_BAD_HANDLE, "never was one");
    FAILS(tc_world_free((TcWorld *)view), TC_BAD_HANDLE, "TcWorld");
    FAILS(tc_memory_free(NULL), TC_BAD_HANDLE, "TcMemory is null");
    OK(tc_world_free(world));
    FAILS(tc_world_free(world), TC_BAD_HANDLE, "freed");
    FAILS(tc_stream_update(stream, NULL, 0, NULL, &frame), TC_BAD_HANDLE, "TcWorld has been freed");
    FAILS(tc_view_tile(view, "grass", &found), TC_BAD_HANDLE, "TcWorld has been freed");
    EXPECT(found == 0 && body(moment, 1, 0, 1) == tile(moment, "grass"));
    OK(tc_stream_free(stream));
    OK(tc_view_free(view));
    OK(tc_view_free(moment));
}

static void bad_arguments_are_errors(void) {
    TcWorld *world = lawn((TcSpace){0}), *other = world;
    TcView *view = live(world);
    TcStream *stream;
    TcFrame frame;
    TcTile found;
    TcModel model;
    TcMaterial material;
    TcTexture texture;
    TcHit hit;
    TcCell cell;
    FAILS(tc_world_info(world, NULL), TC_INVALID_ARGUMENT, "`info` is null");
    FAILS(tc_world_run_blocking(world, NULL), TC_INVALID_ARGUMENT, "`script` is null");
    FAILS(tc_world_run_blocking(world, "fill \xff"), TC_INVALID_ARGUMENT, "not UTF-8 at byte 5");
    FAILS(tc_world_verb_blocking(world, NULL, 2), TC_INVALID_ARGUMENT, "`words` is null");
    FAILS(tc_world_verb_blocking(world, NULL, 0), TC_REFUSED, "a verb is missing");
    FAILS(tc_world_verb_blocking(world, (TcString[]){"fill"}, SIZE_MAX), TC_INVALID_ARGUMENT, "cannot have");
    FAILS(tc_view_tile(view, "gras", &found), TC_REFUSED, "grass");
    FAILS(tc_view_cell(view, &(TcCell){0}, 6, &found), TC_INVALID_ARGUMENT, "no slot 6");
    FAILS(tc_world_fill_blocking(world, &(TcBox){0}, TC_SLOT_BODY, 0x7FFFFC01), TC_INVALID_ARGUMENT, "no tile");
    FAILS(tc_world_model(world, 63, 0, &model), TC_INVALID_ARGUMENT, "no tile 63");
    FAILS(tc_world_material(world, 0, &material), TC_INVALID_ARGUMENT, "no material 0");
    FAILS(tc_world_texture(world, 9, &texture), TC_INVALID_ARGUMENT, "no texture 9");
    FAILS(tc_view_raycast(view, &(TcRay){.origin = {NAN, 0, 0}}, &hit), TC_INVALID_ARGUMENT, "origin must be finite");
    FAILS(tc_view_overlap(view, &(TcHull){0}, &hit), TC_INVALID_ARGUMENT, "above 0");
    FAILS(tc_view_cell_at(view, &(TcPoint){1e12, 0, 0}, &cell), TC_INVALID_ARGUMENT, "in no cell");
    OK(tc_stream_new(world, NULL, &stream));
    FAILS(tc_stream_update(stream, &(TcViewer){.radius = NAN}, 1, NULL, &frame), TC_INVALID_ARGUMENT, "radius");
    FAILS(tc_stream_update(stream, &(TcViewer){.sight = 99}, 1, NULL, &frame), TC_INVALID_ARGUMENT, "no sight 99");
    FAILS(tc_stream_update(stream, NULL, 0, &(TcBudget){-1, 0}, &frame), TC_INVALID_ARGUMENT, "-1 ms");
    OK(tc_stream_free(stream));
    FAILS(tc_world_new(NULL, &(TcOptions){.space.scale = -1}, &other), TC_INVALID_ARGUMENT, "scale");
    FAILS(tc_world_new(&(TcSettings){.chunk_size = {16, -1, 16}}, NULL, &other), TC_INVALID_ARGUMENT, "chunk");
    FAILS(tc_world_new(NULL, &(TcOptions){.mode = 3}, &other), TC_INVALID_ARGUMENT, "no mode 3");
    FAILS(tc_world_new(NULL, &(TcOptions){.savegame_path = "a"}, &other), TC_INVALID_ARGUMENT, "mode of a game");
    FAILS(tc_world_open("no such world.tcw", NULL, &other), TC_FILE, "no such world.tcw");
    FAILS(tc_world_open_bytes(pack.bytes, pack.length / 2, NULL, &other), TC_FILE, "");
    FAILS(tc_world_open_url(NULL, NULL, &other), TC_INVALID_ARGUMENT, "`url` is null");
    EXPECT(other == NULL);
    finish(world, view);
}

static void cells_are_read_and_written(void) {
    TcWorld *world = lawn((TcSpace){0});
    TcView *view = live(world), *moment;
    TcTile grass = tile(view, "grass"), sand = tile(view, "sand"), tiles[4], turned;
    TcBox area = {{9, 0, 4}, {10, 1, 4}};
    size_t count;
    OK(tc_world_view(world, &moment));
    OK(tc_world_set_cells_blocking(world, TC_SLOT_BODY, (TcCellEdit[]){{{10, 0, 4}, sand}, {{0, 0, 0}, 0}}, 2));
    OK(tc_world_verb_blocking(world, (TcString[]){"path", "the \"lane\"", "road", "0,4", "9,4"}, 5));
    FAILS(tc_view_cells(view, &area, TC_SLOT_BODY, false, tiles, 3, &count), TC_SHORT_BUFFER, "3 items, and 4");
    EXPECT(count == 4);
    OK(tc_view_cells(view, &area, TC_SLOT_BODY, true, tiles, 4, &count));
    EXPECT(tiles[0] == grass && tiles[1] == sand && tiles[2] == 0 && tiles[3] == 0);
    OK(tc_view_cells(view, &area, TC_SLOT_BODY, false, tiles, 4, &count));
    TcKind kind;
    OK(tc_view_kind(view, tiles[2], &kind));
    EXPECT(!strcmp(kind.name.text, "road.end") && kind.tag_count > 0 && kind.front.x != 0);
    OK(tc_memory_free(kind.memory));

    EXPECT(body(moment, 0, 0, 0) == grass);
    OK(tc_view_update(moment));
    EXPECT(body(moment, 0, 0, 0) == 0);
    OK(tc_tile_turned(tile(view, "stairs"), true, 1, &turned));
    OK(tc_tile_with_appearance(turned, 2, &turned));
    OK(tc_world_show_blocking(world, &(TcCell){5, 1, 4}, TC_SLOT_BODY, turned));
    OK(tc_view_kind(view, body(view, 5, 1, 4), &kind));
    EXPECT(kind.is_mirrored && kind.front.x == 1 && kind.appearance == 2);
    OK(tc_memory_free(kind.memory));
    OK(tc_world_fill_blocking(world, &(TcBox){{-40, -1, 0}, {-1, -1, 0}}, TC_SLOT_BODY, sand));
    EXPECT(body(view, -33, -1, 0) == sand && info(world).bounds.min.x == -64);
    OK(tc_view_free(moment));
    finish(world, view);
}

static void a_script_or_a_drag_is_one_step(void) {
    TcWorld *world = lawn((TcSpace){0});
    TcView *view = live(world);
    TcNode node;
    TcTexts labels;
    TcBrushes brushes;
    TcLines lines;
    bool done;
    FAILS(tc_world_run_blocking(world, "erase 0,0,0 9,0,9\nfil"), TC_REFUSED, "line 2");
    EXPECT(body(view, 0, 0, 0) != 0);
    OK(tc_world_run_blocking(world, "path lane road 0,4 4,4\npath lane road 4,4 9,4"));
    OK(tc_view_brushes(view, &brushes));
    OK(tc_view_node_near(view, &(TcCell){8, 0, 5}, 2, &node));
    EXPECT(brushes.count == 1 && brushes.items->form == TC_FORM_NETWORK && node.brush == brushes.items->id);
    OK(tc_memory_free(brushes.memory));
    OK(tc_view_trace(view, "lane", &lines));
    EXPECT(lines.count == 1 && lines.items->points[1].z == 4.5);
    OK(tc_memory_free(lines.memory));
    for (int is_cancelled = 1; is_cancelled >= 0; is_cancelled--) {
        OK(tc_world_begin_step(world, "drag"));
        for (node.cell.z = 5; node.cell.z < 9; node.cell.z++) OK(tc_world_move_node_blocking(world, &node));
        OK(is_cancelled ? tc_world_cancel_step_blocking(world) : tc_world_end_step(world));
        EXPECT((body(view, 9, 1, 8) == 0) == is_cancelled);
    }
    OK(tc_world_steps(world, false, &labels));
    EXPECT(labels.count == 3 && !strcmp(labels.items->text, "drag"));
    OK(tc_memory_free(labels.memory));
    for (int left = 3; left >= 0; left--) EXPECT(tc_world_undo_blocking(world, &done) == TC_OK && done == (left > 0));
    EXPECT(body(view, 0, 0, 0) == 0 && info(world).can_redo && !info(world).can_undo);
    finish(world, view);
}

// With left-handed axes and Z up, the world's x, y, z is x, z, y.
static void rays_sweeps_and_routes_are_in_the_engines_space(void) {
    TcWorld *world = lawn((TcSpace){.scale = 100, .left_handed = true, .z_up = true});
    TcView *view = live(world);
    TcRay down = {{250, 750, 500}, {0, 0, -1}, 1000, false};
    TcHull hull = {{150, 450, 200}, {100, 100, 200}, true};
    TcHit hit;
    TcCell cell;
    OK(tc_view_raycast(view, &down, &hit));
    EXPECT(hit.is_hit && hit.distance == 400 && near(hit.normal, 0, 0, 1) && hit.cell.z == 7 && hit.face.y == 1);
    OK(tc_view_cell_at(view, &(TcPoint){-1, 750, 150}, &cell));
    EXPECT(cell.x == -1 && cell.y == 1 && cell.z == 7);
    OK(tc_world_place_blocking(world, &down, tile(view, "stone"), &hit));
    OK(tc_view_surface(view, &down.origin, false, &hit));
    EXPECT(near(hit.position, 250, 750, 200));
    OK(tc_world_dig_blocking(world, &down, &hit));
    EXPECT(hit.tile == tile(view, "stone") && body(view, 2, 1, 7) == 0);
    down.max_distance = 399;
    EXPECT(tc_world_dig_blocking(world, &down, &hit) == TC_OK && !hit.is_hit);

    OK(tc_world_run_blocking(world, "fill 6,1,0 6,3,8 stone"));
    OK(tc_view_sweep(view, &hull, &(TcPoint){800, 0, 0}, &hit));
    EXPECT(near(hit.position, 550, 450, 200) && near(hit.normal, -1, 0, 0));
    hull.centre.x = 570;
    EXPECT(tc_view_overlap(view, &hull, &hit) == TC_OK && fabs(hit.distance - 20) < 1e-3);

    TcUnit unit;
    TcNavigator *navigator;
    TcRoute *route, *none;
    TcPoint from = {50, 50, 150}, to = {950, 50, 150}, points[64];
    TcCell cells[64];
    size_t count;
    double cost;
    bool is_current;
    OK(tc_unit_default(&unit));
    unit.has_diagonals = false;
    unit.costs = &(TcCost){"ground", 2};
    unit.cost_count = 1;
    OK(tc_navigator_new(world, &unit, &navigator));
    OK(tc_navigator_route(navigator, &from, &to, &route));
    FAILS(tc_route_cells(route, NULL, 0, &count), TC_SHORT_BUFFER, "28 are needed");
    OK(tc_route_cells(route, cells, 64, &count));
    OK(tc_route_points(route, false, points, 64, &count));
    EXPECT(cells[27].x == 9 && near(points[27], 950, 50, 100) && tc_route_cost(route, &cost) == TC_OK && cost == 54);
    EXPECT(tc_route_is_current(route, &is_current) == TC_OK && is_current);
    OK(tc_world_run_blocking(world, "fill 6,1,9 6,3,9 stone"));
    EXPECT(tc_route_is_current(route, &is_current) == TC_OK && !is_current);
    EXPECT(tc_navigator_route(navigator, &from, &to, &none) == TC_OK && none == NULL);
    OK(tc_navigator_free(navigator));
    OK(tc_route_free(route));
    finish(world, view);
}

static const TcProperty *property(const TcObject *object, const char *key) {
    for (size_t i = 0; i < object->property_count; i++) {
        if (!strcmp(object->properties[i].key.text, key)) return &object->properties[i];
    }
    return NULL;
}

static void objects_keep_their_values(void) {
    TcWorld *world = scene((TcOptions){.space.left_handed = true});
    TcView *view = live(world);
    TcObjects found;
    OK(tc_view_objects(view, "chest", "hoard", &found));
    EXPECT(found.count == 1 && near(found.items->transform.position, 13, 6, 33) && found.items->transform.rotation[1] < -0.7);
    EXPECT(property(found.items, "gold")->integer == 99 && !strcmp(property(found.items, "label")->text.text, "plain"));
    uint64_t hoard = found.items->id, id;
    OK(tc_memory_free(found.memory));

    TcProperty values[] = {
        {.key = text("label"), .kind = TC_VALUE_TEXT, .text = {"a\0\xc3\xa9", 4}},
        {.key = text("key"), .kind = TC_VALUE_REFERENCE, .ids = &hoard, .id_count = 1},
        {.key = text("gold"), .kind = TC_VALUE_FLOAT, .number = 0.5},
    };
    TcTransform place = {.position = {-201, 3, 1}};
    FAILS(tc_world_create_object_blocking(world, "chest", &place, values, 3, &id), TC_REFUSED, "gold");
    OK(tc_world_create_object_blocking(world, "chest", &place, values, 2, &id));
    OK(tc_world_delete_object_blocking(world, hoard));
    FAILS(tc_world_set_object_blocking(world, hoard, &place, NULL, 0), TC_REFUSED, "");
    OK(tc_view_objects_in(view, &(TcBox){{100, 1, 0}, {100, 1, 0}}, &found));
    EXPECT(found.count == 1 && found.items->id == id && !property(found.items, "key"));
    EXPECT(!memcmp(property(found.items, "label")->text.text, "a\0\xc3\xa9", 5));
    OK(tc_memory_free(found.memory));
    place.scale[0] = place.scale[1] = place.scale[2] = 2;
    OK(tc_world_set_object_blocking(world, id, &place, &(TcProperty){.key = text("label")}, 1));
    OK(tc_view_object(view, id, &found));
    EXPECT(found.items->transform.scale[1] == 2 && property(found.items, "label")->text.length == 5);
    OK(tc_memory_free(found.memory));
    finish(world, view);
}

static void worlds_and_games_are_saved(void) {
    char path[1024], slot[1024];
    snprintf(path, sizeof path, "%s/lawn \xc3\xa9.tcw", folder);
    snprintf(slot, sizeof slot, "%s/slot.save", folder);
    TcWorld *world = lawn((TcSpace){0}), *other;
    TcBytes bytes;
    FAILS(tc_world_save(world), TC_FILE, "under a name");
    OK(tc_world_save_as(world, path, false));
    FAILS(tc_world_open(path, NULL, &other), TC_FILE, "lawn");
    OK(tc_world_run_blocking(world, "erase 0,0,0 0,0,0"));
    OK(tc_world_save_bytes(world, true, &bytes));
    OK(tc_memory_free(bytes.memory));
    EXPECT(info(world).has_unsaved_edits);
    OK(tc_world_save(world));
    OK(tc_world_free(world));

    OK(tc_world_open(path, &(TcOptions){.mode = TC_MODE_GAME}, &world));
    OK(tc_world_run_blocking(world, "erase 1,0,0 1,0,0"));
    FAILS(tc_world_save_as(world, path, true), TC_FILE, "level");
    OK(tc_world_save_as(world, slot, false));
    OK(tc_world_save_bytes(world, false, &bytes));
    OK(tc_world_free(world));
    TcOptions ways[] = {
        {.mode = TC_MODE_GAME, .savegame_path = slot},
        {.mode = TC_MODE_GAME, .savegame = bytes.items, .savegame_length = bytes.count},
        {.mode = TC_MODE_READ_ONLY},
    };
    for (int way = 0; way < 3; way++) {
        TcView *view, *moment;
        TcTile found;
        OK(tc_world_open(path, &ways[way], &world));
        OK(tc_world_view(world, &moment));
        FAILS(tc_view_cell(moment, &(TcCell){0}, TC_SLOT_BODY, &found), TC_NOT_LOADED, "must be loaded");
        view = live(world);
        EXPECT(body(view, 0, 0, 0) == 0 && (body(view, 1, 0, 0) == 0) == (way < 2) && body(view, 2, 0, 0) != 0);
        OK(tc_view_free(moment));
        finish(world, view);
    }
    OK(tc_memory_free(bytes.memory));
}

static void a_world_that_is_open_by_place_misses_nothing(void) {
    TcWorld *world = lawn((TcSpace){0});
    TcBytes bytes;
    uint64_t first, last;
    OK(tc_world_run_blocking(world, "path distant road 90000,0 90009,0"));
    OK(tc_world_create_object_blocking(world, "coin", &(TcTransform){0}, NULL, 0, &first));
    TcProperty link = {.key = text("next"), .kind = TC_VALUE_REFERENCE, .ids = &first, .id_count = 1};
    for (int i = 1; i <= 1200; i++) {
        OK(tc_world_create_object_blocking(world, "coin", &(TcTransform){{50 * i, 1, 0}}, &link, i == 1200, &last));
    }
    OK(tc_world_save_bytes(world, false, &bytes));
    OK(tc_world_free(world));
    for (int turn = 0; turn < 6; turn++) {
        TcObjects found = {0};
        TcBrushes brushes;
        TcEdges edges;
        TcView *moment;
        OK(tc_world_open_bytes(bytes.items, bytes.count, &(TcOptions){.by_place = true}, &world));
        TcView *view = live(world);
        OK(tc_world_view(world, &moment));
        FAILS(tc_view_edges(moment, "distant", &edges), TC_NOT_LOADED, "");
        if (turn == 0) {
            EXPECT(tc_view_brushes(view, &brushes) == TC_OK && brushes.count == 1 && tc_memory_free(brushes.memory) == TC_OK);
        } else if (turn == 1) {
            EXPECT(tc_view_objects_in(view, &(TcBox){{30000, 0, 0}, {30099, 9, 0}}, &found) == TC_OK && found.count == 2);
        } else if (turn == 2) {
            OK(tc_world_delete_object_blocking(world, first));
            EXPECT(tc_view_object(view, last, &found) == TC_OK && found.count == 1 && !property(found.items, "next"));
        } else if (turn == 3) {
            OK(tc_world_set_object_blocking(world, first, &(TcTransform){{-70000, 0, 0}}, NULL, 0));
            EXPECT(tc_view_objects(view, "coin", NULL, &found) == TC_OK && found.count == 1201);
        } else if (turn == 4) {
            OK(tc_world_verb_blocking(world, (TcString[]){"move-node", "distant", "90009,0", "90012,0"}, 4));
            EXPECT(tc_view_edges(view, "distant", &edges) == TC_OK && edges.items->to.cell.x == 90012);
            OK(tc_memory_free(edges.memory));
        } else {
            FAILS(tc_view_objects(view, NULL, NULL, &found), TC_REFUSED, "by place");
            OK(tc_world_load_all_blocking(world));
            EXPECT(tc_view_objects(view, NULL, NULL, &found) == TC_OK && found.count == 1205);
        }
        if (found.memory) OK(tc_memory_free(found.memory));
        OK(tc_view_free(moment));
        finish(world, view);
    }
    OK(tc_memory_free(bytes.memory));
}

// A source that has the pack. It is pending or fails when it is told to.
static atomic_uint answer;
static atomic_int releases;

static TcStatus size_of(void *user, const char *path, uint64_t *size) {
    EXPECT(tc_world_free(NULL) == TC_REFUSED);
    *size = ((File *)user)->length;
    return strcmp(path, "levels/scene.tcw") ? TC_FILE : TC_OK;
}

static TcStatus read_from(void *user, const char *path, uint64_t offset, uint8_t *buffer, size_t length) {
    EXPECT(path && offset + length <= ((File *)user)->length);
    memcpy(buffer, ((File *)user)->bytes + offset, length);
    return answer;
}

static void release(void *user) {
    releases += user == &pack;
}

static void a_source_may_answer_later_or_fail(void) {
    TcSource source = {&pack, size_of, read_from, release};
    TcWorld *world;
    TcStream *stream;
    TcFrame frame;
    TcReadiness readiness;
    TcViewer viewer = {.sight = TC_SIGHT_CELLS, .cells = {{-8, 0, 8}, {-4, 4, 12}}};
    FAILS(tc_world_open_source(&source, "other.tcw", NULL, &world), TC_FILE, "other.tcw");
    answer = TC_PENDING;
    FAILS(tc_world_open_source(&source, "levels/scene.tcw", NULL, &world), TC_PENDING, "yet to bring");
    answer = TC_OK;
    OK(tc_world_open_source(&source, "levels/scene.tcw", NULL, &world));
    OK(tc_stream_new(world, &(TcStreamOptions){.no_threads = true}, &stream));

    answer = TC_PENDING;
    FAILS(tc_world_run_blocking(world, "object a start 0,9,0\nerase -8,1,8 -8,1,8"), TC_PENDING, "scene.tcw");
    OK(tc_stream_settle_blocking(stream, &viewer, 1, &frame));
    EXPECT(frame.event_count == 0 && !frame.is_settled && !info(world).has_unsaved_edits);
    answer = TC_FILE;
    OK(tc_stream_settle_blocking(stream, &viewer, 1, &frame));
    EXPECT(frame.events->kind == TC_EVENT_FAILED && frame.events->status == TC_FILE);
    EXPECT(strstr(frame.events->error.text, "scene.tcw"));
    EXPECT(tc_stream_readiness(stream, &viewer.cells, &readiness) == TC_OK && readiness == TC_READINESS_FAILED);
    answer = TC_OK;
    OK(tc_stream_retry(stream));
    OK(tc_stream_settle_blocking(stream, &viewer, 1, &frame));
    EXPECT(tc_stream_readiness(stream, &viewer.cells, &readiness) == TC_OK && readiness == TC_READINESS_READY);
    EXPECT(releases == 2);
    OK(tc_world_free(world));
    OK(tc_stream_free(stream));
    EXPECT(releases == 3);
}

static void a_missing_model_is_a_problem(void) {
    char path[1024];
    snprintf(path, sizeof path, "%s/set.toml", folder);
    FILE *file = fopen(path, "w");
    EXPECT(file && fputs("cell_size = 4\n[kinds.statue]\nmodel = \"statue.glb\"\n", file) >= 0 && !fclose(file));
    TcWorld *world;
    TcTexts problems;
    OK(tc_world_new(&(TcSettings){.tileset = path, .chunk_size = {16, 8, 16}}, NULL, &world));
    OK(tc_world_problems(world, &problems));
    EXPECT(problems.count == 1 && strstr(problems.items->text, "statue.glb"));
    EXPECT(info(world).cell_size[1] == 4 && info(world).chunk_size.y == 8);
    OK(tc_memory_free(problems.memory));
    OK(tc_world_free(world));
}

static void *cast_rays(void *view) {
    for (int i = 0; i < 50; i++) {
        TcHit hit;
        OK(tc_view_update(view));
        OK(tc_view_raycast(view, &(TcRay){{0.5, 9, 0.5}, {0, -1, 0}, 99, false}, &hit));
        EXPECT(hit.distance == 8 || hit.distance == 7);
    }
    return NULL;
}

static void threads_share_a_world_that_streams_within_a_budget(void) {
    TcWorld *world = lawn((TcSpace){0});
    TcView *views[2] = {live(world)};
    TcStream *stream;
    TcFrame frame;
    TcViewer camera = {.sight = TC_SIGHT_FRUSTUM, .radius = 200, .levels = {64}, .field_of_view = 1, .aspect = 1};
    pthread_t threads[2];
    size_t entered[2] = {0};
    camera.forward.x = camera.up.y = 1;
    OK(tc_world_run_blocking(world, "fill -200,0,0 127,0,9 grass"));
    OK(tc_world_view(world, &views[1]));
    OK(tc_stream_new(world, NULL, &stream));
    for (int i = 0; i < 2; i++) EXPECT(!pthread_create(&threads[i], NULL, cast_rays, views[i]));
    OK(tc_world_run_blocking(world, "fill 0,1,0 0,1,0 stone"));
    do {
        OK(tc_stream_update(stream, &camera, 1, &(TcBudget){2, 1}, &frame));
        EXPECT(frame.event_count <= 1);
        if (frame.event_count == 0) continue;
        EXPECT(frame.events->key.x >= -1 && (frame.events->chunk.solids.box_count > 0) == (frame.events->chunk.level == 0));
        entered[frame.events->chunk.level]++;
    } while (!frame.is_settled);
    EXPECT(entered[0] > 0 && entered[1] > 0);
    for (int i = 0; i < 2; i++) EXPECT(!pthread_join(threads[i], NULL) && tc_view_free(views[i]) == TC_OK);
    OK(tc_stream_free(stream));
    OK(tc_world_free(world));
}

int main(int argc, char **argv) {
    EXPECT(argc == 3);
    pack = read_file(argv[1]);
    folder = argv[2];
    bad_handles_are_errors();
    bad_arguments_are_errors();
    cells_are_read_and_written();
    a_script_or_a_drag_is_one_step();
    rays_sweeps_and_routes_are_in_the_engines_space();
    objects_keep_their_values();
    worlds_and_games_are_saved();
    a_world_that_is_open_by_place_misses_nothing();
    a_source_may_answer_later_or_fail();
    a_missing_model_is_a_problem();
    threads_share_a_world_that_streams_within_a_budget();
    free(pack.bytes);
    return 0;
}
