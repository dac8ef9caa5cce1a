using System;
using System.Runtime.InteropServices;

namespace Tilecraft
{
    /// <summary>
    /// Your own files, as in an archive. It is called on any thread, on several at once, and may not call Tilecraft. False
    /// means that it has begun to fetch the answer, and is to be asked again. An exception means that the file cannot be read.
    /// </summary>
    public interface ITcSource
    {
        /// <summary>Gives a file's length.</summary>
        bool TryGetSize(string path, out long size);

        /// <summary>Fills all of a buffer with a file's bytes from an offset.</summary>
        bool TryRead(string path, long offset, Span<byte> buffer);
    }

    internal static unsafe class Sources
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate TcStatus SizeFunction(IntPtr user, IntPtr path, long* size);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate TcStatus ReadFunction(IntPtr user, IntPtr path, long offset, byte* buffer, UIntPtr length);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void ReleaseFunction(IntPtr user);

        // The library has their addresses, so they must never be collected.
        private static readonly Delegate[] Functions = { (SizeFunction)Size, (ReadFunction)Read, (ReleaseFunction)Release };

        internal static Native.TcSource Lend(ITcSource source) => new Native.TcSource
        {
            User = (void*)GCHandle.ToIntPtr(GCHandle.Alloc(source)),
            Size = Marshal.GetFunctionPointerForDelegate(Functions[0]),
            Read = Marshal.GetFunctionPointerForDelegate(Functions[1]),
            Release = Marshal.GetFunctionPointerForDelegate(Functions[2]),
            FreshThreads = true,
        };

        private static TcStatus Ask(IntPtr user, IntPtr path, Func<ITcSource, string, bool> ask)
        {
            try
            {
                return ask((ITcSource)GCHandle.FromIntPtr(user).Target, Marshal.PtrToStringUTF8(path)) ? TcStatus.Ok : TcStatus.Pending;
            }
            catch (Exception)
            {
                // None may unwind through the library, which reports the file by its name.
                return TcStatus.File;
            }
        }

        [MonoPInvokeCallback(typeof(SizeFunction))]
        private static TcStatus Size(IntPtr user, IntPtr path, long* size) =>
            Ask(user, path, (source, name) => source.TryGetSize(name, out *size));

        [MonoPInvokeCallback(typeof(ReadFunction))]
        private static TcStatus Read(IntPtr user, IntPtr path, long offset, byte* buffer, UIntPtr length) =>
            Ask(user, path, (source, name) => source.TryRead(name, offset, new Span<byte>(buffer, Native.Int(length))));

        [MonoPInvokeCallback(typeof(ReleaseFunction))]
        private static void Release(IntPtr user) => GCHandle.FromIntPtr(user).Free();
    }

    /// <summary>Compilers that work ahead of time find the functions that native code calls by an attribute of this name.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }
}
