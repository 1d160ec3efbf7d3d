package taskpane

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

func TestAFittedTaskLeadsToTheDigestAndNotToAMergeThatIsRefused(t *testing.T) {
	b := newBench(t)
	b.with(func(_ *scripted, a *api.TaskDetail) {
		a.State = task.Ready
		a.Checks = task.StandingPassed
		a.Stat = task.Stat{Files: 1}
		a.Outlook = &task.Outlook{Target: "main", LandsAfter: []task.ID{"b"}}
	})
	b.open("a", tab.Changes)
	assert.Equal(t, "Open the digest", b.header.next.Text)
	assert.Equal(t, "Lands after 1 other task", b.outlookMessage().Title)
	assert.NotContains(t, b.proofs(), "Merges cleanly")
}

func TestARehearsalIsNotCalledAPush(t *testing.T) {
	b := newBench(t)
	b.with(func(_ *scripted, a *api.TaskDetail) {
		a.State = task.Ready
		a.Autopilot = &task.Autopilot{}
		a.Rechecking = "Drover is rehearsing the merge."
	})
	b.open("a", tab.Conversation)
	assert.Equal(t, "Checking again", b.statusMessage().Title)
}
