using System;
using static Tilecraft.Native;

namespace Tilecraft
{
    /// <summary>How to open a world.</summary>
    public sealed class TcOptions
    {
        /// <summary>How your engine measures and draws.</summary>
        public TcSpace Space { get; set; }
        /// <summary>What becomes of edits.</summary>
        public TcMode Mode { get; set; }
        /// <summary>Reads the index, the brushes and the objects only where they are needed, so that a huge world opens at once.</summary>
        public bool ByPlace { get; set; }
        /// <summary>The most bytes of base chunks to keep in memory; 0 for no limit.</summary>
        public ulong MemoryCap { get; set; }
        /// <summary>In <see cref="TcMode.Game"/>, the savegame to go on with and to save to; null for a new game.</summary>
        public string? SavegamePath { get; set; }
        /// <summary>Or the bytes of one.</summary>
        public byte[]? Savegame { get; set; }

        internal static unsafe Native.TcOptions Raw(TcOptions? own, Pins pins)
        {
            CheckInterface();
            return own == null ? default : new Native.TcOptions
            {
                Space = own.Space,
                Mode = own.Mode,
                ByPlace = own.ByPlace,
                MemoryCap = new UIntPtr(own.MemoryCap),
                SavegamePath = pins.String(own.SavegamePath),
                Savegame = pins.Array(own.Savegame),
                SavegameLength = Size(own.Savegame?.Length ?? 0),
            };
        }
    }

    /// <summary>
    /// An open world. Any thread may use it, and its calls take turns. Each edit is one step to undo, and may read the
    /// chunks that it needs.
    /// </summary>
    public sealed unsafe partial class TcWorld : IDisposable
    {
        internal readonly WorldHandle Handle;

        private TcWorld(TcStatus status, ref WorldHandle handle)
        {
            Check(status);
            Handle = handle;
            Check(tc_world_view_blocking(handle, out var view));
            Blocking = new TcView(this, view);
        }

        /// <summary>An empty world. The defaults are the starter tileset, chunks of 32 cells a side, and the tileset's cells.</summary>
        public static TcWorld New(
            TcOptions? options = null, string? tileset = null, TcCell chunkSize = default, System.Numerics.Vector3 cellSize = default)
        {
            using var pins = new Pins();
            var raw = TcOptions.Raw(options, pins);
            var settings = new TcSettings { Tileset = pins.String(tileset), ChunkSize = chunkSize, CellSize = cellSize };
            return new TcWorld(tc_world_new(&settings, &raw, out var handle), ref handle);
        }

        /// <summary>Opens a <c>.tcw</c> or a <c>.tct</c>, and loads its models and textures.</summary>
        public static TcWorld Open(string path, TcOptions? options = null)
        {
            using var pins = new Pins();
            var raw = TcOptions.Raw(options, pins);
            return new TcWorld(tc_world_open(pins.String(path), &raw, out var handle), ref handle);
        }

        /// <summary>Opens a <c>.tcw</c> on a static web host. Chunks are fetched when they are needed.</summary>
        public static TcWorld OpenUrl(string url, TcOptions? options = null)
        {
            using var pins = new Pins();
            var raw = TcOptions.Raw(options, pins);
            return new TcWorld(tc_world_open_url(pins.String(url), &raw, out var handle), ref handle);
        }

        /// <summary>Opens a copy of the bytes of a pack, or of a world with the starter tileset.</summary>
        public static TcWorld OpenBytes(ReadOnlySpan<byte> bytes, TcOptions? options = null)
        {
            using var pins = new Pins();
            var raw = TcOptions.Raw(options, pins);
            fixed (byte* first = &First(bytes))
            {
                return new TcWorld(tc_world_open_bytes(first, Size(bytes.Length), &raw, out var handle), ref handle);
            }
        }

        /// <summary>Opens the <c>.tcw</c> that a source of your own has at a path. Its tileset's files come from there too.</summary>
        public static TcWorld OpenSource(ITcSource source, string path, TcOptions? options = null)
        {
            using var pins = new Pins();
            var raw = TcOptions.Raw(options, pins);
            var name = pins.String(path);
            var functions = Sources.Lend(source ?? throw new ArgumentNullException(nameof(source)));
            return new TcWorld(tc_world_open_source(&functions, name, &raw, out var handle), ref handle);
        }

        /// <summary>Reads the world as it is at each call, and loads what it lacks.</summary>
        public TcView Blocking { get; }

        /// <summary>
        /// The world as it is now, which edits leave alone. Any number of threads can read it at once. It does no I/O, so
        /// a read may fail with <see cref="TcStatus.NotLoaded"/>.
        /// </summary>
        public TcView View()
        {
            Check(tc_world_view(Handle, out var view));
            return new TcView(this, view);
        }

        /// <summary>Makes a world that was opened by place what it would be had it been opened whole.</summary>
        public void LoadAll() => Check(tc_world_load_all_blocking(Handle));

        /// <summary>How it is at the moment.</summary>
        public TcWorldInfo Info
        {
            get
            {
                TcWorldInfo info;
                Check(tc_world_info(Handle, &info));
                return info;
            }
        }

        /// <summary>The models and textures that failed to load, and what brushes could not build where they have been seen.</summary>
        public string[] Problems()
        {
            TcTexts all;
            Check(tc_world_problems(Handle, &all));
            return Copy(all.Items, all.Count, Text, all.Memory);
        }

        /// <summary>The meshes for a batch's model at its chunk's level. They last as long as the world.</summary>
        public TcList<TcMesh> Model(TcTile tile, int level = 0)
        {
            TcModel model;
            Check(tc_world_model(Handle, tile.Bits, checked((uint)level), &model));
            return TcMesh.List(new Loan(Handle), model.Meshes, model.MeshCount);
        }

        /// <summary>The material with a mesh's number, which never changes.</summary>
        public TcMaterial Material(int number)
        {
            Native.TcMaterial raw;
            Check(tc_world_material(Handle, (uint)number, &raw));
            var material = new TcMaterial(raw);
            GC.KeepAlive(this);
            return material;
        }

        /// <summary>The texture with a material's number, which never changes.</summary>
        public TcTexture Texture(int number)
        {
            Native.TcTexture raw;
            Check(tc_world_texture(Handle, (uint)number, &raw));
            return new TcTexture(new Loan(Handle), raw);
        }

        /// <summary>Writes what changed to its file or savegame. Meanwhile, other threads can go on using it.</summary>
        public void Save() => Check(tc_world_save(Handle));

        /// <summary>Writes a new file in one step, and saves to that from now on.</summary>
        public void SaveAs(string path, bool replace = false)
        {
            using var pins = new Pins();
            Check(tc_world_save_as(Handle, pins.String(path), replace));
        }

        /// <summary>The bytes of a <c>.tcw</c>, or in a game of a savegame. A pack also holds the tileset and its files.</summary>
        public byte[] SaveBytes(bool pack = false)
        {
            TcBytes bytes;
            Check(tc_world_save_bytes(Handle, pack, &bytes));
            try
            {
                return Loan.Span<byte>(bytes.Items, bytes.Count).ToArray();
            }
            finally
            {
                tc_memory_free(bytes.Memory);
            }
        }

        /// <summary>Closes it without saving. Its streams and navigators fail from now on.</summary>
        public void Dispose()
        {
            Blocking.Dispose();
            Handle.Dispose();
        }
    }
}
