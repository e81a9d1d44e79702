package delivery

import (
	"example.com/guard/internal/connector"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// Prediction is how far an undo would get if it were released now.
type Prediction struct {
	// Phase is Sending if it would be sent, Reading if that depends on a read which was not given, Scheduled if that read
	// failed, Deferred if this replica lacks its connector, and otherwise the phase that it would settle in.
	Phase  phase.Phase
	Reason string
	// Compensation is nil if the connector has none.
	Compensation *connector.Compensation
	Vars         wire.Vars
	// Compared is set when `tolerate` would let it take the read's version.
	Compared bool
	// Early is set when it would settle without waiting for its turn.
	Early bool
}

// Predict walks the table for a waiting or new intent, as Release would, and runs no effect. read, if not nil, is
// the answer that a read before the send would get. So a preview and an execution cannot decide differently.
func Predict(v task.View, intent task.Write, plan Plan, read *wire.Observation) Prediction {
	env := *v.Env
	env.Reserve = func(*connector.System, task.Load) bool { return true }
	env.Outage = func(*connector.System) *task.Outage { return nil }
	env.Database = task.Database{}
	v.Env = &env
	d := define(v, &intent)
	var reason string
	var compared bool
	step := func(t transition) {
		t.View, t.write, t.definition = v, &intent, d
		intent.Phase = t.choose().next(intent.Phase)
		reason, compared = t.reason, t.compared != nil
	}

	intent.Phase, intent.Due, intent.Past = phase.Waiting, env.Now, plan.Past
	if step(transition{trigger: recheck}); intent.Phase != phase.Waiting {
		return Prediction{Phase: intent.Phase, Reason: reason, Compensation: d.compensation, Vars: Vars(v, &intent), Early: true}
	}
	if step(transition{trigger: release, plan: plan}); intent.Phase == phase.Scheduled {
		if len(intent.Attempts) == 0 {
			aimed := *intent.Intent
			aimed.Baseline = plan.Baseline
			intent.Object, intent.Expected, intent.Intent = plan.Object, plan.Expected, &aimed
		}
		step(transition{trigger: due})
	}
	if intent.Phase == phase.Reading && read != nil {
		if intent.Past.AgeOf(*read, env.Now) != record.Stale {
			intent.Past = nil // a preview cannot wait for a doubt to pass
		}
		step(afterRead(v, &intent, *read, nil))
	}
	return Prediction{Phase: intent.Phase, Reason: reason, Compensation: d.compensation, Vars: Vars(v, &intent), Compared: compared}
}
