"""Lists and deques: making them and changing them."""

from collections import deque
from dataclasses import replace

from brushfire.search.compiler import flow, heap, iteration, memory, order, registers, shapes
from brushfire.search.compiler.classes import class_of
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.iteration import MOST_SEPARATE
from brushfire.search.compiler.operations import sequences
from brushfire.search.compiler.operations.sequences import collected, items_of, joined, part_of
from brushfire.search.compiler.prelude import primitives
from brushfire.search.compiler.prelude import sequences as prelude
from brushfire.search.compiler.registers import operand, unchecked
from brushfire.search.compiler.table import methods, operation
from brushfire.search.compiler.values import (
    EMPTY,
    NONE,
    ONE,
    ZERO,
    Array,
    Const,
    Number,
    Ref,
    Value,
)
from brushfire.search.states.tree import Type

LISTS = heap.LISTS

_GROW = """
define internal ptr @grow(ptr %run, ptr %old, i64 %used, i64 %wanted) noinline nounwind {
entry:
  %new = load ptr, ptr %run
  %rest = getelementptr i8, ptr %new, i64 %wanted
  %end.at = getelementptr i64, ptr %run, i64 1
  %end = load ptr, ptr %end.at
  %is.full = icmp ugt ptr %rest, %end
  br i1 %is.full, label %full, label %move
full:
  ret ptr null
move:
  store ptr %rest, ptr %run
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 %used, i1 0)
  ret ptr %new
}
"""


def _holding(cx: Context, items: Value, more: Type) -> Type:
    return shapes.join(memory.item_type(cx, items), more)


def _with_room(cx: Context, array: Array, length: Value) -> Array:
    """Return an owned array that has been moved, if need be, so as to hold so many items."""
    assert array.room is not None
    if (is_full := registers.test(cx, ">", length, array.room)) == "false":
        return replace(array, length=length)
    code, size = cx.code, Const(memory.size_of(cx, array.item))
    room = unchecked(cx, "*", unchecked(cx, "+", length, Const(4)), Const(2))
    if is_full == "true":
        return replace(memory.copied(cx, array, array.item, room), length=length)
    code.store("ptr", array.address, address_home := code.local("ptr"))
    code.store(cx.int, operand(cx, array.room), room_home := code.local(cx.int))
    with code.when(is_full):
        cx.use(_GROW)
        used, wanted = (
            registers.word(cx, unchecked(cx, "*", n, size)) for n in (array.length, room)
        )
        moved = code.get(f"call ptr @grow(ptr %run, ptr {array.address}, i64 {used}, i64 {wanted})")
        cx.guard(code.get(f"icmp eq ptr {moved}, null"), memory.TOO_MANY_ITEMS)
        code.store("ptr", moved, address_home)
        code.store(cx.int, operand(cx, room), room_home)
    address, new_room = code.load("ptr", address_home), Number(code.load(cx.int, room_home))
    return replace(array, address=address, length=length, room=new_room)


def extended(cx: Context, items: Value, more: Value) -> Value:
    """Return a list's contents with more items at the end. They may have been changed in place."""
    length, count = memory.length_of(cx, items), memory.length_of(cx, more)
    total = registers.within(unchecked(cx, "+", length, count), 0, registers.MOST_ITEMS)
    is_short = isinstance(total, Const) and total.value <= MOST_SEPARATE
    if count == ZERO or (is_short and not isinstance(items, Array)):
        return items if count == ZERO else joined(cx, [items, more])
    owned = memory.owned(cx, items, _holding(cx, items, memory.item_type(cx, more)), will_grow=True)
    array = _with_room(cx, owned, total)
    memory.copy_into(cx, array, length, more)
    return replace(array, is_shuffled=array.is_shuffled or getattr(more, "is_shuffled", False))


