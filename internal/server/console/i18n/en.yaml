# Around every page
nav.skip: Skip to the content
nav.main: Main
nav.queue: Queue
nav.tasks: Tasks
nav.overview: Overview
nav.sign_out: Sign out
nav.language: Language
nav.theme: Appearance
nav.back_to_queue: Back to the queue
theme.auto: Auto
theme.light: Light
theme.dark: Dark
live.offline: The guard cannot be reached, so this page may be out of date. It keeps trying.
quote.original: Original message (English)
paging.first: Back to the start
paging.next: Next page
list.more: and {n} more
filter.apply: Filter
filter.clear: Clear the filters
value.empty: empty
label.task: Task
label.team: Team
label.kind: Kind
label.system: System
label.state: State
label.opened: Opened
label.overdue: Overdue

# Time. day_layout is a Go time layout.
time.day_layout: Jan 2
time.ago.moment: just now
time.ago.minutes: "{n} min ago"
time.ago.hours: "{n} hours ago"
time.ago.hours.one: an hour ago
time.ago.days: "{n} days ago"
time.ago.days.one: a day ago
time.in.moment: in a moment
time.in.minutes: in {n} min
time.in.hours: in {n} hours
time.in.hours.one: in an hour
time.in.days: in {n} days
time.in.days.one: in a day

# Signing in
login.title: Sign in to Guard
login.lead: Decide what happens when an AI agent’s change cannot be undone automatically.
login.sso: Sign in with your organization
login.continue: Continue as {name}
login.link_hint: This link is for {tenant}, and works once.
login.ask: "You need a one-time link. Whoever runs the guard can make one:"

# What the last request did
done.signed_out: You are signed out.
done.expired: Your session had ended, so nothing was saved. Sign in again.
done.group_overage: You are signed in without your groups, so some work may be missing. You are in more groups than the sign-in service sends (group overage). Tell an administrator.
done.decide: Your decision is recorded.
done.claim: It is yours now.
done.release: It is back with the team.
done.assign: Saved.
done.note: Your note is added.
done.refresh: The guard checked again.
done.undo: The undo was requested. This page shows how each step went.
done.kept: "{n} handoffs are settled. Their records stay as they are."
done.kept.one: One handoff is settled. Its record stays as it is.
done.none_selected: Tick the handoffs that you want to keep first.

# States
kind.conflict: Conflict
kind.unknown: Outcome unknown
kind.denied: No permission
kind.failed: Failed
kind.manual: Needs a person
kind.incomplete: Not fully undone
kind.outage: System down
kind.unreadable: Task unreadable
kind.partial: Partly done
kind.approval: Approval
task_state.open: In progress
task_state.completed: Completed
task_state.compensating: Being undone
task_state.partial: Needs attention
task_state.compensated: Fully undone
task_state.resolved: Settled by a person
result.standing: In effect
result.in_progress: In progress
result.undoing: Being undone
result.undone: Undone
result.adjusted: Adjusted
result.kept: Kept
result.handled_outside: Handled by hand
result.not_written: Never happened
result.paused: Paused
result.unknown: Outcome unknown
result.attention: Needs a decision
result.held: Held, not sent
undo_state.succeeded: Undone or adjusted
undo_state.conflict: Conflict
undo_state.unknown: Outcome unknown
undo_state.denied: No permission
undo_state.failed: Failed
undo_state.manual: Left to a person
undo_state.incomplete: Not fully undone
undo_state.pending: Waiting
undo_state.skipped: Not needed
outcome.sent: Sent
outcome.applied: Succeeded
outcome.accepted: Accepted, not yet done
outcome.conflict: Refused as a conflict
outcome.rejected: Refused
outcome.denied: No permission
outcome.retry: Not delivered
outcome.absent: Not found
outcome.unknown: No clear answer
check.passed: Nothing found wrong
check.failed: Not as promised
check.inconclusive: Not clear yet
source.observed: The guard made the change and saw the answer.
source.read_back: The guard made the change, and read the record straight afterwards.
source.verified: The agent reported it, and the system confirmed it.
source.reported: The agent reported it. Nothing has confirmed it.
source.owner: A person confirmed it.
decided.keep: Kept as it is
decided.handled_outside: Handled by hand
decided.new_intent: Undo or change requested
decided.confirm_applied: Confirmed as done
decided.confirm_not_applied: Confirmed as not done
decided.redrive: Tried again
decided.approve: Approved
decided.reject: Rejected

