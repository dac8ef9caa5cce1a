using System;
using static Tilecraft.Native;

namespace Tilecraft
{
    /// <summary>A way to read a world: <see cref="TcWorld.View"/> or <see cref="TcWorld.Blocking"/>.</summary>
    public sealed unsafe class TcView : IDisposable
    {
        private readonly ViewHandle _handle;

        internal TcView(TcWorld world, ViewHandle handle) => (_handle, handle.Needs) = (handle, world.Handle);

        /// <summary>Brings it up to date with its world. It is cheap enough for every frame.</summary>
        public void Update() => Check(tc_view_update(_handle));

        /// <summary>An unturned tile of the kind with this name.</summary>
        public TcTile Tile(string kind)
        {
            using var pins = new Pins();
            TcTile tile;
            Check(tc_view_tile(_handle, pins.String(kind), &tile));
            return tile;
        }

        /// <summary>What a tile is.</summary>
        public TcKind Kind(TcTile tile)
        {
            Native.TcKind raw;
            Check(tc_view_kind(_handle, tile.Bits, &raw));
            return Copy(&raw, Size(1), own => new TcKind(own), raw.Memory)[0];
        }

        /// <summary>The tile that is seen in a cell, with brushes and pins.</summary>
        public TcTile Cell(TcCell cell, TcSlot slot = TcSlot.Body)
        {
            TcTile tile;
            Check(tc_view_cell(_handle, &cell, slot, &tile));
            return tile;
        }

        /// <summary>Writes the tiles of a box, as seen or as stored, and says how many. X changes fastest, then Z, then Y.</summary>
        public int Cells(TcBox area, Span<TcTile> tiles, TcSlot slot = TcSlot.Body, bool stored = false)
        {
            UIntPtr count;
            fixed (TcTile* first = tiles) Check(tc_view_cells(_handle, &area, slot, stored, first, Size(tiles.Length), &count));
            return Int(count);
        }

        /// <summary>The cell that holds a point.</summary>
        public TcCell CellAt(TcPoint point)
        {
            TcCell cell;
            Check(tc_view_cell_at(_handle, &point, &cell));
            return cell;
        }

        /// <summary>The middle of a cell.</summary>
        public TcPoint CellCentre(TcCell cell)
        {
            TcPoint point;
            Check(tc_view_cell_centre(_handle, &cell, &point));
            return point;
        }

        /// <summary>The first solid along a ray.</summary>
        public TcHit Raycast(TcRay ray)
        {
            TcHit hit;
            Check(tc_view_raycast(_handle, &ray, &hit));
            return hit;
        }

        /// <summary>The highest solid above or below a point.</summary>
        public TcHit Surface(TcPoint point, bool hitsWater = false)
        {
            TcHit hit;
            Check(tc_view_surface(_handle, &point, hitsWater, &hit));
            return hit;
        }

        /// <summary>The first solid that a hull runs into as it moves. It slides along what it only touches.</summary>
        public TcHit Sweep(TcHull hull, TcPoint motion)
        {
            TcHit hit;
            Check(tc_view_sweep(_handle, &hull, &motion, &hit));
            return hit;
        }

        /// <summary>The solid that a hull is deepest in. The hit's distance is that depth, and its normal the way out.</summary>
        public TcHit Overlap(TcHull hull)
        {
            TcHit hit;
            Check(tc_view_overlap(_handle, &hull, &hit));
            return hit;
        }

        /// <summary>All brushes.</summary>
        public TcBrush[] Brushes()
        {
            TcBrushes all;
            Check(tc_view_brushes(_handle, &all));
            return Copy(all.Items, all.Count, own => new TcBrush(own), all.Memory);
        }

        /// <summary>The edges of the brush with this name, which have all its nodes.</summary>
        public TcEdge[] Edges(string name)
        {
            using var pins = new Pins();
            TcEdges all;
            Check(tc_view_edges(_handle, pins.String(name), &all));
            return Copy(all.Items, all.Count, own => own, all.Memory);
        }

        /// <summary>The nearest node within some cells of a cell's column, such as that of a click.</summary>
        public TcNode? NodeNear(TcCell cell, int radius)
        {
            TcNode node;
            Check(tc_view_node_near(_handle, &cell, checked((uint)radius), &node));
            return node.Id == 0 ? (TcNode?)null : node;
        }

        /// <summary>The centre lines of the network with this name. Their points are at most half a cell apart.</summary>
        public TcPoint[][] Trace(string name)
        {
            using var pins = new Pins();
            TcLines all;
            Check(tc_view_trace(_handle, pins.String(name), &all));
            return Copy(all.Items, all.Count, own => Loan.Span<TcPoint>(own.Points, own.PointCount).ToArray(), all.Memory);
        }

        /// <summary>The objects of one type and with one name; null stands for any. Brushes and their parts are objects too.</summary>
        public TcObject[] Objects(string? type = null, string? name = null)
        {
            using var pins = new Pins();
            TcObjects all;
            Check(tc_view_objects(_handle, pins.String(type), pins.String(name), &all));
            return Take(all);
        }

        /// <summary>The objects that are placed in a box, with those of placed prefabs.</summary>
        public TcObject[] ObjectsIn(TcBox area)
        {
            TcObjects all;
            Check(tc_view_objects_in(_handle, &area, &all));
            return Take(all);
        }

        /// <summary>The object with an id, if there is one.</summary>
        public TcObject? Object(ulong id)
        {
            TcObjects all;
            Check(tc_view_object(_handle, id, &all));
            return Array.Find(Take(all), _ => true);
        }

        private static TcObject[] Take(TcObjects all) => Copy(all.Items, all.Count, own => new TcObject(own), all.Memory);

        /// <summary>Lets go of the chunks that it keeps in memory.</summary>
        public void Dispose() => _handle.Dispose();
    }
}
