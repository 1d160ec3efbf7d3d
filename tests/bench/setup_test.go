//go:build desktop && linux

// Package bench measures Drover beside a baseline, turn about, in one run.
// docs/performance.md has the method and the figures.
package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
	"drover/tests/harness"
)

func TestMain(m *testing.M) {
	harness.Patience = time.Hour
	harness.Main(m)
}

const width, height = 1280, 840

// prose returns about size bytes of words, of which seed picks some.
func prose(seed, size int) string {
	var text strings.Builder
	for i := seed; text.Len() < size; i += 7 {
		fmt.Fprintf(&text, "change the handler%d so that it retries ", i%5000)
	}
	return text.String()
}

// seedTasks stores a history with no engine running. Each task has a prompt and a
// result of 1 kB. The newest 30 are ready, and the rest merged.
func seedTasks(w *harness.World, count int) {
	repo := w.Repo("shop")
	project, err := w.Client().AddProject(w.Ctx, api.NewProject{Path: repo})
	require.NoError(w.T, err)
	w.Must("quit")
	s, err := store.Open(w.Data.Private())
	require.NoError(w.T, err)
	defer s.Close()
	commit := w.Git(repo, "rev-parse", "HEAD")
	for from := 0; from < count; from += 1000 {
		tasks, prompts := make([]task.Task, 1000), make([]string, 1000)
		for i := range tasks {
			age := count - from - i
			id, at := task.ID(fmt.Sprintf("%08x", uint32(age)*2654435761)), time.Now().Add(-time.Duration(age)*time.Minute)
			prompts[i] = prose(age, 1000)
			tasks[i] = task.Task{
				ID: id, Title: task.TitleOf(prompts[i]), State: task.Merged, Created: at,
				Workspaces: []task.Workspace{{Project: project.ID, Repo: repo, Base: "main", Target: "main", BaseCommit: commit, Branch: "drover/" + string(id) + "/change"}},
				Attempts: []task.Attempt{{
					Number: 1, Options: task.Options{Agent: "claude"}, Queued: at, Started: at, Ended: at,
					Verdict: &task.Verdict{State: task.Ready, Result: prose(age+1, 1000)},
				}},
			}
			if age <= 30 {
				tasks[i].State = task.Ready
			}
		}
		// A convoy is the store's one way to add many tasks at once.
		require.NoError(w.T, s.AddConvoy(task.Convoy{ID: task.ConvoyID(fmt.Sprintf("c%07d", from))}, tasks, prompts))
	}
	require.NoError(w.T, s.BackUp())
}

func enginePID(w *harness.World) int {
	status, err := w.Client().Status(w.Ctx)
	require.NoError(w.T, err)
	return status.PID
}

// megabytes reads a figure from a file in /proc, such as Pss from smaps_rollup.
func megabytes(w *harness.World, pid int, file, figure string) float64 {
	_, rest, found := strings.Cut(w.Read("/proc", strconv.Itoa(pid), file), "\n"+figure+":")
	require.True(w.T, found)
	kilobytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	require.NoError(w.T, err)
	return kilobytes * 1024 / 1e6
}

// peakMemory adds the peaks of the engine and its runner. They are one program, whose pages count once.
func peakMemory(w *harness.World) float64 {
	runners := w.Runners()
	require.Len(w.T, runners, 1)
	runner := megabytes(w, runners[0], "status", "VmHWM") - megabytes(w, runners[0], "status", "RssFile")
	return megabytes(w, enginePID(w), "status", "VmHWM") + runner
}

// source returns lines of code, in which word stands in every line.
func source(seed, lines int, word string) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "\tresult%d_%d, err := compute(ctx, request.%s, %d)\n", seed, i, word, i*7)
	}
	return text.String()
}

func sourcePath(i int) string { return fmt.Sprintf("pkg%d/file%d.go", i/50, i) }

// sourceRepo returns a packed repository of files with so many lines each.
func sourceRepo(w *harness.World, name string, files, lines int) string {
	repo := w.Repo(name)
	for i := range files {
		w.Write(filepath.Join(repo, sourcePath(i)), source(i, lines, "before"))
	}
	w.Git(repo, "add", ".")
	w.Git(repo, "-c", "gc.auto=0", "commit", "-qm", "Grow")
	w.Git(repo, "gc", "-q")
	return repo
}

func start(w *harness.World, client *api.Client, repo, prompt string) api.Task {
	t, err := client.CreateTask(w.Ctx, api.NewTask{Options: task.Options{Agent: "claude"}, Repo: repo, Prompt: prompt})
	require.NoError(w.T, err)
	return t
}

func awaitReady(w *harness.World, client *api.Client, id task.ID) api.Task {
	t, err := client.Wait(w.Ctx, id)
	require.NoError(w.T, err)
	require.Equal(w.T, task.Ready, t.State, t.Detail)
	return t
}

// poll waits for what sends no event.
func poll(w *harness.World, met func() bool) {
	w.T.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !met(); time.Sleep(2 * time.Millisecond) {
		require.True(w.T, time.Now().Before(deadline), "gave up waiting")
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
