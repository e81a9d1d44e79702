"""Reserve stock through the guard, then undo the reservation."""

import json
import os
import sys
import urllib.error
import urllib.request
import uuid


def post(path: str, key: str, body: dict) -> dict:
    request = urllib.request.Request(
        os.environ["GUARD_URL"] + path,
        data=json.dumps(body).encode(),
        headers={
            "Authorization": "Bearer " + os.environ["GUARD_TOKEN"],
            "Content-Type": "application/json",
            "Idempotency-Key": key,
        },
    )
    try:
        with urllib.request.urlopen(request, timeout=30) as response:
            return json.load(response)
    except urllib.error.HTTPError as refusal:
        sys.exit(f"refused: {refusal.read().decode()}")


task = f"T-{uuid.uuid4()}"

# The key comes from the work, not from the attempt, so a repeat of this request is the same write.
action = post(
    "/v1/actions",
    f"reserve-{task}",
    {"task": task, "step": "reserve", "type": "inventory.reserve", "input": {"qty": 2}},
)
if action["state"] != "succeeded":
    sys.exit(f"{action['state']}: {action['next']}")
print("reserved", action["evidence"]["object"])

undone = post(f"/v1/tasks/{task}/compensation", f"undo-{task}", {"reason": "The delivery could not be booked."})
print(f"{undone['state']}: {undone['next']}")
