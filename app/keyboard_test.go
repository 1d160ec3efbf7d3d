package app

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

// step takes the first of the open task's steps that has the typed words.
func (b *bench) step(typed string) {
	b.world.T.Helper()
	b.command("Steps of this task…")
	b.Type(typed)
	b.Press(fyne.KeyReturn)
}

func TestFromAFirstRunToAMergeWithNoPointerAndNoTab(t *testing.T) {
	b := newBench(t)
	repo := b.world.Repo("shop")
	b.Type(repo)
	b.Press(fyne.KeyReturn)
	b.Await("Starts from main")
	b.Type("Fix it")
	b.command("Send")
	turn := b.claude.Turn()
	turn.Write("a.txt", "fixed\n")
	turn.Finish("Done.")
	b.Await("Not checked")

	b.command("Write to the agent")
	b.Type("And again")
	b.command("Send")
	turn = b.claude.Turn()
	assert.Equal(t, "And again", turn.Prompt)
	turn.Finish("Done.")
	b.Await("Attempt 2 ·")
	other := b.ready(repo, "Another")

	b.step("")
	b.Await("Merge into main")
	b.step("merge options")
	b.Await("It merges cleanly")
	b.command("Send")
	b.Await("Merged into main")
	assert.Equal(t, "fixed\n", b.world.Read(repo, "a.txt"))

	b.step("")
	assert.Equal(t, other, b.State().Task)
}

func TestAProjectFromElsewhereTakesTheKeyboardToThePrompt(t *testing.T) {
	b := newBench(t)
	b.world.Must("project", "add", b.world.Repo("shop"))
	b.Await("Starts from main")
	b.Type("Fix it")
	b.command("Send")
	assert.Equal(t, "Fix it", b.claude.Turn().Prompt)
}

func TestASlowStartLeavesTheUserWhereTheyWent(t *testing.T) {
	b, _ := withProject(t)
	gate := b.gated(b.claude)
	b.command("Check agents")
	probe := gate.Next()
	b.command("New task")
	b.Type("First")
	b.Click(b.window.form, "Start task")
	b.window.newTask()
	b.Type("Sec")
	probe.Pass()
	b.Await("Added “First”.")
	b.Type("ond")
	b.command("Send")
	b.Until("the second task is on screen", func() bool { return b.window.pane.Title() == "Second" })
}

func TestRowsSayWhatTheyWaitForAndPauseTheQueue(t *testing.T) {
	b, repo := withProject(t)
	first, _ := b.working(repo, "Groundwork")
	b.reach(b.world.Start("claude", repo, "Roof", "--after", string(first)).ID, task.Queued)
	b.Await("After “Groundwork” · Claude Code")
	b.TapIn(b.window.list, "Pause the queue")
	b.Await("Resume the queue")
	assert.True(t, b.Status().Queue.Paused)
	b.TapIn(b.window.list, "Resume the queue")
	b.Await("Pause the queue")
	assert.False(t, b.Status().Queue.Paused)
}

func TestTheTabScrollsWithoutBeingGivenTheKeyboard(t *testing.T) {
	b, repo := withProject(t)
	_, turn := b.working(repo, "Fix it")
	b.command("Next task")
	turn.Say("The opening." + strings.Repeat(" Filler.", 2000) + " The close.")
	b.Await("The close.")
	assert.NotContains(t, b.Text(), "The opening.")
	b.window.Canvas().OnTypedKey()(&fyne.KeyEvent{Name: fyne.KeyHome})
	b.Await("The opening.")
}

func TestTheStepsHoldTheBannersLinksAndTheRunCommand(t *testing.T) {
	b, repo := withProject(t)
	b.world.Must("project", "set", "shop", "--check", "echo it broke; false", "--run", "echo served once")
	id, turn := b.working(repo, "Fix it")
	b.command("Next task")
	turn.Finish("Done.")
	b.reach(id, task.NeedsAttention)
	b.Await("Show output")
	b.step("show output")
	b.Await("Checks that Drover ran")
	b.Settle()
	b.step("start the run")
	b.Await("Exit status 0")
}

func TestTheLastTaskGivesUpTheKeyboardAndOffersAnother(t *testing.T) {
	b, repo := withProject(t)
	id := b.changed(repo, "a.txt", "task\n")
	b.command("Write to the agent")
	assert.NotNil(t, b.window.Canvas().Focused())
	b.world.Must("merge", string(id))
	b.Await("Merged into main")
	assert.Nil(t, b.window.Canvas().Focused())
	b.Tap("Describe a task")
	b.Await("Describe what you want done…")
}
