import os
import subprocess


def is_running(process_id):
    """An orphan that nobody has reaped does not count."""
    asked = subprocess.run(["ps", "-o", "stat=", "-p", process_id], capture_output=True, env={"PATH": os.defpath})
    return asked.stdout.strip()[:1] not in (b"", b"Z")
