using System;
using System.Numerics;
using static Tilecraft.Native;

namespace Tilecraft
{
    /// <summary>Triangles of one material. A point's colour is the product of the material's, the texture's and the vertices'.</summary>
    public readonly unsafe struct TcMesh
    {
        private readonly Loan _loan;
        private TcMesh(Loan loan) => _loan = loan;
        private Native.TcMesh* Raw => (Native.TcMesh*)_loan.Address;

        internal static TcList<TcMesh> List(Loan loan, Native.TcMesh* items, UIntPtr count) =>
            loan.List(items, count, sizeof(Native.TcMesh), own => new TcMesh(own));

        /// <summary>One for each vertex.</summary>
        public ReadOnlySpan<Vector3> Positions => Loan.Span<Vector3>(Raw->Positions, Raw->VertexCount);
        /// <summary>One for each, of length 1.</summary>
        public ReadOnlySpan<Vector3> Normals => Loan.Span<Vector3>(Raw->Normals, Raw->VertexCount);
        /// <summary>One for each, or none if the material has no texture. The texture's first pixel is at 0, 0.</summary>
        public ReadOnlySpan<Vector2> Uvs => Loan.Span<Vector2>(Raw->Uvs, Raw->VertexCount);
        /// <summary>One for each: red, green and blue in linear light, then opacity.</summary>
        public ReadOnlySpan<Vector4> Colours => Loan.Span<Vector4>(Raw->Colours, Raw->VertexCount);
        /// <summary>Three for each triangle.</summary>
        public ReadOnlySpan<int> Indices => Loan.Span<int>(Raw->Indices, Raw->IndexCount);
        /// <summary>The low corner of the box around it.</summary>
        public Vector3 Min => Raw->Min;
        /// <summary>The high corner.</summary>
        public Vector3 Max => Raw->Max;
        /// <summary>For <see cref="TcWorld.Material"/>.</summary>
        public int Material => (int)Raw->Material;
    }

    /// <summary>What a mesh is made of, in glTF's terms.</summary>
    public sealed class TcMaterial
    {
        private readonly Native.TcMaterial _raw;
        internal TcMaterial(Native.TcMaterial raw) => (_raw, Name) = (raw, Text(raw.Name));

        /// <summary>As in the tileset or the model's file. It is empty where all colours are the vertices'.</summary>
        public string Name { get; }
        /// <summary>Red, green and blue in linear light, then opacity.</summary>
        public Vector4 Colour => _raw.Colour;
        /// <summary>The light that it gives off.</summary>
        public Vector3 Emissive => _raw.Emissive;
        /// <summary>From 0 to 1.</summary>
        public float Metallic => _raw.Metallic;
        /// <summary>From 0 to 1.</summary>
        public float Roughness => _raw.Roughness;
        /// <summary>What opacity means.</summary>
        public TcAlpha Alpha => _raw.Alpha;
        /// <summary>The least opacity that shows, for <see cref="TcAlpha.Cutout"/>.</summary>
        public float Cutoff => _raw.Cutoff;
        /// <summary>For <see cref="TcWorld.Texture"/>; 0 if it has none.</summary>
        public int Texture => (int)_raw.Texture;
        /// <summary>Beyond the texture's sides.</summary>
        public TcWrap WrapU => _raw.WrapU;
        /// <summary>Beyond its first and last rows.</summary>
        public TcWrap WrapV => _raw.WrapV;
        /// <summary>Whether the texture's pixels blend when magnified. Otherwise they show as squares.</summary>
        public bool IsSmooth => _raw.IsSmooth;
        /// <summary>Whether the back of a triangle shows.</summary>
        public bool IsDoubleSided => _raw.IsDoubleSided;
        /// <summary>Whether it asks to be drawn without lighting.</summary>
        public bool IsUnlit => _raw.IsUnlit;
    }

    /// <summary>A picture, which lasts as long as its world.</summary>
    public readonly unsafe struct TcTexture
    {
        private readonly Loan _pixels;

        internal TcTexture(Loan world, Native.TcTexture raw) =>
            (_pixels, Width, Height) = (world.At(raw.Pixels), (int)raw.Width, (int)raw.Height);

        /// <summary>In pixels.</summary>
        public int Width { get; }
        /// <summary>In pixels.</summary>
        public int Height { get; }
        /// <summary>Four bytes for each pixel, row by row: red, green and blue in sRGB, then opacity.</summary>
        public ReadOnlySpan<byte> Pixels => new ReadOnlySpan<byte>(_pixels.Address, 4 * Width * Height);
    }
}
