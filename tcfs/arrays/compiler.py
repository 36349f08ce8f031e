"""Turn a kernel into a self-contained LLVM module with one entry: int64 entry(int64 *words)."""

import itertools
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.extending import intrinsic, register_jitable
from numba.np.arrayobj import populate_array

# With no reference counts and no exceptions, the code needs nothing from Numba's runtime.
OPTIONS = {"_nrt": False, "error_model": "numpy"}

MEMORY_FUNCTIONS = {"memcpy", "memmove", "memset", "memcmp"}

_registered: set[Callable[..., Any]] = set()


def compile_kernel(
    function: Callable[..., Any], arguments: tuple[Any, ...], steps: list[Callable[..., Any]]
) -> tuple[str, str]:
    """The module's text and the name of its entry."""
    for each in {function, *steps} - _registered:
        register_jitable(forceinline=True, **OPTIONS)(each)
        _registered.add(each)
    signature = types.Tuple([_type_of(argument) for argument in arguments])

    @intrinsic
    def unpack(_: Any, words: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            loads = (
                builder.load(builder.gep(values[0], [context.get_constant(types.intp, at)]))
                for at in itertools.count()
            )
            return _assemble(context, builder, signature, loads)

        return signature(words), generate

    def entry(words: Any) -> int:
        return _or_zero(function(*unpack(words)))

    compiled = numba.cfunc(types.int64(types.CPointer(types.int64)), **OPTIONS)(entry)
    module = compiled.inspect_llvm()
    if needed := _outside_symbols(module):
        raise TypeError(
            f"The kernel {function.__name__} needs {', '.join(needed)} from outside itself. "
            "A kernel may not allocate, raise or call into a library."
        )
    return module, compiled.native_name


@intrinsic
def _or_zero(_: Any, result: Any) -> Any:
    """A kernel's result as an integer. Numba cannot always prune a test for None."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        if result == types.none:
            return context.get_constant(types.int64, 0)
        return context.cast(builder, values[0], result, types.int64)

    return types.int64(result), generate


def _outside_symbols(text: str) -> list[str]:
    """What the module uses but does not define. LLVM aborts the process if it cannot find one."""
    module = llvm.parse_assembly(text)
    values = [*module.functions, *module.global_variables]
    declared = {value.name for value in values if value.is_declaration}
    return sorted(name for name in declared - MEMORY_FUNCTIONS if not name.startswith("llvm."))


def _type_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), 1, "C")
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type_of(member) for member in value], type(value))
    return types.int64


def _assemble(context: Any, builder: Any, kind: Any, words: Any) -> Any:
    """Rebuild a value from the words that `kernels._flatten` made of it."""
    if isinstance(kind, types.BaseTuple):
        members = [_assemble(context, builder, member, words) for member in kind]
        return context.make_tuple(builder, kind, members)
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder)
        data = builder.inttoptr(next(words), array.data.type)
        width = context.get_constant(
            types.intp, numba.np.numpy_support.as_dtype(kind.dtype).itemsize
        )
        populate_array(array, data, [next(words)], [width], width, meminfo=None)
        return array._getvalue()
    return next(words)
