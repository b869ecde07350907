"""Finds the changes to a set of JSON Schemas that would break somebody's program."""

from math import inf

INPUT = "events.schema.json"
"""Others write these and we read them, so what may change is the other way round."""
UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems")
PROSE = ("title", "description")
NESTING = ("properties", "items", "anyOf", "oneOf")


def breaks(old, new):
    """Both are schemas by file name. Returns a line for each break."""
    found = []
    for name, schema in old.items():
        found += _breaks(name, schema, new.get(name), name == INPUT)
    return found


def _breaks(path, old, new, we_read):
    if new is None:
        yield f"{path}: removed"
        return
    before, after = _parts(old), _parts(new)
    for key in sorted((old.keys() | new.keys()) - {*PROSE, *NESTING}):
        if key == "required":
            was, now = set(old.get(key, ())), set(new.get(key, ()))
            names, change = (now - was, "newly") if we_read else (was - now, "no longer")
            yield from (f"{path}.{name}: {change} required" for name in sorted(names))
        elif key == "additionalProperties" and "{}" in before:
            continue
        elif not _may_change(key, old.get(key), new.get(key), we_read):
            yield f"{path}: {key} was {old.get(key)}, is {new.get(key)}"
    for step, part in before.items():
        yield from _breaks(path + step, part, after.get(step), we_read)
    if not we_read:
        added = (step for step in after.keys() - before.keys() if step.startswith("|"))
        yield from (f"{path}: may now be {step[1:]}" for step in sorted(added))


def _may_change(key, old, new, we_read):
    if key == "enum" and old and new:
        return set(old) <= set(new)
    if key in UPPER or key in LOWER:
        sign = 1 if key in UPPER else -1
        was, now = (inf if limit is None else sign * limit for limit in (old, new))
        return now >= was if we_read else now <= was
    return old == new


def _parts(schema):
    parts = {f".{name}": part for name, part in schema.get("properties", {}).items()}
    if isinstance(items := schema.get("items"), list):
        parts |= {f"[{n}]": item for n, item in enumerate(items)}
    elif items:
        parts["[]"] = items
    if isinstance(values := schema.get("additionalProperties"), dict):
        parts["{}"] = values
    for choice in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        tags = choice.get("properties", {}).get("type", {}).get("enum")
        parts[f"|{tags[0] if tags else choice['type']}"] = choice
    return parts
