using System;
using System.Threading;
using static Tilecraft.Native;

namespace Tilecraft
{
    /// <summary>Keeps an engine in step with a world. A span from an event must not be read after the next update.</summary>
    public sealed unsafe class TcStream : IDisposable
    {
        private readonly StreamHandle _handle;

        /// <summary>With nothing in view yet.</summary>
        public TcStream(TcWorld world, TcStreamOptions options = default)
        {
            Check(tc_stream_new(world.Handle, &options, out _handle));
            _handle.Needs = world.Handle;
        }

        /// <summary>Whether all that is in view had been given by the end of the last update.</summary>
        public bool IsSettled { get; private set; }

        /// <summary>How many chunks and stacks were then still to come, for a loading bar.</summary>
        public int Waiting { get; private set; }

        /// <summary>The call to make once a frame. It waits for no worker, and makes no garbage.</summary>
        public TcList<TcEvent> Update(ReadOnlySpan<TcViewer> viewers, TcBudget budget = default) => Advance(viewers, &budget);

        /// <summary>The same, for one viewer.</summary>
        public TcList<TcEvent> Update(TcViewer viewer, TcBudget budget = default) =>
            Advance(new ReadOnlySpan<TcViewer>(&viewer, 1), &budget);

        /// <summary>Updates until all that is in view has come, or until a source is pending.</summary>
        public TcList<TcEvent> SettleBlocking(ReadOnlySpan<TcViewer> viewers) => Advance(viewers, null);

        /// <summary>The same, for one viewer.</summary>
        public TcList<TcEvent> SettleBlocking(TcViewer viewer) => Advance(new ReadOnlySpan<TcViewer>(&viewer, 1), null);

        private TcList<TcEvent> Advance(ReadOnlySpan<TcViewer> viewers, TcBudget* budget)
        {
            TcFrame frame;
            lock (_handle)
            {
                Interlocked.Increment(ref _handle.Generation);
                fixed (TcViewer* first = &First(viewers))
                {
                    Check(budget == null
                        ? tc_stream_settle_blocking(_handle, first, Size(viewers.Length), &frame)
                        : tc_stream_update(_handle, first, Size(viewers.Length), budget, &frame));
                }
                (IsSettled, Waiting) = (frame.IsSettled, Int(frame.Waiting));
                return new Loan(_handle).List(frame.Events, frame.EventCount, sizeof(Native.TcEvent), own => new TcEvent(own));
            }
        }

        /// <summary>Whether the chunks of a box have been given.</summary>
        public TcReadiness Readiness(TcBox area)
        {
            TcReadiness readiness;
            Check(tc_stream_readiness(_handle, &area, &readiness));
            return readiness;
        }

        /// <summary>Tries the chunks that failed again, as when a connection is back.</summary>
        public void Retry() => Check(tc_stream_retry(_handle));

        /// <summary>Frees it, and its last events.</summary>
        public void Dispose() => _handle.Dispose();
    }
}
