"""YAML to frozen dataclasses. Every key, type and range is checked, and faults name their line."""

import dataclasses
import difflib
import itertools
import json
import math
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import yaml

from seld.errors import SeldError
from seld.text import read_text

Tree = dict[str, Any]

MAX_YAML_BYTES = 2**20
MAX_NESTING = 32  # of sections and lists, and of files that extend each other


@dataclasses.dataclass(frozen=True)
class Range:
    low: float
    high: float = math.inf


Count = Annotated[int, Range(1)]
Natural = Annotated[int, Range(0)]
Positive = Annotated[float, Range(1e-12)]
NonNegative = Annotated[float, Range(0)]
Share = Annotated[float, Range(0, 1)]
Precision = Literal["auto", "fp32", "bf16", "fp16"]


def load[Settings](schema: type[Settings], path: Path | None, overrides: str = "") -> Settings:
    """Read a file, the files it `extends`, and then overrides such as 'a.b=1 c=[2, 3]'."""
    tree = _read_file(schema, path, (), itertools.count()) if path else {}
    for key, value in _split_overrides(overrides):
        node = _compose(value, "--set") or _null()
        for part in reversed(key.split(".")):
            node = yaml.MappingNode("", [(yaml.ScalarNode("", part), node)])
        tree = _merge(tree, _Reader("--set", has_lines=False).read(schema, node, ""))
    origins = [str(path)] * bool(path) + ["--set"] * bool(overrides.strip())
    return _build(schema, tree, " with ".join(origins), "")


def parse[Settings](schema: type[Settings], text: str, origin: str) -> Settings:
    """Read settings that `dump` wrote."""
    tree = _Reader(origin).read(schema, _compose(text, origin) or _null(), "")
    return _build(schema, tree, origin, "")


def dump(settings: Any) -> str:
    plain = json.loads(json.dumps(dataclasses.asdict(settings)))
    return yaml.safe_dump(plain, sort_keys=False, default_flow_style=None, allow_unicode=True)


def _null() -> yaml.Node:
    return yaml.ScalarNode("tag:yaml.org,2002:null", "")