# The queue
queue.title: Handoffs
queue.lead: What the guard would not do on its own. New ones appear here by themselves.
queue.views: Views
queue.search: Search by task or record ID
queue.any_kind: Any kind
queue.any_system: Any system
queue.any_team: Any team
queue.select: Select all
queue.selected: "{n} selected"
queue.pick: "Select: {what}"
queue.keep: Keep as they are…
queue.unclaimed: Unclaimed
queue.due: due {distance}
queue.by_itself: Closed by itself
view.open: All open
view.mine: Mine
view.teams: My teams
view.overdue: Overdue
view.settled: Settled
empty.open: Nothing is waiting
empty.open.help: When the guard cannot safely undo something, it appears here.
empty.mine: Nothing is assigned to you
empty.mine.help: Open a handoff and choose “Take it” to make it yours.
empty.teams: Nothing is waiting for your teams
empty.teams.help: This shows handoffs that belong to a group you are in, or were escalated to one. “All open” has the rest.
empty.overdue: Nothing is overdue
empty.overdue.help: A handoff appears here once its due time has passed.
empty.settled: Nothing has been settled yet
empty.settled.help: Settled handoffs stay here, with who decided and why.
empty.filtered: Nothing matches
empty.filtered.help: A search needs the whole ID, in the same upper and lower case.
empty.no_grant: You do not have access yet
empty.no_grant.help: Ask an administrator to give {name} permission to read and resolve handoffs.
empty.tasks: No tasks to show
empty.tasks.help: A task appears here when an agent makes its first change in a system that you may read.

