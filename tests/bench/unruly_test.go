//go:build desktop && linux

package bench

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"drover/app/session/sessiontest"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// BenchmarkUnrulyAgent watches an agent misbehave, and then opens its output and
// its changes. It gives the longest that the UI thread was held, and the memory taken.
func BenchmarkUnrulyAgent(b *testing.B) {
	for _, c := range []struct {
		name      string
		misbehave func(*testing.B, *fakecli.Turn)
		verdict   task.State
	}{
		{"none", func(_ *testing.B, turn *fakecli.Turn) { turn.Write("a.txt", "new\n") }, task.Ready},
		{"stdout-flood", func(_ *testing.B, turn *fakecli.Turn) {
			turn.Flood(strings.Repeat(`{"type":"noise","text":"`+strings.Repeat("x", 200)+`"}`+"\n", 1000), 1300)
		}, task.NeedsAttention},
		{"stderr-flood", func(_ *testing.B, turn *fakecli.Turn) {
			for range 100 {
				turn.Warn(strings.Repeat(strings.Repeat("warning ", 12)+"\n", 10_000))
			}
		}, task.Ready},
		{"escapes-and-bad-UTF-8", func(_ *testing.B, turn *fakecli.Turn) {
			turn.Say(strings.Repeat("\x1b[2J\x1b]0;title\a\r\u202e", 10_000))
			turn.Warn(strings.Repeat("\xff\xfe\x1b[31m", 100_000))
			turn.Write("a.txt", strings.Repeat("\xff\x1b[2J\n", 100_000))
		}, task.Ready},
		{"5MB-line", func(_ *testing.B, turn *fakecli.Turn) {
			turn.Say(strings.Repeat("x", 5e6))
			turn.Write("a.txt", strings.Repeat("y ", 2.5e6))
		}, task.Ready},
		{"1GB-file", func(b *testing.B, turn *fakecli.Turn) {
			file, err := os.Create(filepath.Join(turn.Dir, "huge.bin"))
			require.NoError(b, err)
			defer file.Close()
			_, err = io.CopyN(file, rand.Reader, 1e9)
			require.NoError(b, err)
		}, task.Ready},
		{"100,000-files", func(_ *testing.B, turn *fakecli.Turn) {
			for i := range 100_000 {
				turn.Write(fmt.Sprintf("made/%d/%d.js", i/100, i), fmt.Sprintln(i%1000))
			}
		}, task.Ready},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := harness.New(b)
			cli, client, repo := fakecli.Install(w, "claude"), w.Client(), w.Repo("shop")
			s := openScreen(b, w)
			var longest time.Duration
			var heap runtime.MemStats
			var mostHeap uint64
			// Runs the UI thread until the step's effects are all on screen.
			watch := func(step func(), done func() bool) {
				for ; ; step = func() {} {
					began := time.Now()
					step()
					s.Drain()
					longest = max(longest, time.Since(began))
					if done() && s.Idle() {
						break
					}
					time.Sleep(16 * time.Millisecond)
				}
				runtime.GC()
				runtime.ReadMemStats(&heap)
				mostHeap = max(mostHeap, heap.HeapAlloc)
			}
			// Once is enough, and some of these take a minute.
			t, turn := start(w, client, repo, "Misbehave"), cli.Turn()
			ended := make(chan struct{})
			go func() {
				defer close(ended)
				if c.misbehave(b, turn); c.verdict == task.Ready {
					turn.Finish("Done.")
				}
				t, _ = client.Wait(w.Ctx, t.ID)
			}()
			id := t.ID
			watch(func() { s.ShowTask(id) }, func() bool {
				select {
				case <-ended:
					return true
				default:
					return false
				}
			})
			require.Equal(b, c.verdict, t.State, t.Detail)
			for _, tab := range []string{"Raw output", "Changes", "Conversation"} {
				lines := sessiontest.Lines(s.canvas.Content())
				// The label may end in a count.
				label := lines[slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, tab) })]
				watch(func() { s.Click(s.canvas.Content(), label) }, func() bool { return true })
			}
			for b.Loop() {
				continue
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(longest.Seconds()*1000, "ms:longest-UI-step")
			b.ReportMetric(float64(mostHeap)/1e6, "MB:window-heap")
			b.ReportMetric(peakMemory(w), "MB:engine-and-runner-peak")
		})
	}
}
