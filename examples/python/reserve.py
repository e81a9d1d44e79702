"""Reserve stock and email the customer, in a task of the guard. FAIL=early or FAIL=late makes the run fail."""

import os

from guard_task import Task


def fail_if(moment: str) -> None:
    if os.environ.get("FAIL") == moment:
        raise RuntimeError("The run broke down.")


with Task() as task:
    fail_if("early")
    reserved = task.act("reserve", "inventory.reserve", {"qty": 2})
    if reserved["state"] == "held":
        print("The reservation waits for approval.")
    else:
        record = reserved["evidence"]
        task.act("email", "inventory.email", {"message": f"{record['written']['qty']} units are reserved as {record['object']}."})
        print(f"I reserved {record['object']} and wrote to the customer.")
    fail_if("late")

print(f"{task.id} is {task.state}.")
