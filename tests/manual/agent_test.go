//go:build unix

package manual

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/tests/fakecli"
	"drover/tests/harness"
)

// agent plays Claude Code, while the test itself waits for the reader's commands.
type agent struct {
	world *harness.World
	cli   *fakecli.CLI
	// working returns the turn that never ends, in which the bridge's commands run.
	working func() *fakecli.Turn
	held    chan *fakecli.Turn
}

// offstage ends a goroutine without failing the test. A turn may be stopped at
// any step, and one that went wrong shows in the exit status of its command.
type offstage struct{ testing.TB }

func (offstage) Errorf(string, ...any) {}
func (offstage) FailNow()              { runtime.Goexit() }

func startAgent(w *harness.World) *agent {
	own := *w
	a := &agent{world: &own, cli: fakecli.Install(&own, "claude"), held: make(chan *fakecli.Turn, 1)}
	own.T = offstage{w.T}
	a.working = sync.OnceValue(func() (turn *fakecli.Turn) {
		select {
		case turn = <-a.held:
		case <-w.Ctx.Done():
			require.FailNow(w.T, "the page uses the bridge with no turn running")
		}
		return turn
	})
	go func() {
		for {
			go a.play(a.cli.Turn())
		}
	}()
	return a
}

func (a *agent) play(turn *fakecli.Turn) {
	switch {
	case strings.HasPrefix(turn.Prompt, "Rewrite the importer"):
		a.held <- turn
	case strings.Contains(turn.Prompt, "ask me") && turn.Flag("--resume") == "":
		turn.Bridge("ask", "Which database?", "--wait", "0s")
		turn.Finish("I need to know which database to use.")
	case slices.ContainsFunc(turn.Args, func(arg string) bool { return strings.HasPrefix(arg, "--tools") }):
		turn.Finish("## Read the code\n\n## Change it")
	case turn.Flag("--permission-mode") != "acceptEdits":
		turn.RefuseWrite(filepath.Join(turn.Dir, "src", "cart.js"))
	default:
		a.edit(turn)
		turn.Finish("Done.")
	}
}

func (a *agent) edit(turn *fakecli.Turn) {
	name := filepath.Join("src", "cart.js")
	if _, err := os.Stat(filepath.Join(turn.Dir, "web")); err == nil {
		name = filepath.Join("web", name)
	}
	before, _ := os.ReadFile(filepath.Join(turn.Dir, name))
	turn.Write(name, string(before)+"// One more line.\n")
}
