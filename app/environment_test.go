package app

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestAProjectsVariableReachesItsTasks(t *testing.T) {
	b, _ := withProject(t)
	b.Tap("Project settings")
	b.Tap("NAME")
	b.Type("my name=x")
	b.Tap("Set variable")
	b.Await("only letters, digits and _")
	b.Tap("my name=x")
	b.replace("APP_MODE")
	b.Tap("Value")
	b.Type("staging")
	b.Tap("Set variable")
	b.Await("staging Remove")

	b.command("New task")
	b.Type("Fix it")
	b.Tap("Start task")
	assert.Equal(t, "staging", b.claude.Turn().Getenv("APP_MODE"))
}

func TestATaskThatLacksItsShellsVariableCanGoOnWithoutIt(t *testing.T) {
	b, repo := withProject(t)
	w := b.world
	w.NeedLinux()
	shell := *w
	shell.Setenv("A_PASSWORD=made-up", "NODE_ENV=test")
	id := shell.Start("agy", repo, "Fix it").ID
	b.agy.Turn().Finish("Done.")
	w.Settled(id, task.Ready, "")
	w.Must("quit")
	w.Must("list")
	b.restart()
	b.Tap("Fix it")
	b.Tap("Ask for changes…")
	b.Type("More")
	b.command("Send")
	b.Await("lacks A_PASSWORD")
	b.Tap("Go on without them")
	b.command("Send")
	turn := b.agy.Turn()
	assert.Empty(t, turn.Getenv("A_PASSWORD"))
	assert.Equal(t, "test", turn.Getenv("NODE_ENV"))
}
