using System;
using System.Runtime.InteropServices;
using static Tilecraft.Native;

namespace Tilecraft
{
    internal abstract class Handle : SafeHandle
    {
        protected Handle() : base(IntPtr.Zero, true) { }

        /// <summary>Rises whenever the memory that it has lent out is freed.</summary>
        internal long Generation;

        /// <summary>The library's handles keep no other alive, so this keeps the collector from the one that it needs.</summary>
        internal Handle? Needs;

        public override bool IsInvalid => handle == IntPtr.Zero;
    }

    internal sealed class WorldHandle : Handle
    {
        protected override bool ReleaseHandle() => tc_world_free(handle) == TcStatus.Ok;
    }

    internal sealed class ViewHandle : Handle
    {
        protected override bool ReleaseHandle() => tc_view_free(handle) == TcStatus.Ok;
    }

    internal sealed class StreamHandle : Handle
    {
        protected override bool ReleaseHandle() => tc_stream_free(handle) == TcStatus.Ok;
    }

    internal sealed class NavigatorHandle : Handle
    {
        protected override bool ReleaseHandle() => tc_navigator_free(handle) == TcStatus.Ok;
    }

    internal sealed class RouteHandle : Handle
    {
        protected override bool ReleaseHandle() => tc_route_free(handle) == TcStatus.Ok;
    }
}