def replaced(cx: Context, items: Value, index: Value, item: Value) -> Value:
    """Return a list's contents with another item at an index that is in range."""
    is_apart = not isinstance(items, Array)
    if isinstance(index, Const) and is_apart and (parts := sequences.separately(cx, items)):
        return cx.record(tuple, [*parts[: index.value], item, *parts[index.value + 1 :]])
    array = memory.owned(cx, items, _holding(cx, items, shapes.item_type(cx, (item,))))
    memory.store(cx, item, array.item, memory.item_address(cx, array, index))
    return array


def without(cx: Context, items: Value, index: Value) -> Value:
    """Return a list's contents less the item at an index that is in range."""
    length = unchecked(cx, "-", memory.length_of(cx, items), ONE)
    length, after = (
        registers.within(length, 0, registers.MOST_ITEMS),
        unchecked(cx, "+", index, ONE),
    )
    rest = registers.within(unchecked(cx, "-", length, index), 0, registers.MOST_ITEMS)
    if not isinstance(items, Array) and isinstance(rest, Const):
        return joined(cx, [part_of(cx, items, ZERO, index), part_of(cx, items, after, rest)])
    array = memory.owned(cx, items, memory.item_type(cx, items))
    assert array.room is not None
    if index == ZERO:  # the front of a queue
        room = unchecked(cx, "-", array.room, ONE)
        return replace(array, address=memory.item_address(cx, array, ONE), length=length, room=room)
    target, source = (memory.item_address(cx, array, each) for each in (index, after))
    size = registers.word(cx, unchecked(cx, "*", rest, Const(memory.size_of(cx, array.item))))
    cx.use("declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)")
    cx.code.do(f"call void @llvm.memmove.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 0)")
    return replace(array, length=length)


def _checked(cx: Context, ref: Value, items: Value) -> Value:
    return items_of(cx, cx.call(prelude.octets, items)) if class_of(ref) is bytearray else items


def _add(cx: Context, target: Value, more: Value) -> None:
    more = _checked(cx, target, more)
    ref = heap.changing(cx, target)
    items = extended(cx, heap.peek(cx, ref), more)
    heap.put(
        cx, ref, sequences.shuffled(cx, items) if heap.is_older(cx, ref) else items, order.APPEND
    )


@operation(methods(LISTS, "append"), carries=(1,))
def _append(cx: Context, target: Value, item: Value, /) -> Value:
    _add(cx, target, cx.record(tuple, [item]))
    return NONE


@operation(methods(LISTS, "extend"))
def _extend(cx: Context, target: Value, iterable: Value, /) -> Value:
    if sequences.base_of(iterable) is not None:
        _add(cx, target, collected(cx, iterable))
    else:
        heap.changing(cx, target)
        iteration.for_each(cx, iterable, lambda item: _add(cx, target, cx.record(tuple, [item])))
    return NONE


@operation(methods(LISTS, "__iadd__"))
def _add_in_place(cx: Context, target: Value, iterable: Value, /) -> Value:
    _extend(cx, target, iterable)
    return target


@operation(methods(LISTS, "__imul__"))
def _multiply_in_place(cx: Context, target: Value, times: Value, /) -> Value:
    heap.put(cx, heap.changing(cx, target), sequences.repeated(cx, items_of(cx, target), times))
    return target


def _ordered(cx: Context, target: Value) -> tuple[Ref, Value]:
    ref = heap.changing(cx, target)
    items = heap.peek(cx, ref)
    return order.refuse(cx) if getattr(items, "is_shuffled", False) else (ref, items)


def _splice(cx: Context, target: Value, part: Value, more: Value) -> None:
    ref, items = _ordered(cx, target)
    if ref.kind is deque:
        cx.throw(TypeError)
    length = memory.length_of(cx, items)
    first, count, stride = sequences.slice_bounds(cx, part, length)
    if stride != 1:
        cx.call(prelude.set_stepped, target, first, count, Const(stride), more)
        return
    end = unchecked(cx, "+", first, count)
    rest = registers.within(unchecked(cx, "-", length, end), 0, registers.MOST_ITEMS)
    heap.put(
        cx, ref, joined(cx, [part_of(cx, items, ZERO, first), more, part_of(cx, items, end, rest)])
    )


