//go:build desktop && linux

package bench

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/require"

	"drover/app"
	"drover/app/host"
	"drover/app/session"
	"drover/app/session/sessiontest"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/fakecli/wire"
	"drover/tests/harness"
)

// screen is the whole window in this process, on Fyne's software painter, so
// that one frame can be timed. The benchmark's goroutine is its UI thread.
type screen struct {
	sessiontest.Screen
	canvas fyne.Canvas
}

func openScreen(b *testing.B, w *harness.World) screen {
	ui := sessiontest.New(b, session.State{}, func(ctx context.Context) (*api.Client, error) { return api.Attach(ctx, w.Data) })
	window := app.NewWindow(fyne.CurrentApp(), ui.Session, host.Host{})
	ui.Connect()
	return screen{ui.On(window.Canvas()), window.Canvas()}
}

// frame does a step and the updates that wait, and paints. It notes the time with the paint, and without.
func (s screen) frame(name string, painted, unpainted *harness.Pairs, step func()) {
	painted.Time(name, func() {
		unpainted.Time(name+"-unpainted", func() {
			step()
			s.Drain()
		})
		s.canvas.Capture()
	})
}

// compareScrolling scrolls each task by a few rows a frame, down and up again.
func compareScrolling(b *testing.B, s screen, small, large task.ID, sign string) {
	var painted, unpainted harness.Pairs
	for b.Loop() {
		for i, id := range []task.ID{small, large} {
			s.ShowTask(id)
			s.Settle()
			s.Await(sign)
			for step := range 20 {
				s.frame([]string{"100", "100,000"}[i], &painted, &unpainted, func() {
					test.Scroll(s.canvas, fyne.NewPos(1000, 400), 0, []float32{60, -60, -60, 60}[step/5])
				})
				s.Settle()
			}
		}
	}
	painted.Report(b)
	unpainted.Report(b)
}

func BenchmarkDiff(b *testing.B) {
	w := harness.New(b)
	cli, client := fakecli.Install(w, "claude"), w.Client()
	repos, round := []string{sourceRepo(w, "small", 1, 50), sourceRepo(w, "large", 1000, 50)}, 0
	// finished returns a task that has changed every line, as no task before it did.
	finished := func(size int) task.ID {
		t, turn := start(w, client, repos[size], "Change it"), cli.Turn()
		round++
		for i := range []int{1, 1000}[size] {
			w.Write(filepath.Join(turn.Dir, sourcePath(i)), source(i, 50, fmt.Sprint("after", round)))
		}
		turn.Finish("Done.")
		return awaitReady(w, client, t.ID).ID
	}
	firstScreens := func(restart bool) func(*testing.B) {
		return func(b *testing.B) {
			var pairs harness.Pairs
			for b.Loop() {
				ids := []task.ID{finished(0), finished(1)}
				if time.Sleep(2 * time.Second); restart {
					w.Must("quit")
					client = w.Client()
					w.Must("agents")
				}
				s := openScreen(b, w)
				s.canvas.Capture()
				for i, name := range []string{"100-lines", "100,000-lines"} {
					pairs.Time(name, func() {
						s.ShowTask(ids[i])
						s.Await("drover/" + string(ids[i]))
						s.Await("compute")
						s.canvas.Capture()
					})
					s.Settle()
				}
				s.Close()
				w.Must("discard", string(ids[0]), string(ids[1]))
			}
			pairs.Report(b)
		}
	}
	b.Run("first-screen", firstScreens(false))
	b.Run("first-screen-new-engine", firstScreens(true))
	b.Run("scroll", func(b *testing.B) {
		small, large := finished(0), finished(1)
		compareScrolling(b, openScreen(b, w), small, large, "compute")
	})
}

func BenchmarkConversationScroll(b *testing.B) {
	w := harness.New(b)
	fakecli.InstallDrone(w)
	client, repo := w.Client(), w.Repo("shop")
	var ids []task.ID
	for _, events := range []int{100, 100_000} {
		ids = append(ids, awaitReady(w, client, start(w, client, repo, wire.Job{Name: "Done", Events: events}.Prompt()).ID).ID)
	}
	compareScrolling(b, openScreen(b, w), ids[0], ids[1], "finds nothing wrong")
}

// BenchmarkFiftyAgents watches one of 50 agents that each print 100 events a second, for 10 s.
func BenchmarkFiftyAgents(b *testing.B) {
	const agents, events = 50, 1000
	w := harness.New(b)
	fakecli.InstallDrone(w)
	client, repo := w.Client(), w.Repo("shop")
	require.NoError(b, client.SetSettings(w.Ctx, api.Settings{Concurrency: agents}))
	s := openScreen(b, w)
	var painted, unpainted harness.Pairs
	frames := func(name string, more func() bool) {
		for ; more(); time.Sleep(16 * time.Millisecond) {
			s.frame(name, &painted, &unpainted, func() {})
		}
	}
	streamed := awaitReady(w, client, start(w, client, repo, wire.Job{Name: "Done", Events: events}.Prompt()).ID).ID
	for b.Loop() {
		w.Must("queue", "pause")
		var ids []task.ID
		for range agents {
			ids = append(ids, start(w, client, repo, wire.Job{Name: "Done", Events: events, Pace: 10 * time.Millisecond}.Prompt()).ID)
		}
		s.ShowTask(streamed)
		s.Await("finds nothing wrong")
		rested := time.Now().Add(2 * time.Second)
		frames("at-rest", func() bool { return time.Now().Before(rested) })

		w.Must("queue", "resume")
		for _, id := range ids {
			w.Await(id, func(t api.Task) bool { return t.Activity == "Writing" || t.State.Settled() })
		}
		s.ShowTask(ids[agents-1])
		s.Until("all of them run", func() bool { return s.Status().Busy == agents })
		frames("streaming", func() bool { return s.Status().Busy == agents })
		for _, id := range ids {
			awaitReady(w, client, id)
			next := 0
			for _, event := range w.Events(id) {
				if strings.HasPrefix(event.Text, fmt.Sprintf("Step %d ", next)) {
					next++
				}
			}
			require.Equal(b, events, next, "an event is lost, or out of order")
		}
	}
	painted.Report(b)
	unpainted.ReportMedians(b)
	b.ReportMetric(peakMemory(w), "MB:engine-and-runner-peak")
}
