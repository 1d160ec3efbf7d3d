//go:build desktop && linux

// Package night runs a night of 40 tasks on autopilot, and then its morning in the real window.
package night

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func TestMain(m *testing.M) {
	harness.Patience = 15 * time.Minute
	harness.Main(m)
}

func TestFortyTasksAtNightAndOneReviewInTheMorning(t *testing.T) {
	m := newMachine(t)
	evening := m.belongings()

	engine := m.Serve()
	m.startTheBatches()
	m.seeThatWaitingHoldsNoSlot()
	m.endTheOutage()
	m.killAtMidnight(engine)
	waited := m.Drover("wait", "--all")
	require.Equal(t, 3, waited.Code, "some tasks need the user:\n%s%s", waited.Stdout, waited.Stderr)

	night := m.digest()
	t.Logf("the night took %+v:\n%s", m.effort(), m.Must("digest"))
	assert.Equal(t, evening, m.belongings(), "nothing of the user's changes at night")
	m.checkTheNeeds(night)
	m.checkTheRepairs(night)
	m.checkEachPromptRanOnce()

	spent := m.effort()
	w := m.openWindow()
	w.readTheDigest()
	undo := w.merge(night)
	t.Logf("%d inputs read the digest and merged %d tasks", w.inputs, night.Counts.ToMerge)
	m.checkWhatLanded()
	m.checkEveryCommit()
	w.undo(undo, night)
	assert.Equal(t, evening, m.belongings(), "one Undo restores everything")
	assert.Equal(t, spent, m.effort(), "the morning runs no turn and no check")

	w.answerTheAgents()
	t.Logf("%d inputs in all, with the Undo and three answers", w.inputs)
	w.close()
	assert.ElementsMatch(t, titlesOf(lands, asksQuestion, asksPermission), titles(toMerge(m.digest())))
	m.mergeFromTheCommandLine("billing")
}

// list returns some jobs as a user would write them down.
func list(chosen []job) string {
	var text strings.Builder
	for _, j := range chosen {
		fmt.Fprintf(&text, "- [ ] %s: %s\n", j.project, j.title)
		if j.cli == realCodex {
			text.WriteString("  agent: codex\n")
		}
		var numbers []string
		for _, title := range j.after {
			numbers = append(numbers, fmt.Sprint(1+slices.IndexFunc(chosen, func(other job) bool { return other.title == title })))
		}
		if numbers != nil {
			fmt.Fprintf(&text, "  after: %s\n", strings.Join(numbers, ", "))
		}
	}
	return text.String()
}

// startTheBatches starts two, because the fake and the real Claude Code have one name. A task takes the one on its shell's PATH.
func (m *machine) startTheBatches() {
	for _, name := range projects {
		m.Must("project", "add", m.repo(name))
		m.Must("project", "set", name, "--check", check, "--cache", m.notes)
	}
	start := func(path string, leftOut func(job) bool) {
		chosen := slices.DeleteFunc(slices.Clone(jobs), leftOut)
		batch := m.Command(m.Program, "batch", "--agent", "claude", "--json", "-")
		batch.Env = m.Env.With("PATH=" + path)
		batch.Stdin = strings.NewReader(list(chosen))
		for _, t := range harness.Decode[[]api.Task](m.World, m.Finish(batch)) {
			m.ids[t.Title] = t.ID
			assert.Equal(m.t, task.ModeFull, t.Mode, t.Title)
		}
	}
	start(m.Env.Get("PATH"), func(j job) bool { return j.cli == realClaude })
	start(m.claudeBin+":"+m.Env.Get("PATH"), func(j job) bool { return j.cli != realClaude })
	require.Len(m.t, m.ids, 40)
}

// seeThatWaitingHoldsNoSlot needs four agents at work beside the three that have asked. None of the seven ends before that.
func (m *machine) seeThatWaitingHoldsNoSlot() {
	for _, title := range titlesOf(asksQuestion) {
		m.Await(m.ids[title], func(t api.Task) bool { return len(t.Questions) > 0 })
	}
	close(m.players.questionsAsked)
	for range slots {
		select {
		case <-m.players.atWork:
		case <-m.Ctx.Done():
			require.FailNow(m.t, "tasks that wait for a person hold slots")
		}
	}
	close(m.players.evening)
}

// endTheOutage stands in for the minute that Drover would wait.
func (m *machine) endTheOutage() {
	m.Await(m.ids[invoices], func(t api.Task) bool { return t.Hold == task.HoldOutage })
	m.Must("queue", "resume")
}

// killAtMidnight kills the engine while an agent works, and more wait. The next command starts another.
func (m *machine) killAtMidnight(engine *exec.Cmd) {
	await(m.World, "midnight", m.players.midnight)
	m.Crash(engine)
	close(m.players.engineDead)
}
