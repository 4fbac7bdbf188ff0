"""Two more operations on `runtime.simd`'s vectors."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from edgewise.runtime.simd import intrinsic


@intrinsic
def permute(_: Any, vector: Any, order: Any) -> Any:
    """`vector[order]`, for an order known only at run time. With AVX2 it is one instruction."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = args[0]
        for lane in map(cgutils.int32_t, range(vector.lanes)):
            value = builder.extract_element(args[0], builder.extract_element(args[1], lane))
            result = builder.insert_element(result, value, lane)
        return result

    return vector(vector, order), emit


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    """Of signed integers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = args[0].type
        name = f"llvm.vector.reduce.smax.v{kind.count}{kind.element}"
        shape = ir.FunctionType(kind.element, [kind])
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), args)

    return vector.dtype(vector), emit