# A handoff's headline and explanation, by cause
headline.edited: "{object} was changed after the agent wrote it"
headline.incomplete: "{object} was not fully undone"
headline.later_write: Another task changed {object} afterwards
headline.refused: "{object} cannot be undone in its current state"
headline.undo_unknown: Was the change to {object} undone?
headline.write_unknown: Did “{step}” go through in {system}?
headline.no_grant: "{requester} may not undo {object}"
headline.system_denied: The guard was not allowed to undo {object}
headline.rejected: The undo of {object} was refused
headline.undelivered: The undo of {object} did not get through
headline.not_confirmed: The undo of {object} did not take effect
headline.step_stopped: Task {task} stopped at “{step}”
headline.irreversible: “{step}” cannot be taken back automatically
headline.unproven: The agent’s change to {object} could not be verified
headline.needs_owner: Undoing {object} takes a person’s review
headline.contradiction: New facts about {object} need another look
headline.idle: Task {task} was left unfinished
headline.dead_letter: A message from {system} could not be used
headline.unauthorized: Somebody without permission asked to undo work in task {task}
headline.outage: "{system} has been down for a long time"
headline.unreadable: The records of task {object} cannot be read
headline.partial: Parts of task {task} need a decision
headline.approval: "{agent} asks for approval of {operation}" # not the step, which the agent names
headline.held_failed: “{step}” did not go through when task {task} completed
headline.uncontrolled: "{agent} carried out “{step}” itself, without waiting"
why.edited: Undoing it could have wiped out the later change. The guard left the record as it is.
why.incomplete: The undo was accepted by {system}, but the result is not what it promised. The guard does not count that as undone.
why.later_write: A later task wrote to this record through the guard, and that change is still in effect. Undoing this one first could have wiped it out, so the guard left the record as it is.
why.refused: The undo is allowed only while the record in {system} meets certain conditions, and it no longer does. Nothing was changed.
why.undo_unknown: The guard sent the undo, but {system} never gave a clear answer. It may have happened or not, and the guard does not guess. Please look in the system.
why.write_unknown: There has been no clear answer from {system}. The change may have happened or not, and the guard does not guess. Please look in the system.
why.no_grant: "{requester} has no permission to undo changes in {system}, so nothing was changed."
why.system_denied: The guard’s own account was refused by {system}. Nothing was changed. An administrator may have to restore its access.
why.rejected: The undo reached {system}, which refused it. Nothing was changed.
why.undelivered: The guard could not get the undo through to {system}, and has stopped trying. Nothing was changed.
why.not_confirmed: The undo was sent to {system} and got no clear answer. It has since been found not to have taken effect.
why.step_stopped: This step did not go through in {system}, and a person is to decide what follows.
why.irreversible: Some things, such as a message that was sent, cannot be undone automatically. If it needs correcting, a person must do that.
why.unproven: The guard undoes only what it can prove the agent did, and here it has no proof. Please check the record yourself.
why.needs_owner: The guard cannot be sure that this undo is safe, so it waits for somebody to look at the record.
why.contradiction: What is now known about this change contradicts what was settled earlier. Please look at it again.
why.idle: Nobody has completed this task or asked to undo it, and its time has run out. The agent may have stopped halfway. The changes that it made are still in effect.
why.dead_letter: The guard could not make sense of a message from {system}, and set it aside. An engineer may need to see it.
why.unauthorized: The request was refused and nothing was undone. The task can go on meanwhile. Decide whether its changes should be undone.
why.outage: The guard cannot get through to {system}. Writes and undos for it are waiting. When it answers again they go on, and this closes by itself.
why.unreadable: The guard cannot read or work on what it has stored about a task. An engineer needs to see it.
why.partial: The guard did what it safely could, and the rest needs a person. This handoff closes by itself once each part is settled.
why.approval: This kind of change is sent only if somebody in the team {team} approves it.
why.held_failed: This step was held until its task completed, and could not be carried out in {system} then. The task cannot complete until that is settled.
why.uncontrolled: The guard would have held this step for an approval or until its task completed. The agent says that it made the change directly, so the guard could only record it. Decide whether it may stay.
did.wrote: "{agent} wrote {object} in {system}, in the step {step}."
did.changed: "{agent} changed {object} in {system}, in the step {step}."
did.acted: "{agent} carried out the step {step} in {system}."
did.reported: "{agent} says that it wrote {object} in {system}, in the step {step}."
did.tried: "{agent} asked {system} to carry out the step {step}."
did.nothing: "{agent} tried the step {step} in {system}. It did not take effect."
did.asks: "{agent} asks to carry out the step {step} in {system}."
did.task: "{agent} took {n} steps in task {task}."
did.task.one: "{agent} took one step in task {task}."
did.undo_asked: "Later, {requester} asked to undo that:"
did.differs: "Not stored as asked in {system}: {fields}."
since.changed: "{n} fields are no longer as the agent left them."
since.changed.one: One field is no longer as the agent left it.
since.version_only: The record was saved again, though the fields below have the same values.
since.same: The guard sees no change in the record.
since.nothing_to_compare: There are no earlier values to compare with. This is the record now.
since.unread: The guard could not read the record in {system}. It may be gone, or the system may be down.
since.unreadable: The guard has no record to look at here, so it cannot tell.
since.outdated: The latest check failed, so these values may be out of date.
since.undo_taken: The guard sent the undo, and then checked the result.
since.unrestored: "Not brought back: {fields}."
since.new_object: The record came back under a new ID, {new}.

