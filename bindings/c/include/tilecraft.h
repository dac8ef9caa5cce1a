/* Tilecraft's C interface. `cargo xtask declarations` generates this file, and docs/c.md is its manual.
 *
 * Failures
 *   A call gives a TcStatus, and after any but TC_OK, tc_last_error has a message. A call that fails has changed
 *   nothing in the world, and its result holds zeros. A null or freed handle, a null pointer, bad UTF-8 and a short
 *   buffer are all such failures. No panic leaves the library.
 *
 * Who owns what
 *   - What you pass in is yours. It is read during the call and not kept, apart from a TcSource's `user`. An array
 *     must be as long as its count says, and may be null if that is 0.
 *   - A handle is yours to free with its own tc_*_free, in any order. It is a number and no address.
 *   - A result with a `memory` field owns all that it points to, until you give that to tc_memory_free.
 *   - All that a TcFrame points to is its stream's, until that stream is next updated or settled, or is freed.
 *   - All that a TcModel, a TcMaterial or a TcTexture points to is its world's, until that is freed.
 *   Never write to the library's memory or give it to `free`. An empty array of the library's is null.
 *
 * Threads
 *   Any thread may make any call with any handle, and may read any pointer for as long as that is valid. Calls that
 *   use one world take turns, and so do those of its streams, navigators and blocking views. A view that is not
 *   blocking waits for none of them. The library starts one pool of worker threads, which lasts until the process
 *   ends, so do not unload it.
 *
 * Waiting
 *   A call reads or writes files only if its name has `open`, `save` or `blocking` in it, if it is tc_world_new, or
 *   if it is given a blocking view. A stream reads on its workers.
 */

#ifndef TILECRAFT_H
#define TILECRAFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Rises whenever a struct or a function of this header changes.
#define TC_INTERFACE 1

// Owns all that one result points to, until `tc_memory_free`.
typedef struct TcMemory TcMemory;

// Finds ways for one kind of unit, however many there are of it, and remembers the ground that it has read.
typedef struct TcNavigator TcNavigator;

// A way that was found. It stays as it is when the world changes.
typedef struct TcRoute TcRoute;

// Loads, paints and meshes what comes into view or is edited, and frees what is left behind. A world may have any number.
typedef struct TcStream TcStream;

// A way to read a world: as it was at one moment, or as it is at each call.
typedef struct TcView TcView;

// A world, its steps to undo, and the models, materials and textures that have been asked for.
typedef struct TcWorld TcWorld;

// How a call ended. After any but `TC_OK`, `tc_last_error` says why.
typedef uint32_t TcStatus;
#define TC_OK 0 // It did what was asked.
#define TC_INVALID_ARGUMENT 1 // A pointer is null, a string is not UTF-8, or a value makes no sense.
#define TC_BAD_HANDLE 2 // A handle is null, has been freed, is of another type, or belongs to a world that has been freed.
#define TC_SHORT_BUFFER 3 // The buffer is too short. `count` says how many items it must hold.
#define TC_NOT_LOADED 4 // The answer lies in chunks that are not in memory. Wait for a stream, or use a call or a view that is `_blocking`.
#define TC_PENDING 5 // A source has yet to bring the bytes. Make the call again later.
#define TC_FILE 6 // A world, a savegame or a tileset could not be read or written, or is damaged.
#define TC_REFUSED 7 // The world refused an edit or a question, as for a name that it does not have.
#define TC_UNSUPPORTED 8 // The library was built without this, or the file needs a later version.
#define TC_PANIC 9 // The library has a bug. The handles of that call may fail from now on, and can still be freed.

// A kind, an orientation and an appearance; 0 is no tile. It holds for one open world, so store names and not these.
typedef uint32_t TcTile;

// Triangles of one material. A point's colour is the product of the material's, the texture's and the vertices'.
typedef struct TcMesh {
    // Three floats for each vertex.
    const float *positions;
    // Three for each, of length 1.
    const float *normals;
    // Two for each, or null if the material has no texture. The texture's first pixel is at 0, 0.
    const float *uvs;
    // Four for each: red, green and blue in linear light, then opacity.
    const float *colours;
    // How many vertices there are.
    size_t vertex_count;
    // Three for each triangle.
    const uint32_t *indices;
    // How many those are.
    size_t index_count;
    // The low corner of the box around it.
    float min[3];
    // The high corner.
    float max[3];
    // For `tc_world_material`.
    uint32_t material;
} TcMesh;

// What a batch draws: its size is that in your space, and its origin the middle of its cell's floor.
typedef struct TcModel {
    // One for each material. A kind that is not seen has none.
    const TcMesh *meshes;
    // How many.
    size_t mesh_count;
} TcModel;

// UTF-8 that the library owns. A zero byte follows it, and a user's text may have others inside.
typedef struct TcText {
    // Null where there is no text at all.
    const char *text;
    // In bytes.
    size_t length;
} TcText;

