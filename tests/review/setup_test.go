// Package review_test reviews tasks through the API and the drover command, with
// real Git and a fake CLI.
package review_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
	"drover/tests/reviewpage"
)

func TestMain(m *testing.M) { harness.Main(m) }

// files are contents by path. gone stands for a file that is deleted.
type files map[string]string

const gone = "\x00gone"

// desk is one task in one repository.
type desk struct {
	*harness.World
	cli       *fakecli.CLI
	client    *api.Client
	repo, dir string
	id        task.ID
}

// newDesk makes a repository with base committed, and no task yet.
func newDesk(t testing.TB, base files) *desk {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	w := harness.New(t)
	d := &desk{World: w, cli: fakecli.Install(w, "claude"), repo: w.Repo("project")}
	d.commit(d.repo, base)
	d.client = w.Client()
	return d
}

func (d *desk) put(dir string, contents files) {
	for name, content := range contents {
		if path := filepath.Join(dir, name); content == gone {
			require.NoError(d.T, os.Remove(path))
		} else {
			d.Write(path, content)
		}
	}
}

func (d *desk) commit(dir string, contents files) {
	d.put(dir, contents)
	d.Git(dir, "add", "-A")
	d.Git(dir, "commit", "-qm", "Change", "--allow-empty")
}

// begin starts the task, or its next attempt.
func (d *desk) begin() *fakecli.Turn {
	if d.id == "" {
		started := d.Start("claude", d.repo, "Work")
		d.id, d.dir = started.ID, started.Worktree
	} else {
		d.must("continue", "--detach", "Go on")
	}
	return d.cli.Turn()
}

func (d *desk) end(turn *fakecli.Turn) api.Task {
	turn.Finish("Done.")
	settled := d.Wait(d.id)
	require.Equal(d.T, task.Ready, settled.State, settled.Detail)
	return settled
}

// attempt runs a whole attempt that writes contents, and returns its prompt.
func (d *desk) attempt(contents files) string {
	turn := d.begin()
	d.put(d.dir, contents)
	d.end(turn)
	return turn.Prompt
}

func (d *desk) args(command string, rest []string) []string {
	return slices.Concat(strings.Fields(command), []string{string(d.id)}, rest)
}

// must runs a drover command on the task.
func (d *desk) must(command string, args ...string) string {
	d.T.Helper()
	return d.Must(d.args(command, args)...)
}

// refuses runs a drover command on the task that has to be refused.
func (d *desk) refuses(cause, command string, args ...string) {
	d.T.Helper()
	d.Refuses(cause, d.args(command, args)...)
}

func (d *desk) reviewOf(q api.ReviewQuery) reviewpage.Page {
	d.T.Helper()
	r, err := d.client.Review(d.Ctx, d.id, q)
	require.NoError(d.T, err)
	fetch := func(file api.ShownFile) (task.FileDiff, error) { return d.client.Diff(d.Ctx, d.id, file, 0, 0) }
	return reviewpage.New(d.T, r, fetch)
}

func (d *desk) review() reviewpage.Page { return d.reviewOf(api.ReviewQuery{}) }
