"""The shapes that the API's routes share. Add to them freely; never rename or remove."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from archivist.audit.finding import Severity
from archivist.review.draft import Kind
from archivist.store.changes import Channel, Status


class Failure(BaseModel):
    code: str
    message: str
    remedy: str


class FailureBody(BaseModel):
    error: Failure


class Ruling(BaseModel):
    change: int
    at: str
    by: str
    channel: Channel
    text: str | None
    reason: str


class Location(BaseModel):
    path: str
    line: int | None = Field(description="Null for an entry that was not found.")
    text: str


class Step(BaseModel):
    verb: Literal["Move", "Remove", "Add", "Change"]
    what: str
    path: str
    line: int | None
    to: list[str]
    tokens: int
    pointer: str
    heir: str
    reason: str


class AgentCost(BaseModel):
    agent: str
    tokens_before: int
    tokens_after: int


class Proposal(BaseModel):
    id: str = Field(description="Unique across repos.")
    repo: str = Field(description="The repo's absolute path.")
    batch: str
    number: int
    kind: Kind
    path: str
    section: str
    line: int | None
    old: str | None
    new: str | None
    other: Location | None = Field(description="The second entry of a merge, or of a conflict between two entries.")
    title: str | None = Field(description="What a SECTION or a PLAN asks for, in one line.")
    steps: list[Step] = Field(description="The moves of a SECTION or a PLAN.")
    reason: str
    evidence: str
    origin: str
    created_at: str
    status: Status
    decision: Ruling | None


class FileDiff(BaseModel):
    path: str
    created: bool
    deleted: bool
    diff: str


class Finding(BaseModel):
    rule: str
    severity: Severity
    path: str
    line: int
    message: str
    evidence: str
    related: list[Location]
    advice: str


class ReviewedProposal(Proposal):
    state: Literal["ready", "unchanged", "outdated", "refused"] | None = Field(description="Null once decided.")
    problem: str | None
    tokens: int = Field(description="The estimated change in the file's token cost.")
    agents: list[AgentCost] = Field(description="For a SECTION or a PLAN, what each agent loads in every chat.")
    files: list[FileDiff]
    rejected_before: Ruling | None
    suggested_path: str | None = Field(description="For a rule about one folder, a file that loads only there.")
    findings: list[Finding] = Field(description="What the audit would say of the entry, were it accepted.")
    related: list[Location] = Field(description="The most closely related rules.")


def api_router() -> APIRouter:
    return APIRouter(prefix="/api/v1", responses=failures(401, 403, 404, 409, 413, 422, 503))


def failures(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": FailureBody} for status in statuses}