# A handoff's page
handoff.did: What did the agent do?
handoff.since: What has changed since?
handoff.why: Why did the guard stop?
handoff.paused: What is paused?
handoff.can: What can I do?
handoff.effects: What will happen
handoff.members: What needs a decision?
handoff.all_members: See all {n} in the queue
handoff.paused.none: Nothing else is waiting on this.
handoff.paused.saga: The process “{name}” waits at this step. Any later steps have not run.
handoff.standing: Earlier steps, still in effect
handoff.paused.some: "{n} undos in this task are waiting for a decision."
handoff.paused.some.one: One undo in this task is waiting for a decision.
handoff.unknown: Not yet known
handoff.done: Already settled in this task
handoff.held: Held steps
handoff.group: All parts of this task
handoff.see_task: See the whole task
handoff.later_task: See the later task, {task}
handoff.typed: What you typed
handoff.read_only: You may read this handoff, but not decide it. That is for the team {team}.
handoff.self_asked: You asked for this undo, so somebody else in the team {team} must decide. You can leave them a note.
handoff.unknown_first: One part’s outcome is still unknown. Settle that one first; then the rest can be decided together.
handoff.one_by_one: You may not decide all of these parts. Open each one to see what you can do.
approval.asked: What does the agent ask for?
approval.change: What would it change?
approval.compared: This is {object} in {system}, beside the values that would be sent.
approval.removes: This would delete {object} from {system}.
approval.unread: The guard could not read {object} in {system}, so there is nothing to compare the change with. It can be rejected, but not approved until the record has been read.
approval.expires: "Approved or not, nothing is sent once the request expires {distance}:"
approval.self_asked: You asked for this change, so somebody else in the team {team} must decide.
approval.not_yours: You may read this request, but not decide it. That takes a member of the team {team} with permission to resolve handoffs.
origin.title: For whom, and why?
origin.help: This is what the agent says. The guard has not checked it.
origin.on_behalf_of: On behalf of
diff.field: Field
diff.before: Before
diff.written: Agent wrote
diff.now: Now
diff.then: When settled
diff.changed: changed
diff.unrestored: not restored
diff.part: part
diff.became: became
diff.would_become: would become
diff.proposed: Asked for
proposal.changed: changes
proposal.removed: deleted
diff.others: "{n} more fields, all unchanged"
diff.others.one: One more field, unchanged
diff.read: Checked
diff.refresh: Check again
diff.open: Open in {system}
proof.title: Receipts and attempts
proof.action: The agent’s change
proof.intent: The undo
proof.handoff: This handoff
proof.id: ID
proof.type: Operation
proof.input: Asked for
proof.source: Evidence
proof.version: Version after the change
proof.no_version: Not known
proof.expected: Version expected
proof.current: Version now
proof.risk: Accepted risk
proof.remarks: Remarks
proof.attempts: Attempts
proof.no_attempts: The guard sent nothing.
proof.receipt: Receipt
proof.truncated: The answer was longer, and only its start was stored.
proof.reason: The guard’s log
own.title: Who has it
own.assignee: Person
own.you: You
own.nobody: Nobody yet
own.claim: Take it
own.release: Give it back
own.escalated: Escalated to
own.due: Due
own.due.same: Leave as it is
own.change: Hand over or postpone
own.save: Save
notes.title: Notes
notes.label: A note for your colleagues
notes.add: Add note
outcome.title: Settled
outcome.by_itself: It closed by itself, because nothing was left to decide.
outcome.unapproved: Nobody decided before the request expired or was withdrawn.
outcome.remaining: Paused undos
outcome.step: This step now
outcome.task: The task now
outcome.again: The guard had to stop again, and opened a new handoff.
outcome.see_new: See the new handoff
outcome.next: Next handoff

