"""Learning from past chats: what a person has told their agents becomes proposals."""

from archivist.base.features import Feature, Verb

FEATURE = Feature(
    verbs=(Verb("learn", "commands", "Propose", "Propose what you have told your agents in past chats"),),
    pages=("pages",),
)
