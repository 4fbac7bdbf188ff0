"""Short vectors as values inside numba kernels, for loops that LLVM will not vectorise itself.

These are LLVM's portable vectors: each CPU gets its own instructions, or scalar code if it has
none. Vectors support `+ - * /`, `& | ^ << >>` and comparisons, lane by lane and without
promotion. A scalar operand is converted to the vector's type. Loads and stores check their
bounds only under NUMBA_BOUNDSCHECK=1.
"""

import operator
import platform
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import config, extending, types
from numba.core import cgutils, codegen
from numba.extending import lower_builtin, models, register_model, type_callable

_config: Any = config  # Its settings are made at run time, where mypy cannot see them.
_FEATURES = _config.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = codegen.get_host_cpu_features()

LANES = 8
NATIVE_LANES = 16 if "+avx512f" in _FEATURES.split(",") else 8
"""For loops that suit any width: float32 values in a register, or on Arm in a pair of them."""
_X86 = platform.machine().lower() in ("x86_64", "amd64")
PRODUCT_LANES = 2 * NATIVE_LANES
"""The bytes that `byte_products` takes in one step."""

intrinsic: Any = extending.intrinsic  # Its own annotations count the hidden first argument.


class Vector(types.Type):
    def __init__(self, dtype: types.Type, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"{dtype}x{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def _reordered(builder: Any, value: Any, order: Sequence[int]) -> Any:
    lanes = ir.Constant(ir.VectorType(cgutils.int32_t, len(order)), list(order))
    return builder.shuffle_vector(value, value, lanes)


def _broadcast(context: Any, builder: Any, value: Any, kind: types.Type, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    blank = ir.Constant(context.get_value_type(vector), None)
    lane = context.cast(builder, value, kind, vector.dtype)
    first = builder.insert_element(blank, lane, cgutils.int32_t(0))
    return _reordered(builder, first, [0] * vector.lanes)


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    offset = context.cast(builder, args[1], signature.args[1], types.intp)
    if _config.BOUNDSCHECK:
        for end in offset, builder.add(offset, offset.type(vector.lanes - 1)):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    address = builder.gep(array.data, [offset])
    return builder.bitcast(address, context.get_value_type(vector).as_pointer())


def _call(builder: Any, name: str, *args: Any) -> Any:
    kind = args[0].type
    suffix = f"v{kind.count}{kind.element.intrinsic_name}"
    shape = ir.FunctionType(kind, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.{suffix}")
    return builder.call(function, args)


def _is_contiguous(array: types.Type) -> bool:
    return isinstance(array, types.Array) and array.layout == "C"


def loader(lanes: int) -> Any:
    """Makes `load(array, offset)`: `array.flat[offset : offset + lanes]` of a C-ordered array."""

    @intrinsic
    def load(_: Any, array: Any, offset: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            address = _address(context, builder, signature, args, signature.return_type)
            return builder.load(address, align=1)

        if _is_contiguous(array):
            return Vector(array.dtype, lanes)(array, offset), emit

    return load


load, load_native = loader(LANES), loader(NATIVE_LANES)


def shuffler(order: Sequence[int]) -> Any:
    """Makes `shuffle(vector)`: `vector[order]`."""

    @intrinsic
    def shuffle(_: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return _reordered(builder, args[0], order)

        return Vector(vector.dtype, len(order))(vector), emit

    return shuffle


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """`array.flat[offset : offset + lanes] = vector`, for a C-ordered array of the same type."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=1)

    if _is_contiguous(array) and array.dtype == vector.dtype:
        return types.void(array, offset, vector), emit


def splatter(lanes: int) -> Any:
    """Makes `splat(value)`: so many float32 copies of a number."""
    vector = Vector(types.float32, lanes)

    @intrinsic
    def splat(_: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return _broadcast(context, builder, args[0], value, vector)

        return vector(value), emit

    return splat


splat, splat_native = splatter(LANES), splatter(NATIVE_LANES)


@intrinsic
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """Like `astype(np.float32)`: widens, wraps, or truncates toward zero."""
    source, target = vector.dtype, dtype.instance_type
    wider = target.bitwidth > source.bitwidth
    if isinstance(source, types.Float):
        to_integer = "fptosi" if getattr(target, "signed", False) else "fptoui"
        to_float = "fpext" if wider else "fptrunc"
        name = to_float if isinstance(target, types.Float) else to_integer
    elif isinstance(target, types.Float):
        name = "sitofp" if source.signed else "uitofp"
    else:
        name = ("sext" if source.signed else "zext") if wider else "trunc"

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, name)(args[0], context.get_value_type(signature.return_type))

    return Vector(target, vector.lanes)(vector, dtype), emit


def _lanewise(operands: tuple[Any, ...], build: Callable[..., Any]) -> Any:
    """Signature and code for `build(builder, dtype, *vectors)`, scalars being broadcast."""
    vector = next(kind for kind in operands if isinstance(kind, Vector))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, operands, strict=True)
        return build(
            builder, vector.dtype, *(_broadcast(context, builder, *p, vector) for p in pairs)
        )

    return vector(*operands), emit


def _compare(symbol: str) -> Callable[..., Any]:
    def build(builder: Any, dtype: Any, a: Any, b: Any) -> Any:
        if isinstance(dtype, types.Float):
            return builder.fcmp_ordered(symbol, a, b)
        return (builder.icmp_signed if dtype.signed else builder.icmp_unsigned)(symbol, a, b)

    return build


def _instruction(floating: str, signed: str, unsigned: str = "") -> Callable[..., Any]:
    def build(builder: Any, dtype: Any, a: Any, b: Any) -> Any:
        integer = signed if getattr(dtype, "signed", True) else unsigned or signed
        return getattr(builder, floating if isinstance(dtype, types.Float) else integer)(a, b)

    return build


def _define_operator(function: Any, build: Callable[..., Any], compares: bool = False) -> None:
    @type_callable(function)
    def infer(_: Any) -> Any:
        def result(a: Any, b: Any) -> Any:
            vector, other = (a, b) if isinstance(a, Vector) else (b, a)
            if isinstance(vector, Vector) and (other == vector or isinstance(other, types.Number)):
                return Vector(types.boolean, vector.lanes) if compares else vector

        return result

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _lanewise(signature.args, build)[1](context, builder, signature, args)

    for operands in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(function, *operands)(emit)


for _name, _instructions in {
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", ""),
    "and": ("", "and_"),
    "or": ("", "or_"),
    "xor": ("", "xor"),
    "lshift": ("", "shl"),
    "rshift": ("", "ashr", "lshr"),
}.items():
    for _form in f"__{_name}__", f"__i{_name}__":
        _define_operator(getattr(operator, _form), _instruction(*_instructions))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define_operator(getattr(operator, _name), _compare(_symbol), compares=True)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c on floats, in one instruction where the CPU has it."""
    return _lanewise((a, b, c), lambda builder, _, *args: _call(builder, "fmuladd", *args))


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    return _lanewise((a, b), lambda ir, t, x, y: ir.select(_compare("<")(ir, t, x, y), x, y))


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return _lanewise((a, b), lambda ir, t, x, y: ir.select(_compare(">")(ir, t, x, y), x, y))


@intrinsic
def absolute(_: Any, a: Any) -> Any:
    """Of floats."""
    return _lanewise((a,), lambda builder, _, x: _call(builder, "fabs", x))


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return _lanewise((a,), lambda builder, _, x: _call(builder, "sqrt", x))


@intrinsic
def select(_: Any, mask: Any, a: Any, b: Any) -> Any:
    """Like `np.where`. One of `a` and `b` may be a scalar."""
    vector = a if isinstance(a, Vector) else b

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = _broadcast(context, builder, args[1], a, vector)
        return builder.select(args[0], chosen, _broadcast(context, builder, args[2], b, vector))

    return vector(mask, a, b), emit


@intrinsic
def bits(_: Any, mask: Any) -> Any:
    """A comparison's result as an integer, lane 0 in the lowest bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.lanes)), ir.IntType(64))

    return types.int64(mask), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, added in the same order on every CPU."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, half = args[0], vector.lanes // 2
        while half:
            swapped = _reordered(builder, value, [lane ^ half for lane in range(vector.lanes)])
            value = _instruction("fadd", "add")(builder, vector.dtype, value, swapped)
            half //= 2
        return builder.extract_element(value, cgutils.int32_t(0))

    return vector.dtype(vector), emit


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    """`vector[index]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return vector.dtype(vector, index), emit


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


@intrinsic
def running_total(_: Any, vector: Any) -> Any:
    """`vector.cumsum()`, of integers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, count, step = args[0], vector.lanes, 1
        while step < count:
            order = ir.VectorType(cgutils.int32_t, count)(
                list(range(count - step, 2 * count - step))
            )
            value = builder.add(value, builder.shuffle_vector(value.type(None), value, order))
            step *= 2
        return value

    return vector(vector), emit


@intrinsic
def byte_products(_: Any, a: Any, b: Any) -> Any:
    """int32 lanes whose total is the inner product of two int8 vectors.

    Neighbours are added in the way that the CPU has an instruction for: two on x86, four on Arm.
    """
    result = Vector(types.int32, a.lanes // (2 if _X86 else 4))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide, kind = ir.VectorType(cgutils.int32_t, a.lanes), context.get_value_type(result)
        products = builder.mul(*(builder.sext(each, wide) for each in args))
        if _X86:
            return builder.add(
                *(_reordered(builder, products, range(k, a.lanes, 2)) for k in (0, 1))
            )
        name = f"llvm.vector.partial.reduce.add.v{kind.count}i32.v{a.lanes}i32"
        add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(kind, [kind, wide]), name
        )
        return builder.call(add, [kind(None), products])

    return result(a, b), emit
