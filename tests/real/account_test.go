//go:build real

package real_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/registry"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
	"drover/tests/model"
)

const accountKey = "sk-account-0123456789abcdefghij"

// useAccount makes later tasks run on a new named account, and returns its home.
func (r *rig) useAccount() string {
	r.Keyring()
	added := harness.Decode[task.Account](r.World, r.Pipe(accountKey+"\n", "account", "add", "work", "--agent", string(r.agent), "--provider", r.provider, "--json"))
	if r.account != nil {
		r.account(r, added.Home)
	}
	if r.accountFlags != nil {
		r.flags = r.accountFlags
	}
	r.flags = slices.Concat(r.flags, []string{"--account", "work"})
	return added.Home
}

func TestNamedAccount(t *testing.T) {
	eachCLI(t, func(t *testing.T, r *rig) {
		adapter, err := registry.All().Find(r.agent)
		require.NoError(t, err)
		if len(adapter.Info().Providers) == 0 {
			t.Skip("this CLI has no named accounts")
		}
		r.useAccount()
		// A probe runs as the user, and some CLIs unpack themselves for one.
		r.Must("agents")
		before := filesOf(t, r.Home)

		first := r.Wait(r.start(task.ModeEdit, "Write it.", func(t api.Task) []model.Step {
			return []model.Step{r.write(filepath.Join(t.Worktree, "one.txt"), "one\n"), model.Say("I wrote one.txt.")}
		}).ID)
		r.require(first, task.Ready, "")
		assert.Equal(t, "one\n", r.Read(first.Worktree, "one.txt"))
		requests := r.model.Requests()

		second := r.resume(first.ID, "Go on.", model.Say("Nothing is left."))
		r.require(second, task.Ready, "")
		assert.Equal(t, "work", second.Account)
		assert.Equal(t, first.Conversation, second.Conversation)
		assert.True(t, r.model.Requests()[0].Mentions("I wrote one.txt."), "the model is shown the first turn")

		for _, request := range append(requests, r.model.Requests()...) {
			assert.Equal(t, accountKey, request.Key)
		}
		assert.Equal(t, before, filesOf(t, r.Home), "the user's own home is not written to")
		assert.Empty(t, r.FilesWith(accountKey))
	})
}

func TestAKeyThatACommandPrintsIsLeftInNoFile(t *testing.T) {
	r := newRig(t, claude)
	r.Write(filepath.Join(r.useAccount(), ".claude", "settings.json"), `{"permissions":{"allow":["Bash"]}}`)
	done := r.turn(task.ModeEdit, "Look.", r.run("printenv ANTHROPIC_API_KEY; git config user.email"), model.Say("Seen."))
	r.require(done, task.Ready, "")
	assert.True(t, r.model.Requests()[1].Mentions(accountKey+"\nuser@example.com"), "the command has the key, and the user's Git identity")
	assert.Empty(t, r.FilesWith(accountKey))

	r.require(r.resume(done.ID, "Go on.", model.Say("Done.")), task.Ready, "")
	assert.True(t, r.model.Requests()[0].Mentions("xxxx\nuser@example.com"), "the CLI can still read its record")
}

// filesOf returns when each file under a folder was last written.
func filesOf(t *testing.T, folder string) map[string]int64 {
	files := map[string]int64{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// Codex unpacks itself here for each probe, and a task's own PATH can call for one more.
		if path == ".codex/tmp" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err == nil {
			files[path] = info.ModTime().UnixNano()
		}
		return err
	}))
	return files
}
