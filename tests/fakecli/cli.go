// Package fakecli is a CLI that can misbehave in every way. Each launch waits
// for its test, which then moves it step by step, so no test needs to sleep.
//
//	cli := fakecli.Install(w, "claude")
//	started := w.Start("claude", repo, "Fix it")
//	turn := cli.Turn()
//	turn.Write("a.txt", "fixed\n")
//	turn.Finish("Done.")
//	settled := w.Wait(started.ID)
package fakecli

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"drover/agents/registry"
	"drover/convoy/task"
	"drover/tests/fakecli/wire"
	"drover/tests/harness"
)

// CLI is an installed fake.
type CLI struct {
	Path     string
	agent    task.AgentID
	world    *harness.World
	listener net.Listener
}

// Install puts a fake of an agent's CLI on the world's PATH.
func Install(w *harness.World, agent task.AgentID) *CLI { return install(w, agent, "puppet") }

// InstallDrone puts a fake Claude Code on the world's PATH that works by itself; see [wire.Job].
func InstallDrone(w *harness.World) (path string) { return install(w, "claude", "drone").Path }

func install(w *harness.World, agent task.AgentID, program string) *CLI {
	w.T.Helper()
	adapter, err := registry.All().Find(agent)
	require.NoError(w.T, err)
	info := adapter.Info()
	listener, err := new(net.ListenConfig).Listen(w.Ctx, "tcp", "127.0.0.1:0")
	require.NoError(w.T, err)
	context.AfterFunc(w.Ctx, func() { _ = listener.Close() })

	cli := &CLI{Path: filepath.Join(w.Bin, harness.Executable(info.Program)), agent: agent, world: w, listener: listener}
	// A sandbox reaches the mirrors that its user names, so the fake's test passes for one.
	w.Setenv("npm_config_fake_" + string(info.ID) + "_mirror=http://" + listener.Addr().String())
	setup, err := json.Marshal(wire.Setup{Address: listener.Addr().String(), Help: strings.Join(info.Identity, "\n"), Version: info.MinVersion})
	require.NoError(w.T, err)
	w.Write(cli.Path+wire.SetupFile, string(setup))
	require.NoError(w.T, os.Link(harness.Build(w.T, "drover/tests/fakecli/"+program), cli.Path))
	return cli
}

// Address is where the fake reaches its test. A sandboxed task that no shell started must list it as a host.
func (c *CLI) Address() string { return c.listener.Addr().String() }

// Next waits for the fake to be launched, other than for its help or version.
func (c *CLI) Next() *Process {
	t := c.world.T
	t.Helper()
	conn, err := c.listener.Accept()
	require.NoError(t, err, "the fake CLI was not launched")
	context.AfterFunc(c.world.Ctx, func() { _ = conn.Close() })
	p := &Process{cli: c, orders: json.NewEncoder(conn), answers: json.NewDecoder(conn)}
	require.NoError(t, p.answers.Decode(&p.Hello))
	return p
}
