"""Keeps out of the LLVM code what Numba would emit only for LLVM to remove. That is nearly half of it."""

from typing import Any

from llvmlite import ir


class FoldingBuilder(ir.IRBuilder):
    """Reads a struct's field from the instruction that set it, and skips adding 0 and multiplying by 1."""

    def extract_value(self, aggregate: Any, index: Any, name: str = "") -> Any:
        indices = list(index) if isinstance(index, tuple | list) else [index]
        while isinstance(aggregate, ir.InsertValue) and len(aggregate.indices) == len(indices) == 1:
            if aggregate.indices[0] == indices[0]:
                return aggregate.value
            aggregate = aggregate.aggregate
        if is_null(aggregate) and len(indices) == 1 and isinstance(aggregate.type.elements[indices[0]], ir.PointerType):
            return aggregate.type.elements[indices[0]](None)
        return super().extract_value(aggregate, index)

    def add(self, left: Any, right: Any, name: str = "", flags: Any = ()) -> Any:
        return right if _equals(left, 0) else left if _equals(right, 0) else super().add(left, right, name, flags)

    def mul(self, left: Any, right: Any, name: str = "", flags: Any = ()) -> Any:
        return right if _equals(left, 1) else left if _equals(right, 1) else super().mul(left, right, name, flags)


def is_null(value: Any) -> bool:
    return _equals(value, None)


def _equals(value: Any, constant: int | None) -> bool:
    return type(value) is ir.Constant and type(value.constant) is type(constant) and value.constant == constant


def drop_unused_structs(function: Any) -> None:
    """Remove the instructions that build a struct which nothing uses, since all its fields were read by folding."""
    used = set()
    for block in function.blocks:
        for instruction in block.instructions:
            if isinstance(instruction, ir.InsertValue):
                continue
            is_phi = isinstance(instruction, ir.PhiInstr)
            waiting = [value for value, _ in instruction.incomings] if is_phi else list(instruction.operands)
            for operand in waiting:
                if isinstance(operand, ir.InsertValue) and id(operand) not in used:
                    used.add(id(operand))
                    waiting += operand.operands
    for block in function.blocks:
        block.instructions[:] = [
            one for one in block.instructions if not isinstance(one, ir.InsertValue) or id(one) in used
        ]
