"""What is built on the core, one folder for each. `base/features.py` says what a folder can hold."""

FEATURES = (
    "lessons",
    "thoughts",
    "layers",
    "slim",
    "unify",
    "learn",
    "records",
    "handoff",  # After the others that add to the same demo repo, or their files would show as its drift.
    "resume",
    "search",
    "personal",
    "model",
    "overview",
    "forges",
    "team",
    "agents",
)
