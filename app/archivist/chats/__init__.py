"""The one reader of agents' chat logs."""
