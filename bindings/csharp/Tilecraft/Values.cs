using System;
using System.Numerics;
using static Tilecraft.Native;

// These members are what they are on any value.
#pragma warning disable CS1591

namespace Tilecraft
{
    public partial struct TcPoint
    {
        public TcPoint(double x, double y, double z) => (X, Y, Z) = (x, y, z);
        public static implicit operator TcPoint(Vector3 point) => new TcPoint(point.X, point.Y, point.Z);
        public static explicit operator Vector3(TcPoint point) => new Vector3((float)point.X, (float)point.Y, (float)point.Z);
        public override readonly string ToString() => FormattableString.Invariant($"{X},{Y},{Z}");
    }

    public partial struct TcCell : IEquatable<TcCell>
    {
        public TcCell(int x, int y, int z) => (X, Y, Z) = (x, y, z);
        public readonly bool Equals(TcCell other) => (X, Y, Z) == (other.X, other.Y, other.Z);
        public override readonly bool Equals(object? other) => other is TcCell cell && Equals(cell);
        public override readonly int GetHashCode() => HashCode.Combine(X, Y, Z);
        public static bool operator ==(TcCell a, TcCell b) => a.Equals(b);
        public static bool operator !=(TcCell a, TcCell b) => !a.Equals(b);

        /// <summary>As a verb takes it.</summary>
        public override readonly string ToString() => FormattableString.Invariant($"{X},{Y},{Z}");
    }

    public partial struct TcBox
    {
        public TcBox(TcCell min, TcCell max) => (Min, Max) = (min, max);
    }

    public partial struct TcKey : IEquatable<TcKey>
    {
        public readonly bool Equals(TcKey other) => (X, Y, Z, FarLevel) == (other.X, other.Y, other.Z, other.FarLevel);
        public override readonly bool Equals(object? other) => other is TcKey key && Equals(key);
        public override readonly int GetHashCode() => HashCode.Combine(X, Y, Z, FarLevel);
        public override readonly string ToString() => FormattableString.Invariant($"{X},{Y},{Z}/{FarLevel}");
    }

    /// <summary>A kind, an orientation and an appearance; the default is no tile. It holds for one open world.</summary>
    public readonly unsafe struct TcTile : IEquatable<TcTile>
    {
        /// <summary>As the C interface has it.</summary>
        public readonly uint Bits;

        public TcTile(uint bits) => Bits = bits;
        public bool IsEmpty => Bits == 0;

        /// <summary>Mirrored along the world's X if asked, and then turned anticlockwise, seen from above.</summary>
        public TcTile Turned(int quarters, bool mirrored = false)
        {
            TcTile tile;
            Check(tc_tile_turned(Bits, mirrored, quarters, &tile));
            return tile;
        }

        /// <summary>With another appearance, from 0 to 15.</summary>
        public TcTile WithAppearance(int appearance)
        {
            TcTile tile;
            Check(tc_tile_with_appearance(Bits, checked((uint)appearance), &tile));
            return tile;
        }

        public bool Equals(TcTile other) => Bits == other.Bits;
        public override bool Equals(object? other) => other is TcTile tile && Equals(tile);
        public override int GetHashCode() => (int)Bits;
        public static bool operator ==(TcTile a, TcTile b) => a.Equals(b);
        public static bool operator !=(TcTile a, TcTile b) => !a.Equals(b);
    }

    public unsafe partial struct TcViewer
    {
        /// <summary>With levels of detail: a chunk's level is how many of up to seven distances it lies beyond.</summary>
        public readonly TcViewer WithLevels(params double[] distances)
        {
            var viewer = this;
            var levels = new Span<double>(viewer.Levels, 7);
            levels.Clear();
            distances.CopyTo(levels);
            return viewer;
        }
    }
}
