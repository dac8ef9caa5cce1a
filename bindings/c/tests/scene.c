// Plays the scene that every binding plays. bindings/scene/README.md has its rules.

#define _POSIX_C_SOURCE 200809L
#include "support.h"
#include <math.h>
#include <time.h>

static TcWorld *world;
static TcView *view;
static TcStream *stream;
static TcViewer viewer;
static size_t viewer_count, chunk_count;
static struct { TcKey key; uint32_t sum; } chunks[4096];

static uint32_t word(uint32_t h, uint32_t w) {
    h = (h ^ w) * 0x9E3779B1u;
    return (h << 15 | h >> 17) + 1;
}

static uint32_t words(uint32_t h, const void *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t w;
        memcpy(&w, (const char *)items + 4 * i, 4);
        h = word(h, w);
    }
    return h;
}

static uint32_t point(uint32_t h, TcPoint p) {
    return words(h, (float[]){(float)p.x, (float)p.y, (float)p.z}, 3);
}

static uint32_t of_meshes(const TcMesh *meshes, size_t count) {
    uint32_t h = 0;
    for (size_t i = 0; i < count; i++) {
        const TcMesh *mesh = &meshes[i];
        TcMaterial material;
        TcTexture texture = {0};
        OK(tc_world_material(world, mesh->material, &material));
        if (material.texture) OK(tc_world_texture(world, material.texture, &texture));
        h = words(words(h, mesh->positions, 3 * mesh->vertex_count), mesh->normals, 3 * mesh->vertex_count);
        h = words(words(h, mesh->uvs, mesh->uvs ? 2 * mesh->vertex_count : 0), mesh->colours, 4 * mesh->vertex_count);
        h = words(words(h, mesh->indices, mesh->index_count), material.colour, 4);
        h = words(h, texture.pixels, (size_t)texture.width * texture.height);
    }
    return h;
}

static uint32_t of_batches(const TcBatch *batches, size_t count, uint32_t level) {
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        TcModel model;
        OK(tc_world_model(world, batches[i].model, level, &model));
        uint32_t start = word(0, of_meshes(model.meshes, model.mesh_count));
        size_t each = batches[i].float_count / batches[i].count;
        for (size_t k = 0; k < batches[i].count; k++) sum += words(start, batches[i].matrices + k * each, each);
    }
    return sum;
}

static uint32_t solids(uint32_t h, const TcSolids *own) {
    h = words(words(h, own->boxes, 6 * own->box_count), own->wedges, 18 * own->wedge_count);
    return words(words(h, own->positions, 3 * own->vertex_count), own->indices, own->index_count);
}

static uint32_t of_chunk(TcKey key, const TcChunk *chunk) {
    uint32_t objects = 0, h = word(point(words(0, &key, 4), chunk->origin), of_meshes(chunk->meshes, chunk->mesh_count));
    h = solids(word(h, of_batches(chunk->batches, chunk->batch_count, chunk->level)), &chunk->solids);
    for (size_t i = 0; i < chunk->mover_count; i++) {
        const TcMover *mover = &chunk->movers[i];
        h = words(word(words(h, &mover->cell, 3), mover->tile), mover->position, 3);
        h = solids(word(h, of_batches(mover->batches, mover->batch_count, chunk->level)), &mover->solids);
    }
    for (size_t i = 0; i < chunk->object_count; i++) {
        const TcObject *object = &chunk->objects[i];
        uint32_t own = words(point(0, object->transform.position), object->transform.rotation, 4);
        for (size_t k = 0; k < object->name.length; k++) own = word(own, (uint8_t)object->name.text[k]);
        objects += own;
    }
    return word(h, objects);
}

static void mirror(const TcEvent *event) {
    size_t at = 0;
    while (at < chunk_count && memcmp(&chunks[at].key, &event->key, sizeof(TcKey))) at++;
    EXPECT(event->kind != TC_EVENT_FAILED && at < sizeof chunks / sizeof *chunks);
    EXPECT((at == chunk_count) == (event->kind == TC_EVENT_ENTERED));
    if (event->kind == TC_EVENT_LEFT) {
        chunks[at] = chunks[--chunk_count];
    } else {
        chunk_count += at == chunk_count;
        chunks[at].key = event->key;
        chunks[at].sum = of_chunk(event->key, &event->chunk);
    }
}

// Stands for an engine's buffer.
char staging[32 << 20];

static void copy(const void *items, size_t word_count) {
    EXPECT(4 * word_count <= sizeof staging);
    if (items) memcpy(staging, items, 4 * word_count);
}

