package acp_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/agents"
	"drover/convoy/task"
)

func TestARequestSaysEachThingOnce(t *testing.T) {
	ask := func(fields string) task.Request {
		return *forwarded(drive(agents.Turn{Asks: true}, agreed, opened, asksFor(fields)))
	}
	run := task.Request{Operation: task.OpRun, Permission: "execute", Target: "make", Shell: agents.SystemShell()}
	assert.Equal(t, run, ask(`"kind":"execute","title":"make","rawInput":{"command":"make"}`))
	run.Folder = "sub"
	run.Reason = "Build it"
	assert.Equal(t, run, ask(`"kind":"execute","title":"Build it","rawInput":{"command":"bash -lc make","cwd":"sub"}`))
	assert.Equal(t, task.Request{Operation: task.OpOther, Permission: "Ping", Target: `{"a":1}`}, ask(`"kind":"other","title":"Ping","rawInput":{"a":1}`))

	assert.Empty(t, ask(`"kind":"execute","title":"make"`).Shell, "a title need not be the command")
	extended := ask(`"kind":"execute","title":"Build","rawInput":{"command":"make","args":["install"]}`)
	assert.Empty(t, extended.Shell)
	assert.Contains(t, extended.Target, "install")
}
