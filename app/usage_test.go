package app

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"drover/app/host"
	"drover/app/usagepage"
)

func TestUsageFollowsAttemptsAndKeepsUnknownUnknown(t *testing.T) {
	b, repo := withProject(t)
	b.command("Usage")
	b.Await("No usage yet.")

	b.world.Start("agy", b.world.Repo("docs"), "Write it")
	b.agy.Turn().Finish("Done.")
	b.Await("Antigravity 150 unknown")
	b.Await("Reported cost unknown")
	assert.NotContains(t, b.Text(), "$")

	b.ready(repo, "Fix it")
	b.Await("Reported cost $0.02+ reported by 1 of 2 attempts")
	b.Await("docs 150 unknown shop 150 $0.02")
	b.pick("All agents", "Claude Code")
	b.Await("Reported cost $0.02 reported by 1 of 1 attempt")
	assert.NotContains(t, b.Text(), "docs 150")

	b.pick("Last 30 days", "Last 7 days")
	b.restart()
	b.Await("Last 7 days")
}

func TestUsageIsExportedByDialogOrByATypedPath(t *testing.T) {
	b, repo := withProject(t)
	b.ready(repo, "Fix it")
	chosen, typed := filepath.Join(b.world.Dir, "chosen.csv"), filepath.Join(b.world.Dir, "typed.csv")
	files, noDialog := map[string]string{typed: "mine"}, error(nil)
	page := usagepage.New(b.Session, host.Host{
		Home:        b.world.Dir,
		PickNewFile: func(context.Context, string, string) (string, error) { return chosen, noDialog },
		WriteFile: func(path string, content []byte, replace bool) error {
			if files[path] != "" && !replace {
				return fs.ErrExist
			}
			files[path] = string(content)
			return nil
		},
	}, nil)
	b.window.SetContent(page)
	page.SetInView(true)
	b.Settle()
	want := b.world.Must("usage", "--csv")
	b.Tap("Export CSV…")
	assert.Equal(t, want, files[chosen])

	noDialog = errors.New("There is no dialog.")
	b.Tap("Export CSV…")
	b.Await("There is no dialog.")
	b.replace("typed.csv")
	b.Press(fyne.KeyReturn)
	b.Await("Give the file's full path")
	b.replace(`"~/typed.csv"`)
	b.Press(fyne.KeyReturn)
	b.Await("already exists")
	assert.Equal(t, "mine", files[typed])
	b.Tap("Replace")
	assert.Equal(t, want, files[typed])
}
