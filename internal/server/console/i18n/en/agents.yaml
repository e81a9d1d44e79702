# Agents
agents.lead: See what an agent has been doing, stop it, and undo its writes.
agents.search: An agent’s whole ID
agents.open: Open
agents.unknown: No agent that you may see has this ID. Enter the whole ID, with its capitals.
agents.writes: "{n} recent writes"
agents.writes.one: One recent write
agents.none: No agents to show
agents.none.help: An agent appears here when it writes to a system that you may read.
agents.recent: Recent means among the guard’s latest {count} writes. Open any other agent by its ID.
agent.title: Agent {agent}
agent.suspended: Suspended
agent.last_write: Latest write
agent.activity: Its writes, newest first
agent.no_writes: There are none that you may read.
agent.unreadable: The guard cannot read {n} tasks, so their writes are missing here.
agent.unreadable.one: The guard cannot read one task, so its writes are missing here.
agent.stop: Stop it
agent.stop.help: It is not suspended. Suspending takes every permission from it at once. What it has written stays.
agent.is_suspended: It is suspended
agent.is_suspended.help: The guard refuses its requests until the suspension is lifted.
agent.by_limit: It went over a limit
agent.admins_only: Only an administrator may suspend an agent or lift a suspension. Ask somebody in the group “{group}”.
agent.no_admins: Only an administrator may suspend an agent or lift a suspension, and this guard has no group of administrators. Ask whoever runs it.
agent.not_yourself: This is you. Only another administrator can suspend you.
agent.reads_reason: Administrators and the agent itself can read the reason.
agent.suspend: Suspend
agent.lift: Lift the suspension
done.suspend: The agent is suspended.
done.lift: The suspension is lifted.
agent.undo: Undo its writes
agent.undo.help: Choose when it made them. You see a preview first.
agent.undo.forbidden: This takes the permissions to decide handoffs and to undo. An administrator can give them to you.
agent.batches: Undos so far
agent.limits: Limits
agent.no_limits: There are none to show.
agent.limits.groups: A group’s limits are shown if the agent was in that group at its latest write.
agent.limits.unseen: Limits that count writes which you may not read are left out.
limit.writes: "{used} of {max} writes"
limit.sum: "{used} of {max} in total {sum}"
limit.per: in the last {period}
limit.per.m: in the last {n} min
limit.per.h: in the last {n} hours
limit.per.h.one: in the last hour
limit.per.d: in the last {n} days
limit.per.d.one: in the last 24 hours
limit.grant: Grant
limit.refuse: A write over the limit is refused.
limit.suspend: A write over the limit is refused, and suspends the agent.

# The window
window.15m: Last 15 min
window.1h: Last hour
window.24h: Last 24 hours
window.7d: Last 7 days
window.start: From
window.end: To
window.end.hint: empty means now
window.zone: These times are in the zone {zone}.
window.preview: Preview
window.span: Writes made
field_error.time: Enter a date and a time that exist in this zone.
field_error.starts_late: The start must be in the past, and before the end.

