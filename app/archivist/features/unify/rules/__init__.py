"""This feature's audit rules, one module for each."""
