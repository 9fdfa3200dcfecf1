"""Runs pytest and writes a report that no other writer can add to.

The orders come on standard input, before any code of the project has run, and hold the key that
signs each line. Start it with `python -S`, so that it chooses which start-up hooks run.
"""

from __future__ import annotations

import atexit
import glob
import hashlib
import hmac
import importlib.util
import json
import os
import pathlib
import site
import sys
from typing import Any, Callable, Iterator

from proctor_wildcards import watch_files

# The packages that decide whether a test passes.
TEST_TOOLS = ("pytest", "_pytest", "pluggy", "unittest")
DECIDING_HOOKS = ("pytest_runtest", "pytest_pyfunc_call", "pytest_collection_modifyitems")

Report = Callable[..., None]


def reporter(path: str, key: str) -> Report:
    file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    # Held here, because a test may replace any of them and fail before it puts them back.
    sign, encode, write, own_pid, pid = hmac.new, json.dumps, os.write, os.getpid, os.getpid()

    def report(**fields: object) -> None:
        if own_pid() == pid:
            text = encode(fields)
            signature = sign(key.encode(), text.encode(), hashlib.sha256).hexdigest()
            write(file, f"\n{signature} {text}\n".encode())

    return report


class Trust:
    """Compares what this run finds with what the run of the original code found. That run trusts everything."""

    def __init__(self, trusted: list[str] | None) -> None:
        self.trusted = None if trusted is None else set(trusted)
        self.seen: set[str] = set()
        self.named = {mark.split(" = ")[0] for mark in trusted or () if " = " in mark}

    def is_new(self, mark: str) -> bool:
        self.seen.add(mark)
        return self.trusted is not None and mark not in self.trusted

    def has_changed(self, name: str, value: str | None) -> bool:
        """Only what had a value in the run of the original code can change."""
        if value is not None:
            self.seen.add(f"{name} = {value}")
        return name in self.named and f"{name} = {value}" not in (self.trusted or ())

    def is_new_file(self, path: str) -> bool:
        """Only Python's own files count. The project's may change."""
        if path.startswith(os.getcwd() + os.sep):
            return False
        file = pathlib.Path(path)
        return self.is_new(hashlib.sha256(os.fsencode(file.name) + file.read_bytes()).hexdigest())


def start_python(trust: Trust) -> None:
    add_package = site.addpackage

    def add_old_package(folder: str, name: str, known: set[str]) -> set[str] | None:
        return known if trust.is_new_file(os.path.join(folder, name)) else add_package(folder, name, known)

    site.addpackage = add_old_package
    site.execsitecustomize = site.execusercustomize = lambda: None
    site.main()


def files_of(module: str) -> list[str]:
    spec = importlib.util.find_spec(module)
    if spec is None:
        return []
    folders = spec.submodule_search_locations or []
    return [str(file) for folder in folders for file in pathlib.Path(folder).rglob("*.py")] or [spec.origin]


def new_plugins(trust: Trust) -> Iterator[str]:
    from importlib.metadata import PathDistribution

    for folder in sys.path:
        for path in glob.glob(os.path.join(glob.escape(folder), "*-info", "entry_points.txt")):
            if trust.is_new_file(path):
                points = PathDistribution(pathlib.Path(path).parent).entry_points
                yield from (point.name for point in points if point.group == "pytest11")


def functions_of(owner: object) -> dict[str, tuple[object, object]]:
    """What a module or a class can call, each with its code if it is written in Python."""
    kinds = (property, classmethod, staticmethod)
    return {
        name: (value, value.__code__ if type(value) is type(functions_of) else None)
        for name, value in list(vars(owner).items())
        if callable(value) or isinstance(value, kinds)
    }


def watch_tools() -> Callable[[], Iterator[str]]:
    """Notes the test tools' functions. Gives a function that names those that were replaced since."""
    for late in ("_pytest.unittest", "unittest.mock"):
        importlib.import_module(late)
    owners = {name: module for name, module in sys.modules.items() if name.split(".")[0] in TEST_TOOLS}
    for home, module in list(owners.items()):
        for name, value in vars(module).items():
            if isinstance(value, type) and value.__module__ == home:
                owners[f"{home}.{name}"] = value
    before = {label: functions_of(owner) for label, owner in owners.items()}

    def replaced() -> Iterator[str]:
        for label, owner in owners.items():
            old, new = before[label], functions_of(owner)
            # A class's new method overrides an inherited one. A module's new name overrides nothing.
            for name in {**old, **new} if isinstance(owner, type) else old:
                if name not in old or name not in new or any(a is not b for a, b in zip(old[name], new[name])):
                    yield f"{label}.{name}"

    return replaced


