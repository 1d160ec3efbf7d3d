package app

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
)

func TestTheSampleLeadsFromNothingToAMerge(t *testing.T) {
	b := newBench(t)
	b.Await("Welcome to Drover")
	assert.NotContains(t, b.Text(), "Start task")
	b.Tap("Try the sample")
	b.Await("The practice agent is scripted")
	b.Tap("Start task")
	b.Tap("Review changes")
	b.Await("import unicodedata")
	b.Tap("Merge into main")
	b.Await("Merged into main")
	assert.Contains(t, b.world.Read(b.Projects()[0].Path, "slug.py"), "import unicodedata")
}

func TestWithNoAgentTheSampleStaysOnOfferBesideAProject(t *testing.T) {
	b, _ := withProject(t)
	b.settleAgents()
	assert.NotContains(t, b.Text(), "Try the sample")
	for _, agent := range b.Agents() {
		if agent.Installed() && !agent.Scripted {
			require.NoError(t, b.world.Client().SetAgentPath(b.world.Ctx, agent.ID, api.AgentPath{Path: filepath.Join(b.world.Dir, "gone")}))
		}
	}
	b.Await("No working coding CLI was found")
	b.Tap("Try the sample")
	b.Await("The practice agent is scripted")
	b.Until("the offer goes", func() bool { return !strings.Contains(b.Text(), "Try the sample") })
}

func TestWithNoFolderDialogThePathTakesTheKeyboard(t *testing.T) {
	b := newBench(t)
	b.noDialog = errors.New("There is no dialog.")
	b.window.Canvas().Unfocus()
	b.Tap("Choose a folder…")
	b.Await("There is no dialog.")
	b.Type(b.world.Repo("shop"))
	b.Press(fyne.KeyReturn)
	b.Await("Starts from main")
}

func TestABadFolderIsExplainedAndStaysInTheField(t *testing.T) {
	b := newBench(t)
	w := b.world
	w.Write(filepath.Join(w.Dir, "plain", "a.txt"), "a\n")
	w.Git(w.Dir, "init", "unborn")
	b.command("Add project")
	for typed, cause := range map[string]string{
		"shop": "Give the folder's full path", "~/plain": "is not a Git repository", "~/unborn": "has no commits yet",
	} {
		b.replace(typed)
		b.Press(fyne.KeyReturn)
		assert.Contains(t, b.Text(), cause)
		assert.Contains(t, b.Text(), typed)
	}
	projects, err := w.Client().Projects(w.Ctx)
	require.NoError(t, err)
	assert.Empty(t, projects)

	repo := w.Repo("my shop")
	b.replace(` "~/my shop" `)
	b.Press(fyne.KeyReturn)
	b.Await("Starts from main")
	assert.Equal(t, repo, b.Projects()[0].Path)
}

func TestADroppedFolderIsAddedAndItsRemovalCanBeUndone(t *testing.T) {
	b := newBench(t)
	repo := b.world.Repo("shop")
	b.window.dropped(fyne.Position{}, []fyne.URI{storage.NewFileURI(repo)})
	b.Await("Starts from main")

	b.command("Command palette")
	b.Type("remove shop")
	b.Press(fyne.KeyReturn)
	b.Until("the project is gone", func() bool { return len(b.Projects()) == 0 })
	b.Tap("Undo")
	b.Until("the project is back", func() bool { return len(b.Projects()) == 1 })
	assert.Equal(t, repo, b.Projects()[0].Path)
}
