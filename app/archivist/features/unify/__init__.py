"""Unifying: one source of rules for all of a repo's agents."""

from archivist.base.features import Feature

FEATURE = Feature()
