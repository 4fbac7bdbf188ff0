"""Check the config against its schema, and bring it into one form."""

import difflib
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from snakemake.utils import update_config

from edgewise.errors import InputError
from edgewise.reproduction.planning import ROOT, WORKFLOW

Config = dict[str, Any]

_SCHEMA = WORKFLOW / "schemas" / "config.schema.yaml"
_WORDS = {"true": True, "false": False, "null": None}


def validated(config: Config) -> Config:
    """A copy with all defaults, typed values and sorted keys, so that equal settings are equal."""
    schema = yaml.load(_SCHEMA.read_text(), yaml.CSafeLoader)
    # A workflow that loads ours as a module passes its own config, and no `configfile` is read.
    whole = yaml.load((ROOT / "config" / "config.yaml").read_text("utf-8"), yaml.CSafeLoader)
    update_config(whole, config)
    config = _typed(whole, schema)
    if faults := list(_faults(config, schema, "")):
        raise InputError("\n".join(faults))
    return config


def _typed(value: Any, schema: Config) -> Any:
    """Snakemake hands over `1e-3`, and whatever is nested in `--config`, as text."""
    if "propertyNames" in schema and isinstance(value, dict | None):
        return {str(name): item for name, item in (value or {}).items()}  # In the user's order.
    if isinstance(value, dict):
        known = schema.get("properties", {})
        return {key: _typed(value[key], known.get(key, {})) for key in sorted(value, key=str)}
    if isinstance(value, list):
        return [_typed(item, schema.get("items", {})) for item in value]
    types = schema.get("type", "")
    if isinstance(value, bool) or value is None:
        return value
    if "integer" in types or "number" in types:
        with suppress(ValueError, TypeError):
            number = float(value)
            if not math.isfinite(number):
                return str(value)
            return int(number) if number.is_integer() else number
    if "boolean" in types or "null" in types:
        return _WORDS.get(str(value).lower(), value)
    return value


def _faults(value: Any, schema: Config, name: str) -> Iterator[str]:
    known = schema.get("properties")
    if known and isinstance(value, dict) and set(schema.get("required", ())) <= set(value):
        prefix = f"{name}." if name else ""
        for key, item in value.items():
            if key in known:
                yield from _faults(item, known[key], prefix + key)
            else:
                close = difflib.get_close_matches(str(key), known, 1)
                hint = f"Did you mean {prefix}{close[0]}?" if close else f"Use: {', '.join(known)}."
                yield f"Unknown config key {prefix}{key}. {hint}"
    elif not Draft202012Validator(schema).is_valid(value):
        wanted = schema.get("description") or f"a section with keys from: {', '.join(known or ())}"
        yield f"Config key {name} must be {wanted}, not {value!r}."


def check_nothing_dropped(files: Iterable[str | Path], arguments: Sequence[str]) -> None:
    """Of a key or an option that is given twice, Snakemake keeps the last without a word."""
    given = [argument.split("=")[0] for argument in arguments]
    for spellings in ("--config", "-C"), ("--configfile", "--configfiles"):
        if sum(map(given.count, spellings)) > 1:
            raise InputError(
                f"{spellings[0]} is given twice, and Snakemake would drop the first. "
                f"Give it once, with all its values: {spellings[0]} FIRST SECOND"
            )
    for file in files:
        with suppress(yaml.YAMLError):  # Snakemake could read it, as JSON with tabs.
            _check_keys(yaml.compose(Path(file).read_bytes(), yaml.CSafeLoader), file, "")


def _check_keys(node: yaml.Node | None, file: str | Path, prefix: str) -> None:
    lines: dict[str, int] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        name, line = f"{prefix}{key.value}", key.start_mark.line + 1
        if name in lines:
            raise InputError(
                f"{file} has {name} twice, on lines {lines[name]} and {line}, and the first would "
                "be dropped. Merge them."
            )
        lines[name] = line
        _check_keys(value, file, f"{name}.")
