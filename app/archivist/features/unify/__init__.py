"""Unifying: one source of rules for all of a repo's agents."""

from archivist.base.features import Feature, Tab, Verb

FEATURE = Feature(
    verbs=(Verb("unify", "commands", "Propose", "Propose one source of rules for all of the repo's agents"),),
    pages=("pages",),
    tabs=(Tab("Unify", "unify", lambda repo: any(file.kind in ("instructions", "rules") for file in repo.files)),),
    demo="tool-library",
    services=(("unify", "planning"),),
)
