//go:build desktop && linux

package soak

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/server"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/fakecli/wire"
	"drover/tests/harness"
	"drover/tests/harness/inprocess"
)

var tasks = flag.Int("tasks", 24, "how many tasks to run, in the search for leaks")

type holdings struct{ Goroutines, Handles, HeapKB int }

func held() holdings {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	handles, _ := os.ReadDir("/proc/self/fd")
	return holdings{runtime.NumGoroutine(), len(handles), int(memory.HeapAlloc >> 10)}
}

// The engine runs in this process, where its goroutines and its heap can be counted.
func TestTasksLeaveNothingBehind(t *testing.T) {
	harness.Patience += time.Duration(*tasks) * time.Second
	w := harness.New(t)
	fakecli.InstallDrone(w)
	repo := w.Repo("shop")
	endpoint, _ := inprocess.Serve(w, server.Config{})

	run := func(from, to int) {
		client := api.NewClient(endpoint)
		defer client.Close()
		for i := from; i < to; i++ {
			live(w, client, repo, i)
		}
	}
	// The first few fill what is made once.
	const warmUp = 6
	run(0, warmUp)
	// The bridge and the API close their ends a moment after their clients.
	time.Sleep(time.Second)
	before := held()
	run(warmUp, warmUp+*tasks)
	// The review's cache is bounded, and takes most of this when full.
	const slackKB = 1024
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		after := held()
		// The assertion has a goroutine of its own.
		assert.LessOrEqual(t, after.Goroutines, before.Goroutines+1)
		assert.LessOrEqual(t, after.Handles, before.Handles)
		assert.LessOrEqual(t, after.HeapKB, before.HeapKB+slackKB)
	}, time.Minute, 100*time.Millisecond)
	t.Logf("before %d tasks %+v, and after %+v", *tasks, before, held())
}

// live takes one task through a run and a review to a merge, a discard or a stop.
func live(w *harness.World, client *api.Client, repo string, n int) {
	must := func(_ any, err error) { require.NoError(w.T, err) }
	job := wire.Job{Name: fmt.Sprint("job", n), Files: []string{"work"}, Child: n%2 == 0, Events: 50}
	if n%3 == 2 {
		job.Pace = time.Minute
	}
	t, err := client.CreateTask(w.Ctx, api.NewTask{Options: task.Options{Agent: "claude"}, Repo: repo, Prompt: job.Prompt(), Checks: []string{"true"}})
	require.NoError(w.T, err)
	if n%3 == 2 {
		updates, err := client.Updates(w.Ctx)
		require.NoError(w.T, err)
		for detail := (api.TaskDetail{}); err == nil && detail.Activity != "Writing"; {
			if _, err = updates.Next(); err == nil {
				detail, err = client.Task(w.Ctx, t.ID)
			}
		}
		updates.Close()
		require.NoError(w.T, err)
		must(client.Stop(w.Ctx, t.ID))
	}
	must(client.Wait(w.Ctx, t.ID))
	watch, err := client.WatchWorktree(w.Ctx, t.ID)
	require.NoError(w.T, err)
	defer watch.Close()
	must(client.Review(w.Ctx, t.ID, api.ReviewQuery{}))
	if n%3 == 0 {
		must(client.Merge(w.Ctx, t.ID, api.Merge{}))
	} else {
		must(client.Discard(w.Ctx, t.ID))
	}
}
