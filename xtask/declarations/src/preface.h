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
