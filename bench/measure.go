package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"
)

// pace says how long servers are compared on one workload.
type pace struct {
	rounds int
	slice  time.Duration
	// checkpointEachRound shows full-page writes at their worst. Otherwise only the first round follows a checkpoint.
	checkpointEachRound bool
}

// cost is what a server has used.
type cost struct {
	serverTime, postgresTime time.Duration
	commits, wal             int64
}

func (c cost) plus(d cost) cost {
	return cost{c.serverTime + d.serverTime, c.postgresTime + d.postgresTime, c.commits + d.commits, c.wal + d.wal}
}

func (c cost) minus(d cost) cost {
	return cost{c.serverTime - d.serverTime, c.postgresTime - d.postgresTime, c.commits - d.commits, c.wal - d.wal}
}

// turn is one server's slice of a round.
type turn struct {
	cost
	elapsed         time.Duration
	latencies       []time.Duration
	fullPages, peak int64
}

// rows measures one workload on each of the servers. They take turns, so that changes in the machine's load affect all
// equally.
func (r *harness) rows(ctx context.Context, w workload, clients int, p pace, servers ...*server) (rows []Row, err error) {
	for _, s := range servers {
		if _, err := r.measure(ctx, s, w, clients, min(p.slice, time.Second)/2); err != nil {
			return nil, err
		}
		if s.db != nil {
			if err := execAll(ctx, s.db, "VACUUM ANALYZE"); err != nil {
				return nil, err
			}
		}
	}
	turns, order := map[*server][]turn{}, slices.Clone(servers)
	for i := range p.rounds {
		if i == 0 || p.checkpointEachRound {
			if err := execAll(ctx, r.db, "CHECKPOINT"); err != nil {
				return nil, err
			}
		}
		for _, s := range order {
			t, err := r.measure(ctx, s, w, clients, p.slice)
			if err != nil {
				return nil, err
			}
			turns[s] = append(turns[s], t)
		}
		slices.Reverse(order)
	}
	for _, s := range servers {
		row := Row{Server: s.name, Workload: w.name, Clients: clients, Figures: figuresOf(turns[s]...)}
		for _, t := range turns[s] {
			row.slices = append(row.slices, figuresOf(t))
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// measure gives the server one turn. What it does after its last answer counts too. It mostly waits then, so the clock
// goes on only by the processor time that it uses, spread over the cores.
func (r *harness) measure(ctx context.Context, s *server, w workload, clients int, slice time.Duration) (t turn, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s, %s: %w", s.name, w.name, err)
		}
	}()
	restartPeak(s.pids()...)
	effectsBefore := r.stub.effects()
	before, errBefore := r.used(ctx, s)
	began := time.Now()
	t.latencies, err = s.load(ctx, w, clients, slice)
	t.elapsed = time.Since(began)
	answered := processorTime(s.pids()...) + r.postgresTime(s)
	if err = errors.Join(errBefore, err); err != nil {
		return t, err
	}
	if err := s.settle(ctx); err != nil {
		return t, err
	}
	after, err := r.used(ctx, s)
	if err != nil {
		return t, err
	}
	t.elapsed += (after.serverTime + after.postgresTime - answered) / time.Duration(runtime.NumCPU())
	t.cost, t.peak = after.minus(before), peakMemory(s.pids()...)
	ops := int64(len(t.latencies))
	if got, want := r.stub.effects().plus(-1, effectsBefore), (effects{}).plus(ops, w.effects); got != want {
		return t, fmt.Errorf("after %d operations the stub counts %+v, not %+v", ops, got, want)
	}
	if t.wal > 0 {
		err = r.db.QueryRow(ctx, fullPagesSQL, before.wal, after.wal).Scan(&t.fullPages)
	}
	return t, err
}

// used reads the counters. Only their differences mean anything.
func (r *harness) used(ctx context.Context, s *server) (c cost, err error) {
	if s.db != nil {
		err = r.db.QueryRow(ctx, positionSQL).Scan(&c.commits, &c.wal)
	}
	c.serverTime, c.postgresTime = processorTime(s.pids()...), r.postgresTime(s)
	return c, err
}

// load has each client start an operation as soon as its last has ended, and returns how long each took.
func (s *server) load(ctx context.Context, w workload, clients int, slice time.Duration) ([]time.Duration, error) {
	latencies, errs := make([][]time.Duration, clients), make([]error, clients)
	var running sync.WaitGroup
	began := time.Now()
	for i := range clients {
		running.Go(func() {
			errs[i] = s.withConn(ctx, func(c *conn) error {
				for len(latencies[i]) == 0 || time.Since(began) < slice {
					start := time.Now()
					if err := w.run(c, newTask()); err != nil {
						return err
					}
					latencies[i] = append(latencies[i], time.Since(start))
				}
				return nil
			})
		})
	}
	running.Wait()
	return slices.Concat(latencies...), cmp.Or(errs...)
}

// settle waits for the work that a server has put off: until a guard has sealed, and any server uses less than a fifth
// of a core.
func (s *server) settle(ctx context.Context) error {
	if s.seals {
		if err := s.awaitSeals(ctx); err != nil {
			return err
		}
	}
	const window, patience = 40 * time.Millisecond, time.Minute
	for range patience / window {
		before := processorTime(s.pids()...)
		if time.Sleep(window); processorTime(s.pids()...)-before < window/5 {
			return nil
		}
	}
	return errors.New("it stays busy with no load")
}
