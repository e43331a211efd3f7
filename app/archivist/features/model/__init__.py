"""The person's own language model, which judges what the audit cannot. It is off until they choose one."""

from archivist.base.features import Feature, Verb

FEATURE = Feature(
    verbs=(Verb("model", "commands", "Set up", "Choose your own model, for `--ask-model`"),),
    pages=("pages",),
    demo="uptime-board",
)