// What a material's opacity means.
typedef uint32_t TcAlpha;
#define TC_ALPHA_OPAQUE 0 // Nothing.
#define TC_ALPHA_CUTOUT 1 // Below `cutoff` there is a hole.
#define TC_ALPHA_BLEND 2 // How much it hides of what lies behind, as for water.

// What lies beyond the edge of a texture.
typedef uint32_t TcWrap;
#define TC_WRAP_REPEAT 0 // The texture again.
#define TC_WRAP_MIRROR 1 // Its mirror image.
#define TC_WRAP_CLAMP 2 // Its last pixel.

// What a mesh is made of, in glTF's terms.
typedef struct TcMaterial {
    // As in the tileset or the model's file. It is empty where all colours are the vertices'.
    TcText name;
    // Red, green and blue in linear light, then opacity.
    float colour[4];
    // The light that it gives off.
    float emissive[3];
    // From 0 to 1.
    float metallic;
    // From 0 to 1.
    float roughness;
    // What opacity means.
    TcAlpha alpha;
    // The least opacity that shows, for `TC_ALPHA_CUTOUT`.
    float cutoff;
    // For `tc_world_texture`; 0 if it has none.
    uint32_t texture;
    // Beyond the texture's sides.
    TcWrap wrap_u;
    // Beyond its first and last rows.
    TcWrap wrap_v;
    // Whether the texture's pixels blend when magnified. Otherwise they show as squares.
    bool is_smooth;
    // Whether the back of a triangle shows.
    bool is_double_sided;
    // Whether it asks to be drawn without lighting.
    bool is_unlit;
} TcMaterial;

// A picture.
typedef struct TcTexture {
    // Four bytes for each pixel, row by row: red, green and blue in sRGB, then opacity.
    const uint8_t *pixels;
    // In pixels.
    uint32_t width;
    // In pixels.
    uint32_t height;
} TcTexture;

// What a brush is drawn as.
typedef uint32_t TcForm;
#define TC_FORM_NETWORK 0 // Nodes and the edges between them, such as a road.
#define TC_FORM_AREA 1 // A shape, such as a forest or a room.
#define TC_FORM_STROKES 2 // Single cells.
#define TC_FORM_PLACEMENT 3 // A prefab where it stands.

// One brush.
typedef struct TcBrush {
    // That of its object.
    uint64_t id;
    // What verbs call it.
    TcText name;
    // How it paints.
    TcText style;
    // What it is drawn as.
    TcForm form;
    // Higher ranks paint later.
    int32_t rank;
    // Whether it paints.
    bool is_enabled;
} TcBrush;

// Some brushes.
typedef struct TcBrushes {
    // Each.
    const TcBrush *items;
    // How many.
    size_t count;
    // Yours to free.
    TcMemory *memory;
} TcBrushes;

// UTF-8 that ends in a zero byte. It is read during the call and not kept.
typedef const char *TcString;

// A cell, or the key of a chunk. Y is up.
typedef struct TcCell {
    int32_t x;
    int32_t y;
    int32_t z;
} TcCell;

// A node of a network.
typedef struct TcNode {
    // That of its object.
    uint64_t id;
    // That of its network.
    uint64_t brush;
    // Where it is. Its `y` counts only if `has_height`.
    TcCell cell;
    // Whether it keeps to its height, and does not follow the ground.
    bool has_height;
} TcNode;

// An edge of a network.
typedef struct TcEdge {
    // That of its object.
    uint64_t id;
    // Where it starts.
    TcNode from;
    // Where it ends.
    TcNode to;
} TcEdge;

// Some edges.
typedef struct TcEdges {
    // Each.
    const TcEdge *items;
    // How many.
    size_t count;
    // Yours to free.
    TcMemory *memory;
} TcEdges;

// A point, a direction or a size in your space.
typedef struct TcPoint {
    double x;
    double y;
    double z;
} TcPoint;

// A line through some points.
typedef struct TcLine {
    // In order.
    const TcPoint *points;
    // How many.
    size_t point_count;
} TcLine;

// Some lines.
typedef struct TcLines {
    // Each.
    const TcLine *items;
    // How many.
    size_t count;
    // Yours to free.
    TcMemory *memory;
} TcLines;

// What a property holds, and in which of its fields.
typedef uint32_t TcValueKind;
#define TC_VALUE_NONE 0 // Nothing. Setting it takes the property away.
#define TC_VALUE_BOOL 1 // 0 or 1 in `integer`.
#define TC_VALUE_INTEGER 2 // In `integer`.
#define TC_VALUE_FLOAT 3 // In `number`.
#define TC_VALUE_TEXT 4 // In `text`.
#define TC_VALUE_BYTES 5 // Any bytes, in `text`. Until a blocking view has read 16 KiB or more of them from the file, they are null and have a length.
#define TC_VALUE_REFERENCE 6 // One object, in `ids`.
#define TC_VALUE_REFERENCES 7 // A set of objects, in `ids`.
#define TC_VALUE_PART 8 // One object that is a part of this one, in `ids`.
#define TC_VALUE_PARTS 9 // A set of such parts, in `ids`.

