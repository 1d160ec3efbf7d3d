package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (b *bench) schedules() []api.Schedule {
	all, err := b.world.Client().Schedules(b.world.Ctx)
	require.NoError(b.world.T, err)
	return all
}

func TestAScheduleFromTheEditorToItsHistory(t *testing.T) {
	b, repo := withProject(t)
	b.claude.Reply("--no-session-persistence", "")
	b.Tap("Schedules")
	b.Tap("Add a schedule")
	b.pick("Templates", "Update dependencies")
	b.pick("Daily", "Weekly")
	b.pick("on Monday", "on Friday")
	b.typeChoice("This computer's zone", "Mars/Olympus")
	b.Await("There is no time zone")
	b.typeChoice("Mars/Olympus", "Asia/Kathmandu")
	b.pick("Default effort", "max effort")
	b.restart()
	b.Await("Every Friday at 07:00 (Asia/Kathmandu) Next: Fri")
	b.Tap("Save schedule")

	b.Tap("Run now")
	saved := b.schedules()[0]
	assert.Equal(t, []any{"Update dependencies", "0 7 * * 5", []string{repo}}, []any{saved.Name, saved.Cron, saved.Repos})
	assert.Equal(t, []task.Options{{Agent: "claude", Effort: "max"}}, saved.Agents)
	b.claude.Turn().Finish("All current.")
	b.Await("No changes")
	b.Tap("History")
	b.Await("Next five runs")
	b.Tap("Pause")
	b.Await("Paused")

	b.pick("More", "Remove")
	b.Await("No schedules yet.")
	b.Tap("Undo")
	b.Await("No changes")

	b.pick("More", "Duplicate")
	b.settleAgents()
	b.Tap("Add agent")
	b.Await("Each run is a convoy of 2 tasks.")
	b.command("Send")
	b.Await("Update dependencies copy")
	b.Await("Claude Code, Antigravity")
	assert.Equal(t, saved.Cron, b.schedules()[1].Cron)
}

func TestAScheduleTakesASavedGroup(t *testing.T) {
	b, repo := withProject(t)
	other := b.world.Repo("other")
	b.world.Must("group", "save", "services", repo, other)
	b.Tap("Schedules")
	b.Tap("Add a schedule")
	b.Type("Tidy up")
	b.pick("Add a project or a group", "services")
	b.Await("Each run is a convoy of 2 tasks.")
	b.Tap("Save schedule")
	b.Await("Run now")
	assert.Equal(t, []string{repo, other}, b.schedules()[0].Repos)
}

func TestTheNewTaskFormKeepsAndInsertsTemplates(t *testing.T) {
	b, _ := withProject(t)
	b.Type("Tidy up")
	b.pick("Templates", "Save this prompt as a template…")
	b.Type("My chore")
	b.Tap("Save template")
	b.Await("Saved the template my-chore.")

	b.pick("Templates", "From an issue…")
	b.Type("12")
	b.Tap("Read the issue")
	b.Await("has no remote on GitHub")

	b.pick("Templates", "my-chore")
	b.Tap("Start task")
	assert.Equal(t, "Tidy up\n\nTidy up", b.claude.Turn().Prompt)
}
