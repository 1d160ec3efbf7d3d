//go:build desktop && linux

package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/fakecli/wire"
	"drover/tests/harness"
)

// BenchmarkLargeRepository follows a task through 20,000 files. Its base moves on between tasks.
func BenchmarkLargeRepository(b *testing.B) { followTask(b, harness.New(b)) }

// BenchmarkSandboxedRepository does the same in the default mode, full.
func BenchmarkSandboxedRepository(b *testing.B) { followTask(b, harness.NewUser(b)) }

func followTask(b *testing.B, w *harness.World) {
	cli, repo, client := fakecli.Install(w, "claude"), sourceRepo(w, "large", 20_000, 20), w.Client()
	w.Must("agents")
	project, err := client.AddProject(w.Ctx, api.NewProject{Path: repo})
	require.NoError(b, err)
	w.Must("project", "set", repo, "--host", cli.Address())
	round := 0
	edit := func(folder string, from, count int) {
		for i := range count {
			w.Write(filepath.Join(folder, sourcePath(from+i*97)), source(round, 20, "after"))
		}
	}
	// Neither side is to pay for what the other left unwritten.
	settle := syscall.Sync
	begin := func(pairs *harness.Pairs, name string) (t api.Task, turn *fakecli.Turn) {
		settle()
		pairs.Time(name, func() { t, turn = start(w, client, repo, "Change it"), cli.Turn() })
		return t, turn
	}
	plainWorktree := func(pairs *harness.Pairs) string {
		round++
		folder := filepath.Join(w.Dir, fmt.Sprint("plain", round))
		settle()
		pairs.Time("git-worktree-add", func() { w.Git(repo, "worktree", "add", "-q", "-b", filepath.Base(folder), folder) })
		return folder
	}
	finish := func(t api.Task, turn *fakecli.Turn, plain string) {
		turn.Finish("Done.")
		awaitReady(w, client, t.ID)
		w.Must("discard", string(t.ID))
		w.Git(repo, "worktree", "remove", "--force", plain)
	}
	awaitSpare := func() {
		poll(w, func() bool { return exists(filepath.Join(string(w.Data), "worktrees", ".spares", string(project.ID))) })
	}

	b.Run("submit", func(b *testing.B) {
		var pairs harness.Pairs
		for b.Loop() {
			awaitSpare()
			edit(repo, 10_000, 10)
			w.Git(repo, "commit", "-qam", "Move on")
			plain := plainWorktree(&pairs)
			t, turn := begin(&pairs, "agent-started")
			finish(t, turn, plain)
		}
		pairs.Report(b)
	})
	b.Run("verdict", func(b *testing.B) {
		var pairs harness.Pairs
		for b.Loop() {
			awaitSpare()
			t, turn := begin(new(harness.Pairs), "")
			plain := plainWorktree(new(harness.Pairs))
			awaitSpare()
			// Git's own worktree gets an index as settled as a spare's.
			time.Sleep(time.Second)
			w.Git(plain, "status")
			edit(plain, 0, 50)
			settle()
			pairs.Time("git-add-and-diff", func() {
				w.Git(plain, "add", "-A")
				w.Git(plain, "diff", "--cached", "--stat")
			})
			round++
			edit(turn.Dir, 0, 50)
			turn.Answer("Done.")
			settle()
			pairs.Time("verdict-and-files", func() {
				turn.Exit(0)
				awaitReady(w, client, t.ID)
				changes, err := client.Changes(w.Ctx, t.ID, 1)
				require.NoError(b, err)
				require.Len(b, changes.Files, 50)
			})
			pairs.Time("then-a-review", func() {
				review, err := client.Review(w.Ctx, t.ID, api.ReviewQuery{})
				require.NoError(b, err)
				require.Len(b, review.Files, 50)
			})
			w.Must("discard", string(t.ID))
			w.Git(repo, "worktree", "remove", "--force", plain)
		}
		pairs.Report(b)
	})
	b.Run("submit-cold", func(b *testing.B) {
		w.Must("disk", "set", "--spares=false")
		var pairs harness.Pairs
		for b.Loop() {
			plain := plainWorktree(&pairs)
			t, turn := begin(&pairs, "agent-started")
			finish(t, turn, plain)
		}
		pairs.Report(b)
	})
}

