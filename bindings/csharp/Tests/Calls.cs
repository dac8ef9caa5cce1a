using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Tilecraft.Tests
{
    /// <summary>Each public method is a test.</summary>
    internal sealed class Calls
    {
        private static readonly TcViewer Near = new TcViewer { Radius = 40 };
        private readonly byte[] _pack;
        private readonly string _folder;

        public Calls(byte[] pack, string folder) => (_pack, _folder) = (pack, folder);

        private static void Equal<T>(T found, T wanted, [CallerLineNumber] int line = 0)
        {
            if (!EqualityComparer<T>.Default.Equals(found, wanted)) throw new Exception($"line {line}: {found} is not {wanted}");
        }

        private static T Throws<T>(Action call, [CallerLineNumber] int line = 0) where T : Exception
        {
            try
            {
                call();
            }
            catch (T failure)
            {
                return failure;
            }
            throw new Exception($"line {line}: no {typeof(T)} was thrown");
        }

        private static TcWorld Lawn(TcOptions? options = null)
        {
            var world = TcWorld.New(options);
            world.Run("fill 0,0,0 9,0,9 grass");
            return world;
        }

        private static void Collect()
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }

        // Mono takes any word on a living thread's stack for a reference.
        private static void OnAnotherThread(ThreadStart call)
        {
            var thread = new Thread(call);
            thread.Start();
            thread.Join();
        }

        public void TheAssemblyNeedsOnlyDotNetStandard()
        {
            var names = typeof(TcWorld).Assembly.GetReferencedAssemblies().Select(own => $"{own.Name} {own.Version}");
            Equal(string.Join(", ", names), "netstandard 2.1.0.0");
        }

        public void FailuresAreExceptions()
        {
            var world = Lawn();
            var refusal = Throws<TcException>(() => world.Run("fill 0,0,0 1,1,1 gräs"));
            Equal((refusal.Status, refusal.Message.Contains("`gräs`")), (TcStatus.Refused, true));
            Equal(Throws<TcException>(() => TcWorld.Open(Path.Combine(_folder, "none.tcw"))).Status, TcStatus.File);
            Equal(Throws<TcException>(() => world.Run(null!)).Status, TcStatus.InvalidArgument);
            Equal(Throws<TcException>(() => world.Blocking.Cells(default, default)).Status, TcStatus.ShortBuffer);
            Throws<ArgumentException>(() => world.Run("undo\0"));
            Throws<ArgumentException>(() => world.Blocking.Tile("\ud800"));
            using var stream = new TcStream(world);
            world.Dispose();
            world.Dispose();
            Throws<ObjectDisposedException>(() => world.Undo());
            Equal(Throws<TcException>(() => stream.Update(Near)).Status, TcStatus.BadHandle);
        }

        public void WhatWasLentThrowsOnceItIsGone()
        {
            var world = Lawn();
            using var stream = new TcStream(world);
            var mesh = stream.SettleBlocking(Near)[0].Chunk.Meshes[0];
            var model = world.Model(world.Blocking.Tile("barrel"))[0];
            Equal((mesh.Max, mesh.Indices.Length, mesh.Uvs.Length), (new Vector3(10, 1, 10), 36, 0));
            stream.Update(Near);
            Throws<InvalidOperationException>(() => _ = mesh.Positions);
            Equal(model.Positions.IsEmpty, false);
            world.Dispose();
            Throws<InvalidOperationException>(() => _ = model.Positions);
        }

        public void FramesMakeNoGarbage()
        {
            using var world = TcWorld.OpenBytes(_pack);
            using var stream = new TcStream(world);
            using var view = world.View();
            var node = world.Blocking.NodeNear(new TcCell(14, 0, 2), 1)!.Value;
            stream.SettleBlocking(Near);
            int Frame()
            {
                var vertices = 0;
                foreach (var own in stream.Update(Near, new TcBudget { Milliseconds = 2 }))
                {
                    foreach (var mesh in own.Chunk.Meshes) vertices += mesh.Positions.Length;
                    foreach (var batch in own.Chunk.Batches) vertices += batch.Count;
                }
                view.Update();
                view.Raycast(new TcRay { Origin = new TcPoint(1, 30, 1), Direction = new TcPoint(0, -1, 0), MaxDistance = 99 });
                return vertices;
            }
            (long, bool, int) Drag()
            {
                var (before, vertices, idle) = (GC.GetAllocatedBytesForCurrentThread(), 0, 0);
                node.Cell.Z += 2;
                world.MoveNode(node);
                do vertices += Frame(); while (!stream.IsSettled);
                for (var frame = 0; frame < 1000; frame++) idle += Frame();
                return (GC.GetAllocatedBytesForCurrentThread() - before, vertices > 0, idle);
            }
            Drag();
            Equal(Drag(), (0, true, 0));
        }

        public void AStreamKeepsItsWorldAndTheCollectorFreesBoth()
        {
            var (path, streams) = (Path.Combine(_folder, "forgotten.tcw"), new TcStream?[1]);
            OnAnotherThread(() =>
            {
                var world = Lawn();
                world.SaveAs(path);
                streams[0] = new TcStream(world);
            });
            Collect();
            OnAnotherThread(() => Equal(streams[0]!.SettleBlocking(Near).Count, 1));
            Equal(Throws<TcException>(() => TcWorld.Open(path)).Status, TcStatus.File);
            streams[0] = null;
            Collect();
            TcWorld.Open(path).Dispose();
        }

        public void CellsAndBrushesAreEditedAndUndone()
        {
            using var world = Lawn();
            using var before = world.View();
            var (now, sand, tiles) = (world.Blocking, world.Blocking.Tile("sand"), new TcTile[3]);
            world.SetCells(new[] { new TcCellEdit { Cell = new TcCell(-1, 0, 0), Tile = sand } });
            world.Fill(default, default);
            Equal(now.Cells(new TcBox(new TcCell(-1, 0, 0), new TcCell(1, 0, 0)), tiles), 3);
            Equal((tiles[0], tiles[1].IsEmpty, tiles[2]), (sand, true, before.Cell(default)));
            world.Show(new TcCell(2, 1, 2), now.Tile("stairs").Turned(1, mirrored: true).WithAppearance(1));
            var kind = now.Kind(now.Cell(new TcCell(2, 1, 2)));
            Equal((kind.Name, kind.Front, kind.IsMirrored, kind.Appearance), ("stairs", new TcCell(1, 0, 0), true, 1));

            world.Verb("path", "Große Straße", "road", "0,4", "9,4");
            Equal(now.Brushes().Select(own => (own.Name, own.Form, own.IsEnabled)).Single(), ("Große Straße", TcForm.Network, true));
            var node = now.Edges("Große Straße").Single().To;
            world.BeginStep("drag");
            for (node.Cell.Z = 5; node.Cell.Z < 9; node.Cell.Z++) world.MoveNode(node);
            world.EndStep();
            Equal(now.Trace("Große Straße").Single().Max(own => own.Z), 8.5);
            Equal((world.Steps()[0], world.Undo(), world.Info.CanRedo), ("drag", true, true));
            Equal(now.NodeNear(new TcCell(9, 0, 8), 1).HasValue, false);
            world.BeginStep("mistake");
            world.Run("remove 'Große Straße'");
            world.CancelStep();
            Equal((world.Redo(), now.Brushes().Length, world.Problems().Length), (true, 1, 0));
        }

        public void RaysAndRoutesAreInTheEnginesSpace()
        {
            using var world = Lawn(new TcOptions { Space = new TcSpace { LeftHanded = true } });
            var down = new TcRay { Origin = new TcPoint(-2.5, 5, 7.5), Direction = -Vector3.UnitY, MaxDistance = 9 };
            Equal(world.Place(down, world.Blocking.Tile("stone")).Cell, new TcCell(2, 0, 7));
            Equal(world.Blocking.Surface(down.Origin).Position.Y, 2);
            var hull = new TcHull { Centre = new TcPoint(-0.5, 1.5, 7.5), Size = Vector3.One };
            Equal(world.Blocking.Sweep(hull, new TcPoint(-5, 0, 0)).Distance, 1);
            Equal((world.Blocking.Overlap(hull).IsHit, world.Blocking.CellAt(hull.Centre)), (false, new TcCell(0, 1, 7)));

            using var navigator = new TcNavigator(world, new TcUnit { Step = 0, HasDiagonals = false, Costs = { ["ground"] = 2 }, Keys = { "brass" } });
            using var route = navigator.Route(hull.Centre, new TcPoint(-4.5, 1.5, 7.5))!;
            Equal((route.Cells().Length, route.Cost, route.Points().Last().X, route.IsCurrent), (7, 12, -4.5, true));
            Equal(navigator.Route(hull.Centre, down.Origin), null);
            Equal((world.Dig(down).Distance, route.IsCurrent), (3, false));
        }

        public void ObjectsKeepTheirValuesInASavegame()
        {
            using var game = TcWorld.OpenBytes(_pack, new TcOptions { Mode = TcMode.Game });
            var hoard = game.Blocking.Objects("chest", "hoard").Single();
            var place = new TcTransform { Position = new TcPoint(1, 9, 1), Scale = new Vector3(1, 2, 3) };
            var id = game.CreateObject("crate", place, new Dictionary<string, object?>
            {
                ["open"] = true, ["weight"] = 0.25, ["note"] = "a\0ü", ["data"] = new byte[20000], ["near"] = new TcLinks(TcValueKind.Reference, hoard.Id),
            });
            game.SetObject(hoard.Id, properties: new Dictionary<string, object?> { ["gold"] = null });
            Throws<ArgumentException>(() => game.SetObject(id, null, new Dictionary<string, object?> { ["when"] = DateTime.Now }));

            using var resumed = TcWorld.OpenBytes(_pack, new TcOptions { Mode = TcMode.Game, ByPlace = true, Savegame = game.SaveBytes() });
            var crate = resumed.Blocking.ObjectsIn(new TcBox(default, new TcCell(0, 3, 0))).Single();
            var all = crate.Properties;
            Equal((crate.Id, crate.Place!.Value.Scale, crate.Place.Value.Rotation), (id, place.Scale, Quaternion.Identity));
            Equal((all["open"], all["weight"], all["note"], ((byte[])all["data"]!).Length), (true, 0.25, "a\0ü", 20000));
            Equal(((TcLinks)all["near"]!).Ids.Single(), hoard.Id);
            Equal((hoard.Properties["gold"], resumed.Blocking.Object(hoard.Id)!.Properties["gold"]), (99L, 10L));
            resumed.DeleteObject(id);
            Equal(resumed.Blocking.Object(id), null);
        }

        public void ArtHasItsMaterialsAndTextures()
        {
            using var world = TcWorld.OpenBytes(_pack);
            var flag = world.Blocking.Tile("flag");
            Equal((world.Blocking.Kind(flag).Tags.Single(), world.Blocking.Kind(flag).Properties["points"]), ("landmark", 5L));
            var letter = world.Model(flag).Select(own => world.Material(own.Material)).Single(own => own.Texture != 0);
            var texture = world.Texture(letter.Texture);
            Equal((letter.Name, letter.Colour, letter.Alpha, letter.IsUnlit), ("letter", Vector4.One, TcAlpha.Opaque, false));
            Equal((texture.Width, texture.Pixels.ToArray()[1], texture.Pixels.Length), (6, (byte)220, 144));
            using var stream = new TcStream(world);
            var levels = stream.SettleBlocking(new TcViewer { Radius = 200 }.WithLevels(20)).Select(own => own.Chunk.Level);
            Equal(string.Join(" ", levels.Distinct().OrderBy(own => own)), "0 1");
        }

        private sealed class Archive : ITcSource
        {
            public byte[] Bytes = { };
            public volatile bool IsSlow, IsBroken;

            public bool TryGetSize(string path, out long size) => (size = Bytes.Length) > 0;

            public bool TryRead(string path, long offset, Span<byte> buffer)
            {
                Bytes.AsSpan((int)offset, buffer.Length).CopyTo(buffer);
                return IsBroken ? throw new IOException() : !IsSlow;
            }
        }

        public void ASourceMayAnswerLaterOrThrow()
        {
            var archive = new Archive { Bytes = _pack, IsSlow = true };
            Equal(Throws<TcException>(() => TcWorld.OpenSource(archive, "scene.tcw")).Status, TcStatus.Pending);
            archive.IsSlow = false;
            using var world = TcWorld.OpenSource(archive, "scene.tcw");
            using var stream = new TcStream(world);
            Collect();
            archive.IsBroken = true;
            Equal(stream.SettleBlocking(Near)[0].Error!.Message.Contains("scene.tcw"), true);
            Equal(stream.Readiness(default), TcReadiness.Failed);
            archive.IsBroken = false;
            stream.Retry();
            stream.SettleBlocking(Near);
            Equal(stream.Readiness(default), TcReadiness.Ready);
        }
    }
}
