//go:build real

package real_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/model"
)

func TestLinkedTaskEditsEveryWorktree(t *testing.T) {
	eachNewestCLI(t, func(t *testing.T, r *rig) {
		other := r.Repo("other")
		writeBoth := func(t api.Task, name string) []model.Step {
			return []model.Step{
				r.write(filepath.Join(t.Linked[0].Worktree, name), "first\n"), r.write(filepath.Join(t.Linked[1].Worktree, name), "second\n"), model.Say("I wrote both."),
			}
		}
		first := r.Wait(r.start(task.ModeEdit, "Change both.", func(t api.Task) []model.Step { return writeBoth(t, "one.txt") }, "--linked", "--repo", other).ID)
		r.require(first, task.Ready, "")
		assert.True(t, r.model.Requests()[0].Mentions(first.Linked[1].Worktree), "the model is told the layout")

		second := r.resume(first.ID, "Again.", writeBoth(first, "two.txt")...)
		r.require(second, task.Ready, "")
		assert.Equal(t, first.Conversation, second.Conversation)

		r.Must("merge", string(first.ID))
		assert.Equal(t, "first\nfirst\n", r.Read(r.repo, "one.txt")+r.Read(r.repo, "two.txt"))
		assert.Equal(t, "second\nsecond\n", r.Read(other, "one.txt")+r.Read(other, "two.txt"))
		assert.NoDirExists(t, filepath.Dir(first.Worktree), "the CLI leaves nothing of its own beside the worktrees")
	})
}