// writeStream writes 200 MB of Claude Code's output: a remark, a tool call and its result, over and over.
func writeStream(w *harness.World) string {
	path := filepath.Join(w.Dir, "stream.jsonl")
	file, err := os.Create(path)
	require.NoError(w.T, err)
	defer file.Close()
	const usage = `"usage":{"input_tokens":12,"cache_creation_input_tokens":0,"cache_read_input_tokens":18000,"output_tokens":90}`
	for size, i := 0, 0; size < 200e6; i++ {
		output, _ := json.Marshal(source(i, 1+i*37%100, "total"))
		n, err := fmt.Fprintf(file, ``+
			`{"type":"assistant","message":{"id":"msg_%[1]d","type":"message","role":"assistant","model":"fake","content":[{"type":"text","text":%[3]q}],"stop_reason":null,`+usage+`},"parent_tool_use_id":null,"session_id":%[2]q,"uuid":"a%[1]d"}`+"\n"+
			`{"type":"assistant","message":{"id":"msg_%[1]d","type":"message","role":"assistant","model":"fake","content":[{"type":"tool_use","id":"toolu_%[1]d","name":"Read","input":{"file_path":%[4]q}}],"stop_reason":null,`+usage+`},"parent_tool_use_id":null,"session_id":%[2]q,"uuid":"b%[1]d"}`+"\n"+
			`{"type":"user","message":{"role":"user","content":[{"tool_use_id":"toolu_%[1]d","type":"tool_result","content":%[5]s}]},"parent_tool_use_id":null,"session_id":%[2]q,"uuid":"c%[1]d"}`+"\n",
			i, wire.Session, prose(i, 200), sourcePath(i), output)
		require.NoError(w.T, err)
		size += n
	}
	return path
}

func BenchmarkStream(b *testing.B) {
	w := harness.New(b)
	fakecli.InstallDrone(w)
	stream, repo, client := writeStream(w), w.Repo("shop"), w.Client()
	w.Must("agents")
	var pairs harness.Pairs
	for b.Loop() {
		syscall.Sync()
		pairs.Time("json-into-maps", func() {
			file, err := os.Open(stream)
			require.NoError(b, err)
			defer file.Close()
			for lines := bufio.NewScanner(file); lines.Scan(); {
				var event map[string]any
				if err := json.Unmarshal(lines.Bytes(), &event); err != nil {
					b.Fatal(err)
				}
			}
		})
		pairs.Time("submit-to-verdict", func() {
			awaitReady(w, client, start(w, client, repo, wire.Job{Name: "Done", Stream: stream}.Prompt()).ID)
		})
	}
	pairs.Report(b)
	b.ReportMetric(peakMemory(w), "MB:engine-and-runner-peak")
}

func BenchmarkHistory(b *testing.B) {
	var clients []*api.Client
	for _, count := range []int{10_000, 100_000} {
		w := harness.New(b)
		seedTasks(w, count)
		clients = append(clients, w.Client())
		w.Must("agents")
	}
	for _, query := range []struct {
		name  string
		query api.TaskQuery
		found int
	}{
		{"first-page", api.TaskQuery{Group: task.GroupDone, Limit: 50}, 50},
		{"search-common-word", api.TaskQuery{Search: "handler123", Limit: 50}, 50},
		{"search-absent-word", api.TaskQuery{Search: "wordless", Limit: 50}, 0},
	} {
		b.Run(query.name, func(b *testing.B) {
			var pairs harness.Pairs
			for b.Loop() {
				for i, name := range []string{"10,000", "100,000"} {
					pairs.Time(name, func() {
						page, err := clients[i].Tasks(b.Context(), query.query)
						require.NoError(b, err)
						require.Len(b, page.Tasks, query.found)
					})
				}
			}
			pairs.Report(b)
		})
	}
}
