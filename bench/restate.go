package main

import (
	"cmp"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	restate "github.com/restatedev/sdk-go"
	restateserver "github.com/restatedev/sdk-go/server"
)

const restateName = "restate"

//go:embed restate.toml
var restateConfig string

// restateSetup is how the benchmark runs Restate.
type restateSetup struct {
	binary     string
	partitions int
}

func restateFlags() *restateSetup {
	s := &restateSetup{partitions: 1}
	flag.StringVar(&s.binary, "restate", ".cache/restate/bin/restate-server", "Restate's server, which is left out if it is not there")
	flag.Func("restate-partitions", "the `number` of Restate's partitions (default 1, the fastest on two cores; its own default is 24)", positive(&s.partitions))
	return s
}

// admitRestate takes Restate out of the plan if it cannot run. Its server asks the internet for the newest release
// whenever it starts, and no setting stops that, so it runs only where there is no way out.
func (p *plan) admitRestate(ctx context.Context, binary string) {
	i := slices.Index(p.peers, restateName)
	if i < 0 {
		return
	}
	if _, err := exec.LookPath(binary); err != nil {
		p.leftOut = fmt.Sprintf("Restate was left out, because there is no program at %s. `make bench-restate` installs it.", binary)
	} else if err := goOffline(ctx); err != nil {
		p.leftOut = fmt.Sprintf("Restate was left out, because it cannot be kept off the network: %v.", err)
	} else {
		return
	}
	p.peers = slices.Delete(p.peers, i, i+1)
	fmt.Fprintln(os.Stderr, p.leftOut)
}

// startRestate runs Restate's server and the saga's service. The load calls the server's ingress, which takes the
// Idempotency-Key header as the guard does.
func (r *harness) startRestate(ctx context.Context) (*server, error) {
	dir, err := os.MkdirTemp(r.dir, restateName)
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, func() { _ = os.RemoveAll(dir) })
	addresses, err := freeAddresses(ctx, 4)
	if err != nil {
		return nil, err
	}
	s := &server{name: restateName, address: addresses[0], sagas: route{"/Saga/run", http.StatusOK}}
	settings := map[string]string{
		"DIR": dir, "INGRESS": s.address, "ADMIN": addresses[1], "NODE": addresses[2], "PARTITIONS": strconv.Itoa(r.restate.partitions),
	}
	service := &server{address: addresses[3]}
	self, err := os.Executable()
	if err = cmp.Or(err, r.write("restate.toml", []byte(os.Expand(restateConfig, func(name string) string { return settings[name] })))); err != nil {
		return nil, err
	}
	if service.pid, err = r.spawn(ctx, r.environment(service), self, "--serve-restate"); err != nil {
		return nil, err
	}
	// It gets no variables, since they would override the file.
	if s.pid, err = r.spawn(ctx, []string{}, r.restate.binary, "--no-logo", "--config-file", filepath.Join(r.dir, "restate.toml")); err != nil {
		return nil, err
	}
	s.helpers = []int{service.pid}
	admin := &server{name: restateName, address: settings["ADMIN"], pid: s.pid}
	err = admin.await(ctx, func(c *conn) error {
		return c.do(http.MethodPost, "/deployments", "", `{"uri":"http://`+service.address+`"}`, http.StatusCreated, "")
	})
	if err != nil {
		return nil, err
	}
	// Its partitions find their leaders one by one, and a saga waits for its own.
	return s, s.await(ctx, func(c *conn) (err error) {
		for i := 0; i < 10*r.restate.partitions && err == nil; i++ {
			err = succeeds.run(c, newTask())
		}
		return err
	})
}

func (p peerSaga) onRestate(ctx restate.Context, in sagaRequest) (sagaResult, error) {
	return p.run(in, func(name string, run step) (reply, error) {
		return restate.Run(ctx, func(ctx restate.RunContext) (reply, error) { return run(ctx) }, restate.WithName(name))
	})
}

// serveRestate is the service that Restate's server calls. It runs in a process of its own until it is killed.
func serveRestate(ctx context.Context) error {
	quiet := slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})
	saga := restate.NewService("Saga").Handler("run", restate.NewServiceHandler(newPeerSaga().onRestate))
	return restateserver.NewRestate().WithLogger(quiet, true).Bind(saga).Start(ctx, os.Getenv(listenVariable))
}
