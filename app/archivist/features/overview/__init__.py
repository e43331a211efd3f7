"""Many repos side by side: their figures, the rules that they share, and exports. What is not known is never zero."""

from archivist.base.features import Feature, Verb

FEATURE = Feature(
    verbs=(Verb("export", "commands", "Audit", "Save the findings, the history or a digest of the week"),),
    pages=("pages", "common_rules.pages", "trends.pages", "digest.pages", "exports.pages"),
    api=("exports.api",),
)
