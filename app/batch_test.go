package app

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
)

func (b *bench) drop(path string) {
	b.window.dropped(fyne.Position{}, []fyne.URI{storage.NewFileURI(path)})
	b.Settle()
}

func TestAFolderOfRepositoriesAndAPastedListBecomeABatch(t *testing.T) {
	b := newBench(t)
	w := b.world
	w.Repo("code/shop")
	w.Repo("code/web")
	b.drop(filepath.Join(w.Dir, "code"))
	b.Tap("Add 2 projects")
	b.Await("Starts from main")

	b.pasteInFocus("- [ ] Fix the cart\r\n  It adds up wrongly.\r\n- [x] Done before\r\n- [ ] Fix the menu (project: wbe)\r\n")
	b.Await("Start task")
	b.Tap("Make 2 tasks…")
	b.Await("1 part left out")
	b.Await("shop has no checks")
	b.Tap("Show the next problem")
	b.replace("Fix the footer")
	assert.Contains(t, b.Text(), "Put right or untick 1 row.", "an edit of the text finds no project")
	b.Press(fyne.KeyReturn)
	b.Type("Write the manual")
	b.pick("wbe", "web")
	b.Tap("Now, or such as 22:00")
	b.Type("soon")
	b.Await("is no time")
	b.replace("3h")

	b.restart()
	b.Await("Write the manual")
	b.Tap("Start 3 tasks")
	assert.Equal(t, digestPage, b.window.page)
	var made []string
	for _, created := range b.tasks() {
		detail, err := w.Client().Task(w.Ctx, created.ID)
		require.NoError(t, err)
		assert.True(t, created.Autopilot.On())
		assert.Zero(t, created.Started, "it waits for the batch's start")
		made = append(made, filepath.Base(created.Repo)+": "+detail.Prompt)
	}
	assert.ElementsMatch(t, []string{"shop: Fix the cart\nIt adds up wrongly.", "web: Fix the footer", "shop: Write the manual"}, made)
	b.window.showTask(b.tasks()[0].ID)
	b.Tap("Change the batch's limits…")
	b.replace("2099-01-31 22:00")
	b.Tap("Save")
	batches, err := w.Client().Batches(w.Ctx)
	require.NoError(t, err)
	assert.Equal(t, 2099, batches[0].Start.Local().Year())
	b.command("New task")
	assert.NotContains(t, b.Text(), "It adds up wrongly", "the list is not left to be started twice")

	// A long list that is dropped has widgets only for the rows in view.
	var rows strings.Builder
	for n := range 500 {
		fmt.Fprintf(&rows, "Chore %d,web\n", n+1)
	}
	file := filepath.Join(w.Dir, "Chores.CSV")
	w.Write(file, "task,project\n"+rows.String())
	b.drop(file)
	b.Tap("Make 500 tasks…")
	b.Await("Start 500 tasks")
	assert.Less(t, strings.Count(b.Text(), "Chore "), 30)
	b.Tap("Clear")
	b.Await("No tasks yet")
	b.Tap("Undo")
	b.Await("Start 500 tasks")
	b.Tap("Add a row")
	b.pasteInFocus("1. One more\n2. And another\n")
	b.Await("A batch has at most 500 tasks; untick 2.")
}

func TestTheAutopilotIsChosenForAProjectAndSwitchedForATask(t *testing.T) {
	b, _ := withProject(t)
	b.Tap("Project settings")
	b.pick("Only when I ask", "On for new tasks")
	b.command("Send")
	b.command("New task")
	b.Await("On autopilot")
	b.Type("Fix it")
	b.Tap("Save as draft")
	b.Await("on autopilot")
	b.step("autopilot off")
	assert.False(t, b.tasks()[0].Autopilot.On())

	b.command("New task")
	b.Type("Fix that")
	b.Tap("More")
	b.pick("As the project says", "Off")
	assert.NotContains(t, b.Text(), "On autopilot")
	b.Tap("Save as draft")
	require.Len(t, b.tasks(), 2)
	assert.False(t, slices.ContainsFunc(b.tasks(), func(t api.Task) bool { return t.Autopilot.On() }))
}
