# A handoff's headline and explanation, by cause
headline.edited: "{object} was changed after the agent wrote it"
headline.incomplete: "{object} was not fully undone"
headline.later_write: Another task changed {object} afterwards
headline.refused: "{object} cannot be undone in its current state"
headline.undo_unknown: Was the change to {object} undone?
headline.write_unknown: Did “{step}” go through in {system}?
headline.no_grant: "{person} may not undo {object}"
headline.system_denied: The guard was not allowed to undo {object}
headline.rejected: The undo of {object} was refused
headline.undelivered: The undo of {object} did not get through
headline.not_confirmed: The undo of {object} is recorded as not done
headline.step_stopped: Task {task} stopped at “{step}”
headline.irreversible: “{step}” cannot be taken back automatically
headline.unproven: The agent’s change to {object} could not be verified
headline.needs_owner: Undoing {object} takes a person’s review
headline.contradiction: New facts about {object} need another look
headline.idle: Task {task} was left unfinished
headline.dead_letter: A message from {system} could not be used
headline.unauthorized: Somebody without permission asked to undo work in task {task}
headline.outage: "{system} is unavailable"
headline.unreadable: The records of task {object} cannot be read
headline.partial: Parts of task {task} need a decision
headline.approval: "{agent} asks for approval of {operation}" # not the step, which the agent names
headline.held_failed: “{step}” did not go through when task {task} completed
headline.uncontrolled: "{agent} carried out “{step}” itself, without waiting"
headline.outage.closed: "{system} was unavailable"
headline.approval.closed: "{agent} asked for approval of {operation}"
headline.partial.closed: Parts of task {task} needed a decision
headline.edited.correction: "{object} was changed again before its correction"
headline.incomplete.correction: "{object} was not fully corrected"
headline.refused.correction: "{object} could not be corrected in the state it was in"
headline.undo_unknown.correction: Did the correction of {object} go through?
headline.no_grant.correction: "{person} may no longer correct {object}"
headline.system_denied.correction: The guard was not allowed to correct {object}
headline.rejected.correction: The correction of {object} was refused
headline.undelivered.correction: The correction of {object} did not get through
headline.not_confirmed.correction: The correction of {object} is recorded as not done
headline.needs_owner.correction: Correcting {object} takes another review
why.edited: Undoing it could have wiped out the later change. The guard left the record as it is.
why.incomplete: The undo was accepted by {system}, but the record is not as it should be afterwards. The guard does not count that as undone. Some of the agent’s change may be gone, and some may remain.
why.later_write: A later task wrote to this record through the guard, and that change had not been undone when this undo was tried. Undoing this one first could have wiped it out, so the guard left the record as it was.
why.refused: The undo is allowed only while the record in {system} meets certain conditions, and it no longer does. Nothing was changed.
why.undo_unknown: The guard sent the undo, but {system} never gave a clear answer. It may have happened or not, and the guard does not guess. Please look in the system.
why.write_unknown: There has been no clear answer from {system}. The change may have happened or not, and the guard does not guess. Please look in the system.
why.no_grant: "{person} was not allowed to undo changes in {system} at the time, so nothing was changed."
why.system_denied: The guard’s own account was refused by {system}. Nothing was changed. An administrator may have to restore its access.
why.rejected: The undo reached {system}, which refused it. Nothing was changed.
why.undelivered: The guard could not get the undo through to {system}, and has stopped trying. Nothing was changed.
why.not_confirmed: The undo was sent to {system} and got no clear answer. It counts as not done because a person, or the system itself, later said so. If the record suggests otherwise, look in the system before you decide.
why.step_stopped: This step did not go through in {system}, and a person is to decide what follows.
why.irreversible: Some things, such as a message that was sent, cannot be undone automatically. If it needs correcting, a person must do that.
why.unproven: The guard undoes only what it can prove the agent did, and here it has no proof. Please check the record yourself.
why.needs_owner: The guard cannot be sure that this undo is safe, so it waits for somebody to look at the record.
why.contradiction: What is now known about this change contradicts what was settled earlier. Please look at it again.
why.idle: Nobody completed this task or asked to undo it before its time ran out. The agent may have stopped halfway.
why.dead_letter: The guard could not make sense of a message from {system}, and set it aside. An engineer may need to see it.
why.unauthorized: The request was refused and nothing was undone. A person is to decide whether the task’s changes should be undone.
why.outage: Requests to {system} have failed, or it has asked for a break. The guard has paused its requests, so that they wait instead of failing one by one.
why.unreadable: The guard cannot read or work on what it has stored about a task. An engineer needs to see it.
why.partial: The guard did what it safely could, and the rest needs a person.
why.approval: This kind of change is sent only if somebody in the team {team} approves it. Nothing has been changed yet.
why.held_failed: The guard held this step back until the agent completed its task, so that it could still be called off. When its turn came, it was not carried out.
why.uncontrolled: The guard would have held this step for an approval or until its task completed. The agent says that it made the change directly, so the guard could only record it.
why.outage.closed: Requests to {system} failed, or it asked for a break, so the guard paused them.
why.partial.closed: The guard did what it safely could, and the rest needed a person.
why.approval.closed: This kind of change is sent only if somebody in the team {team} approves it.
why.held_failed.conflict: The record in {system} was no longer as the step expected.
why.held_failed.denied: It was not permitted, either by {system} or by the guard.
why.held_failed.failed: It was refused, or did not get through to {system}.
why.parts: A part, such as an order’s lines, belongs to the record but is stored apart from its fields. Undoing the record can affect its parts too, so the guard compares them as well.
why.edited.correction: The correction was for the record as its reviewer saw it, and the record changed again before it could be made. The guard left it as it is.
why.incomplete.correction: The correction was accepted by {system}, but the record is not as it should be afterwards. The guard does not count that as done.
why.refused.correction: The record in {system} was not as the correction needs it to be. Nothing was changed.
why.undo_unknown.correction: The guard sent the correction, but {system} never gave a clear answer. It may have happened or not, and the guard does not guess. Please look in the system.
why.no_grant.correction: "{person} had no permission for the correction when its turn came, so nothing was changed."
why.system_denied.correction: The guard’s own account was refused by {system}. Nothing was changed. An administrator may have to restore its access.
why.rejected.correction: The correction reached {system}, which refused it. Nothing was changed.
why.undelivered.correction: The guard could not get the correction through to {system}, and has stopped trying. Nothing was changed.
why.not_confirmed.correction: The correction was sent to {system} and got no clear answer. It counts as not done because a person, or the system itself, later said so. If the record suggests otherwise, look in the system before you decide.
why.needs_owner.correction: The guard cannot be sure that this correction is still safe, so it waits for somebody to look at the record again.
did.wrote: "{agent} wrote {object} in {system}, in the step {step}."
did.changed: "{agent} changed {object} in {system}, in the step {step}."
did.acted: "{agent} carried out the step {step} in {system}."
did.reported: "{agent} says that it wrote {object} in {system}, in the step {step}."
did.tried: "{agent} asked {system} to carry out the step {step}."
did.nothing: "{agent} tried the step {step} in {system}. It did not take effect."
did.asks: "{agent} asks to carry out the step {step} in {system}."
did.task: You can see {n} steps of {agent}’s task {task}.
did.task.one: You can see one step of {agent}’s task {task}.
did.undo_asked: "Later, {person} asked to undo that:"
did.differs: "Not stored as asked in {system}: {fields}."
did.asked: "{agent} asked to carry out the step {step} in {system}."
did.correction_asked: "In an earlier handoff, {person} asked to correct the record with {compensation}:"
since.changed: "{n} fields are no longer as the agent left them."
since.changed.one: One field is no longer as the agent left it.
since.version_only: The record was saved again, though the fields below have the same values.
since.same: The guard sees no change in the record.
since.nothing_to_compare: There are no earlier values to compare with. This is the record now.
since.erased: This record's values were erased from the guard, so it can no longer show, compare or undo the write. The record itself is in {system}.
since.unread: The guard could not read the record in {system}. It may be gone, or the system may be down.
since.unreadable: The guard has no record to look at here, so it cannot tell.
since.outdated: The latest check failed, so these values may be out of date.
since.undo_taken: The guard sent its request, and then checked the result.
since.unrestored: "Not brought back: {fields}."
since.new_object: The record came back under a new ID, {new}. Anything that refers to the old ID does not lead to it.
since.parts: "{n} parts of the record are no longer as the agent left them: {parts}."
since.parts.one: "One part of the record is no longer as the agent left it: {parts}."
since.closed: This is the record as the guard last read it before this was settled. It may have changed since.
tolerance.rule: "Not every later change stops this undo. The reason given for that: {why}"
tolerance.passed: "These changes alone would not have stopped it: {fields}."
tolerance.outside: "These are outside that exception, so they do stop it: {fields}."
tolerance.written: "These are the agent’s own fields, so a change to them always stops it: {fields}."
tolerance.other_cause: The record now shows no change outside that exception. The guard’s log, under “Receipts and attempts”, says what stopped the undo at the time.
