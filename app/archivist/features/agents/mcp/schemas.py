"""A tool's input schema, cut to what a model needs and every vendor's API accepts."""

from archivist.base.json_types import Json


def brief(schema: Json, definitions: Json | None = None) -> Json:
    """Types, choices and required names, with no references. A call is still checked against the whole schema."""
    definitions = definitions or schema.get("$defs", {})
    if "$ref" in schema:
        return brief(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:  # A type or null, where leaving it out will do.
        return brief(schema["anyOf"][0], definitions)
    kept = {"type": schema["type"]}
    if "enum" in schema:
        kept["enum"] = [choice for choice in schema["enum"] if choice]  # Gemini's API refuses an empty one.
    if "items" in schema:
        kept["items"] = brief(schema["items"], definitions)
    if "properties" in schema:
        kept["properties"] = {name: brief(field, definitions) for name, field in schema["properties"].items()}
    if "required" in schema:
        kept["required"] = schema["required"]
    return kept
