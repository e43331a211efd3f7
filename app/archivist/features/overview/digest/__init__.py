"""The week in a few lines: as Markdown, and posted to a chat's webhook."""
