using System;
using System.Collections.Generic;
using System.Linq;
using static Tilecraft.Native;

namespace Tilecraft
{
    /// <summary>What a unit can do. Its lengths are in cells, and begin as 1.</summary>
    public sealed unsafe class TcUnit
    {
        private Native.TcUnit _raw;

        /// <summary>One that is a cell wide and tall, steps up or down one, and does not swim.</summary>
        public TcUnit()
        {
            fixed (Native.TcUnit* raw = &_raw) Check(tc_unit_default(raw));
        }

        /// <summary>It needs a square of whole cells that is this wide.</summary>
        public double Width { get => _raw.Width; set => _raw.Width = value; }
        /// <summary>And this much headroom.</summary>
        public double Height { get => _raw.Height; set => _raw.Height = value; }
        /// <summary>The highest ledge up.</summary>
        public double Step { get => _raw.Step; set => _raw.Step = value; }
        /// <summary>The highest ledge down.</summary>
        public double Drop { get => _raw.Drop; set => _raw.Drop = value; }
        /// <summary>The rise for each cell of a ramp, stairs or smooth ground.</summary>
        public double Slope { get => _raw.Slope; set => _raw.Slope = value; }
        /// <summary>The closed doors that it passes.</summary>
        public TcDoors Doors { get => _raw.Doors; set => _raw.Doors = value; }
        /// <summary>Whether it crosses water on the surface.</summary>
        public bool Swims { get => _raw.Swims; set => _raw.Swims = value; }
        /// <summary>Whether it moves diagonally too.</summary>
        public bool HasDiagonals { get => _raw.HasDiagonals; set => _raw.HasDiagonals = value; }
        /// <summary>What the cells with a tag cost. Others cost 1, and infinity keeps it out.</summary>
        public IDictionary<string, double> Costs { get; } = new Dictionary<string, double>();
        /// <summary>The keys that it has.</summary>
        public IList<string> Keys { get; } = new List<string>();

        internal Native.TcUnit Raw(Pins pins)
        {
            var raw = _raw;
            raw.Costs = pins.Array(Costs.Select(own => new TcCost { Tag = pins.String(own.Key), Cost = own.Value }).ToArray());
            raw.Keys = pins.Strings(Keys.ToArray());
            (raw.CostCount, raw.KeyCount) = (Size(Costs.Count), Size(Keys.Count));
            return raw;
        }
    }

    /// <summary>Finds ways for one kind of unit, however many there are of it.</summary>
    public sealed unsafe class TcNavigator : IDisposable
    {
        private readonly NavigatorHandle _handle;

        /// <summary>It does no work yet.</summary>
        public TcNavigator(TcWorld world, TcUnit? unit = null)
        {
            using var pins = new Pins();
            var raw = (unit ?? new TcUnit()).Raw(pins);
            Check(tc_navigator_new(world.Handle, &raw, out _handle));
            _handle.Needs = world.Handle;
        }

        /// <summary>
        /// A route between the first places to stand under two points; null if there is no way. It may fail with
        /// <see cref="TcStatus.NotLoaded"/>. While it searches, other threads can use the world.
        /// </summary>
        public TcRoute? Route(TcPoint from, TcPoint to) => Found(tc_navigator_route(_handle, &from, &to, out var route), ref route);

        /// <summary>The same, loading what it lacks.</summary>
        public TcRoute? RouteBlocking(TcPoint from, TcPoint to) =>
            Found(tc_navigator_route_blocking(_handle, &from, &to, out var route), ref route);

        private TcRoute? Found(TcStatus status, ref RouteHandle route)
        {
            Check(status);
            route.Needs = _handle;
            return route.IsInvalid ? null : new TcRoute(route);
        }

        /// <summary>Frees what it has learnt of the ground.</summary>
        public void Dispose() => _handle.Dispose();
    }

    /// <summary>A way that was found. It stays as it is when the world changes.</summary>
    public sealed unsafe class TcRoute : IDisposable
    {
        private readonly RouteHandle _handle;

        internal TcRoute(RouteHandle handle) => _handle = handle;

        /// <summary>Its length in cells seen from above, times the cost of those cells.</summary>
        public double Cost
        {
            get
            {
                double cost;
                Check(tc_route_cost(_handle, &cost));
                return cost;
            }
        }

        /// <summary>Whether nothing has changed anywhere that its search looked.</summary>
        public bool IsCurrent
        {
            get
            {
                bool isCurrent;
                Check(tc_route_is_current(_handle, &isCurrent));
                return isCurrent;
            }
        }

        /// <summary>The cells that the unit stands in, both ends included.</summary>
        public TcCell[] Cells()
        {
            UIntPtr count;
            CheckCounted(tc_route_cells(_handle, null, default, &count));
            var cells = new TcCell[Int(count)];
            fixed (TcCell* first = cells) Check(tc_route_cells(_handle, first, count, &count));
            return cells;
        }

        /// <summary>Where its feet are in each cell, or else the ends of straight lines that keep clear of corners.</summary>
        public TcPoint[] Points(bool smoothed = true)
        {
            UIntPtr count;
            CheckCounted(tc_route_points(_handle, smoothed, null, default, &count));
            var points = new TcPoint[Int(count)];
            fixed (TcPoint* first = points) Check(tc_route_points(_handle, smoothed, first, count, &count));
            return points;
        }

        private static void CheckCounted(TcStatus status) => Check(status == TcStatus.ShortBuffer ? TcStatus.Ok : status);

        /// <summary>Frees it.</summary>
        public void Dispose() => _handle.Dispose();
    }
}
