using System;
using System.Collections.Generic;
using System.Linq;
using static Tilecraft.Native;

namespace Tilecraft
{
    /// <summary>One brush, as it was when it was read.</summary>
    public sealed class TcBrush
    {
        internal TcBrush(Native.TcBrush raw) =>
            (Id, Name, Style, Form, Rank, IsEnabled) = (raw.Id, Text(raw.Name), Text(raw.Style), raw.Form, raw.Rank, raw.IsEnabled);

        /// <summary>That of its object.</summary>
        public ulong Id { get; }
        /// <summary>What verbs call it.</summary>
        public string Name { get; }
        /// <summary>How it paints.</summary>
        public string Style { get; }
        /// <summary>What it is drawn as.</summary>
        public TcForm Form { get; }
        /// <summary>Higher ranks paint later.</summary>
        public int Rank { get; }
        /// <summary>Whether it paints.</summary>
        public bool IsEnabled { get; }
    }

    /// <summary>What a tile is.</summary>
    public sealed unsafe class TcKind
    {
        private readonly Native.TcKind _raw;

        internal TcKind(Native.TcKind raw)
        {
            (_raw, Name, Tags) = (raw, Text(raw.Name), Copy(raw.Tags, raw.TagCount, Text));
            Properties = Tilecraft.Properties.Read(raw.Properties, raw.PropertyCount);
        }

        /// <summary>The name of its kind.</summary>
        public string Name { get; }
        /// <summary>What brushes and games match on.</summary>
        public IReadOnlyList<string> Tags { get; }
        /// <summary>The game's own data, from the tileset.</summary>
        public IReadOnlyDictionary<string, object?> Properties { get; }
        /// <summary>Where in a cell its kind goes.</summary>
        public TcSlot Slot => _raw.Slot;
        /// <summary>The cells that it takes when unturned.</summary>
        public TcCell Footprint => _raw.Footprint;
        /// <summary>The step from its cell to the one that it faces.</summary>
        public TcCell Front => _raw.Front;
        /// <summary>From 0 to 15.</summary>
        public int Appearance => (int)_raw.Appearance;
        /// <summary>Whether it is a mirror image.</summary>
        public bool IsMirrored => _raw.IsMirrored;
        /// <summary>Whether it comes as a <see cref="TcMover"/>.</summary>
        public bool Moves => _raw.Moves;
    }

    /// <summary>One object, as it was when it was read.</summary>
    public sealed unsafe class TcObject
    {
        internal TcObject(Native.TcObject raw)
        {
            (Id, Type, Name) = (raw.Id, Text(raw.TypeName), Text(raw.Name));
            Place = raw.IsPlaced ? raw.Transform : (TcTransform?)null;
            Properties = Tilecraft.Properties.Read(raw.Properties, raw.PropertyCount);
        }

        /// <summary>It stays the same in every save.</summary>
        public ulong Id { get; }
        /// <summary>The name of its type.</summary>
        public string Type { get; }
        /// <summary>What verbs call it; empty if it has no name.</summary>
        public string Name { get; }
        /// <summary>Where it is, if it has a place.</summary>
        public TcTransform? Place { get; }

        /// <summary>
        /// With its type's defaults. Each is a <c>bool</c>, <c>long</c>, <c>double</c>, <c>string</c>, <c>byte[]</c> or
        /// <see cref="TcLinks"/>. 16 KiB or more of bytes are null until a blocking view has read them from the file.
        /// </summary>
        public IReadOnlyDictionary<string, object?> Properties { get; }
    }

    /// <summary>A property that leads to other objects.</summary>
    public sealed class TcLinks
    {
        /// <summary><paramref name="kind"/> says whether they are references or parts, and whether they are a set.</summary>
        public TcLinks(TcValueKind kind, params ulong[] ids) => (Kind, Ids) = (kind, ids);

        /// <summary>What sort of links they are.</summary>
        public TcValueKind Kind { get; }
        /// <summary>Those of the objects.</summary>
        public IReadOnlyList<ulong> Ids { get; }
    }

    internal static unsafe class Properties
    {
        internal static Dictionary<string, object?> Read(TcProperty* items, UIntPtr count) =>
            Copy(items, count, own => own).ToDictionary(own => Text(own.Key), Value);

        private static object? Value(TcProperty own) => own.Kind switch
        {
            TcValueKind.None => (object?)null,
            TcValueKind.Bool => own.Integer != 0,
            TcValueKind.Integer => own.Integer,
            TcValueKind.Float => own.Number,
            TcValueKind.Text => Text(own.Text),
            TcValueKind.Bytes => own.Text.Text == null ? null : Loan.Span<byte>(own.Text.Text, own.Text.Length).ToArray(),
            _ => new TcLinks(own.Kind, Loan.Span<ulong>(own.Ids, own.IdCount).ToArray()),
        };

        internal static TcProperty[] Raw(IEnumerable<KeyValuePair<string, object?>>? all, Pins pins) =>
            all?.Select(own => Raw(own.Key, own.Value, pins)).ToArray() ?? Array.Empty<TcProperty>();

        private static TcProperty Raw(string key, object? value, Pins pins)
        {
            var raw = value switch
            {
                null => default,
                bool own => new TcProperty { Kind = TcValueKind.Bool, Integer = own ? 1 : 0 },
                int own => new TcProperty { Kind = TcValueKind.Integer, Integer = own },
                long own => new TcProperty { Kind = TcValueKind.Integer, Integer = own },
                float own => new TcProperty { Kind = TcValueKind.Float, Number = own },
                double own => new TcProperty { Kind = TcValueKind.Float, Number = own },
                string own => new TcProperty { Kind = TcValueKind.Text, Text = pins.Text(own) },
                byte[] own => new TcProperty { Kind = TcValueKind.Bytes, Text = pins.Bytes(own) },
                TcLinks own => new TcProperty { Kind = own.Kind, Ids = pins.Array(own.Ids.ToArray()), IdCount = Size(own.Ids.Count) },
                _ => throw new ArgumentException($"The property `{key}` cannot hold a {value.GetType()}."),
            };
            raw.Key = pins.Text(key);
            return raw;
        }
    }
}