// A name and a value. In one that you give, the texts and ids are yours, and need no zero at the end.
typedef struct TcProperty {
    // Its name.
    TcText key;
    // Which of the following it has.
    TcValueKind kind;
    // A whole number or a truth.
    int64_t integer;
    // A float.
    double number;
    // Text or bytes.
    TcText text;
    // Objects.
    const uint64_t *ids;
    // How many.
    size_t id_count;
} TcProperty;

// Which of a cell's six tiles. A wall belongs to the cell on its positive side.
typedef uint32_t TcSlot;
#define TC_SLOT_BODY 0 // Cubes, ground, and whatever else fills the cell.
#define TC_SLOT_FLOOR 1 // Its bottom.
#define TC_SLOT_CEILING 2 // Its top.
#define TC_SLOT_WALL_X 3 // Its side towards -X.
#define TC_SLOT_WALL_Z 4 // Its side towards -Z.
#define TC_SLOT_PROP 5 // Something that stands in it.

// What a tile is.
typedef struct TcKind {
    // The name of its kind.
    TcText name;
    // What brushes and games match on.
    const TcText *tags;
    // How many.
    size_t tag_count;
    // The game's own data, from the tileset.
    const TcProperty *properties;
    // How many.
    size_t property_count;
    // Where in a cell its kind goes.
    TcSlot slot;
    // The cells that it takes when unturned.
    TcCell footprint;
    // The step from its cell to the one that it faces.
    TcCell front;
    // From 0 to 15.
    uint32_t appearance;
    // Whether it is a mirror image.
    bool is_mirrored;
    // Whether it comes as a `TcMover`.
    bool moves;
    // Yours to free.
    TcMemory *memory;
} TcKind;

// The cells between two corners, both included.
typedef struct TcBox {
    // The low corner.
    TcCell min;
    // The high corner.
    TcCell max;
} TcBox;

// What one cell is to hold.
typedef struct TcCellEdit {
    // Which.
    TcCell cell;
    // 0 empties it.
    TcTile tile;
} TcCellEdit;

// Some texts.
typedef struct TcTexts {
    // Each.
    const TcText *items;
    // How many.
    size_t count;
    // Yours to free.
    TcMemory *memory;
} TcTexts;

// Where an object is, in your space.
typedef struct TcTransform {
    // Its place.
    TcPoint position;
    // A quaternion: x, y, z and w. Zeros stand for no turn.
    float rotation[4];
    // Along its own axes. Zeros stand for ones.
    float scale[3];
} TcTransform;

// One object.
typedef struct TcObject {
    // It stays the same in every save.
    uint64_t id;
    // The name of its type.
    TcText type_name;
    // What verbs call it; empty if it has no name.
    TcText name;
    // Where it is, if `is_placed`.
    TcTransform transform;
    // Whether it has a place.
    bool is_placed;
    // In order of key, with its type's defaults. Those of its place are in cells and in the world's axes.
    const TcProperty *properties;
    // How many.
    size_t property_count;
} TcObject;

// Some objects, in order of id.
typedef struct TcObjects {
    // Each.
    const TcObject *items;
    // How many.
    size_t count;
    // Yours to free.
    TcMemory *memory;
} TcObjects;

// What a new world is like. Null stands for zeros.
typedef struct TcSettings {
    // The path of its tileset; null for the starter.
    TcString tileset;
    // A chunk's cells along the world's x, y and z; zeros for 32 each.
    TcCell chunk_size;
    // A cell's sides along the world's x, y and z; zeros for the tileset's.
    float cell_size[3];
} TcSettings;

// How your engine measures and draws. Every point, direction, length and array that goes in or out is then in its terms.
// Cells, and the words of verbs, stay the world's: right-handed with Y up. Zeros give that too.
//
// A world's `x, y, z` is `-x, y, z` if left-handed, `x, -z, y` with Z up, and `x, z, y` with both.
typedef struct TcSpace {
    // Your units in one of the world's, such as 100 for centimetres. 0 stands for 1.
    double scale;
    // Whether your axes are left-handed.
    bool left_handed;
    // Whether Z is up, and not Y.
    bool z_up;
    // Whether a triangle's corners go clockwise on the screen when its front shows.
    bool clockwise;
    // Whether a matrix is three rows of four floats, and not four columns of four.
    bool matrix_rows;
} TcSpace;

// What becomes of a world's edits.
typedef uint32_t TcMode;
#define TC_MODE_EDIT 0 // They can be saved to its file, if it has a path. No other writer can have that file open.
#define TC_MODE_READ_ONLY 1 // They can be saved only under another name.
#define TC_MODE_GAME 2 // The world is a level that is never written to. Saving writes a savegame, which holds only what differs from it.

