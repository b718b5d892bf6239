"""Our allocator is used only while Numba's MemInfo has the layout that it relies on."""

import ctypes

import pytest
from llvmlite import binding

import fairgame as fg
from fairgame.engine import engine, kernels
from fairgame.engine.compiler import allocator, block_pool
from fairgame.engine.runtime.game_loop import Row
from fairgame.simulation.runner import Runner
from kit import match, small


def swapped(first, second):
    """Return the layout with two of its fields in each other's places."""
    other = {first: second, second: first}
    fields = [(other.get(name, name), kind) for name, kind in allocator.MemInfo._fields_]
    return type("Swapped", (ctypes.Structure,), {"_fields_": fields})


def test_the_installed_numba_has_the_layout():
    assert allocator.has_layout(allocator.MemInfo) and ctypes.sizeof(allocator.MemInfo) == block_pool.MEMINFO_BYTES


@pytest.mark.parametrize("fields", [("references", "allocator"), ("items", "size"), ("destructor", "argument")])
def test_another_layout_is_noticed(fields):
    assert not allocator.has_layout(swapped(*fields))


def test_with_another_layout_a_game_uses_the_allocator_of_numba(monkeypatch):
    monkeypatch.setattr(allocator, "MemInfo", swapped("items", "size"))
    monkeypatch.setattr(engine, "compiled", kernels.compile_now)
    step = "items = [0]\nfor item in range(1, 200):\n    items.append(item)\ntable.win(int(items[150] == 150))"
    growing = match(small(step))
    rules = binding.parse_bitcode(growing.engine.build.codes[-2].bitcode)
    assert "NRT_MemInfo_varsize_realloc" in [function.name for function in rules.functions]
    assert "own." not in str(rules)
    assert Runner(growing, seed=0).rows(0, 50)[:, Row.WINNERS].tolist() == [0b10] * 50


def test_a_game_that_only_rolls_a_handful_releases_it():
    rules = binding.parse_bitcode(match(small("table.win(table.dice(3, 6)[0] % 2)")).engine.build.codes[-2].bitcode)
    assert "NRT_MemInfo_call_dtor" in [function.name for function in rules.functions]


def test_a_list_is_passed_to_the_table_without_clearing_a_buffer():
    step = "table.win(table.pick([table.seat == seat for seat in range(rules.players)]))"
    code = str(binding.parse_bitcode(match(small(step)).engine.build.codes[-2].bitcode))
    assert "[4096 x i64]" in code and "i64 32768, i1" not in code  # the end of a memset


# More arrays and lists than a shelf holds are alive at once, in sizes on both sides of each limit of the pool.
OVERLAP = """
mark = table.roll(100)
arrays = [np.full(SIZES[table.pick(len(SIZES))], mark + one, np.int64) for one in range(24)]
lists = [[mark + one] * table.roll(70) for one in range(12)]
is_whole = np.zeros(SIZES[table.pick(len(SIZES))], np.int64).sum() == 0
for one in range(24):
    is_whole = is_whole and (arrays[one] == mark + one).all() and min(lists[one // 2]) == max(lists[one // 2])
table.win(int(is_whole))
"""


def test_pooled_blocks_never_overlap_on_any_thread():
    limits = (block_pool.SMALL_BYTES // 8, block_pool.LARGE_BYTES // 8)
    sizes = (0, 1, *(limit + step for limit in limits for step in range(-6, 3)))
    path = small(OVERLAP, parts=f"import numpy as np\nSIZES = {sizes}")
    assert "own.take_block" in str(binding.parse_bitcode(match(path).engine.build.codes[-2].bitcode))
    assert fg.simulate(path, n=20_000, threads=4).metrics.value["win.seat2"] == 1
