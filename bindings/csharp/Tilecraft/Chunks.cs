using System;
using System.Numerics;
using static Tilecraft.Native;

namespace Tilecraft
{
    /// <summary>Something to mirror in your engine. It and all that it leads to last until the stream's next update.</summary>
    public readonly unsafe struct TcEvent
    {
        private readonly Loan _loan;
        internal TcEvent(Loan loan) => _loan = loan;
        private Native.TcEvent* Raw => (Native.TcEvent*)_loan.Address;

        /// <summary>What has happened.</summary>
        public TcEventKind Kind => Raw->Kind;
        /// <summary>To which chunk.</summary>
        public TcKey Key => Raw->Key;
        /// <summary>What it holds, if it entered or changed, and otherwise nothing.</summary>
        public TcChunk Chunk => new TcChunk(_loan.At(&Raw->Chunk));
        /// <summary>Why it failed, if it did.</summary>
        public TcException? Error => Raw->Status == TcStatus.Ok ? null : new TcException(Raw->Status, Text(Raw->Error));
    }

    /// <summary>All that an engine needs of one chunk.</summary>
    public readonly unsafe struct TcChunk
    {
        private readonly Loan _loan;
        internal TcChunk(Loan loan) => _loan = loan;
        private Native.TcChunk* Raw => (Native.TcChunk*)_loan.Address;

        /// <summary>Where its node goes. Its meshes, batches, movers and solids are measured from here.</summary>
        public TcPoint Origin => Raw->Origin;
        /// <summary>Its level of detail; 0 is the finest.</summary>
        public int Level => (int)Raw->Level;
        /// <summary>Its cubes, smooth ground, water and curves.</summary>
        public TcList<TcMesh> Meshes => TcMesh.List(_loan, Raw->Meshes, Raw->MeshCount);
        /// <summary>Its other tiles that stay where they are, and its loose instances.</summary>
        public TcList<TcBatch> Batches => TcBatch.List(_loan, Raw->Batches, Raw->BatchCount);
        /// <summary>Its tiles that the game moves.</summary>
        public TcList<TcMover> Movers => _loan.List(Raw->Movers, Raw->MoverCount, sizeof(Native.TcMover), own => new TcMover(own));
        /// <summary>What is solid in it, apart from the movers.</summary>
        public TcSolids Solids => new TcSolids(_loan.At(&Raw->Solids));
        /// <summary>Its placed objects, in order of id. Each that you take from the list is a copy, and yours to keep.</summary>
        public TcList<TcObject> Objects =>
            _loan.List(Raw->Objects, Raw->ObjectCount, sizeof(Native.TcObject), own => new TcObject(*(Native.TcObject*)own.Address));
    }

    /// <summary>One model in many places.</summary>
    public readonly unsafe struct TcBatch
    {
        private readonly Loan _loan;
        private TcBatch(Loan loan) => _loan = loan;
        private Native.TcBatch* Raw => (Native.TcBatch*)_loan.Address;

        internal static TcList<TcBatch> List(Loan loan, Native.TcBatch* items, UIntPtr count) =>
            loan.List(items, count, sizeof(Native.TcBatch), own => new TcBatch(own));

        /// <summary>For <see cref="TcWorld.Model"/>. No other batch of this chunk or mover has it.</summary>
        public TcTile Model => Raw->Model;
        /// <summary>Within one chunk or mover, this model's matrices are the same for as long as this is.</summary>
        public ulong Revision => Raw->Revision;
        /// <summary>How many instances there are.</summary>
        public int Count => Int(Raw->Count);
        /// <summary>16 floats for each instance, or 12 with <see cref="TcSpace.MatrixRows"/>. None mirrors.</summary>
        public ReadOnlySpan<float> Matrices => Loan.Span<float>(Raw->Matrices, Raw->FloatCount);
        /// <summary>In a far chunk, the level distance at which each should have shrunk away. Empty if none has a limit.</summary>
        public ReadOnlySpan<float> Ranges => Loan.Span<float>(Raw->Ranges, Raw->Count);
    }

    /// <summary>A tile that the game moves, for a node and a body of its own.</summary>
    public readonly unsafe struct TcMover
    {
        private readonly Loan _loan;
        internal TcMover(Loan loan) => _loan = loan;
        private Native.TcMover* Raw => (Native.TcMover*)_loan.Address;

        /// <summary>Where it is stored.</summary>
        public TcCell Cell => Raw->Cell;
        /// <summary>Where in that cell.</summary>
        public TcSlot Slot => Raw->Slot;
        /// <summary>What it is.</summary>
        public TcTile Tile => Raw->Tile;
        /// <summary>The middle of its cell's floor, from the chunk's origin. Its batches and solids are measured from here.</summary>
        public Vector3 Position => Raw->Position;
        /// <summary>Its model or its micro-tiles.</summary>
        public TcList<TcBatch> Batches => TcBatch.List(_loan, Raw->Batches, Raw->BatchCount);
        /// <summary>What is solid of it.</summary>
        public TcSolids Solids => new TcSolids(_loan.At(&Raw->Solids));
    }

    /// <summary>The colliders of one body.</summary>
    public readonly unsafe struct TcSolids
    {
        private readonly Loan _loan;
        internal TcSolids(Loan loan) => _loan = loan;
        private Native.TcSolids* Raw => (Native.TcSolids*)_loan.Address;

        /// <summary>Two points for each box: its low corner and its high one.</summary>
        public ReadOnlySpan<Vector3> Boxes => Loan.Span<Vector3>(Raw->Boxes, Raw->BoxCount, 2);
        /// <summary>Six points for each wedge, which is their convex hull.</summary>
        public ReadOnlySpan<Vector3> Wedges => Loan.Span<Vector3>(Raw->Wedges, Raw->WedgeCount, 6);
        /// <summary>The vertices of one mesh of smooth ground, curves, and models that collide by their triangles.</summary>
        public ReadOnlySpan<Vector3> Positions => Loan.Span<Vector3>(Raw->Positions, Raw->VertexCount);
        /// <summary>Three for each of its triangles.</summary>
        public ReadOnlySpan<int> Indices => Loan.Span<int>(Raw->Indices, Raw->IndexCount);
    }
}