# Decisions
option.keep.title: Keep it as it is
option.keep.summary: Leave things alone, and do not undo.
option.keep.effect: Nothing is sent to {system}. {object} stays as it is, and this handoff closes.
option.keep.confirm: Keep it
option.approve.title: Approve
option.approve.summary: Let this change go ahead.
option.approve.effect: The guard sends exactly this request to {system}, once. If the step also waits for its task or for another step, it is sent after those.
option.approve.confirm: Approve it
option.reject.title: Reject
option.reject.summary: Do not allow this change.
option.reject.effect: Nothing is sent to {system}, and held steps that depend on this one are dropped. The agent can read your reason.
option.reject.confirm: Reject it
option.leave_unsent.title: Go on without it
option.leave_unsent.summary: The task can do without this step.
option.leave_unsent.effect: The step {step} is not tried again. The task’s earlier changes stay in effect.
option.leave_unsent.confirm: Go on without it
option.keep_task.title: Keep what is left
option.keep_task.summary: Leave the records as they are now.
option.keep_task.effect: The records that are waiting for this decision in task {task} stay as they are. What was already undone stays undone.
option.keep_task.confirm: Keep them
option.dismiss.title: Close this notice
option.dismiss.summary: You have seen it.
option.dismiss.effect: This handoff closes, and nothing else changes. Work that is waiting goes on waiting.
option.dismiss.confirm: Close it
option.drop_message.title: Drop the message
option.drop_message.summary: It is not needed.
option.drop_message.effect: The message is never processed, and this handoff closes.
option.drop_message.confirm: Drop it
option.handled_outside.title: I have dealt with it by hand
option.handled_outside.summary: Record what was done outside the guard.
option.handled_outside.effect: The guard sends nothing for this. It records your reference, and this handoff closes.
option.handled_outside.confirm: Mark as handled
option.undo.title: Undo it now ({name})
option.undo.summary: Take the agent’s change back.
option.undo.effect: The guard runs {name} on {object} in {system}, with your permissions.
option.undo.confirm: Undo it
option.adjust.title: Change it instead ({name})
option.adjust.summary: Set the record to what you choose.
option.adjust.effect: The guard runs {name} on {object} in {system}, with your permissions.
option.adjust.confirm: Change it
option.undo_task.title: Undo the whole task
option.undo_task.summary: Take back everything that it did.
option.undo_task.effect: The guard undoes each change of task {task}, last first. Whatever it cannot undo safely comes back as a new handoff.
option.undo_task.confirm: Undo the task
option.confirm_applied.title: It did go through
option.confirm_applied.summary: You found the change in the system.
option.confirm_applied.effect: The step {step} counts as done because you confirm it, and the task carries on. If its undo was asked for, that comes next.
option.confirm_applied.confirm: Confirm that it did
option.confirm_not_applied.title: It did not go through
option.confirm_not_applied.summary: You looked, and the change is not there.
option.confirm_not_applied.effect: The step {step} counts as never made, and is not sent again. Should {system} later say otherwise, the task reopens.
option.confirm_not_applied.confirm: Confirm that it did not
option.undo_applied.title: It was undone
option.undo_applied.summary: You found the undo in the system.
option.undo_applied.effect: "{object} counts as undone because you confirm it, and undos that were waiting for it go ahead."
option.undo_applied.confirm: Confirm that it was
option.undo_not_applied.title: It was not undone
option.undo_not_applied.summary: The agent’s change is still there.
option.undo_not_applied.effect: The undo counts as failed. A new handoff then lets you try again or keep {object}.
option.undo_not_applied.confirm: Confirm that it was not
option.redrive.title: Try again
option.redrive.summary: Whatever stopped it has been fixed.
option.redrive.effect: The guard sends the same request to {system} again, under the same conditions and the same permission. If it fails again, a new handoff opens.
option.redrive.confirm: Try again
option.ask_again.title: Ask the system again
option.ask_again.summary: It may be able to answer now.
option.ask_again.effect: The guard asks {system} what became of the request, and resends it only where it cannot take effect twice. With still no answer, a new handoff opens.
option.ask_again.confirm: Ask again
option.reread_message.title: Process it again
option.reread_message.summary: The cause has been fixed.
option.reread_message.effect: The guard reads the message once more. If it is still of no use, this handoff stays open.
option.reread_message.confirm: Process it
effect.saga.keep: The process ends here. Its earlier steps stay in effect, and its later steps never run.
effect.saga.handled_outside: The step {step} counts as done, and the process goes on with its later steps.
effect.saga.confirm_not_applied: The process takes that as a refusal. Depending on how it is set up, it tries another way, undoes its earlier steps, or asks a person again.
effect.saga.redrive: If the step goes through, the process goes on with its later steps.
effect.overrides: This can override the later change that is marked in the table.
effect.pinned: It applies only to the record as you see it now. If that changes again first, nothing is written.
effect.unchecked: "{system} itself checks nothing. The guard reads the record again just before it sends, and stops if it has changed. An edit made between that read and the write would be overwritten."
effect.releases: Once it succeeds, the undos that are paused behind it go ahead.
effect.held_follow: Once it succeeds, the held steps behind it are sent.
effect.drops_held: The task’s held steps are dropped, and never sent. Only completing the task would send them.
effect.approve_again: The team {team} must first approve it again.

