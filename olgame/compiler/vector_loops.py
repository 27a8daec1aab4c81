"""Compiled forms of `olgame.vectors`: plain loops, which beat BLAS calls on short rows."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload

from .. import vectors

# Full fastmath would let LLVM assume that there are no NaNs, which the engine has to see.
_OPTIONS = {"fastmath": {"reassoc", "contract"}, "forceinline": True, "boundscheck": False}
_READ_AHEAD_BYTES = 8192
_CACHE_LINE = 64
_MISMATCH = "the vectors have different lengths"


def _compiled_form(function: Any) -> Any:
    return overload(function, jit_options=_OPTIONS, strict=False)


def _is_vector(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.ndim == 1


def _choose(weights: Any, x: Any, dense: Any, sparse: Any) -> Any:
    if not _is_vector(weights):
        return None
    if getattr(x, "instance_class", None) is vectors.SparseRow:
        return sparse
    return dense if _is_vector(x) else None


@_compiled_form(vectors.dot)  # type: ignore[untyped-decorator]
def _dot(weights: Any, x: Any) -> Any:
    def dense(weights: Any, x: Any) -> float:
        if len(weights) != len(x):
            raise ValueError(_MISMATCH)
        total = 0.0
        for i in range(len(x)):
            total += weights[i] * x[i]
        return total

    def sparse(weights: Any, x: Any) -> float:
        if len(weights) != x.dim:
            raise ValueError(_MISMATCH)
        total = 0.0
        for i in range(len(x.indices)):
            total += weights[x.indices[i]] * x.values[i]
        return total

    return _choose(weights, x, dense, sparse)


@_compiled_form(vectors.add_scaled)  # type: ignore[untyped-decorator]
def _add_scaled(weights: Any, scale: Any, x: Any) -> Any:
    def dense(weights: Any, scale: Any, x: Any) -> None:
        if len(weights) != len(x):
            raise ValueError(_MISMATCH)
        for i in range(len(x)):
            weights[i] += scale * x[i]

    def sparse(weights: Any, scale: Any, x: Any) -> None:
        if len(weights) != x.dim:
            raise ValueError(_MISMATCH)
        for i in range(len(x.indices)):
            weights[x.indices[i]] += scale * x.values[i]

    # NumPy refuses to add floats into whole numbers; a loop would truncate them.
    holds_floats = isinstance(getattr(weights, "dtype", None), types.Float)
    return _choose(weights, x, dense, sparse) if holds_floats else None


@_compiled_form(vectors.squared_norm)  # type: ignore[untyped-decorator]
def _squared_norm(x: Any) -> Any:
    if _is_vector(x):
        return lambda x: vectors.dot(x, x)
    return lambda x: vectors.dot(x.values, x.values)


@_compiled_form(vectors.copy_into)  # type: ignore[untyped-decorator]
def _copy_into(target: Any, source: Any) -> Any:
    def number(target: Any, source: Any) -> None:
        if len(target) != 1:
            raise ValueError(_MISMATCH)
        target[0] = source

    def vector(target: Any, source: Any) -> None:
        if len(target) != len(source):
            raise ValueError(_MISMATCH)
        for i in range(len(target)):
            target[i] = source[i]

    return number if isinstance(source, types.Number) else vector


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typing_context: Any, array: Any, offset: Any) -> Any:
    """A hint only, so an address past the array's end is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [arguments[1]])
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [address, for_reading, keep_close, as_data])
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


@_compiled_form(vectors.read_ahead)  # type: ignore[untyped-decorator]
def _read_ahead(row: Any) -> Any:
    # The processor's own prefetcher stops at each page, and at each mispredicted update.
    def hint(row: Any) -> None:
        for line in range((row.nbytes + _CACHE_LINE - 1) // _CACHE_LINE):
            _prefetch(row, _READ_AHEAD_BYTES + _CACHE_LINE * line)

    return hint