// How to open a world. Null stands for zeros.
typedef struct TcOptions {
    // How your engine measures and draws.
    TcSpace space;
    // What becomes of edits.
    TcMode mode;
    // Reads the index, the brushes and the objects only where they are needed, so that a huge world opens at once.
    bool by_place;
    // The most bytes of base chunks to keep in memory; 0 for no limit.
    size_t memory_cap;
    // In `TC_MODE_GAME`, the savegame to go on with and to save to; null for a new game.
    TcString savegame_path;
    // Or the bytes of one, which are copied.
    const uint8_t *savegame;
    // How many those are.
    size_t savegame_length;
} TcOptions;

// Your own files. The functions are called on any thread, several at once, and may not call the library. `size` and `read`
// give `TC_OK`, or `TC_FILE` if they fail, or `TC_PENDING` if they have begun to fetch the answer and are to be asked again.
// A stream asks again by itself, and any other call gives `TC_PENDING`.
typedef struct TcSource {
    // What the functions are given.
    void *user;
    // Gives a file's length.
    TcStatus (*size)(void *user, const char *path, uint64_t *size);
    // Fills all of `buffer` with a file's bytes from `offset`.
    TcStatus (*read)(void *user, const char *path, uint64_t offset, uint8_t *buffer, size_t length);
    // Called once for each `tc_world_open_source`, when nothing needs the files any more, also if that fails. It may be null.
    void (*release)(void *user);
    // Has a worker make each call on a thread that ends after it. Mono cannot shut down while any thread that has called it lives.
    bool fresh_threads;
} TcSource;

// A line of sight.
typedef struct TcRay {
    // Where it starts.
    TcPoint origin;
    // Of any length.
    TcPoint direction;
    // How far it goes. Any ray ends after 65,536 cells.
    double max_distance;
    // Whether the surface of a lake or a river stops it too.
    bool hits_water;
} TcRay;

// What a ray or a hull met. If it met nothing, all of it is zero.
typedef struct TcHit {
    // Where the ray, or the hull's centre, stops.
    TcPoint position;
    // Out of the surface, of length 1.
    TcPoint normal;
    // How far that is from the start.
    double distance;
    // The cell that holds the tile.
    TcCell cell;
    // The step from there through the face that was met.
    TcCell face;
    // Where in its cell the tile is.
    TcSlot slot;
    // What was met.
    TcTile tile;
    // Whether anything was.
    bool is_hit;
    // Whether it is a loose instance or a piece of a curve, which lies in no slot.
    bool is_loose;
    // Whether it is the surface of water.
    bool is_water;
} TcHit;

// An upright box or capsule in its place.
typedef struct TcHull {
    // Its middle.
    TcPoint centre;
    // The sides of the box around it. A capsule is as deep as it is wide.
    TcPoint size;
    // Whether it is a capsule.
    bool is_capsule;
} TcHull;

// What the cells with one tag cost.
typedef struct TcCost {
    // Such as `road`.
    TcString tag;
    // Other cells cost 1. Infinity keeps the unit out.
    double cost;
} TcCost;

// The closed doors that a unit passes. Your game opens them.
typedef uint32_t TcDoors;
#define TC_DOORS_UNLOCKED 0 // Those that need no key, and those that it has a key for.
#define TC_DOORS_NEVER 1 // None.
#define TC_DOORS_ALL 2 // All.

// What a unit can do. Its lengths are in cells. Start from `tc_unit_default`.
typedef struct TcUnit {
    // It needs a square of whole cells that is this wide.
    double width;
    // And this much headroom.
    double height;
    // The highest ledge up.
    double step;
    // The highest ledge down.
    double drop;
    // The rise for each cell of a ramp, stairs or smooth ground.
    double slope;
    // What it likes and dislikes.
    const TcCost *costs;
    // How many.
    size_t cost_count;
    // The keys that it has.
    const TcString *keys;
    // How many.
    size_t key_count;
    // The doors that it passes.
    TcDoors doors;
    // Whether it crosses water on the surface.
    bool swims;
    // Whether it moves diagonally too.
    bool has_diagonals;
} TcUnit;

// Some bytes.
typedef struct TcBytes {
    // Each.
    const uint8_t *items;
    // How many.
    size_t count;
    // Yours to free.
    TcMemory *memory;
} TcBytes;

// What a stream makes. Zeros, or null, give everything, made on worker threads.
typedef struct TcStreamOptions {
    // The coarsest level of detail that has solids.
    uint32_t solids_level;
    // Leaves out cubes, smooth ground and water, as for a server.
    bool no_meshes;
    // Leaves out batches and curves.
    bool no_batches;
    // Leaves out solids.
    bool no_solids;
    // Darkens the colours of cubes in corners. That takes more triangles.
    bool ambient_occlusion;
    // Does all work inside each update, within its budget. A library without threads always does.
    bool no_threads;
} TcStreamOptions;

