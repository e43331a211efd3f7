"""GitHub, GitLab, Gitea and Forgejo: their pull requests, and the comment that `audit --comment` keeps on one."""

from archivist.base.features import Feature

FEATURE = Feature()
