//go:build real

package real_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
	"drover/tests/model"
)

func TestClaudeOutlivesAKilledEngine(t *testing.T) {
	for name, adopted := range map[string]bool{"adopted": true, "ended meanwhile": false} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, claude)
			r.Must("quit")
			engine := r.Serve()
			working, goOn := make(chan struct{}), make(chan struct{})
			started := r.start(task.ModeEdit, "Write both.", func(t api.Task) []model.Step {
				second := r.write(filepath.Join(t.Worktree, "after.txt"), "after\n")
				second.Before = func(model.Request) {
					close(working)
					select {
					case <-goOn:
					case <-r.Ctx.Done():
					}
				}
				return []model.Step{r.write(filepath.Join(t.Worktree, "before.txt"), "before\n"), second, model.Say("Written.")}
			}, "--check", "test -f after.txt")
			select {
			case <-working:
			case <-r.Ctx.Done():
				require.FailNow(t, "the CLI never reached its second step")
			}

			r.Crash(engine)
			if adopted {
				assert.Equal(t, task.Running, r.Task("show", string(started.ID)).State)
			}
			close(goOn)
			if !adopted {
				r.AwaitNoRunner()
			}
			done := r.Wait(started.ID)
			r.require(done, task.Ready, "")
			assert.Equal(t, "Written.", done.Result)
			assert.Equal(t, 2, done.Stat.Files)
			assert.Equal(t, task.StandingPassed, done.Checks)
			history := harness.Decode[api.TaskDetail](r.World, r.Drover("show", "--json", string(done.ID))).History
			require.Len(t, history, 1)
			assert.Equal(t, new(int64(3*model.InputTokens)), history[0].Verdict.Usage.Input)
			assert.Equal(t, new(int64(3*model.OutputTokens)), history[0].Verdict.Usage.Output)
		})
	}
}
