package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

// A limit of no bytes on the files of engine and runner fails every write, as a full disk does, and needs no mount.
func TestAFullDiskLosesNothingAndWorkGoesOnAfterIt(t *testing.T) {
	d := newDesk(t, "claude")
	engine, client := d.Serve(), d.Client()
	require.NoError(t, client.SetSettings(d.Ctx, api.Settings{Concurrency: 1}))
	id, turn := d.begin()
	queued := d.Start("claude", d.repo, "Waits")
	turn.Write("a.txt", "work\n")
	updates, err := client.Updates(d.Ctx)
	require.NoError(t, err)
	defer updates.Close()
	limitFiles := func(size uint64) {
		for _, pid := range append(d.Runners(), engine.Process.Pid) {
			require.NoError(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
		}
	}

	limitFiles(0)
	turn.Flood(`{"type":"tool_progress"}`+"\n", 1)
	turn.AwaitEnd()
	for update := (api.Update{}); update.Status == nil || update.Status.Trouble == "" || update.Status.Busy > 0; {
		update, err = updates.Next()
		require.NoError(t, err)
	}
	refused := d.Drover("run", "--detach", "--agent", "claude", "--repo", d.repo, "Not taken")
	assert.Equal(t, 1, refused.Code)
	assert.Contains(t, refused.Stderr, "free some space")
	assert.Contains(t, d.Drover("list").Stderr, "Nothing is lost")
	assert.Equal(t, task.HoldDisk, d.Task("show", string(queued.ID)).Hold)

	limitFiles(unix.RLIM_INFINITY)
	d.cli.Turn().Finish("Done.")
	d.settled(string(queued.ID), task.Ready, "")
	d.settled(id, task.NeedsAttention, task.Interrupted)
	assert.Equal(t, "work", d.checkpointed(id, "a.txt"))
	assert.Len(t, harness.Decode[[]api.Task](d.World, d.Drover("list", "--json")), 2)
}

func TestAReadOnlyDataFolderIsNamed(t *testing.T) {
	d := newDesk(t, "claude")
	ready := d.ready("a.txt", "work\n")
	d.Must("quit")
	d.DropRoot()
	for _, name := range []string{"drover.db", "engine.log"} {
		file := filepath.Join(d.Data.Private(), name)
		require.NoError(t, os.Chmod(file, 0o400))
		result := d.Drover("list")
		assert.Equal(t, 1, result.Code)
		assert.Regexp(t, name+": permission denied.*DROVER_HOME", result.Stderr)
		assert.NotContains(t, result.Stderr, "damaged")
		require.NoError(t, os.Chmod(file, 0o600))
	}
	d.settled(string(ready.ID), task.Ready, "")
}

func TestATornJournalLineIsPassedOver(t *testing.T) {
	d := newDesk(t, "claude")
	engine := d.Serve()
	id, turn := d.begin()
	turn.Write("a.txt", "work\n")
	turn.Say("So far, so good.")
	d.Await(task.ID(id), func(t api.Task) bool { return t.Activity == "Writing" })
	d.CrashAll(engine)
	for name, torn := range map[string]string{"1.journal": `exit 1700000000000 {"code":0`, "transcript.jsonl": `{"kind":"te`} {
		file := filepath.Join(d.Data.Private(), "tasks", id, name)
		d.Write(file, d.Read(file)+torn)
	}
	d.settled(id, task.NeedsAttention, task.Interrupted)
	assert.Equal(t, 1, strings.Count(d.Must("log", id), "So far, so good."))
	assert.Equal(t, "work", d.checkpointed(id, "a.txt"))
	d.proceed(id).Finish("Done.")
	d.settled(id, task.Ready, "")
}

func TestADamagedDatabaseGivesWayToItsBackup(t *testing.T) {
	d := newDesk(t, "claude")
	ready := d.ready("a.txt", "work\n")
	d.Refused(d.Drover("recover"), "no damage")
	d.Must("quit")
	d.Write(filepath.Join(d.Data.Private(), "drover.db"), strings.Repeat("rubbish ", 4096))
	result := d.Drover("list")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "`drover recover` goes back to the backup")
	_, err := api.Connect(d.Ctx, d.Data, d.Program)
	var damage *api.DamageError
	require.ErrorAs(t, err, &damage)
	assert.Contains(t, result.Stderr, damage.Database.Path)
	assert.Contains(t, result.Stderr, damage.Database.BackedUp.Format(time.DateOnly))

	assert.Contains(t, d.Must("recover"), "queue paused")
	d.Must("merge", string(ready.ID))
	assert.Equal(t, "work\n", d.Read(d.repo, "a.txt"))
}