# The preview of an incident's undo
incident.title: Undo the writes of {agent}
incident.lead: This is a preview. Nothing changes until you confirm.
incident.suspended: The agent is suspended, so the guard takes no new write from it.
incident.not_suspended: The agent is not suspended, so it may write again, also while you undo.
incident.suspend_first: Suspend it first
incident.wrote_since: It has also written after the end of this window.
incident.again: Preview again
incident.running: The guard is reading the records
incident.progress: It has previewed {done} of {total} tasks. It carries on if you leave this page.
incident.stale: Nothing was undone. Check the new preview when it is ready, and confirm again.
incident.failed: The preview has failed
incident.by_record: Writes by record
incident.no_writes: In this window it made no write that you may read.
incident.only_readable: Only writes that you may read are listed and counted.
incident.no_record: No known record
incident.elsewhere: "{n} more writes to this record are on other pages."
incident.elsewhere.one: One more write to this record is on another page.
incident.later_steps: Its task has later steps that this undo leaves out.
incident.asked_by: "{person} asked for this undo earlier, and it has waited since."
incident.effects: If you confirm
incident.nothing: There is nothing here for you to undo
incident.four_eyes: That must be a colleague, since you are asking for the undo.
incident.unfinished: "{n} tasks have later steps that this undo leaves out. Nobody is asked about those, and the earlier writes wait until somebody undoes them, blocking new writes there. Widen the window, or undo these tasks whole:"
incident.unfinished.one: "One task has later steps that this undo leaves out. Nobody is asked about those, and the earlier writes wait until somebody undoes them, blocking new writes there. Widen the window, or undo this task whole:"
incident.released: "Undos that wait for these writes go on too, in:"
incident.releases_unseen: It also sets off waiting undos, or drops held writes, that are not shown here.
incident.unreadable: "The guard cannot read {n} tasks. Their writes are not counted, and not undone:"
incident.unreadable.one: "The guard cannot read one task. Its writes are not counted, and not undone:"
incident.confirm: Undo
incident.other_window: Choose another window
prospect.undone: "{n} writes are undone, unless their records change first."
prospect.undone.one: One write is undone, unless its record changes first.
prospect.dropped: "{n} held writes are dropped, and never sent."
prospect.dropped.one: One held write is dropped, and never sent.
prospect.uncertain: For {n} writes the outcome is not known yet. They are undone only if that is safe.
prospect.uncertain.one: For one write the outcome is not known yet. It is undone only if that is safe.
prospect.for_person: "{n} writes stay in effect until a person decides."
prospect.for_person.one: One write stays in effect until a person decides.
prospect.waits: "{n} writes are not undone yet: each waits for another write to be settled."
prospect.waits.one: "One write is not undone yet: it waits for another write to be settled."
prospect.denied: You may not undo {n} writes. They stay as they are.
prospect.denied.one: You may not undo one write. It stays as it is.
prospect.with_person: "{n} writes already wait for a person’s decision."
prospect.with_person.one: One write already waits for a person’s decision.
prospect.nothing: "{n} writes need nothing: they are settled, or never happened."
prospect.nothing.one: "One write needs nothing: it is settled, or never happened."

# The account
account.title: Undo of the writes of {agent}
account.by: Asked for by
account.export: Download as CSV
account.running: The guard is still at work
account.progress: It has got through {handled} of {total} writes. It carries on if you leave this page.
account.left: The guard has done what it can. The rest needs people.
account.undone: Every write is undone
account.settled: Nothing is left to do
account.abridged: Nothing is left to do in what you can see
account.abridged.help: Some writes are neither shown nor counted, because you may not read them or they are no longer stored.
account.unconfirmed: For {n} of the undone writes, the system accepted the undo but the guard could not confirm the result.
account.unconfirmed.one: For one of the undone writes, the system accepted the undo but the guard could not confirm the result.
account.count.undone: Undone
account.count.left: Left for people
account.count.working: Under way
account.count.otherwise: Settled another way, or never made
account.for_people: What is left for people
account.together: Decide {n} handoffs together
account.together.one: Decide this handoff
account.together.first: Decide the first {count} of {total} together
account.barred: You may not decide {n} of the handoffs yourself.
account.barred.one: There is one handoff that you may not decide yourself.
account.own_request: Whoever asks for an undo leaves its decisions to a colleague, who finds this page under the agent.
account.open: Open the handoff
account.open_task: Open the task
account.skipped: The guard could not read this task, so its writes may still be in effect. They are not counted.
account.more_left: and {n} more, whose records come first in the list below
account.why.later_steps: Not undone. It waits for a later step of its task, which nobody has asked to undo. Undo that step, or withdraw this undo, on the task’s page.
account.why.paused: Not undone yet. It waits until another write is settled.
account.why.no_undo: Not undone, and no undo of it is under way.
account.paused: The undo is paused
account.progress.paused: It has got through {handled} of {total} writes.
account.stopped: The undo was stopped. The rest needs people.
account.stopped.help: To undo the rest, preview the window again on the agent’s page.
account.stopping: It has been stopped, and only finishes the undos that have begun.
account.control.help: Pausing or stopping begins no further undo. Those that have begun go on, and nothing is put back.
account.pause: Pause
account.resume: Resume
account.stop: Stop for good
account.count.paused: Still to do
account.why.stopped: Not undone. The undo was stopped before it got here.
prospect.refused: "{n} writes stay as they are, because the window covers only part of a process that has not ended."
prospect.refused.one: One write stays as it is, because the window covers only part of a process that has not ended.