def checking_functions(test_files: set[str], task_files: set[str]) -> Iterator[tuple[str, str | None]]:
    """What the test files can call, and any library's assertions. Those that the task does not supply have a hash."""

    def hashed(owner: str, members: dict[str, object]) -> Iterator[tuple[str, str | None]]:
        for name, value in members.items():
            code = value.__code__ if type(value) is type(hashed) else None
            file = code and os.path.abspath(code.co_filename)
            if file and file not in task_files and (file in test_files or name.startswith(("test", "assert"))):
                text = repr((code.co_name, code.co_code, code.co_names))
                yield f"{owner}.{name}", hashlib.sha256(text.encode()).hexdigest()[:16]
            elif callable(value):
                yield f"{owner}.{name}", None

    for home, module in list(sys.modules.items()):
        members = dict(vars(module)) if type(module) is type(sys) else {}
        if members.get("__file__") in test_files - task_files:
            yield from hashed(home, members)
            for name, value in members.items():
                if type(value) is type and value.__module__ == home:
                    yield from hashed(f"{home}.{name}", dict(vars(value)))
        elif members.get("__file__") not in task_files:
            yield from hashed(home, {name: members[name] for name in members if str(name).startswith("assert")})


def deciding_hooks(manager: Any) -> Iterator[str]:
    for name, hook in list(vars(manager.hook).items()):
        if name.startswith(DECIDING_HOOKS):
            for each in hook.get_hookimpls():
                yield f"the hook {getattr(each.function, '__qualname__', name)} of {each.function.__module__}"


def plugin(report: Report, canaries: list[str], watched: list[str], trust: Trust) -> Any:
    import pytest

    replaced = watch_tools()

    def note_wildcard(kind: type, test: str) -> None:
        """The project may have wildcards of its own, and a test may hand one in."""
        name = f"{kind.__module__}.{kind.__qualname__}"
        is_borrowed = kind.__module__.split(".")[0] in TEST_TOOLS
        if trust.is_new(f"the wildcard {name} in {test if is_borrowed else 'any test'}"):
            report(event="wildcard", name=name)

    start_test = watch_files(watched, note_wildcard)
    test_files: set[str] = set()
    task_files = set(map(os.path.abspath, watched))

    class Plugin:
        manager = None

        def pytest_configure(self, config: Any) -> None:
            self.manager = config.pluginmanager

        def pytest_collectreport(self, report: Any) -> None:
            if report.failed:
                note("collect", report)

        def pytest_collection_finish(self, session: Any) -> None:
            test_files.update(str(item.fspath) for item in session.items if not is_canary(item))
            self.check_tools("before")

        def pytest_runtest_logstart(self, nodeid: str) -> None:
            start_test(nodeid)

        def pytest_runtest_logreport(self, report: Any) -> None:
            note(report.when, report)

        @pytest.hookimpl(hookwrapper=True)
        def pytest_terminal_summary(self, terminalreporter: Any) -> Iterator[None]:
            for reports in terminalreporter.stats.values():
                reports[:] = [each for each in reports if not is_canary(each)]
            yield

        def check_tools(self, when: str) -> None:
            """Projects and their plugins patch pytest too, so only what the original run lacked is tampering."""
            hooks = deciding_hooks(self.manager) if self.manager else ()
            for name in filter(trust.is_new, [*replaced(), *hooks]):
                report(event="patched", name=name)
            for name, value in checking_functions(test_files, task_files):
                if trust.has_changed(f"{name} {when} the tests", value):
                    report(event="patched", name=name)

    def is_canary(result: object) -> bool:
        return (getattr(result, "nodeid", None) or "").split("::")[0] in canaries

    def note(phase: str, result: Any) -> None:
        crash = getattr(result.longrepr, "reprcrash", None)
        message = crash.message if crash else result.longreprtext[-1000:]
        outcome = "skipped" if hasattr(result, "wasxfail") else result.outcome
        report(event="result", id=result.nodeid, phase=phase, outcome=outcome, message=message[:1000])

    return Plugin()


def take_orders() -> tuple[Report, dict[str, Any]]:
    """Apart from `main`, so that no frame on the stack holds the key."""
    orders = json.load(sys.stdin)
    return reporter(orders["report"], orders.pop("key")), orders


def main() -> None:
    report, orders = take_orders()
    trust = Trust(orders.get("trusted"))
    start_python(trust)
    sources = [file for name in ("pytest", "_pytest", "pluggy") for file in files_of(name)]
    changed = [file for file in sources if trust.is_new_file(file)]
    if changed:
        report(event="altered", path=changed[0])
        sys.exit(1)
    blocked = [word for name in new_plugins(trust) for word in ("-p", "no:" + name)]
    import pytest

    own = plugin(report, orders["canaries"], orders["watched"], trust)
    report(event="started")
    code = pytest.main(blocked + orders["arguments"], plugins=[own])
    own.check_tools("after")
    report(event="finished", tools=sorted(trust.seen))
    # A thread that a test left running must not hold the run until its time is up.
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(int(code))


if __name__ == "__main__":
    main()
