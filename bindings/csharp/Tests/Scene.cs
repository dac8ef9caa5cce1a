using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Tilecraft.Tests
{
    /// <summary>The scene that every binding plays. bindings/scene/README.md has its rules.</summary>
    internal sealed class Scene : IDisposable
    {
        // Stands for an engine's buffer.
        private static readonly byte[] Staging = new byte[32 << 20];

        private readonly TcWorld _world;
        private readonly TcStream _stream;
        private readonly Dictionary<TcKey, uint> _chunks = new Dictionary<TcKey, uint>();
        private readonly Stopwatch _spent = new Stopwatch();
        private TcViewer[] _viewers = { };

        private Scene(byte[] pack, double[] n)
        {
            var space = new TcSpace { Scale = n[0], LeftHanded = n[1] != 0, ZUp = n[2] != 0, Clockwise = n[3] != 0, MatrixRows = n[4] != 0 };
            _world = TcWorld.OpenBytes(pack, new TcOptions { Space = space });
            _stream = new TcStream(_world, new TcStreamOptions { AmbientOcclusion = true, NoThreads = n[5] == 0 });
        }

        public static void Play(byte[] pack, string[] steps)
        {
            Scene? scene = null;
            foreach (var line in steps)
            {
                var words = line.Split(' ');
                var n = words.Select(word => double.TryParse(word, NumberStyles.Float, CultureInfo.InvariantCulture, out var own) ? own : 0);
                var numbers = n.Skip(1).ToArray();
                if (words[0] == "open")
                {
                    scene?.Dispose();
                    scene = new Scene(pack, numbers);
                }
                scene!.Play(line, words[0], numbers);
            }
            Console.Error.WriteLine(scene!._spent.Elapsed.Ticks * 100);
            scene.Dispose();
        }

        private void Play(string line, string word, double[] numbers)
        {
            _spent.Start();
            var answer = Step(line, word, numbers);
            var events = _stream.SettleBlocking(_viewers);
            foreach (var own in events) Upload(own.Chunk);
            _spent.Stop();
            foreach (var own in events)
            {
                if (own.Kind == TcEventKind.Failed) throw own.Error!;
                if (own.Kind == TcEventKind.Left) _chunks.Remove(own.Key);
                else _chunks[own.Key] = OfChunk(own.Key, own.Chunk);
            }
            Console.WriteLine($"{_chunks.Count} {Total(_chunks.Values)} {answer}");
        }

        private uint Step(string line, string word, double[] n)
        {
            TcPoint Centre(int at) => _world.Blocking.CellCentre(new TcCell((int)n[at], (int)n[at + 1], (int)n[at + 2]));
            switch (word)
            {
                case "open":
                    return 0;
                case "look":
                    var sight = n[4] > 0 ? TcSight.Horizon : TcSight.Sphere;
                    _viewers = new[] { new TcViewer { Position = Centre(0), Radius = n[3], Horizon = n[4], Sight = sight } };
                    return 0;
                case "undo":
                    _world.Undo();
                    return 0;
                case "redo":
                    _world.Redo();
                    return 0;
                case "ray":
                    var (from, to) = (Centre(0), Centre(3));
                    var direction = new TcPoint(to.X - from.X, to.Y - from.Y, to.Z - from.Z);
                    var hit = _world.Blocking.Raycast(new TcRay { Origin = from, Direction = direction, MaxDistance = double.PositiveInfinity });
                    return Value(Value(Point(Point(0, hit.Position), hit.Normal), hit.Cell), hit.Tile);
                case "route":
                    using (var navigator = new TcNavigator(_world))
                    using (var route = navigator.RouteBlocking(Centre(0), Centre(3)))
                    {
                        return route!.Points().Aggregate(0u, Point);
                    }
                default:
                    _world.Run(line);
                    return 0;
            }
        }

        private static void Copy<T>(ReadOnlySpan<T> items) where T : struct => MemoryMarshal.AsBytes(items).CopyTo(Staging);

        private static void Upload(TcChunk chunk)
        {
            foreach (var mesh in chunk.Meshes)
            {
                Copy(mesh.Positions);
                Copy(mesh.Normals);
                Copy(mesh.Uvs);
                Copy(mesh.Colours);
                Copy(mesh.Indices);
            }
            foreach (var batch in chunk.Batches) Copy(batch.Matrices);
            Copy(chunk.Solids.Boxes);
            Copy(chunk.Solids.Wedges);
            Copy(chunk.Solids.Positions);
            Copy(chunk.Solids.Indices);
        }

        private static uint Word(uint h, uint word)
        {
            h = (h ^ word) * 0x9E3779B1;
            return (h << 15 | h >> 17) + 1;
        }

        private static uint Words<T>(uint h, ReadOnlySpan<T> items) where T : struct
        {
            foreach (var word in MemoryMarshal.Cast<T, uint>(items).ToArray()) h = Word(h, word);
            return h;
        }

        private static uint Value<T>(uint h, T value) where T : struct => Words<T>(h, new[] { value });

        private static uint Point(uint h, TcPoint point) => Value(h, (System.Numerics.Vector3)point);

        private static uint Total(IEnumerable<uint> all) => all.Aggregate(0u, (a, b) => a + b);

        private static uint Solids(uint h, TcSolids own) => Words(Words(Words(Words(h, own.Boxes), own.Wedges), own.Positions), own.Indices);

        private uint OfMeshes(TcList<TcMesh> meshes) => meshes.Aggregate(0u, (h, mesh) =>
        {
            var material = _world.Material(mesh.Material);
            h = Words(Words(Words(Words(Words(h, mesh.Positions), mesh.Normals), mesh.Uvs), mesh.Colours), mesh.Indices);
            h = Value(h, material.Colour);
            return material.Texture == 0 ? h : Words(h, _world.Texture(material.Texture).Pixels);
        });

        private uint OfBatches(TcList<TcBatch> batches, int level) => Total(batches.SelectMany(batch =>
        {
            var (start, each) = (Word(0, OfMeshes(_world.Model(batch.Model, level))), batch.Matrices.Length / batch.Count);
            return Enumerable.Range(0, batch.Count).Select(index => Words(start, batch.Matrices.Slice(index * each, each)));
        }));

        private static uint OfObject(TcObject own)
        {
            var h = Value(Point(0, own.Place!.Value.Position), own.Place.Value.Rotation);
            return Encoding.UTF8.GetBytes(own.Name).Aggregate(h, (sum, letter) => Word(sum, letter));
        }

        private uint OfChunk(TcKey key, TcChunk chunk)
        {
            var h = Word(Point(Value(0, key), chunk.Origin), OfMeshes(chunk.Meshes));
            h = Solids(Word(h, OfBatches(chunk.Batches, chunk.Level)), chunk.Solids);
            foreach (var mover in chunk.Movers)
            {
                h = Value(Value(Value(h, mover.Cell), mover.Tile), mover.Position);
                h = Solids(Word(h, OfBatches(mover.Batches, chunk.Level)), mover.Solids);
            }
            return Word(h, Total(chunk.Objects.Select(OfObject)));
        }

        public void Dispose()
        {
            _stream.Dispose();
            _world.Dispose();
        }
    }
}