// The shape of what a viewer sees.
typedef uint32_t TcSight;
#define TC_SIGHT_SPHERE 0 // All within `radius`.
#define TC_SIGHT_CYLINDER 1 // All within `radius` on the level, at any height.
#define TC_SIGHT_FRUSTUM 2 // A camera's field of view within `radius`. What it has seen stays while it is that near.
#define TC_SIGHT_CELLS 3 // The box `cells`.
#define TC_SIGHT_HORIZON 4 // A cylinder, and from there out to `horizon` far chunks, which are larger and coarser and have no solids.

// A place, and what should be in view around it.
typedef struct TcViewer {
    // Where it is.
    TcPoint position;
    // How far it sees.
    double radius;
    // How far `TC_SIGHT_HORIZON` sees far chunks.
    double horizon;
    // A chunk's level of detail is how many of these distances it lies beyond. Zeros do not count.
    double levels[7];
    // Where a frustum looks.
    TcPoint forward;
    // Towards the top of its picture.
    TcPoint up;
    // From the bottom of its picture to the top, in radians.
    double field_of_view;
    // Its picture's width over its height.
    double aspect;
    // What `TC_SIGHT_CELLS` sees.
    TcBox cells;
    // The shape of what it sees.
    TcSight sight;
} TcViewer;

// How much one update may do. Zeros, or null, set no limit. With work to do, an update always does some.
typedef struct TcBudget {
    // It starts nothing new after this long.
    double milliseconds;
    // It gives at most this many chunks.
    uint32_t chunks;
} TcBudget;

// What has happened to a chunk.
typedef uint32_t TcEventKind;
#define TC_EVENT_ENTERED 0 // It came into view, or is no longer empty.
#define TC_EVENT_CHANGED 1 // It was edited, or has another level of detail. All that you have of it is replaced.
#define TC_EVENT_LEFT 2 // It went out of view, or became empty.
#define TC_EVENT_FAILED 3 // It could not be made, which is not the same as being empty. What you have of it stands.

// The name of a chunk, for your own table of them. All four numbers count.
typedef struct TcKey {
    // Its low corner, in chunks along the world's X.
    int32_t x;
    // And along its Y.
    int32_t y;
    // And along its Z.
    int32_t z;
    // 0 for an ordinary chunk, and higher the larger a far chunk is.
    uint32_t far_level;
} TcKey;

// One model in many places: tiles, loose instances or the micro-tiles of blocks.
typedef struct TcBatch {
    // Within one chunk or mover, the matrices of this model are the same for as long as this is. It is never 0.
    uint64_t revision;
    // 16 floats for each instance, or 12 with `matrix_rows`. None mirrors, since a mirror image is a model of its own.
    const float *matrices;
    // How many floats those are.
    size_t float_count;
    // In a far chunk, for each instance the level distance from the viewer at which it should have shrunk or faded away, so
    // that it does not pop. Null if none has such a limit.
    const float *ranges;
    // How many instances there are: at least one.
    size_t count;
    // For `tc_world_model`. No other batch of this chunk or mover has it.
    TcTile model;
} TcBatch;

// The colliders of one body.
typedef struct TcSolids {
    // Merged cubes, walls and floors. Each is six floats: its low corner and its high one.
    const float *boxes;
    // How many boxes.
    size_t box_count;
    // Ramps, stairs and the halves of turned boxes. Each is the convex hull of six corners, in 18 floats.
    const float *wedges;
    // How many wedges.
    size_t wedge_count;
    // One mesh of smooth ground, curves, and models that collide by their triangles. Each vertex is three floats.
    const float *positions;
    // How many vertices.
    size_t vertex_count;
    // Three for each of its triangles, wound as those that are drawn.
    const uint32_t *indices;
    // How many those are.
    size_t index_count;
} TcSolids;

// A tile that the game moves, such as a lift or a secret wall, for a node and a body of its own.
typedef struct TcMover {
    // Where it is stored.
    TcCell cell;
    // Where in that cell.
    TcSlot slot;
    // What it is.
    TcTile tile;
    // The middle of its cell's floor, from the chunk's origin. Its batches and solids are measured from here.
    float position[3];
    // Its model or its micro-tiles.
    const TcBatch *batches;
    // How many.
    size_t batch_count;
    // What is solid of it.
    TcSolids solids;
} TcMover;

// All that an engine needs of one chunk.
typedef struct TcChunk {
    // Where its node goes, unturned and unscaled. Its meshes, batches, movers and solids are measured from here.
    TcPoint origin;
    // Its level of detail; 0 is the finest.
    uint32_t level;
    // Its cubes, smooth ground, water and curves.
    const TcMesh *meshes;
    // How many.
    size_t mesh_count;
    // Its other tiles that stay where they are, and its loose instances.
    const TcBatch *batches;
    // How many.
    size_t batch_count;
    // Its tiles that the game moves.
    const TcMover *movers;
    // How many.
    size_t mover_count;
    // What is solid in it, apart from the movers.
    TcSolids solids;
    // Its placed objects, in order of id. They are not measured from `origin`.
    const TcObject *objects;
    // How many.
    size_t object_count;
} TcChunk;

