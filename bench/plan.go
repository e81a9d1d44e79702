package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const manyClients = 64

// plan is what a comparison measures.
type plan struct {
	pace
	runs      int
	workloads []workload
	clients   []int
	peers     []string
	// builds are further binaries of the guard.
	builds []build
	// leftOut says which peer cannot run, and why.
	leftOut string
}

type build struct{ name, path string }

// planFlags declares the plan's flags. Those that are not given stay zero, for complete to fill in.
func planFlags() *plan {
	p := new(plan)
	flag.Func("runs", "repeat the comparison this many `times`, on new databases (default 3; 1 with --quick or --against)", positive(&p.runs))
	flag.Func("rounds", "the `number` of each server's slices in one run (default 2; 6 with --against, 4 with --growth)", positive(&p.rounds))
	flag.DurationVar(&p.slice, "slice", 0, "the length of a slice (default 2s; 1s with --against, 500ms with --quick)")
	flag.BoolVar(&p.checkpointEachRound, "checkpoint-each-round", false, "show full-page writes at their worst")
	flag.Func("workloads", "a `list` of "+strings.Join(workloadIDs(), ",")+" (default all)", list(&p.workloads, func(id string) (workload, error) {
		i, err := oneOf(id, workloadIDs())
		return workloads[max(i, 0)], err
	}))
	flag.Func("clients", "a `list` of numbers of clients (default 1,64)", list(&p.clients, func(text string) (n int, err error) {
		err = positive(&n)(text)
		return n, err
	}))
	flag.Func("peers", "a `list` of "+strings.Join(peerNames(), ",")+", or none (default all; none with --against)", list(&p.peers, func(name string) (string, error) {
		_, err := oneOf(name, append(peerNames(), "none"))
		return name, err
	}))
	flag.Func("against", "compare another binary of the guard, as `name=path`, with that of --guard; may be repeated", p.addBuild)
	return p
}

func peerNames() []string { return slices.Sorted(maps.Keys(peers)) }

var buildName = regexp.MustCompile(`^[a-z0-9_-]{1,30}$`)

func (p *plan) addBuild(text string) error {
	name, path, _ := strings.Cut(text, "=")
	switch {
	case path == "" || !buildName.MatchString(name):
		return errors.New("give name=path, with a short name in lower case")
	case name == guardName || peers[name] != nil || slices.ContainsFunc(p.builds, func(b build) bool { return b.name == name }):
		return errors.New("another server has that name")
	}
	p.builds = append(p.builds, build{name, path})
	return nil
}

// narrowed reports whether the flags ask for a particular comparison.
func (p *plan) narrowed() bool {
	return len(p.workloads)+len(p.clients)+len(p.peers)+len(p.builds) > 0
}

// complete returns the plan with its defaults.
func (p *plan) complete(quick, growth bool) plan {
	out, runs, rounds, slice, rivals := *p, 3, 2, 2*time.Second, peerNames()
	if growth {
		rounds = 4
	} else if len(p.builds) > 0 {
		runs, rounds, slice, rivals = 1, 6, time.Second, nil
	}
	if quick {
		runs, rounds, slice = 1, 2, time.Second/2
	}
	out.runs, out.rounds, out.slice = cmp.Or(p.runs, runs), cmp.Or(p.rounds, rounds), cmp.Or(max(p.slice, 0), slice)
	out.workloads, out.clients = orElse(p.workloads, workloads), orElse(p.clients, []int{1, manyClients})
	out.peers = slices.DeleteFunc(orElse(p.peers, rivals), func(name string) bool { return name == "none" })
	return out
}

func orElse[T any](given, otherwise []T) []T {
	if given == nil {
		return otherwise
	}
	return slices.Clone(given)
}

func positive(n *int) func(string) error {
	return func(text string) (err error) {
		if *n, err = strconv.Atoi(text); err != nil || *n < 1 {
			return errors.New("give a whole number above 0")
		}
		return nil
	}
}

func list[T any](into *[]T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		*into = nil
		items := strings.Split(text, ",")
		for i, item := range items {
			value, err := parse(item)
			if err != nil {
				return err
			}
			if slices.Index(items, item) == i {
				*into = append(*into, value)
			}
		}
		return nil
	}
}

func oneOf(name string, names []string) (int, error) {
	if i := slices.Index(names, name); i >= 0 {
		return i, nil
	}
	return -1, fmt.Errorf("%q is none of %s", name, strings.Join(names, ", "))
}
