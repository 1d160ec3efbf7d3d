package app

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/host"
	"drover/app/session"
	"drover/app/session/sessiontest"
	"drover/convoy/api"
)

// withDamage returns a closed window and no engine. An engine starts without
// reading closed tasks, so the next one meets this damage only as it runs.
func withDamage(t *testing.T) (b *bench, file string) {
	b = newBench(t)
	id := b.ready(b.world.Repo("shop"), "Fix it")
	b.Close()
	b.world.Must("discard", string(id))
	b.world.Must("quit")
	file = b.world.Data.Database().Path
	b.world.Write(file, strings.ReplaceAll(b.world.Read(file), `"title":"Fix it"`, `"title":?Fix it?`))
	return b, file
}

func (b *bench) meetDamage() {
	assert.Contains(b.world.T, b.world.Drover("list").Stderr, "damaged")
	b.launch(session.State{})
	b.Start()
	b.Await("Damaged data")
}

func TestDamagedDataOffersItsBackup(t *testing.T) {
	b, _ := withDamage(t)
	b.meetDamage()
	assert.NotContains(t, b.Text(), "drover recover")
	b.Tap("Use the backup…")
	b.Tap("Use the backup")
	b.Await("with its queue paused")
	assert.Contains(t, b.world.Must("list"), "Fix it")
	b.Retry()
	b.Await("Resume the queue")
	assert.NotContains(t, b.Text(), "Damaged data")
}

func TestDamagedDataWithNoBackupIsMovedAway(t *testing.T) {
	b, file := withDamage(t)
	require.NoError(t, os.Remove(file+".backup"))
	b.meetDamage()
	b.Await("move " + filepath.Join("~", "data", "private", "drover.db") + " away")
	assert.NotContains(t, b.Text(), "Use the backup")

	damaged := b.world.Client()
	b.Tap("Try again")
	require.NoError(t, damaged.AwaitExit(b.world.Ctx, b.world.Data))
	require.NoError(t, os.Rename(file, file+".old"))
	b.world.Must("list")
	b.Retry()
	b.Until("the bar goes", func() bool { return b.Connected() && !strings.Contains(b.Text(), "Damaged data") })
	b.Await("Welcome to Drover")
}

func TestDamageThatStopsTheEngineOffersOnlyABackupThatExists(t *testing.T) {
	ui := sessiontest.New(t, session.State{}, func(context.Context) (*api.Client, error) {
		return nil, &api.DamageError{Message: "Words for the command line", Database: api.Database{Path: "drover.db"}}
	})
	screen := ui.On(NewWindow(fyne.CurrentApp(), ui.Session, host.Host{}).Canvas())
	ui.Start()
	screen.Await("move drover.db away")
	assert.Contains(t, screen.Text(), "Try again")
	assert.NotContains(t, screen.Text(), "Looking for coding CLIs")
	assert.NotContains(t, screen.Text(), "Use the backup")
	assert.NotContains(t, screen.Text(), "Words for the command line")
}
