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
event.intent.succeeded.adjusted: Adjustment done
event.intent.succeeded.undone: Undo done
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
event.record.erased: The record's values were erased
event.access.denied: A request was not permitted
event.action.rejected: Step not approved
event.intent.withdrawn: Undo withdrawn
event.task.compensation_requested.some: Undo of chosen steps requested
event.handoff.lapsed: Handoff closed without a decision
event.read.stale: The system showed an older state
event.update.claimed: Taken on.
event.update.noted: A note was added.
event.update.moved: Handed over to team {team}.
event.update.released: Nobody is assigned any more.
event.update.assigned: Assigned to {person}.
event.update.due: "Now due:"
event.update.replaced: A later request took the place of this undo.
event.other: Something else was recorded
