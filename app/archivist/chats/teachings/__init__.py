"""The standing instructions and corrections in what a person typed to an agent, in English and Chinese."""

from archivist.chats.teachings.reading import Teaching, is_correction, teachings_in

__all__ = ["Teaching", "is_correction", "teachings_in"]