// Something to mirror in your engine.
typedef struct TcEvent {
    // What has happened.
    TcEventKind kind;
    // To which chunk.
    TcKey key;
    // How it failed, or `TC_OK`.
    TcStatus status;
    // Why it failed.
    TcText error;
    // What it holds, if it entered or changed, and otherwise zeros.
    TcChunk chunk;
} TcEvent;

// What one update gives. The stream owns all that it points to, until its next update.
typedef struct TcFrame {
    // In the order in which to mirror them.
    const TcEvent *events;
    // How many.
    size_t event_count;
    // How many chunks and stacks are still to come, for a loading bar.
    size_t waiting;
    // Whether all that is in view has been given.
    bool is_settled;
} TcFrame;

// Whether it is safe to put a player somewhere.
typedef uint32_t TcReadiness;
#define TC_READINESS_WAITING 0 // Some of its chunks are on their way.
#define TC_READINESS_READY 1 // Each has been given, or is empty.
#define TC_READINESS_OUT_OF_VIEW 2 // No viewer sees all of it.
#define TC_READINESS_FAILED 3 // One has failed.

// How a world is at the moment.
typedef struct TcWorldInfo {
    // A chunk's cells along the world's x, y and z.
    TcCell chunk_size;
    // A cell's sides along the world's x, y and z, in the world's units.
    float cell_size[3];
    // Around all chunks of base cells, if `has_bounds`.
    TcBox bounds;
    // Whether it has any base cells.
    bool has_bounds;
    // Whether it differs from its last save.
    bool has_unsaved_edits;
    // Whether there is a step to undo.
    bool can_undo;
    // Whether there is a step to redo.
    bool can_redo;
} TcWorldInfo;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The meshes for a batch's `model`, or for any tile as if it were not turned. At a chunk's `level` above 0, they have fewer
// triangles. They stay as they are until the world is freed.
TcStatus tc_world_model(const TcWorld *world,
                        TcTile tile,
                        uint32_t level,
                        TcModel *model);

// The material with a mesh's number. It stays as it is until the world is freed.
TcStatus tc_world_material(const TcWorld *world, uint32_t number, TcMaterial *material);

// The texture with a material's number. It stays as it is until the world is freed.
TcStatus tc_world_texture(const TcWorld *world, uint32_t number, TcTexture *texture);

// All brushes. A world that was opened `by_place` must load them for this.
TcStatus tc_view_brushes(const TcView *view, TcBrushes *brushes);

// The edges of the brush with this name, which have all its nodes.
TcStatus tc_view_edges(const TcView *view, TcString name, TcEdges *edges);

// The nearest node within `radius` cells of a cell's column, such as that of a click. With none, `node` is all zeros.
TcStatus tc_view_node_near(const TcView *view, const TcCell *cell, uint32_t radius, TcNode *node);

// Moves the node with this one's `id` to where this one is. The tiles follow.
TcStatus tc_world_move_node_blocking(TcWorld *world, const TcNode *node);

// The centre lines of the network with this name, on its running surface. Their points are at most half a cell apart.
TcStatus tc_view_trace(const TcView *view, TcString name, TcLines *lines);

// An unturned tile of the kind with this name.
TcStatus tc_view_tile(const TcView *view, TcString kind, TcTile *tile);

// A tile that is mirrored along the world's X if asked, and then turned anticlockwise, seen from above.
TcStatus tc_tile_turned(TcTile tile, bool mirrored, int32_t quarters, TcTile *turned);

// A tile with another appearance, from 0 to 15, such as that of an open door.
TcStatus tc_tile_with_appearance(TcTile tile, uint32_t appearance, TcTile *changed);

// Says what a tile is.
TcStatus tc_view_kind(const TcView *view, TcTile tile, TcKind *kind);

// The tile that is seen in a cell, with brushes and pins.
TcStatus tc_view_cell(const TcView *view, const TcCell *cell, TcSlot slot, TcTile *tile);

// The tiles of a box as they are seen, or with `base` as they are stored. X changes fastest, then Z, then Y.
TcStatus tc_view_cells(const TcView *view,
                       const TcBox *area,
                       TcSlot slot,
                       bool base,
                       TcTile *tiles,
                       size_t capacity,
                       size_t *count);

// Writes base cells of one slot. Brushes paint over them.
TcStatus tc_world_set_cells_blocking(TcWorld *world, TcSlot slot, const TcCellEdit *edits, size_t count);

// Fills a box of base cells, or with 0 empties it.
TcStatus tc_world_fill_blocking(TcWorld *world, const TcBox *area, TcSlot slot, TcTile tile);

// Makes a cell show a tile, or with 0 nothing, and changes no other. Where a brush has a say, that takes a pin.
TcStatus tc_world_show_blocking(TcWorld *world, const TcCell *cell, TcSlot slot, TcTile tile);

// Runs a script with one verb a line, as `tilecraft edit` does. It is one step to undo.
TcStatus tc_world_run_blocking(TcWorld *world, TcString script);

