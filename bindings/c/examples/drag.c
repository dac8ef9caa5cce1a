// Streams the demo, drags its road, and gets the chunks that changed.
//
//     tilecraft demo && ./drag demo/valley.tcw

#include "tilecraft.h"
#include <stdio.h>
#include <stdlib.h>

static void check(TcStatus status) {
    if (status != TC_OK) {
        fprintf(stderr, "%s\n", tc_last_error());
        exit(1);
    }
}

// An engine would make one node for each chunk at `origin`, and upload these arrays. This only counts.
static void mirror(const char *title, const TcFrame *frame) {
    size_t shown = 0, triangles = 0, instances = 0;
    for (size_t i = 0; i < frame->event_count; i++) {
        const TcEvent *event = &frame->events[i];
        const TcChunk *chunk = &event->chunk;
        if (event->kind == TC_EVENT_FAILED) fprintf(stderr, "%s\n", event->error.text);
        shown += event->kind == TC_EVENT_ENTERED || event->kind == TC_EVENT_CHANGED;
        for (size_t k = 0; k < chunk->mesh_count; k++) triangles += chunk->meshes[k].index_count / 3;
        for (size_t k = 0; k < chunk->batch_count; k++) instances += chunk->batches[k].count;
    }
    printf("%s: %zu chunks, %zu triangles, %zu instances\n", title, shown, triangles, instances);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: drag WORLD\n");
        return 2;
    }
    TcWorld *world;
    TcView *view;
    check(tc_world_open(argv[1], &(TcOptions){.mode = TC_MODE_READ_ONLY}, &world));
    check(tc_world_view_blocking(world, &view));

    // Take a node from the middle of the road, and stand on the ground there.
    TcEdges road;
    check(tc_view_edges(view, "main", &road));
    if (road.count == 0) {
        fprintf(stderr, "`main` is no road\n");
        return 1;
    }
    TcNode node = road.items[road.count / 2].from;
    check(tc_memory_free(road.memory));
    TcPoint column;
    TcHit ground;
    check(tc_view_cell_centre(view, &node.cell, &column));
    check(tc_view_surface(view, &column, true, &ground));

    // A game calls tc_stream_update once a frame, with a budget. This waits for everything.
    TcStream *stream;
    TcFrame frame;
    TcViewer viewer = {.position = ground.position, .radius = 48};
    check(tc_stream_new(world, NULL, &stream));
    check(tc_stream_settle_blocking(stream, &viewer, 1, &frame));
    mirror("in view", &frame);

    // The whole drag is one step to undo.
    check(tc_world_begin_step(world, "Drag the road"));
    for (int move = 0; move < 3; move++) {
        node.cell.z += 2;
        check(tc_world_move_node_blocking(world, &node));
        check(tc_stream_settle_blocking(stream, &viewer, 1, &frame));
        mirror("dragged", &frame);
    }
    check(tc_world_end_step(world));

    bool done;
    check(tc_world_undo_blocking(world, &done));
    check(tc_stream_settle_blocking(stream, &viewer, 1, &frame));
    mirror("undone", &frame);

    check(tc_stream_free(stream));
    check(tc_view_free(view));
    check(tc_world_free(world));
    return 0;
}
