"""Warnings and always-loaded tokens by week. A week that is not known is never zero."""
