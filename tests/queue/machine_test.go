package queue_test

import (
	"io"
	"os"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli/wire"
)

func TestLoadCountsTheWholeProcessTree(t *testing.T) {
	y := newYard(t)
	y.serve()
	id := y.start("Job")
	turn := y.turn("Job")
	turn.Say("Working.")
	y.Await(task.ID(id), func(t api.Task) bool { return t.Activity == "Writing" })
	y.pass(0)
	alone := y.show(id).Load
	require.NotNil(t, alone)
	assert.Equal(t, 1, alone.Processes)

	child := turn.Spawn(wire.Child{})
	child.Spawn(wire.Child{})
	y.pass(0)
	family := y.show(id).Load
	assert.Equal(t, 3, family.Processes)
	assert.Greater(t, family.MemoryBytes, alone.MemoryBytes)
	assert.Contains(t, y.Must("queue"), "% CPU")
	turn.Finish("Done.")
	assert.Nil(t, y.settled(id, task.Ready).Load)
}

// logind stands in for the real one: a lock is held while its file is open.
type logind struct{ locks chan [2]*os.File }

func (l logind) Inhibit(what, _, _, mode string) (dbus.UnixFD, *dbus.Error) {
	r, w, err := os.Pipe()
	if err != nil || what != "idle" || mode != "block" {
		return 0, &dbus.ErrMsgInvalidArg
	}
	l.locks <- [2]*os.File{r, w}
	return dbus.UnixFD(w.Fd()), nil
}

// gnome stands in for GNOME's session manager, which is asked after logind has answered.
type gnome struct{ asked chan dbus.Sender }

func (g gnome) Inhibit(from dbus.Sender, _ string, _ uint32, _ string, _ uint32) (uint32, *dbus.Error) {
	g.asked <- from
	return 1, nil
}

func TestTheComputerStaysAwakeOnlyWhileAgentsRun(t *testing.T) {
	y := newYard(t)
	bus, system, desktop := y.Bus(), logind{make(chan [2]*os.File, 1)}, gnome{make(chan dbus.Sender, 1)}
	y.Setenv("DBUS_SYSTEM_BUS_ADDRESS=" + y.Env.Get("DBUS_SESSION_BUS_ADDRESS"))
	require.NoError(t, bus.Export(system, "/org/freedesktop/login1", "org.freedesktop.login1.Manager"))
	require.NoError(t, bus.Export(desktop, "/org/gnome/SessionManager", "org.gnome.SessionManager"))
	for _, name := range []string{"org.freedesktop.login1", "org.gnome.SessionManager"} {
		_, err := bus.RequestName(name, 0)
		require.NoError(t, err)
	}
	engine := y.Serve()
	for _, ending := range []string{"finish", "crash"} {
		y.start("Job")
		turn, lock, holder := y.turn("Job"), <-system.locks, string(<-desktop.asked)
		require.NoError(t, lock[1].Close())
		left := make(chan *dbus.Signal, 8)
		bus.Signal(left)
		require.NoError(t, bus.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, holder)))
		require.NoError(t, bus.BusObject().Call("org.freedesktop.DBus.GetNameOwner", 0, holder).Err, "the desktop's inhibitor is held")
		if ending == "crash" {
			y.Crash(engine)
		}
		turn.Finish("Done.")
		require.NoError(t, lock[0].SetReadDeadline(time.Now().Add(time.Minute)))
		_, err := lock[0].Read(make([]byte, 1))
		require.ErrorIs(t, err, io.EOF, "after a %s", ending)
		require.NotNil(t, <-left)
		bus.RemoveSignal(left)
	}
}

func TestOnlyTimedWorkKeepsAnIdleEngine(t *testing.T) {
	y := newYard(t)
	stop := y.serve()
	id := y.start("Job")
	y.hitLimit(y.turn("Job"), time.Hour)
	y.settled(id, task.NeedsAttention)
	follower := y.start("Then", "--after", id)
	y.held(follower, task.HoldAfter, id)
	assert.True(t, y.queue().Pending)
	y.Must("stop", id)
	y.held(follower, task.HoldAfterFailed, "needs attention")
	stop()
	y.Must("serve", "--on-demand", "--idle", "20ms")
}