// Runs one verb, given as its words, so that no name needs quoting. It costs less than a script of one line.
TcStatus tc_world_verb_blocking(TcWorld *world, const TcString *words, size_t count);

// Makes one step of all edits until `tc_world_end_step`, such as the moves of a drag. Pairs of the two nest.
TcStatus tc_world_begin_step(TcWorld *world, TcString label);

// Ends the step that has begun. One that changed nothing is no step.
TcStatus tc_world_end_step(TcWorld *world);

// Ends the step that has begun by taking its edits back, as Escape does in a drag.
TcStatus tc_world_cancel_step_blocking(TcWorld *world);

// Takes back the last step. `done` says whether there was one.
TcStatus tc_world_undo_blocking(TcWorld *world, bool *done);

// Makes the step that was last undone again. `done` says whether there was one.
TcStatus tc_world_redo_blocking(TcWorld *world, bool *done);

// The labels of the steps that can be undone, or else redone, the next first.
TcStatus tc_world_steps(const TcWorld *world, bool to_redo, TcTexts *labels);

// Frees all that a result points to.
TcStatus tc_memory_free(TcMemory *memory);

// The objects of one type and with one name. Either may be null, for any. Brushes and their parts are objects too.
TcStatus tc_view_objects(const TcView *view, TcString type_name, TcString name, TcObjects *objects);

// The object with an id, as a list of one or none.
TcStatus tc_view_object(const TcView *view, uint64_t id, TcObjects *objects);

// The objects that are placed in a box, with those of placed prefabs.
TcStatus tc_view_objects_in(const TcView *view, const TcBox *area, TcObjects *objects);

// Makes an object. If `transform` is null, it has no place. The property `name` names it.
TcStatus tc_world_create_object_blocking(TcWorld *world,
                                         TcString type_name,
                                         const TcTransform *transform,
                                         const TcProperty *properties,
                                         size_t count,
                                         uint64_t *id);

// Changes some of an object's properties, and its place unless `transform` is null.
TcStatus tc_world_set_object_blocking(TcWorld *world,
                                      uint64_t id,
                                      const TcTransform *transform,
                                      const TcProperty *properties,
                                      size_t count);

// Deletes an object with its parts, and clears the references to them.
TcStatus tc_world_delete_object_blocking(TcWorld *world, uint64_t id);

// Makes an empty world, and loads its tileset's models and textures. Free it with `tc_world_free`.
TcStatus tc_world_new(const TcSettings *settings, const TcOptions *options, TcWorld **world);

// Opens a `.tcw` or a `.tct`, and loads its models and textures. Chunks are read when they are needed.
TcStatus tc_world_open(TcString path, const TcOptions *options, TcWorld **world);

// Opens a `.tcw` on a static web host. Chunks are fetched when they are needed.
TcStatus tc_world_open_url(TcString url, const TcOptions *options, TcWorld **world);

// Opens a copy of the bytes of a `.tcw` that needs no other file: a pack, or a world with the starter tileset.
TcStatus tc_world_open_bytes(const uint8_t *bytes,
                             size_t length,
                             const TcOptions *options,
                             TcWorld **world);

// Opens a `.tcw` through your own functions, as from an archive. `path` is what they are given for it. Its tileset, models
// and textures are asked for by their paths from the same root. If any of those was pending, so is this call.
TcStatus tc_world_open_source(const TcSource *source,
                              TcString path,
                              const TcOptions *options,
                              TcWorld **world);

// The first solid along a ray. It meets the shapes that a stream gives as solids, with movers where they rest.
TcStatus tc_view_raycast(const TcView *view, const TcRay *ray, TcHit *hit);

// The highest solid above or below a point.
TcStatus tc_view_surface(const TcView *view, const TcPoint *point, bool hits_water, TcHit *hit);

// The first solid that a hull runs into as it moves. It slides along what it only touches.
TcStatus tc_view_sweep(const TcView *view,
                       const TcHull *hull,
                       const TcPoint *motion,
                       TcHit *hit);

// The solid that a hull is deepest in. The hit's `distance` is that depth, and its `normal` the way out.
TcStatus tc_view_overlap(const TcView *view, const TcHull *hull, TcHit *hit);

// Takes away what a ray hits, whether the base or a brush made it, and changes nothing else.
TcStatus tc_world_dig_blocking(TcWorld *world, const TcRay *ray, TcHit *hit);

// Puts a tile against what a ray hits. It is refused where there is no room.
TcStatus tc_world_place_blocking(TcWorld *world, const TcRay *ray, TcTile tile, TcHit *hit);

// A unit that is one cell wide and tall, steps up or down one, and does not swim.
TcStatus tc_unit_default(TcUnit *unit);

// Makes a navigator for a unit, or with null for the default one. Free it with `tc_navigator_free`.
TcStatus tc_navigator_new(TcWorld *world, const TcUnit *unit, TcNavigator **navigator);