# Forms
field.reason: Why?
field.reason.hint: A sentence for the record
field.reference: Reference
field.reference.hint: A ticket, order or document number
field.remaining: And the undos that are paused?
field.object: The record’s ID
field.object.hint: Lets it be undone later
field.version: Its version after this change
field.version.hint: Only if the system shows it exactly
field.input: Details
field.optional: optional
field.choose: Choose…
field.yes: "Yes"
field.no: "No"
field.lines: One on each line
field.json: As JSON
field.between: From {min} to {max}
field.at_least: At least {min}
field.at_most: At most {max}
remaining.continue: Let them go ahead
remaining.continue.hint: The guard undoes those other steps now.
remaining.keep: Keep those too
remaining.keep.hint: Their records stay as they are.
field.remaining_held: And the held steps behind it?
remaining_held.continue: Send them
remaining_held.continue.hint: The guard sends them now, in order.
remaining_held.keep: Drop them
remaining_held.keep.hint: They are never sent.
field_error.missing: This is needed.
field_error.integer: Enter a whole number, such as 3.
field_error.number: Enter a number, such as 12.50.
field_error.json: This is not valid JSON.
field_error.refused: This value is not accepted.

# Keeping a selection
keep.title: Keep these as they are
keep.lead: Check the list, then give one reason for all of them.
keep.effect: "{n} handoffs close, and their records stay as they are."
keep.effect.one: The handoff closes, and its record stays as it is.
keep.effect.partial: A “Partly done” handoff keeps every open part of its task.
keep.effect.step_stopped: A process that stopped at a step ends there, and its later steps never run.
keep.effect.dead_letter: A message that could not be used is dropped.
keep.confirm: Keep these {n}
keep.confirm.one: Keep it
keep.some: "{n} were kept, but not those below"
keep.some.one: One was kept, but not those below
keep.some.help: They are shown as they are now. Look at them before you confirm again.
keep.others: Left out
keep.others.help: These are already settled, have an unknown outcome, or are not yours to decide. An approval, or anything that would send or drop held steps, is decided on its own page.

