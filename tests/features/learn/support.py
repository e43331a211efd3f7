from datetime import UTC, datetime, timedelta

EMAILS = "Never log a customer's email address."
MILES = "Always store distances in nautical miles, never in km."
MANY = [
    f"Never {what}."
    for what in (
        *("log passwords", "edit generated migrations", "use global variables", "mock the database"),
        *("hardcode colours", "swallow exceptions", "push to main"),
    )
]


def rules(report):
    return [proposal["new"] for proposal in report["proposals"]]


def soon():
    """A time at which memory already held all that it does."""
    return datetime.now(UTC) + timedelta(hours=1)
