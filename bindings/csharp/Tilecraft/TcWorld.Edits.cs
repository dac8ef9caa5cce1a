using System;
using System.Collections.Generic;
using static Tilecraft.Native;

namespace Tilecraft
{
    public sealed unsafe partial class TcWorld
    {
        /// <summary>Runs a script with one verb a line, as <c>tilecraft edit</c> does.</summary>
        public void Run(string script)
        {
            using var pins = new Pins();
            Check(tc_world_run_blocking(Handle, pins.String(script)));
        }

        /// <summary>Runs one verb, given as its words, so that no name needs quoting.</summary>
        public void Verb(params string[] words)
        {
            using var pins = new Pins();
            Check(tc_world_verb_blocking(Handle, pins.Strings(words), Size(words.Length)));
        }

        /// <summary>Writes base cells. Brushes paint over them.</summary>
        public void SetCells(ReadOnlySpan<TcCellEdit> edits, TcSlot slot = TcSlot.Body)
        {
            fixed (TcCellEdit* first = &First(edits)) Check(tc_world_set_cells_blocking(Handle, slot, first, Size(edits.Length)));
        }

        /// <summary>Fills a box of base cells, or with no tile empties it.</summary>
        public void Fill(TcBox area, TcTile tile, TcSlot slot = TcSlot.Body) =>
            Check(tc_world_fill_blocking(Handle, &area, slot, tile.Bits));

        /// <summary>Makes a cell show a tile or nothing, and changes no other. Where a brush has a say, that takes a pin.</summary>
        public void Show(TcCell cell, TcTile tile, TcSlot slot = TcSlot.Body) =>
            Check(tc_world_show_blocking(Handle, &cell, slot, tile.Bits));

        /// <summary>Takes away what a ray hits, whether the base or a brush made it.</summary>
        public TcHit Dig(TcRay ray)
        {
            TcHit hit;
            Check(tc_world_dig_blocking(Handle, &ray, &hit));
            return hit;
        }

        /// <summary>Puts a tile against what a ray hits. It is refused where there is no room.</summary>
        public TcHit Place(TcRay ray, TcTile tile)
        {
            TcHit hit;
            Check(tc_world_place_blocking(Handle, &ray, tile.Bits, &hit));
            return hit;
        }

        /// <summary>Moves the node with this one's id to where this one is. The tiles follow.</summary>
        public void MoveNode(TcNode node) => Check(tc_world_move_node_blocking(Handle, &node));

        /// <summary>Makes an object, and gives its id. The values are as in <see cref="TcObject.Properties"/>.</summary>
        public ulong CreateObject(string type, TcTransform? place = null, IEnumerable<KeyValuePair<string, object?>>? properties = null)
        {
            using var pins = new Pins();
            var (all, at) = (Properties.Raw(properties, pins), place.GetValueOrDefault());
            ulong id;
            Check(tc_world_create_object_blocking(
                Handle, pins.String(type), place == null ? null : &at, pins.Array(all), Size(all.Length), &id));
            return id;
        }

        /// <summary>Changes an object's place, or some of its properties. A null value takes one away.</summary>
        public void SetObject(ulong id, TcTransform? place = null, IEnumerable<KeyValuePair<string, object?>>? properties = null)
        {
            using var pins = new Pins();
            var (all, at) = (Properties.Raw(properties, pins), place.GetValueOrDefault());
            Check(tc_world_set_object_blocking(Handle, id, place == null ? null : &at, pins.Array(all), Size(all.Length)));
        }

        /// <summary>Deletes an object with its parts, and clears the references to them.</summary>
        public void DeleteObject(ulong id) => Check(tc_world_delete_object_blocking(Handle, id));

        /// <summary>Makes one step of all edits until <see cref="EndStep"/>, such as the moves of a drag.</summary>
        public void BeginStep(string label)
        {
            using var pins = new Pins();
            Check(tc_world_begin_step(Handle, pins.String(label)));
        }

        /// <summary>Ends the step that has begun.</summary>
        public void EndStep() => Check(tc_world_end_step(Handle));

        /// <summary>Ends it by taking its edits back, as Escape does in a drag.</summary>
        public void CancelStep() => Check(tc_world_cancel_step_blocking(Handle));

        /// <summary>Takes back the last step, and says whether there was one.</summary>
        public bool Undo()
        {
            bool done;
            Check(tc_world_undo_blocking(Handle, &done));
            return done;
        }

        /// <summary>Makes the step that was last undone again, and says whether there was one.</summary>
        public bool Redo()
        {
            bool done;
            Check(tc_world_redo_blocking(Handle, &done));
            return done;
        }

        /// <summary>The labels of the steps that can be undone, or else redone, the next first.</summary>
        public string[] Steps(bool toRedo = false)
        {
            TcTexts all;
            Check(tc_world_steps(Handle, toRedo, &all));
            return Copy(all.Items, all.Count, Text, all.Memory);
        }
    }
}