static void upload(const TcChunk *chunk) {
    for (size_t i = 0; i < chunk->mesh_count; i++) {
        const TcMesh *mesh = &chunk->meshes[i];
        copy(mesh->positions, 3 * mesh->vertex_count);
        copy(mesh->normals, 3 * mesh->vertex_count);
        copy(mesh->uvs, 2 * mesh->vertex_count);
        copy(mesh->colours, 4 * mesh->vertex_count);
        copy(mesh->indices, mesh->index_count);
    }
    for (size_t i = 0; i < chunk->batch_count; i++) copy(chunk->batches[i].matrices, chunk->batches[i].float_count);
    copy(chunk->solids.boxes, 6 * chunk->solids.box_count);
    copy(chunk->solids.wedges, 18 * chunk->solids.wedge_count);
    copy(chunk->solids.positions, 3 * chunk->solids.vertex_count);
    copy(chunk->solids.indices, chunk->solids.index_count);
}

static void close_world(void) {
    if (!world) return;
    OK(tc_stream_free(stream));
    OK(tc_view_free(view));
    OK(tc_world_free(world));
}

static void open_world(const char *path, const double *n) {
    close_world();
    TcOptions options = {.space = {n[0], n[1] != 0, n[2] != 0, n[3] != 0, n[4] != 0}};
    File pack = read_file(path);
    OK(tc_world_open_bytes(pack.bytes, pack.length, &options, &world));
    free(pack.bytes);
    OK(tc_world_view_blocking(world, &view));
    OK(tc_stream_new(world, &(TcStreamOptions){.ambient_occlusion = true, .no_threads = n[5] == 0}, &stream));
    viewer_count = chunk_count = 0;
}

static TcPoint centre(const double *n) {
    TcPoint point;
    OK(tc_view_cell_centre(view, &(TcCell){(int32_t)n[0], (int32_t)n[1], (int32_t)n[2]}, &point));
    return point;
}

static uint32_t ray(TcPoint from, TcPoint to) {
    TcHit hit;
    OK(tc_view_raycast(view, &(TcRay){from, {to.x - from.x, to.y - from.y, to.z - from.z}, INFINITY, false}, &hit));
    return word(words(point(point(0, hit.position), hit.normal), &hit.cell, 3), hit.tile);
}

static uint32_t route(TcPoint from, TcPoint to) {
    TcNavigator *navigator;
    TcRoute *found;
    TcPoint points[256];
    size_t count;
    uint32_t h = 0;
    OK(tc_navigator_new(world, NULL, &navigator));
    OK(tc_navigator_route_blocking(navigator, &from, &to, &found));
    OK(tc_route_points(found, true, points, 256, &count));
    for (size_t i = 0; i < count; i++) h = point(h, points[i]);
    OK(tc_route_free(found));
    OK(tc_navigator_free(navigator));
    return h;
}

static uint32_t step(const char *line, const char *verb, const double *n) {
    bool done;
    if (!strcmp(verb, "ray")) return ray(centre(n), centre(n + 3));
    if (!strcmp(verb, "route")) return route(centre(n), centre(n + 3));
    if (!strcmp(verb, "look")) {
        TcSight sight = n[4] > 0 ? TC_SIGHT_HORIZON : TC_SIGHT_SPHERE;
        viewer = (TcViewer){.position = centre(n), .radius = n[3], .horizon = n[4], .sight = sight};
        viewer_count = 1;
    } else if (!strcmp(verb, "undo")) {
        OK(tc_world_undo_blocking(world, &done));
    } else if (!strcmp(verb, "redo")) {
        OK(tc_world_redo_blocking(world, &done));
    } else if (strcmp(verb, "open")) {
        OK(tc_world_run_blocking(world, line));
    }
    return 0;
}

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv) {
    EXPECT(argc == 3);
    FILE *steps = fopen(argv[2], "r");
    EXPECT(steps);
    char line[256], verb[32];
    long long spent = 0;
    while (fgets(line, sizeof line, steps)) {
        double n[6] = {0};
        sscanf(line, "%31s %lf %lf %lf %lf %lf %lf", verb, n, n + 1, n + 2, n + 3, n + 4, n + 5);
        if (!strcmp(verb, "open")) {
            open_world(argv[1], n);
            spent = 0;
        }
        TcFrame frame;
        long long start = now();
        uint32_t sum = 0, answer = step(line, verb, n);
        OK(tc_stream_settle_blocking(stream, &viewer, viewer_count, &frame));
        for (size_t i = 0; i < frame.event_count; i++) upload(&frame.events[i].chunk);
        spent += now() - start;
        for (size_t i = 0; i < frame.event_count; i++) mirror(&frame.events[i]);
        for (size_t i = 0; i < chunk_count; i++) sum += chunks[i].sum;
        printf("%zu %u %u\n", chunk_count, sum, answer);
    }
    fprintf(stderr, "%lld\n", spent);
    fclose(steps);
    close_world();
    return 0;
}
