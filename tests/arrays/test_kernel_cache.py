"""Kernels compile to code that stands alone, and the cache is never needed for a right answer."""

import struct
import subprocess
import sys
import threading

import llvmlite.binding as llvm
import numpy as np
import pytest

from tcfs.arrays import cache
from tcfs.arrays.kernels import kernel

ELF_SYMBOL = struct.Struct("<IBBHQQ")  # name, kind, visibility, section, value, size


def total(numbers):
    result = 0
    for number in numbers:
        result += number
    return result


def raising(numbers):
    if numbers[0]:
        raise ValueError("no")
    return 0


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TCFS_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def undefined_symbols(code):
    sections = {
        s.name(): s.data() for s in llvm.ObjectFileRef.from_data(code).sections() if s.name()
    }
    symbols = ELF_SYMBOL.iter_unpack(sections[b".symtab"])
    starts = [name for name, _, _, section, _, _ in symbols if name and not section]
    return {sections[b".strtab"][start:].partition(b"\0")[0].decode() for start in starts}


@pytest.mark.skipif(sys.platform != "linux", reason="reads ELF")
def test_machine_code_needs_only_memory_functions(tmp_path):
    script = tmp_path / "every_kernel.py"
    script.write_text(
        "import sys, tcfs\n"
        "from tcfs.arrays import kernels\n"
        "def saving(name, key, derive, cached=kernels.cached):\n"
        "    arrays = cached(name, key, derive)\n"
        "    arrays['code'].tofile(f'{name}.o')\n"
        "    return arrays\n"
        "kernels.cached = saving\n"
        "index = tcfs.demo('index')\n"
        "index.select(phrases=True), index.select(method='fisher')\n"
        "for analyzer in ('full', 'bigram', 'whitespace'):\n"
        "    tcfs.cut('中国', analyzer=analyzer)\n",
        encoding="utf-8",
    )
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)
    needs = {path.stem: undefined_symbols(path.read_bytes()) for path in tmp_path.glob("*.o")}
    assert {"cut_precise", "cut_full", "cut_at_spaces", "gather", "unpack"} <= needs.keys()
    assert set().union(*needs.values()) <= {"memcpy", "memmove", "memset", "memcmp"}


def test_a_kernel_that_needs_a_runtime_fails_to_compile(folder):
    with pytest.raises(TypeError, match=r"kernel raising needs .* from outside"):
        kernel(raising)(np.zeros(1, int))


def test_a_kernel_refuses_an_array_with_gaps():
    with pytest.raises(TypeError, match="contiguous"):
        kernel(total)(np.arange(10)[::2])


def test_a_compiled_kernel_is_reused(folder, monkeypatch):
    assert kernel(total)(np.arange(5)) == 10
    monkeypatch.setattr("tcfs.arrays.compiler.compile_kernel", None)
    assert kernel(total)(np.arange(6)) == 15


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b"\0" + b[1:]])
def test_damaged_machine_code_is_compiled_again(folder, damage):
    kernel(total)(np.arange(5))
    (path,) = folder.iterdir()
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert kernel(total)(np.arange(5)) == 10
    assert path.read_bytes() != damaged


def test_an_unwritable_cache_is_named_and_done_without(folder, caplog):
    folder.write_text("a file is in the way")
    assert kernel(total)(np.arange(5)) == 10
    assert "TCFS_CACHE_DIR" in caplog.text


def test_a_kernel_may_load_while_another_thread_derives_a_table(folder):
    results = []
    other = threading.Thread(
        target=lambda: results.append(kernel(total)(np.arange(3))), daemon=True
    )

    def derive():
        other.start()
        other.join(0.2)
        return {"sum": np.array([kernel(total)(np.arange(4))])}

    first = threading.Thread(target=cache.cached, args=("table", 1, derive), daemon=True)
    first.start()
    first.join(60)
    other.join(60)
    assert results == [3]
    assert cache.cached("table", 1, derive)["sum"].tolist() == [6]  # a thread starts only once
