"""Each agent's parser."""

from archivist.chats.claude import ClaudeParser
from archivist.chats.codex import CodexParser
from archivist.chats.events import CLAUDE, CODEX, GEMINI
from archivist.chats.gemini import GeminiParser
from archivist.chats.records import Parser

PARSERS: dict[str, type[Parser]] = {CLAUDE: ClaudeParser, CODEX: CodexParser, GEMINI: GeminiParser}
