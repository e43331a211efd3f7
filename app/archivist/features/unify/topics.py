"""Whether two headings name one topic."""

import re

# Each topic's words. A heading names it if it has one of the first, and no word beyond the two lists.
_TOPICS = {
    "overview": ("overview about purpose introduction summary 概述 概览 项目概述 项目简介", "this high level"),
    "commands": (
        "commands scripts 常用命令 开发命令 命令",
        "build test testing lint run dev development quick reference",
    ),
    "structure": ("structure layout 目录结构 项目结构", "directory folder file module organization"),
    "architecture": ("architecture 架构", "high level overview system code"),
    "stack": ("stack technologies 技术栈", "tech technology"),
    "style": ("style conventions standards 代码规范 代码风格", "code coding naming development"),
    "testing": ("testing tests test 测试", "strategy approach conventions"),
    "commits": ("commit commits git", "pull request requests pr message messages workflow conventions"),
    "security": ("security 安全", "configuration considerations"),
    "pitfalls": ("gotchas pitfalls caveats", "known"),
}
_FILLERS = """and the project repo repository codebase common key essential useful important guidelines guide rules
instructions notes tips"""
_NUMBERING = re.compile(r"^\W*\d+[.)]\s")


def topic_named(title: str) -> str:
    """One of the topics that most instruction files have, or an empty string."""
    said = set(_words(title)) - {*_FILLERS.split()}
    for topic, (names, others) in _TOPICS.items():
        if said & {*names.split()} and said <= {*names.split(), *others.split()}:
            return topic
    return ""


def title_key(title: str) -> str:
    """Less its number, emoji, case and punctuation."""
    return " ".join(word for word in _words(title) if word != "and")


def _words(title: str) -> list[str]:
    return re.findall(r"\w[\w+#]*", _NUMBERING.sub("", title).casefold())