// Frees a navigator. Its routes can still be read.
TcStatus tc_navigator_free(TcNavigator *navigator);

// Finds a route between the first places to stand under two points. With no way, `route` is null. It may give
// `TC_NOT_LOADED`. While it searches, other threads can use the world.
TcStatus tc_navigator_route(TcNavigator *navigator,
                            const TcPoint *from,
                            const TcPoint *to,
                            TcRoute **route);

// The same, loading what it lacks.
TcStatus tc_navigator_route_blocking(TcNavigator *navigator,
                                     const TcPoint *from,
                                     const TcPoint *to,
                                     TcRoute **route);

// Frees a route.
TcStatus tc_route_free(TcRoute *route);

// Its length in cells seen from above, times the cost of those cells.
TcStatus tc_route_cost(const TcRoute *route, double *cost);

// Whether nothing has changed anywhere that its search looked. Otherwise it may be blocked, or there may be a better one.
TcStatus tc_route_is_current(const TcRoute *route,
                             bool *is_current);

// The cells that the unit stands in, both ends included.
TcStatus tc_route_cells(const TcRoute *route, TcCell *cells, size_t capacity, size_t *count);

// Where the unit's feet are in each of those cells. If `smoothed`, the ends of straight lines at any angle, which keep
// clear of corners.
TcStatus tc_route_points(const TcRoute *route,
                         bool smoothed,
                         TcPoint *points,
                         size_t capacity,
                         size_t *count);

// Writes what changed to the world's file or savegame, and returns once that is durable. Meanwhile, other threads can go
// on using the world.
TcStatus tc_world_save(TcWorld *world);

// Writes a new file in one step, and saves to that from now on. It fails if the file exists, unless `replace`.
TcStatus tc_world_save_as(TcWorld *world, TcString path, bool replace);

// Gives the bytes of a `.tcw`, or in `TC_MODE_GAME` of a savegame. A `pack` also holds the tileset, the models and the
// textures. The world keeps its own file, and its edits stay unsaved there.
TcStatus tc_world_save_bytes(TcWorld *world, bool pack, TcBytes *bytes);

// The message of the last call that failed on this thread, in UTF-8; empty if none has. It is valid until the next one fails.
const char *tc_last_error(void);

// The `TC_INTERFACE` that the library was built with. A program that has another must call nothing else.
uint32_t tc_interface(void);

// Makes a stream with nothing in view yet. Free it with `tc_stream_free`.
TcStatus tc_stream_new(TcWorld *world, const TcStreamOptions *options, TcStream **stream);

// Frees a stream and its last frame.
TcStatus tc_stream_free(TcStream *stream);

// The call to make once a frame. It waits for no worker, and allocates nothing if nothing has changed.
TcStatus tc_stream_update(TcStream *stream,
                          const TcViewer *viewers,
                          size_t count,
                          const TcBudget *budget,
                          TcFrame *frame);

// Updates until all that is in view has come, as behind a loading screen, or until a source is pending.
TcStatus tc_stream_settle_blocking(TcStream *stream,
                                   const TcViewer *viewers,
                                   size_t count,
                                   TcFrame *frame);

// Whether the chunks of a box have been given.
TcStatus tc_stream_readiness(const TcStream *stream, const TcBox *area, TcReadiness *readiness);

// Tries the chunks that failed again, as when a connection is back.
TcStatus tc_stream_retry(TcStream *stream);

// A view of the world as it is now, which edits leave alone and which outlives it. Any number of threads can read it at once. It
// does no I/O, so a read may give `TC_NOT_LOADED`. It keeps its chunks in memory until it is updated or freed.
TcStatus tc_world_view(const TcWorld *world,
                       TcView **view);

// A view that reads the world as it is at each call, and loads what it lacks. A read takes its turn with the world's other calls.
TcStatus tc_world_view_blocking(const TcWorld *world,
                                TcView **view);

// Brings a view up to date with its world. It is cheap enough for every frame.
TcStatus tc_view_update(TcView *view);

// Frees a view of either sort.
TcStatus tc_view_free(TcView *view);

// The cell that holds a point.
TcStatus tc_view_cell_at(const TcView *view, const TcPoint *point, TcCell *cell);

// The middle of a cell.
TcStatus tc_view_cell_centre(const TcView *view, const TcCell *cell, TcPoint *point);

// Closes a world without saving it. Its streams, navigators and blocking views fail from now on, and must still be freed.
TcStatus tc_world_free(TcWorld *world);

// Makes a world that was opened `by_place` what it would be had it been opened whole. It does nothing to any other.
TcStatus tc_world_load_all_blocking(TcWorld *world);

// Says how a world is at the moment.
TcStatus tc_world_info(const TcWorld *world, TcWorldInfo *info);

// The models and textures that failed to load, which show in magenta, and what brushes could not build where they
// have been seen.
TcStatus tc_world_problems(const TcWorld *world, TcTexts *problems);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TILECRAFT_H */
