"""Vector instructions for the kernels, 64 dimensions at a time.

They are written as portable LLVM vector operations, which LLVM lowers to AVX-512, AVX2 or NEON.
Arrays must be C-contiguous, and nothing is bounds-checked.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from embeddings.arrays import WORD

LANES = 16
"""How many cues are compared with a vector at once."""

_BITS = ir.VectorType(ir.IntType(1), WORD)


def _instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typer))


def _address(context: Any, builder: Any, array_type: Any, array: Any, *indices: Any) -> Any:
    table = context.make_array(array_type)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, array_type, table, list(indices))


def _splat(builder: Any, value: Any, width: int = WORD) -> Any:
    lanes = ir.VectorType(value.type, width)
    first = builder.insert_element(lanes(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), width)(None))


@_instruction
def popcount(_: Any, word: Any) -> Any:
    """popcount(word): the number of set bits."""
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


@_instruction
def lower_to_distances(_: Any, least: Any, i: Any, cues: Any, group: Any, vectors: Any, row: Any) -> Any:
    """lower_to_distances(least, i, cues, group, vectors, row): for each lane,

    least[i, lane] = min(least[i, lane], hamming(cues[group, :, lane], vectors[row]))
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes, zero = ir.VectorType(ir.IntType(64), LANES), args[1].type(0)
        ctpop = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(lanes, [lanes]), f"llvm.ctpop.v{LANES}i64"
        )
        words = builder.extract_value(context.make_array(vectors)(context, builder, args[4]).shape, 1)
        total = cgutils.alloca_once_value(builder, lanes(None))
        with cgutils.for_range(builder, words) as word:
            own = builder.load(_address(context, builder, vectors, args[4], args[5], word.index))
            first = _address(context, builder, cues, args[2], args[3], word.index, zero)
            theirs = builder.load(builder.bitcast(first, lanes.as_pointer()), align=8)
            counts = builder.call(ctpop, [builder.xor(theirs, _splat(builder, own, LANES))])
            builder.store(builder.add(builder.load(total), counts), total)
        pointer = builder.bitcast(_address(context, builder, least, args[0], args[1], zero), lanes.as_pointer())
        before, distances = builder.load(pointer, align=8), builder.load(total)
        builder.store(builder.select(builder.icmp_signed("<", distances, before), distances, before), pointer, align=8)

    return types.void(least, types.intp, cues, types.intp, vectors, types.intp), generate


@_instruction
def vote(_: Any, votes: Any, row: Any, word: Any, bits: Any, weight: Any) -> Any:
    """vote(votes, row, word, bits, weight): superpose 64 bits on one word's tallies; return the new majority.

    A set bit adds `weight` and a clear bit subtracts it. int16 tallies saturate; wider ones must not overflow.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, row, word, bits, weight = args
        lane = ir.IntType(votes.dtype.bitwidth)
        lanes = ir.VectorType(lane, WORD)
        first = _address(context, builder, votes, array, row, builder.mul(word, word.type(WORD)))
        pointer = builder.bitcast(first, lanes.as_pointer())
        weights = _splat(builder, builder.trunc(weight, lane))
        signed = builder.select(builder.bitcast(bits, _BITS), weights, builder.neg(weights))
        before = builder.load(pointer, align=lane.width // 8)
        if lane.width == 16:
            add = ir.FunctionType(lanes, [lanes, lanes])
            saturating = cgutils.get_or_insert_function(builder.module, add, f"llvm.sadd.sat.v{WORD}i16")
            after = builder.call(saturating, [before, signed])
        else:
            after = builder.add(before, signed)
        builder.store(after, pointer, align=lane.width // 8)
        return builder.bitcast(builder.icmp_signed(">=", after, lanes(None)), ir.IntType(WORD))

    return types.uint64(votes, types.intp, types.intp, types.uint64, types.int64), generate


@_instruction
def prefetch(_: Any, table: Any, row: Any, column: Any) -> Any:
    """prefetch(table, row, column): start bringing that element's cache line in."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        i32, bytes_ = ir.IntType(32), cgutils.voidptr_t
        kind = ir.FunctionType(ir.VoidType(), [bytes_, i32, i32, i32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [bytes_], kind)
        address = builder.bitcast(_address(context, builder, table, *args), bytes_)
        builder.call(function, [address, i32(0), i32(3), i32(1)])

    return types.void(table, types.intp, types.intp), generate
