"""The workflow's config and sample sheets: their schemas, and where the files that they name are."""

import difflib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from dnaloom.core.downloads import Download, read_registry
from dnaloom.core.errors import UserError
from dnaloom.core.files import StrPath, open_text
from dnaloom.core.tables import read_table

DOWNLOAD = "download:"
DOWNLOADS = "results/data"

# JSON Schema calls 3.0 an integer, and `range(3.0)` would fail deep inside a job.
_Validator = jsonschema.validators.extend(
    jsonschema.Draft202012Validator,
    type_checker=jsonschema.Draft202012Validator.TYPE_CHECKER.redefine("integer", lambda _, value: type(value) is int),
)


@dataclass(frozen=True)
class Project:
    """The workflow's own folder, which holds config/, resources/ and workflow/."""

    root: Path
    located: list[str] = field(default_factory=list)  # every path that `locate` has returned

    @cached_property
    def registry(self) -> dict[str, Download]:
        return read_registry(self.root / "resources/downloads.tsv")

    def complete_config(self, config: dict[str, Any]) -> None:
        """Fill in the defaults, read as numbers what YAML left as text (2e-5), and hold `config` to its schema."""
        merged = _merge(self._yaml("config/config.yaml"), config)
        config.clear()
        config.update(merged)
        schema = self._schema("config")
        _read_numbers(config, schema)
        _check(config, schema, "config")

    def locate(self, name: str, place: str) -> str:
        """The path of a file that `place` names: a download, or in the working folder, or bundled."""
        if name.startswith(DOWNLOAD):
            entry = name.removeprefix(DOWNLOAD)
            if entry not in self.registry:
                raise UserError(f"{place}: '{entry}' is not in resources/downloads.tsv")
            self.located.append(f"{DOWNLOADS}/{entry}")
            return self.located[-1]
        if "{" in name or "}" in name:
            raise UserError(f"{place}: Snakemake cannot take a path with braces: {name}")
        for path in (Path(name).expanduser(), self.root / name):
            if path.exists():
                self.located.append(str(path))
                return str(path)
        raise UserError(f"{place}: {name} does not exist")

    def read_sheet(self, pipeline: str, name: str | None) -> dict[str, dict[str, Any]]:
        """A pipeline's sample sheet by its first required column, with its files located. Empty if unnamed."""
        if name is None:
            return {}
        path = self.locate(name, f"config, {pipeline}.sheet")
        schema = self._schema(pipeline)
        key = schema["required"][0]
        sheet: dict[str, dict[str, Any]] = {}
        for line, cells in read_table(path, schema["required"]).iterrows():
            if cells.iloc[0].startswith("#"):
                continue
            place = f"{path}, line {line}"
            row = {column: cell for column, cell in cells.items() if cell}
            _check(row, schema, place)
            # Names become folders, and not every file system tells the cases apart.
            if row[key].lower() in map(str.lower, sheet):
                raise UserError(f"{place}: the {key} '{row[key]}' stands twice")
            for column, cell in row.items():
                kind = schema["properties"][column].get("format")
                if kind == "path":
                    row[column] = self.locate(cell, place)
                elif kind == "paths":
                    row[column] = [self.locate(part.strip(), place) for part in cell.split(" + ")]
            sheet[row[key]] = row
        return sheet

    def _schema(self, name: str) -> dict[str, Any]:
        return self._yaml(f"workflow/schemas/{name}.schema.yaml")

    def _yaml(self, name: str) -> dict[str, Any]:
        return yaml.safe_load((self.root / name).read_text(encoding="utf-8"))


def refuse_repeated_keys(path: StrPath) -> None:
    """YAML's loaders keep the last of two equal keys, and so would drop a whole section of a config."""
    with open_text(path) as handle, suppress(yaml.YAMLError):  # Snakemake reports these
        pending = [yaml.compose(handle)]
        while pending:
            if isinstance(node := pending.pop(), yaml.MappingNode):
                for number, (key, value) in enumerate(node.value):
                    if any(key.value == earlier.value != "<<" for earlier, _ in node.value[:number]):
                        raise UserError(f"{path}, line {key.start_mark.line + 1}: '{key.value}' stands twice")
                    pending.append(value)


def _merge(defaults: Any, stated: Any) -> Any:
    if not (isinstance(defaults, Mapping) and isinstance(stated, Mapping)):
        return stated
    return {**defaults, **{key: _merge(defaults.get(key), value) for key, value in stated.items()}}


def _read_numbers(section: dict[str, Any], schema: Mapping[str, Any]) -> None:
    for key, value in section.items():
        rule = schema.get("properties", {}).get(key, {})
        if isinstance(value, dict):
            _read_numbers(value, rule)
        elif isinstance(value, list):
            section[key] = [_as_number(item, rule.get("items", {})) for item in value]
        else:
            section[key] = _as_number(value, rule)


def _as_number(value: Any, rule: Mapping[str, Any]) -> Any:
    for name, kind in (("number", float), ("integer", int)):
        if isinstance(value, str) and name in rule.get("type", ()):
            with suppress(ValueError):  # the schema reports it
                return kind(value)
    return value


def _check(value: Mapping[str, Any], schema: Mapping[str, Any], place: str) -> None:
    error = min(_Validator(schema).iter_errors(value), key=lambda e: len(e.path), default=None)
    if error is None:
        return
    cause = error.message
    if error.validator == "additionalProperties":
        known = list(error.schema["properties"])
        unknown = next(str(key) for key in error.instance if key not in known)
        close = difflib.get_close_matches(unknown, known, 1)
        cause = f"unknown name '{unknown}'; " + (f"is it '{close[0]}'?" if close else f"use {', '.join(known)}")
    elif error.validator in ("oneOf", "anyOf", "pattern"):
        cause = error.schema["description"]
    where = ".".join(map(str, error.path))
    raise UserError(f"{place}, {where}: {cause}" if where else f"{place}: {cause}")