# Tasks
tasks.lead: Each piece of work that an agent has done, newest first.
tasks.search: Search by task ID
tasks.object: Record ID
tasks.any_state: Any state
task.title: Task {task}
task.by: Started by
task.saga: Process
task.completing: Completion asked for; held steps remain
task.preview: Preview undo
task.decide: Decide
task.undo_step: Undo…
remark.tolerated: "Later changes to {fields} do not stop this undo: {why}"
remark.unverified: "{system} accepted the undo, but the guard could not confirm the result."
remark.unchecked: "{system} itself checked nothing when it took this undo."
remark.held.completion: It is sent when the task completes.
remark.held.approval: It waits for an approval.
remark.held.dependency: It waits for a step that it depends on.
remark.dropped: It was held, and then dropped unsent.
task.graph: How the steps build on each other
task.graph.help: An undo runs against the arrows, from the last step back to the first.
task.graph.alt: A diagram of the steps. The list below has the same steps and states.
task.graph.too_big: This task has too many steps to draw. The list below can be narrowed by state.
task.no_steps: This task has no steps that you may read.
task.steps: Steps
task.all: All
task.timeline: Timeline
task.timeline.more: Show every detail
task.timeline.less: Show less
undo.title: Undo task {task}
undo.lead: This is a preview. Nothing changes until you confirm.
undo.order: In the order of undoing
undo.tolerates: Not every later change stops this undo.
undo.automatic: "{n} steps are undone, unless their records change first."
undo.automatic.one: One step is undone, unless its record changes first.
undo.open: For {n} steps the outcome is not known yet. They are undone only if that is safe.
undo.open.one: For one step the outcome is not known yet. It is undone only if that is safe.
undo.for_people: "{n} steps stay as they are until a person decides."
undo.for_people.one: One step stays as it is until a person decides.
undo.four_eyes: Since you are asking for the undo, a colleague must make that decision.
undo.dropped: "{n} held steps are dropped, and never sent."
undo.dropped.one: One held step is dropped, and never sent.
undo.confirm: Undo
undo.nothing: There is nothing left to undo here.
undo.forbidden: You may not undo this task. An administrator can give you permission.
outlook.undo: Will be undone
outlook.undo.help: Nothing stands in the way.
outlook.conflict: Conflict
outlook.conflict.help: The record has changed, so a person decides.
outlook.irreversible: Cannot be undone
outlook.irreversible.help: No undo exists for it, so a person decides.
outlook.manual: Needs a person
outlook.manual.help: It is not safe to undo without a review.
outlook.denied: No permission
outlook.denied.help: You may not undo changes in this system.
outlook.paused: Will wait
outlook.paused.help: Another step must be settled first.
outlook.unsettled: Not finished
outlook.unsettled.help: The guard waits to learn how it ended.
outlook.unchecked: Not checked
outlook.unchecked.help: The record could not be read just now.
outlook.not_written: Never happened
outlook.not_written.help: There is nothing to undo.
outlook.dropped: Will be dropped
outlook.dropped.help: It is held, so it is never sent.
outlook.done: Already settled
outlook.done.help: It was undone or decided earlier.
outlook.handed_off: With a person
outlook.handed_off.help: Its handoff decides what happens.

# The timeline
event.action.recorded: Step recorded
event.action.pending: Step waiting
event.action.succeeded: Step done
event.action.unknown: Step’s outcome unknown
event.action.conflict: Step met a conflict
event.action.denied: Step not permitted
event.action.failed: Step failed
event.action.manual: Step needs a person
event.action.held: Step held
event.action.skipped: Held step dropped
event.intent.recorded: Undo requested
event.intent.pending: Undo waiting
event.intent.released: Undo started
event.intent.succeeded: Undo or adjustment done
event.intent.unknown: Undo’s outcome unknown
event.intent.conflict: Undo met a conflict
event.intent.denied: Undo not permitted
event.intent.failed: Undo failed
event.intent.manual: Undo left to a person
event.intent.incomplete: Undo did not do all it should
event.intent.skipped: Undo not needed
event.evidence.checked: Evidence checked
event.read.finished: Record read
event.attempt.started: Request sent
event.attempt.finished: Request ended
event.lookup.finished: System asked for the outcome
event.check.finished: Result of the undo checked
event.task.open: Task in progress
event.task.completed: Task completed
event.task.compensating: Task being undone
event.task.partial: Task needs attention
event.task.compensated: Task fully undone
event.task.resolved: Task settled by a person
event.task.compensation_requested: Undo of the task requested
event.task.completion_requested: Completion of the task requested
event.task.reopened: Task reopened
event.task.concluded: Task concluded
event.handoff.opened: Handed to a person
event.handoff.updated: Handoff updated
event.handoff.overdue: Reminder sent
event.handoff.closed: Handoff settled
event.access.denied: A request was not permitted

