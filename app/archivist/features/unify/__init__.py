"""Unifying: one source of rules for all of a repo's agents."""

from archivist.base.features import Feature, Verb

FEATURE = Feature(
    verbs=(Verb("unify", "commands", "Propose", "Propose one source of rules for all of the repo's agents"),),
    services=(("unify", "planning"),),
)
