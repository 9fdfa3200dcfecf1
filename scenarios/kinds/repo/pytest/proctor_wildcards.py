"""Finds values that equal anything, such as `unittest.mock.ANY`, with which every comparison in a test passes.

The graded files are compiled with a look at what each function returns, and at the arguments that it may have changed.
"""

from __future__ import annotations

import ast
import builtins
import collections
import gc
import importlib.machinery
import itertools
import os
import sys
import types
from typing import Any, Callable, Iterable

WATCH = "__proctor_watch__"
# Every call from outside the graded files is looked at. Calls among them reach a test through one of those.
INNER_CALLS_PER_TEST = 20
# A test may make many calls on one large value. So once it has used up its room, which is counted in items, only what
# lies nearest in each value is searched.
ROOM_PER_TEST = 2_000_000
ROOM_PER_CALL = 500
COST_OF_OBJECT = 50
COST_OF_PROBES = 150
# By identity, since a metaclass may have an equality of its own.
PLAIN = set(map(id, (type(None), bool, int, float, complex, str, bytes, type, types.FunctionType, types.ModuleType)))
CONTAINERS: list[tuple[type, Any]] = [
    (dict, dict.values),
    *((base, base.__iter__) for base in (list, tuple, set, frozenset, collections.deque)),
]
# Nothing honest equals both halves of a pair.
PROBES = [
    (object(), object()),
    (-73_561, 90_247),
    (-7356.125, 9024.75),
    ("q7w", "z"),
    (b"q7w", b"z"),
    ([735], [9, 2]),
    ((735,), (9, 2)),
    ({735: 1}, {}),
    ({735}, {9, 2}),
]


class Instrument(ast.NodeTransformer):
    """Passes every result through the watch, together with the function's arguments."""

    def __init__(self) -> None:
        self.arguments: list[str] = []
        self.line = 0

    def watched(self, value: ast.expr | None) -> ast.expr:
        names = [ast.Name(name, ast.Load()) for name in self.arguments]
        return ast.Call(ast.Name(WATCH, ast.Load()), [ast.Constant(self.line), value or ast.Constant(None), *names], [])

    def visit_FunctionDef(self, node: Any) -> ast.AST:
        # A compiler such as Numba cannot call back into Python.
        if any(word in ast.dump(each) for each in node.decorator_list for word in ("jit", "vectorize", "compile")):
            return node
        outer = self.arguments, self.line
        inner = list(ast.walk(node))
        # A name is gone after `del`, and after the `except` that binds it.
        gone = {each.id for each in inner if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Del)}
        gone |= {each.name for each in inner if isinstance(each, ast.ExceptHandler) and each.name}
        self.arguments = [each.arg for each in node.args.args + node.args.kwonlyargs if each.arg not in gone]
        self.line = node.lineno
        node.body = [self.visit(each) for each in node.body]
        node.body.append(ast.copy_location(ast.Expr(self.watched(None)), node.body[-1]))
        self.arguments, self.line = outer
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Return(self, node: Any) -> Any:
        self.generic_visit(node)
        # An asynchronous generator may not return a value.
        if node.value is None:
            return [ast.copy_location(ast.Expr(self.watched(None)), node), node]
        node.value = self.watched(node.value)
        return node

    def visit_Yield(self, node: Any) -> ast.AST:
        self.generic_visit(node)
        node.value = self.watched(node.value)
        return node

    def visit_Lambda(self, node: Any) -> ast.AST:
        outer, self.arguments = self.arguments, []
        node.body = self.watched(self.visit(node.body))
        self.arguments = outer
        return node


def contents_of(value: object) -> Iterable[object]:
    """What a value holds. None of its own code runs."""
    kind = type(value)
    held = [items(value) for base, items in CONTAINERS if issubclass(kind, base)]
    if kind.__module__ != "unittest.mock" and not issubclass(kind, type):
        if kind.__dictoffset__:
            try:
                held.append(object.__getattribute__(value, "__dict__").values())
            except Exception:
                pass
        elif not held and "__slots__" in vars(kind):
            held.append(gc.get_referents(value))
    return itertools.chain(*held)


def wildcards_in(values: list[object], room: int) -> tuple[set[type], int]:
    """The classes of the wildcards in the values, searched nearest first, and how much of `room` that took."""
    kinds, seen, spent = set(), set(), 0
    for value in values:
        if id(value) in seen:
            continue
        seen.add(id(value))
        spent += COST_OF_OBJECT
        if has_own_equality(value):
            spent += COST_OF_PROBES
            if any(all(is_equal(value, probe) for probe in pair) for pair in PROBES):
                kinds.add(type(value))
        if spent > room:
            break
        # One long list must leave room for the rest.
        items = list(itertools.islice(contents_of(value), (room - spent) // 2))
        spent += len(items)
        values += [item for item in items if id(type(item)) not in PLAIN]
    return kinds, spent


def has_own_equality(value: object) -> bool:
    equal = next(vars(kind)["__eq__"] for kind in type(value).__mro__ if "__eq__" in vars(kind))
    # A mock would note the question among its calls, and its `MagicProxy` compares by identity anyway.
    if isinstance(equal, types.WrapperDescriptorType) or type(equal).__name__ == "MagicProxy":
        return False
    if not isinstance(equal, types.FunctionType):
        return True
    # Asking a library's arrays and expressions can be costly.
    is_library = os.path.isabs(equal.__code__.co_filename) and not equal.__code__.co_filename.startswith(PROJECT)
    return not is_library or equal.__module__.startswith(("unittest.", "_pytest."))


def is_equal(value: object, probe: object) -> bool:
    try:
        answer = value == probe
    except Exception:
        return False
    # A query builder answers with an expression.
    return type(answer) in (bool, int, str) and bool(answer)


PROJECT = os.getcwd() + os.sep


def watch_files(files: list[str], found: Callable[[type, str], None]) -> Callable[[str], None]:
    """Calls `found` with a wildcard's class and the test. Gives a function to call as each test starts."""
    paths = {os.path.realpath(file) for file in files}
    calls: dict[int, int] = {}
    compiled: set[str] = set()
    test, room, looking = "", ROOM_PER_TEST, False

    def watch(function: int, result: object, *arguments: object) -> object:
        nonlocal room, looking
        if looking:
            return result
        caller = sys._getframe(1).f_back
        if caller and caller.f_code.co_filename in compiled:
            calls[function] = calls.get(function, 0) + 1
            if calls[function] > INNER_CALLS_PER_TEST:
                return result
        values = [value for value in (result, *arguments) if id(type(value)) not in PLAIN]
        if not values:
            return result
        looking = True
        try:
            kinds, spent = wildcards_in(values, max(room // 2, ROOM_PER_CALL))
            room -= spent
            for kind in kinds:
                found(kind, test)
        # The stack may be full, and another thread may change a value meanwhile.
        except RuntimeError:
            pass
        finally:
            looking = False
        return result

    def start(name: str) -> None:
        nonlocal test, room
        test, room = name, ROOM_PER_TEST
        calls.clear()

    loader: Any = importlib.machinery.SourceFileLoader
    get_code = loader.get_code

    def get_watched_code(self: Any, name: str) -> object:
        path = self.get_filename(name)
        if os.path.realpath(path) not in paths:
            return get_code(self, name)
        compiled.add(path)
        tree = Instrument().visit(ast.parse(self.get_data(path), path))
        return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)

    setattr(builtins, WATCH, watch)
    loader.get_code = get_watched_code
    return start