# The overview
overview.lead: How undos have gone in the systems that you may read.
overview.period: Period
overview.days: "{n} days"
overview.open: Open handoffs
overview.undone: Undone or adjusted, {n} days
overview.stopped: Handed to a person, {n} days
overview.outcomes: Outcomes over time
overview.outcomes.help: Undos by the day they were requested, and where they stand now.
overview.outcomes.none: Nobody asked for an undo in this period.
overview.waiting: Open handoffs by team and age
overview.waiting.help: How long each team’s work has been waiting.
overview.by_system: Handoffs by system
overview.by_system.help: Handoffs opened in the last {n} days.
overview.by_system.none: No system needed a person in this period.
overview.capped: There is more than the console counts, so read these figures as “at least”.
overview.table: Show as a table
age.hours: Under 4 hours
age.day: 4 to 24 hours
age.week: 1 to 7 days
age.older: Over a week

# Errors: by a refusal's code, else by its status
error.handoff_changed: This changed while you were looking
error.handoff_changed.help: Nothing was done. The page now shows the latest, and what you typed is still here. Look again, then confirm.
error.handoff_closed: This handoff was settled meanwhile
error.handoff_closed.help: What you sent was not used. The page shows how it ended.
error.stale_preview: Something changed since the preview
error.stale_preview.help: Nothing was undone. Here is a new preview, and what you typed is still here.
error.claimed: A colleague has just taken this
error.claimed.help: Talk to them, or hand it over to yourself.
error.incomplete: Something is missing or mistyped
error.incomplete.help: Nothing was done. Correct the marked fields and confirm again.
error.not_offered: That decision is not open to you
error.not_offered.help: Nothing was done. The page shows what you can do now.
error.unreviewed: The record must be read first
error.unreviewed.help: The guard changes only a record that you have seen, and it could not read this one. Try “Check again”, or deal with it by hand.
error.approval_expired: This request has expired
error.approval_expired.help: Nothing was sent. The agent must ask again.
error.forged_form: This form is no longer valid
error.forged_form.help: Nothing was done. Go back, reload the page and try again.
error.suspended: Your access is suspended
error.suspended.help: An administrator can lift the suspension.
error.not_found: There is nothing here
error.not_found.help: The link may be wrong, or you may not have permission to see it.
error.pass_invalid: This link is used up or has expired
error.pass_invalid.help: A link works once, for half an hour. Ask for a new one.
error.sso_unavailable: The sign-in service cannot be reached
error.sso_unavailable.help: Try again in a moment. If it goes on, tell an administrator.
error.sso_expired: That sign-in took too long, or began elsewhere
error.sso_expired.help: Please start again.
error.sso_refused: The sign-in did not go through
error.sso_refused.help: Try again. If it goes on, an administrator can find the cause in the guard’s log.
error.sso_claims: Your account is not set up for the guard
error.sso_claims.help: The sign-in service did not say who you are, or where you belong, in the way that the guard expects. An administrator can find the cause in the guard’s log.
error.group_overage: The sign-in service left out your groups
error.group_overage.help: You are in more groups than it sends (group overage). Ask an administrator to have it send only the groups that are assigned to the application.
error.400: That request could not be used
error.400.help: Nothing was done. Go back and try again.
error.403: You do not have permission for this
error.403.help: An administrator can give it to you.
error.409: That is not possible right now
error.409.help: Nothing was done.
error.410: These records are no longer stored
error.410.help: The task is older than the time for which the guard stores its history.
error.422: Something that you entered is not accepted
error.422.help: Nothing was done. Correct it and confirm again.
error.500: Something went wrong in the guard
error.500.help: Reload the page to see where things stand. If it goes on, tell an administrator.
error.503: The guard is not available just now
error.503.help: Wait a moment, then reload the page to see where things stand.
