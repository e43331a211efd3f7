"""A team server with pull requests on a real Gitea, and a weekly digest."""

import os

from tests.features.forges import gitea as real
from tests.rough.freeze.using import first_admin, new_repo, post
from tests.server import eventually, serving
from tests.support import ARCHIVIST, RULES

WEBHOOK = "http://127.0.0.1:9/hooks/made-up"


def use(scratch):
    os.environ["ARCHIVIST_HOME"] = str(scratch / "home")
    checkout = new_repo(scratch / "checkout", {"AGENTS.md": RULES})
    (scratch / "gitea").mkdir()
    with real.running(scratch / "gitea") as gitea, serving("--auth", program=ARCHIVIST) as server:
        repo, admin = gitea.add_repo(checkout), first_admin(server)
        url, (name, token) = f"{gitea.url}/{repo}.git", gitea.add_person(repo)
        post(admin, "/remotes", url=url, mode="review", username=name, password=token)

        def publish(rule, number):
            body = {"repo": url, "proposals": f"[ADD] Tooling → {rule}"}
            (item,) = admin.post("/api/v1/batches", json=body).json()["items"]
            server.decide({"id": item["id"], "action": "accept"}).raise_for_status()
            eventually(lambda: f"pull request #{number}" in admin.get("/history").text)
            return item["id"].partition("-")[0]

        key = publish("Format with black", 1)
        gitea.merge(repo, 1, "squash")
        post(admin, f"/repos/{key}/remote/retry")
        eventually(lambda: 'data-publishing="landed"' in admin.get("/history").text)
        publish("Test with pytest", 2)
        post(admin, "/team/digest", address=WEBHOOK, repo=key, weekday=4, hour=16, with_notes=False)
        return {"key": key}
