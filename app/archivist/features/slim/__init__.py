"""Slimming: moving sections out of what agents load in every chat."""

from archivist.base.features import Feature, Tab, Verb

FEATURE = Feature(
    verbs=(Verb("slim", "commands", "Propose", "Propose moving sections out of what is always loaded"),),
    pages=("pages",),
    tabs=(Tab("Slim", "slim", lambda repo: any(file.kind in ("instructions", "rules") for file in repo.files)),),
    demo="uptime-board",
    services=(("slim", "planning"),),
)
