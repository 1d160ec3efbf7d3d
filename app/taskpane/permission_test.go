package taskpane

import (
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"drover/app/taskpane/asking"
	"drover/app/taskpane/steps"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

func TestTheCardSaysWhatIsAskedAndTakesAPrefixOrAReason(t *testing.T) {
	b := newBench(t)
	screen := b.ui.On(b.window.Canvas())
	b.with(func(_ *scripted, a *api.TaskDetail) {
		a.State = task.Waiting
		a.Requests = []task.Petition{{
			Number: 1, Status: task.PetitionOpen, Deadline: noon.Add(7 * time.Minute), TakesPrefix: true, Prefixes: []string{"go test", "tail"},
			Request: task.Request{
				Operation: task.OpRun, Permission: "commandExecution", Target: "go test ./... | tail", Shell: task.ShellPOSIX,
				Folder: "api", LeavesSandbox: true, Reason: "The tests\nneed the network.",
			},
		}}
	})
	room := fyne.NewSize(608, 612)
	b.SetCompact(true)
	b.window.Resize(room)
	b.open("a", tab.Conversation)
	assert.Contains(t, screen.Text(), "asks to run a command outside its sandbox")
	assert.NotContains(t, screen.Text(), "commandExecution")
	assert.Equal(t, []string{"In the folder api", "go test ./... | tail", "Its reason: The tests need the network."}, lines(b.askCard.Text.Rows()))

	b.askCard.Prefixes[0].SetText("go test ./...")
	b.askCard.Prefixes[1].SetText("")
	screen.Tap("Deny with a reason…")
	screen.Type("Use the mock.")
	assert.Equal(t, room, room.Max(b.MinSize()))
	oneLine := b.askCard.Box.MinSize().Height
	b.askCard.Box.Insert("\n")
	assert.Greater(t, b.askCard.Box.MinSize().Height, oneLine, "a new line does not hide the first")
	assert.Equal(t, room, room.Max(b.MinSize()))
	screen.Type("It is quicker.")
	b.open("b", tab.Conversation)
	b.open("a", tab.Conversation)
	for _, button := range []string{"Allow once", "Always for this project", "Deny and send"} {
		screen.Tap(button)
	}
	b.with(func(e *scripted, _ *api.TaskDetail) {
		assert.Equal(t, []api.Ruling{
			{Numbers: []int{1}, Choice: task.AllowOnce},
			{Numbers: []int{1}, Choice: task.AllowForProject, Prefixes: []string{"go test ./..."}},
			{Numbers: []int{1}, Choice: task.Deny, Reason: "Use the mock.\nIt is quicker."},
		}, e.rulings)
	})
	assert.Empty(t, b.ui.Draft(asking.DraftKey("a", 1)))
}

func TestGrantsAreTakenBackOneByOne(t *testing.T) {
	b := newBench(t)
	screen := b.ui.On(b.window.Canvas())
	b.with(func(e *scripted, _ *api.TaskDetail) {
		e.grants = []api.HeldGrant{
			{Task: "a", Grant: task.Grant{ID: "1", Request: task.Request{Operation: task.OpEdit, Permission: "Write", Target: "notes.txt"}}},
			{Project: "p", Holder: "payments-api", Grant: task.Grant{ID: "2", Prefix: true, Request: task.Request{Operation: task.OpRun, Target: "go test"}}},
		}
	})
	b.open("a", tab.Conversation)
	b.steps.Offer(steps.ShowGrants).Do()
	screen.Await("notes.txt")
	screen.Tap("Take back")
	assert.NotContains(t, screen.Text(), "notes.txt")
	assert.Contains(t, screen.Text(), "Always in payments-api · Run commands that start with")
}
