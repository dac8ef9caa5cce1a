using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Tilecraft
{
    /// <summary>A call that failed. It has changed nothing in the world.</summary>
    public sealed class TcException : Exception
    {
        internal TcException(TcStatus status, string message) : base(message) => Status = status;

        /// <summary>What sort of failure it was.</summary>
        public TcStatus Status { get; }
    }

    internal static unsafe partial class Native
    {
        private const string Library = "tilecraft_c";

        internal static void Check(TcStatus status)
        {
            if (status != TcStatus.Ok) throw new TcException(status, Marshal.PtrToStringUTF8((IntPtr)tc_last_error()));
        }

        internal static void CheckInterface()
        {
            if (tc_interface() == TC_INTERFACE) return;
            throw new TcException(TcStatus.Unsupported, $"{Library} has interface {tc_interface()}, and this assembly {TC_INTERFACE}");
        }

        /// <summary>For <c>fixed</c>. Debian's Mono lacks the method that this would call on the span itself.</summary>
        internal static ref T First<T>(ReadOnlySpan<T> items) => ref MemoryMarshal.GetReference(items);

        internal static int Int(UIntPtr count) => checked((int)(ulong)count);

        internal static UIntPtr Size(int count) => (UIntPtr)(uint)count;

        internal static string Text(TcText text) => text.Text == null ? "" : Encoding.UTF8.GetString(text.Text, Int(text.Length));

        /// <summary>Copies an array of the library's, and then frees <paramref name="memory"/> if there is any.</summary>
        internal static TOut[] Copy<T, TOut>(T* items, UIntPtr count, Func<T, TOut> convert, IntPtr memory = default)
            where T : unmanaged
        {
            try
            {
                var all = new TOut[Int(count)];
                for (var i = 0; i < all.Length; i++) all[i] = convert(items[i]);
                return all;
            }
            finally
            {
                if (memory != default) tc_memory_free(memory);
            }
        }
    }

    /// <summary>Keeps a call's strings and arrays in place until it is over.</summary>
    internal sealed unsafe class Pins : IDisposable
    {
        private static readonly Encoding Strict = new UTF8Encoding(false, true);
        private readonly List<GCHandle> _all = new List<GCHandle>();

        internal T* Array<T>(T[]? items) where T : unmanaged
        {
            if (items == null) return null;
            _all.Add(GCHandle.Alloc(items, GCHandleType.Pinned));
            return (T*)_all[_all.Count - 1].AddrOfPinnedObject();
        }

        internal Native.TcText Bytes(byte[] bytes) => new Native.TcText { Text = Array(bytes), Length = Native.Size(bytes.Length) };

        internal Native.TcText Text(string text) => Bytes(Strict.GetBytes(text));

        internal byte* String(string? text)
        {
            if (text != null && text.IndexOf('\0') >= 0) throw new ArgumentException("A name, a path or a script cannot hold U+0000.");
            return text == null ? null : Array(Strict.GetBytes(text + "\0"));
        }

        internal byte** Strings(string[] all) => (byte**)Array(System.Array.ConvertAll(all, own => (IntPtr)String(own)));

        public void Dispose() => _all.ForEach(own => own.Free());
    }
}
