using System;
using System.Collections;
using System.Collections.Generic;

namespace Tilecraft
{
    /// <summary>An address in a stream's or a world's memory, which throws once that has been freed.</summary>
    internal readonly unsafe struct Loan
    {
        private readonly Handle? _owner;
        private readonly long _generation;
        private readonly void* _address;

        internal Loan(Handle owner) : this(owner, owner.Generation, null) { }

        private Loan(Handle? owner, long generation, void* address)
        {
            _owner = owner;
            _generation = generation;
            _address = address;
        }

        internal Loan At(void* address) => new Loan(_owner, _generation, address);

        internal void* Address
        {
            get
            {
                if (_owner != null && !_owner.IsClosed && _owner.Generation == _generation) return _address;
                throw new InvalidOperationException("This is gone: its stream has been updated since, or its owner disposed of.");
            }
        }

        internal TcList<T> List<T>(void* items, UIntPtr count, int stride, Func<Loan, T> wrap) =>
            new TcList<T>(At(items), Native.Int(count), stride, wrap);

        internal static ReadOnlySpan<T> Span<T>(void* items, UIntPtr count, int each = 1) where T : unmanaged =>
            items == null ? default : new ReadOnlySpan<T>(items, checked(Native.Int(count) * each));
    }

    /// <summary>Things in the library's memory. Going through them with <c>foreach</c> makes no garbage.</summary>
    public readonly unsafe struct TcList<T> : IReadOnlyList<T>
    {
        private readonly Loan _first;
        private readonly int _stride;
        private readonly Func<Loan, T> _wrap;

        internal TcList(Loan first, int count, int stride, Func<Loan, T> wrap) =>
            (_first, Count, _stride, _wrap) = (first, count, stride, wrap);

        /// <inheritdoc/>
        public int Count { get; }

        /// <inheritdoc/>
        public T this[int index] => (uint)index < (uint)Count
            ? _wrap(_first.At((byte*)_first.Address + (long)index * _stride))
            : throw new ArgumentOutOfRangeException(nameof(index));

        /// <summary>For <c>foreach</c>.</summary>
        public Enumerator GetEnumerator() => new Enumerator(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>A place in the list.</summary>
        public struct Enumerator : IEnumerator<T>
        {
            private readonly TcList<T> _list;
            private int _index;

            internal Enumerator(TcList<T> list) => (_list, _index) = (list, -1);

            /// <inheritdoc/>
            public T Current => _list[_index];

            object? IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext() => ++_index < _list.Count;

            void IEnumerator.Reset() => _index = -1;

            void IDisposable.Dispose() { }
        }
    }
}