def _compose(text: str, origin: str) -> yaml.Node | None:
    if len(text) > MAX_YAML_BYTES:
        raise SeldError(f"{origin}: larger than the limit of {MAX_YAML_BYTES >> 20} MiB")
    try:
        depth = 0
        for event in yaml.parse(text, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise SeldError(f"{origin}: nested deeper than the limit of {MAX_NESTING}")
        return yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SeldError(f"{origin}:{line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise SeldError(f"{origin}: not valid YAML: {error}") from None


def _split_overrides(overrides: str) -> Iterable[tuple[str, str]]:
    for assignment in filter(None, re.split(r"\s+(?=[\w.-]+=)", overrides.strip())):
        key, equals, value = assignment.partition("=")
        if not equals:
            raise SeldError(f"--set takes KEY=VALUE pairs, but got '{assignment}'")
        yield key, value


def _read_file(schema: type, path: Path, children: tuple[Path, ...], seen: Iterator[int]) -> Tree:
    if path.resolve() in children:
        raise SeldError(f"{path}: extends itself")
    if next(seen) > MAX_NESTING:
        raise SeldError(f"{children[0]}: extends over {MAX_NESTING} files")
    node = _compose(read_text(path, MAX_YAML_BYTES), str(path))
    if not isinstance(node, yaml.MappingNode):
        raise SeldError(f"{path}: expected 'key: value' lines")
    inherited: Tree = {}
    for key, value in node.value:
        if key.value == "extends":
            parent = path.parent / _Reader(str(path)).read(str, value, "extends")
            if not os.path.isfile(parent):  # noqa: PTH113 (any text is safe in it)
                raise SeldError(f"{path}:{key.start_mark.line + 1}: there is no file {parent}")
            inherited = _merge(
                inherited, _read_file(schema, parent, (*children, path.resolve()), seen)
            )
    node.value = [pair for pair in node.value if pair[0].value != "extends"]
    return _merge(inherited, _Reader(str(path)).read(schema, node, ""))


def _merge(base: Any, update: Any) -> Any:
    if isinstance(base, dict) and isinstance(update, dict):
        return base | {key: _merge(base.get(key), value) for key, value in update.items()}
    return update


def _required_part(hint: Any) -> Any:
    """X, for X | None."""
    return get_args(hint)[0] if get_origin(hint) is Union else hint


def _build(hint: Any, value: Any, origin: str, prefix: str) -> Any:
    if not isinstance(value, dict):
        return value
    schema = _required_part(hint)
    for field in dataclasses.fields(schema):
        if field.name not in value and field.default is dataclasses.MISSING:
            raise SeldError(f"{origin}: {prefix}{field.name} is missing")
    hints = get_type_hints(schema)
    fields = {key: _build(hints[key], value[key], origin, f"{prefix}{key}.") for key in value}
    try:
        return schema(**fields)
    except ValueError as error:
        raise SeldError(f"{origin}: {prefix}{error}") from None


@dataclasses.dataclass(frozen=True)
class _Reader:
    """Walks YAML nodes beside the schema, so tags build no objects and aliases cannot explode."""

    origin: str
    has_lines: bool = True

    def read(self, hint: Any, node: yaml.Node, key: str) -> Any:
        if _required_part(hint) is not hint and node.tag == _null().tag:
            return None
        hint = _required_part(hint)
        if dataclasses.is_dataclass(hint):
            return self._section(hint, node, key)
        if get_origin(hint) is tuple:
            return self._sequence(get_args(hint), node, key)
        if not isinstance(node, yaml.ScalarNode) or node.tag == _null().tag:
            raise self._fault(node, f"{key} must be a single value")
        if get_origin(hint) is Annotated:
            kind, allowed = get_args(hint)
            number = self.read(kind, node, key)
            if not allowed.low <= number <= allowed.high:
                bounds = f"{allowed.low:g} to {allowed.high:g}"
                raise self._fault(node, f"{key} must be in the range {bounds}, not {node.value}")
            return number
        return self._scalar(hint, node, key)

    def _section(self, schema: Any, node: yaml.Node, key: str) -> Tree:
        if not isinstance(node, yaml.MappingNode):
            raise self._fault(node, f"{key or 'the file'} must hold 'key: value' lines")
        hints, prefix = get_type_hints(schema, include_extras=True), f"{key}." if key else ""
        tree: Tree = {}
        for name_node, value_node in node.value:
            name = name_node.value if isinstance(name_node, yaml.ScalarNode) else "?"
            if name not in hints:
                close = difflib.get_close_matches(name, hints, n=1)
                advice = f"did you mean {close[0]}?" if close else f"keys here: {', '.join(hints)}"
                raise self._fault(name_node, f"unknown key {prefix}{name}; {advice}")
            if name in tree:
                raise self._fault(name_node, f"{prefix}{name} is set twice")
            tree[name] = self.read(hints[name], value_node, prefix + name)
        return tree

    def _sequence(self, hints: tuple[Any, ...], node: yaml.Node, key: str) -> tuple[Any, ...]:
        if not isinstance(node, yaml.SequenceNode):
            raise self._fault(node, f"{key} must be a list, such as [a, b]")
        if hints[-1] is Ellipsis:
            hints = hints[:1] * len(node.value)
        if len(hints) != len(node.value):
            raise self._fault(node, f"{key} must list {len(hints)} values")
        return tuple(self.read(h, item, key) for h, item in zip(hints, node.value, strict=True))

    def _scalar(self, hint: Any, node: yaml.ScalarNode, key: str) -> Any:
        text = node.value
        if hint is str:
            return text
        if get_origin(hint) is Literal:
            if text not in get_args(hint):
                choices = ", ".join(get_args(hint))
                raise self._fault(node, f"{key} must be one of {choices}, not '{text}'")
            return text
        if hint is bool:
            if text.lower() not in yaml.SafeLoader.bool_values:
                raise self._fault(node, f"{key} must be true or false, not '{text}'")
            return yaml.SafeLoader.bool_values[text.lower()]
        try:
            number = float(text)  # YAML 1.1 would take 1e-3 for a string
        except ValueError:
            number = math.nan
        if not math.isfinite(number) or (hint is int and not number.is_integer()):
            expected = "a whole number" if hint is int else "a number"
            raise self._fault(node, f"{key} must be {expected}, not '{text}'")
        return hint(number)

    def _fault(self, node: yaml.Node, message: str) -> SeldError:
        line = f":{node.start_mark.line + 1}" if self.has_lines and node.start_mark else ""
        return SeldError(f"{self.origin}{line}: {message}")
