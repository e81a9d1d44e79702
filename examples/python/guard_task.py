"""A task of the guard as a context manager, over the HTTP API. It needs Python 3.9 and nothing else."""

from __future__ import annotations

import json
import os
import urllib.error
import urllib.parse
import urllib.request
import uuid
from types import TracebackType
from typing import Any, Literal

Json = dict[str, Any]


class GuardError(Exception):
    """The guard refused a request, or its result is not one to build on."""

    def __init__(self, answer: Json) -> None:
        self.answer = answer
        # A refusal's `code`, or else the state of the action or task.
        self.code: str = answer.get("code") or ("undone" if answer.get("undone") else answer["state"])
        # Set if nothing was ever recorded in the task. A plain `not_found` may be a task that your grants no longer cover.
        self.empty: bool = answer.get("empty", False)
        super().__init__(f"{self.code}. {answer.get('detail') or answer['next']}")


class NotUndoneError(Exception):
    """The task's writes may still stand. `__cause__` is the exception for which they were to be undone."""


class Task:
    """Names a new task, undoes it on an exception and completes it on success. `state` is then one of these.

    completed: the writes stand, and the held ones were sent.
    completing: the guard is still sending the held writes, or one failed and a person has it.
    waiting: an approval is open or a write is unsettled. Nothing held was sent: call `Task(id).complete()` later.
    compensated: every write had been undone, by the agent or a person, so none stands.
    """

    def __init__(self, task_id: str | None = None) -> None:
        self.id = task_id or f"T-{uuid.uuid4()}"
        self.state: Literal["open", "completed", "completing", "waiting", "compensated"] = "open"
        self._url = os.environ["GUARD_URL"]
        self._token = os.environ["GUARD_TOKEN"]
        self._path = f"/v1/tasks/{urllib.parse.quote(self.id, safe='')}"

    def __enter__(self) -> Task:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error is None:
            self.complete()
            return
        try:
            self._undo()
        except Exception as failure:
            raise NotUndoneError(f"Task {self.id} is not undone: {failure}") from error

    def act(self, step: str, action_type: str, action_input: Json) -> Json:
        """Makes a write, and returns the action if it has succeeded or is held. A repeat of a step is the same write."""
        action = self._post("/v1/actions", f"{self.id}.{step}", {"task": self.id, "step": step, "type": action_type, "input": action_input})
        # A write that has since been taken back is still `succeeded`.
        if action["state"] not in ("succeeded", "held") or action.get("undone"):
            raise GuardError(action)
        return action

    def complete(self) -> None:
        """Declares that the task's work stands, which sends its held writes. A repeat sends nothing twice."""
        try:
            task = self._post(f"{self._path}/completion", f"completion-{self.id}", None)
        except GuardError as refusal:
            # The same refusal comes while an undo is under way or with a person, when writes may still stand.
            if refusal.code == "task_compensating" and self._send("GET", self._path, {}, None)["state"] == "compensated":
                self.state = "compensated"
                return
            if refusal.code != "task_unsettled" and not refusal.empty:
                raise
            self.state = "waiting" if refusal.code == "task_unsettled" else "completed"
            return
        if task["state"] != "completed" and not task.get("completing"):
            raise GuardError(task)
        self.state = "completed" if task["state"] == "completed" else "completing"

    def _undo(self) -> None:
        try:
            # The reason is stored and shown to people. An exception's text may hold a secret, so it stays out.
            task = self._post(f"{self._path}/compensation", f"compensation-{self.id}", {"reason": "The agent's run failed."})
            if task["state"] != "compensated":
                raise GuardError(task)
        except GuardError as refusal:
            if not refusal.empty:
                raise
        self.state = "compensated"

    def _post(self, path: str, key: str, body: Json | None) -> Json:
        return self._send("POST", path, {"Content-Type": "application/json", "Idempotency-Key": key}, body)

    def _send(self, method: str, path: str, headers: dict[str, str], body: Json | None) -> Json:
        request = urllib.request.Request(
            self._url + path,
            method=method,
            data=None if body is None else json.dumps(body).encode(),
            headers={"Authorization": f"Bearer {self._token}", **headers},
        )
        try:
            with urllib.request.urlopen(request, timeout=30) as response:
                answer: Json = json.load(response)
                return answer
        except urllib.error.HTTPError as error:
            if error.headers.get_content_type() != "application/problem+json":
                raise
            raise GuardError(json.load(error)) from None
