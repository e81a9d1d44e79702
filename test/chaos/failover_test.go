package chaos_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/guard/test/chaos"
)

const (
	straddlersPerPromotion = 9
	// noticeWithin is how long the replicas have to tell of a rollback.
	noticeWithin = 20 * time.Second
)

// failOver lets the standby lag, kills the primary and promotes the standby. The old primary then shows what was lost,
// and becomes the next standby unless the run has its writes. The replicas run throughout.
func (w *workload) failOver(writes int64) {
	oldIndex := w.primary()
	old, standby := w.nodes[oldIndex], w.nodes[1-oldIndex]
	straddlers := w.newStraddlers(straddlersPerPromotion)
	together(straddlers, (*straddler).begin)

	from := w.recentPosition(old)
	standby.CatchUp()
	standby.Lag()
	p := chaos.Promotion{Lagged: time.Now(), Unknown: w.unknownWrites(standby)}
	kept := w.storedRows(standby, from)
	together(straddlers, (*straddler).writeWhatIsLost)
	w.await(fewestWritesBetweenFaults)

	before := w.notices()
	old.Kill()
	p.Killed = time.Now()
	w.epochs.Add(1)
	standby.Promote()
	for _, s := range straddlers {
		w.running.Go(s.carryOn)
	}

	// The old primary takes writes again while it is read, so no replica may reach it.
	var mends []func()
	for _, r := range w.replicas {
		mends = append(mends, r.databases[oldIndex].apply("fence", cut))
	}
	must(w.t, old.Restart(w.ctx))
	p.Lost, p.LostTasks = w.missingFrom(kept, old, from)
	w.revisit(p.Lost)
	if old.Kill(); w.writes.Load() < writes {
		old.Follow(standby)
	}
	for _, mend := range mends {
		mend()
	}

	p.Noticed = w.awaitNotices(before)
	w.note(func(j *journal) { j.promotions = append(j.promotions, p) })
}

func together[T any](all []T, do func(T)) {
	var group sync.WaitGroup
	for _, one := range all {
		group.Go(func() { do(one) })
	}
	group.Wait()
}

// revisit has each task that lost something ended again, since the request that ended it may be among that.
func (w *workload) revisit(lost []chaos.Event) {
	var tasks []string
	for _, e := range lost {
		tasks = append(tasks, e.Task)
	}
	slices.Sort(tasks)
	for _, task := range slices.Compact(tasks) {
		if a, ok := w.agents.Load(task); ok {
			w.running.Go(a.(*agent).endAgain)
		}
	}
}

// awaitNotices returns how much the signs of a rollback have risen, once all have or time is up.
func (w *workload) awaitNotices(before chaos.Notices) chaos.Notices {
	for end := time.Now().Add(noticeWithin); ; time.Sleep(timeout / 10) {
		now := w.notices()
		risen := chaos.Notices{LogLines: now.LogLines - before.LogLines, Counter: now.Counter - before.Counter, AuditEvents: now.AuditEvents - before.AuditEvents}
		if risen.Complete() || time.Now().After(end) {
			return risen
		}
	}
}

func (w *workload) notices() (n chaos.Notices) {
	_, n.LogLines = w.logs.counts()
	n.AuditEvents = w.follower.count("database.rolled_back")
	for _, r := range w.replicas {
		metrics := w.Admin.At(r.process.Load().URL).Do(http.MethodGet, "/metrics", nil)
		for line := range strings.Lines(string(metrics.Body)) {
			var count int
			if _, err := fmt.Sscanf(line, "guard_database_rollbacks_total %d", &count); err == nil {
				n.Counter += count
			}
		}
	}
	return n
}