@operation(methods(LISTS, "__setitem__"), carries=(2,))
def _set(cx: Context, target: Value, index: Value, item: Value, /) -> Value:
    if class_of(index) is slice:
        _splice(cx, target, index, _checked(cx, target, cx.call(tuple, item)))
        return NONE
    _checked(cx, target, cx.record(tuple, [item]))
    ref, items = _ordered(cx, target)
    index = sequences.checked_index(cx, index, memory.length_of(cx, items))
    order.note_store(cx, heap.name_of(cx, ref), ref, index)
    heap.put(
        cx, ref, replaced(cx, items, index, item), item if isinstance(item, Const) else order.STORE
    )
    return NONE


@operation(methods(LISTS, "__delitem__"))
def _delete(cx: Context, target: Value, index: Value, /) -> Value:
    if class_of(index) is not slice:
        _pop(cx, target, index)
    elif sequences.slice_bounds(cx, index, ZERO)[2] == 1:
        _splice(cx, target, index, EMPTY)
    else:
        cx.call(prelude.delete_stepped, target, index)
    return NONE


@operation(methods((list, bytearray), "pop"))
def _pop(cx: Context, target: Value, index: Value | None = None, /) -> Value:
    ref, items = _ordered(cx, target)
    length = memory.length_of(cx, items)
    place = sequences.checked_index(cx, index or Const(-1), length)
    item = memory.item_at(cx, items, place)
    if index is None and isinstance(items, Array):
        heap.put(cx, ref, replace(items, length=place))
    else:
        heap.put(cx, ref, without(cx, items, place))
    return item


operation(methods(deque, "pop"))(lambda cx, target, /: _pop(cx, target))
operation(methods(deque, "popleft"))(lambda cx, target, /: _pop(cx, target, ZERO))


@operation(primitives.put, carries=(2,))
def _put(cx: Context, target: Value, index: Value, item: Value, /) -> Value:
    ref, items = _ordered(cx, target)
    heap.put(cx, ref, replaced(cx, items, index, item))
    return NONE


@operation(primitives.refill)
def _refill(cx: Context, target: Value, source: Value, /) -> Value:
    heap.put(cx, heap.changing(cx, target), collected(cx, source))
    return NONE


@operation(methods(LISTS, "copy __copy__"))
def _copy(cx: Context, source: Value, /) -> Value:
    return heap.new(cx, class_of(source), collected(cx, source))


@operation(list)
def _list(cx: Context, iterable: Value = EMPTY, /) -> Value:
    is_listed = sequences.base_of(iterable) not in (None, str)
    return (
        heap.new(cx, list, collected(cx, iterable))
        if is_listed
        else cx.call(prelude.collect, iterable)
    )


@operation(deque)
def _deque(cx: Context, iterable: Value = EMPTY, /) -> Value:
    return heap.new(cx, deque, collected(cx, iterable))


@operation(bytearray)
def _bytearray(cx: Context, source: Value = EMPTY, /) -> Value:
    return heap.new(cx, bytearray, items_of(cx, cx.call(bytes, source)))


@operation(primitives.sorted_if_known)
def _sorted_if_known(cx: Context, items: Value, keys: Value, /) -> Value:
    """Sort now, if the keys are such that no comparison is left for run time."""
    from brushfire.search.compiler import operators

    parts, ranks = (sequences.separately(cx, items_of(cx, each)) for each in (items, keys))
    if parts is None or ranks is None:
        return NONE
    mark, places = flow.Mark(cx), list[int]()
    for place, rank in enumerate(ranks):
        at = len(places)
        while at:
            test = operators.truth(cx, operators.compare(cx, "<", rank, ranks[places[at - 1]]))
            if test not in ("true", "false"):
                mark.go_back()
                return NONE
            if test == "false":
                break
            at -= 1
        places.insert(at, place)
    return heap.new(cx, list, cx.record(tuple, [parts[place] for place in places]))
