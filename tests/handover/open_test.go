//go:build linux

package handover_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/tests/fakecli"
	"drover/tests/fakecli/wire"
)

// program puts a fake on PATH. Its launches come from d.agy.
func (d desk) program(name string) string {
	path := filepath.Join(d.Bin, name)
	require.NoError(d.T, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(d.T, os.Link(d.agy.Path, path))
	d.Write(path+wire.SetupFile, d.Read(d.agy.Path+wire.SetupFile))
	return path
}

func (d desk) open(args ...string) *fakecli.Process {
	d.T.Helper()
	command := d.Command(d.Program, append([]string{"open"}, args...)...)
	require.NoError(d.T, command.Start())
	launched := d.agy.Next()
	launched.Exit(0)
	require.NoError(d.T, command.Wait())
	return launched
}

func TestOpenStartsTheUsersPrograms(t *testing.T) {
	d := newDesk(t)
	d.program("code")
	d.program("xdg-open")
	d.Setenv("DISPLAY=:none", "TERMINAL="+d.program("xterm"), "SHELL="+d.program("myshell"))
	id, done := d.ready()
	const awkward = "sub/-$(touch x) `id`;.txt"
	file := filepath.Join(done.Worktree, awkward)
	d.Write(file, "")

	assert.Contains(t, d.Must("editor"), "VS Code")
	assert.Equal(t, []string{done.Worktree}, d.open(id).Args)
	assert.Equal(t, []string{"--goto", file + ":7"}, d.open(id, awkward, "--line", "7").Args)
	assert.Equal(t, []string{filepath.Dir(file)}, d.open(id, awkward, "--in", "files").Args, "the system is never handed a file to run")

	inTerminal := d.open(id, "--in", "Terminal").Args
	command := d.Command(inTerminal[1], inTerminal[2:]...)
	require.NoError(t, command.Start())
	shell := d.agy.Next()
	assert.Equal(t, done.Worktree, shell.Dir)
	shell.Exit(0)
	require.NoError(t, command.Wait())

	d.Must("editor", `"`+d.program("My Tools/edit")+`" --new 'two words'`)
	assert.Equal(t, []string{"--new", "two words", file}, d.open(id, awkward, "--line", "7").Args)
	vim := d.program("vim")
	d.Must("editor", "vim")
	assert.Equal(t, []string{"-e", vim, "+7", file}, d.open(id, awkward, "--line", "7").Args)
	d.Refuses("was not found", "editor", "no-such-editor")
	require.NoError(t, d.Client().SetSettings(d.Ctx, api.Settings{Concurrency: 2}))
	assert.Contains(t, d.Must("editor"), "Vim", "the choice stands")
	assert.Contains(t, d.Must("editor", ""), "VS Code")

	require.NoError(t, os.Symlink(d.repo, filepath.Join(done.Worktree, "out")))
	d.Refuses("no file", "open", id, "../../../project/a.txt")
	d.Refuses("no file", "open", id, "out/a.txt")
	d.Refuses("editor, terminal or files", "open", id, "--in", "browser")
	require.NoError(t, os.RemoveAll(done.Worktree))
	d.open(id)
	assert.Equal(t, "one\ntwo\nthree\n", d.Read(done.Worktree, "a.txt"), "a deleted worktree is rebuilt")
	d.Must("discard", id)
	d.Refuses("restore it", "open", id)
}

func TestEachSaveOfAPromptComesBack(t *testing.T) {
	d := newDesk(t)
	d.program("code")
	client, drafts := d.Client(), make(chan api.Draft, 8)
	ctx, cancel := context.WithCancel(d.Ctx)
	defer cancel()
	go func() {
		defer close(drafts)
		_ = client.EditPrompt(ctx, "設計 draft", func(draft api.Draft) { drafts <- draft })
	}()
	editor := d.agy.Next()
	path := editor.Args[0]
	editor.Exit(0)
	assert.Equal(t, "設計 draft", d.Read(path))
	assert.Equal(t, api.Draft{Text: "設計 draft", Editor: "VS Code"}, <-drafts)

	d.Write(path, "\ufeff設計\r\nsaved\r\n")
	assert.Equal(t, "設計\nsaved", (<-drafts).Text)
	d.Write(path, "caf\xe9")
	refused := <-drafts
	assert.Contains(t, refused.Problem, "UTF-8")
	assert.Equal(t, "設計\nsaved", refused.Text)
}
