"""Check the config against its schema, and bring it into one form."""

import difflib
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml
from jsonschema import Draft202012Validator

from edgewise.errors import InputError
from edgewise.reproduction.planning import WORKFLOW

Config = dict[str, Any]

_SCHEMA = WORKFLOW / "schemas" / "config.schema.yaml"
_WORDS = {"true": True, "false": False, "null": None}


def validated(config: Config) -> Config:
    """A copy with typed values and sorted keys, so that equal settings compare equal."""
    schema = yaml.load(_SCHEMA.read_text(), yaml.CSafeLoader)
    config = _typed(config, schema)
    if faults := list(_faults(config, schema, "")):
        raise InputError("\n".join(faults))
    return config


def _typed(value: Any, schema: Config) -> Any:
    """Snakemake hands over `1e-3`, and whatever is nested in `--config`, as text."""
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
