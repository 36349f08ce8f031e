"""Loops written in Python, compiled by Numba once per machine, and run without the GIL.

Importing Numba and warming its own cache takes about a second, longer than most commands. So the
machine code is cached here and loaded by LLVM alone; only a cache miss imports Numba.

A kernel takes integers, contiguous one-dimensional arrays and named tuples of those. It
allocates nothing, raises nothing, checks no bounds, and returns an integer or nothing.
"""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from tcfs.arrays.cache import DERIVING, cached, definition

Function = TypeVar("Function", bound=Callable[..., Any])

STEPS: list[Callable[..., Any]] = []
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


def step(function: Function) -> Function:
    """Mark a function that kernels call. It is inlined into them."""
    STEPS.append(function)
    return function


def kernel(function: Function) -> Function:
    """Compile a function when it is first called, once for each set of argument types."""
    entries: dict[tuple[Any, ...], Any] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> int:
        words: list[int] = []
        types = _flatten(arguments, words)
        if types not in entries:
            entries[types] = _load(function, arguments, types)
        result: int = entries[types]((ctypes.c_int64 * len(words))(*words))
        return result

    return call  # type: ignore[return-value]


def _flatten(values: tuple[Any, ...], words: list[int]) -> tuple[Any, ...]:
    """Append each integer, and each array's address and length, to `words`; return their types."""
    types: list[Any] = []
    for value in values:
        if isinstance(value, np.ndarray):
            if value.ndim != 1 or not value.flags.c_contiguous:
                raise TypeError("A kernel takes contiguous one-dimensional arrays.")
            words += (value.ctypes.data, len(value))
            types.append(value.dtype)
        elif isinstance(value, tuple):
            types.append(_flatten(value, words))
        else:
            words.append(int(value))
            types.append("integer")
    return tuple(types)


def _load(function: Callable[..., Any], arguments: tuple[Any, ...], types: tuple[Any, ...]) -> Any:
    import llvmlite
    import llvmlite.binding as llvm

    def derive() -> dict[str, Any]:
        from tcfs.arrays.compiler import compile_kernel

        module, symbol = compile_kernel(function, arguments, STEPS)
        code = machine.emit_object(llvm.parse_assembly(module))
        return {"code": np.frombuffer(code, "u1"), "symbol": np.frombuffer(symbol.encode(), "u1")}

    with DERIVING:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        triple = llvm.get_process_triple()
        cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
        machine = llvm.Target.from_triple(triple).create_target_machine(
            cpu, features, opt=3, jit=True
        )
        key = (definition(function.__module__), types, llvmlite.__version__, triple, cpu, features)
        compiled = cached(function.__name__, key, derive)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        engine.add_object_file(llvm.ObjectFileRef.from_data(compiled["code"].tobytes()))
        engine.finalize_object()
        address = engine.get_function_address(compiled["symbol"].tobytes().decode())
        engine.detach()  # never freed: the code must outlive any thread that is running it
        return _ENTRY(address)
