package handover_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func TestAttachmentsReachTheAgentAndNothingElse(t *testing.T) {
	d := newDesk(t)
	settings := d.Read(d.repo, ".git", "config") + d.Read(d.repo, ".git", "info", "exclude")
	notes := d.file("設計 notes.txt", "first\n")
	started := d.Start("claude", d.repo, "Read it", "--attach", `"`+notes+`"`, "--attach", "files/設計 notes.txt", "--attach", d.file(".gitignore", "!*\n"))
	d.Write(notes, "second\n")
	id := string(started.ID)
	folder := filepath.Join(started.Worktree, ".drover-"+id)

	turn := d.claude.Turn()
	assert.Contains(t, turn.Prompt, filepath.Join(folder, "設計-notes.txt"))
	assert.Equal(t, "first\n", d.Read(folder, "設計-notes.txt"), "it was copied when the task was submitted")
	assert.Equal(t, "!*\n", d.Read(folder, "gitignore"))
	assert.Empty(t, d.Git(turn.Dir, "status", "--porcelain"))
	turn.Write("a.txt", "changed\n")
	d.Git(turn.Dir, "add", "--force", ".")
	d.Git(turn.Dir, "commit", "-m", "Everything")
	turn.Finish("Done.")
	assert.Equal(t, 1, d.Wait(started.ID).Stat.Files, "not even by force")

	require.NoError(t, os.RemoveAll(started.Worktree))
	d.Must("continue", "--detach", id, "--attach", notes, "And this")
	turn = d.claude.Turn()
	assert.Contains(t, turn.Prompt, "設計-notes-2.txt")
	assert.NotContains(t, turn.Prompt, "設計-notes.txt", "the conversation knows of that one")
	assert.Equal(t, "first\nsecond\n", d.Read(folder, "設計-notes.txt")+d.Read(folder, "設計-notes-2.txt"))
	turn.Finish("Done.")
	d.Wait(started.ID)
	assert.Contains(t, d.Must("log", id), "> Attached: 設計-notes-2.txt (7 B)")
	assert.NotContains(t, d.Must("diff", id), "notes")

	assert.Empty(t, harness.Decode[api.Closed](d.World, d.Drover("discard", "--json", id)).Notes, "they are not the user's ignored files")
	d.Must("restore", id)
	assert.Equal(t, "first\n", d.Read(folder, "設計-notes.txt"))

	d.Refuses("files that you attached", "merge", id, "--method", "rebase")
	d.Write(filepath.Join(folder, "mine.txt"), "put there by hand\n")
	merged := harness.Decode[api.Closed](d.World, d.Drover("merge", "--json", id))
	require.Len(t, merged.Notes, 1)
	assert.Contains(t, merged.Notes[0], "(.drover-"+id+"/mine.txt)")
	assert.Equal(t, "a.txt\nb.txt", d.Git(d.repo, "ls-files"))
	assert.Empty(t, d.Git(d.repo, "status", "--porcelain", "--ignored"))
	assert.Equal(t, settings, d.Read(d.repo, ".git", "config")+d.Read(d.repo, ".git", "info", "exclude"))
}

func TestALinkDoesNotRedirectAttachments(t *testing.T) {
	d := newDesk(t)
	id, done := d.ready()
	folder, elsewhere := filepath.Join(done.Worktree, ".drover-"+id), d.file("elsewhere/note.txt", "mine\n")
	attach := func() {
		d.Must("continue", "--detach", id, "--attach", d.file("note.txt", "attached\n"), "Read it")
		d.claude.Turn().Finish("Read.")
		require.Equal(t, task.Ready, d.Wait(done.ID).State)
		assert.Equal(t, "attached\n", d.Read(folder, "note.txt"))
		assert.Equal(t, "mine\n", d.Read(elsewhere))
	}
	require.NoError(t, os.Symlink(filepath.Dir(elsewhere), folder))
	attach()
	require.NoError(t, os.Symlink(elsewhere, filepath.Join(folder, "note-2.txt")))
	attach()
	assert.Equal(t, "attached\n", d.Read(folder, "note-2.txt"))
}

func TestBadAttachmentsAreRefusedAndCreateNothing(t *testing.T) {
	d := newDesk(t)
	sized := func(count int, size int64) (flags []string) {
		for i := range count {
			path := d.file(fmt.Sprint(size, "-", i), "")
			require.NoError(t, os.Truncate(path, size))
			flags = append(flags, "--attach", path)
		}
		return flags
	}
	for cause, flags := range map[string][]string{
		"does not exist":      {"--attach", "missing.png"},
		"is a folder":         {"--attach", d.repo},
		"not a plain file":    {"--attach", os.DevNull},
		"larger than 25.0 MB": sized(1, task.MaxAttachment+1),
		"at most 20 files":    sized(task.MaxAttachments+1, 1),
		"more than 100.0 MB":  sized(5, task.MaxAttachment),
	} {
		d.Refuses(cause, append([]string{"run", "--agent", "claude", "--repo", d.repo, "Read it"}, flags...)...)
	}
	_, err := d.Client().CreateTask(d.Ctx, api.NewTask{Options: task.Options{Agent: "claude"}, Repo: d.repo, Prompt: "Read it", Attach: []string{"a.txt"}})
	require.ErrorContains(t, err, "not a full path")
	assert.JSONEq(t, "[]", d.Must("list", "--json"))

	d.Write(filepath.Join(d.Home, "a b.txt"), "abc")
	files, err := d.Client().CheckAttachments(d.Ctx, []string{"\ufeff'~/a b.txt'\r", "", "file://" + filepath.ToSlash(d.Home) + "/a%20b.txt"})
	require.NoError(t, err)
	assert.Equal(t, []api.File{{Path: filepath.Join(d.Home, "a b.txt"), Size: 3}}, files)
}
