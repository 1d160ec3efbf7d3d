//go:build desktop && linux

package night

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func (m *machine) checkTheNeeds(d api.Digest) {
	kinds := map[fate]api.NeedKind{
		asksQuestion: api.NeedQuestion, asksPermission: api.NeedPermission, staysBroken: api.NeedFailedCheck, leaksSecret: api.NeedSecret, gutsCheck: api.NeedHeld,
	}
	want := map[string]api.NeedKind{}
	for _, j := range jobs {
		if kind, needsUser := kinds[j.fate]; needsUser {
			want[j.title] = kind
		}
	}
	got := map[string]api.NeedKind{}
	for _, need := range d.Needs {
		got[need.Title] = need.Kind
		assert.NotContains(m.t, need.Sentence, token)
	}
	assert.Equal(m.t, want, got)
	assert.True(m.t, d.Done)
	assert.Empty(m.t, titles(d.Working))
	assert.ElementsMatch(m.t, titlesOf(answersOnly), titles(d.Answered))
	assert.ElementsMatch(m.t, titlesOf(lands), titles(toMerge(d)))
	assert.Equal(m.t, d.Counts.ToMerge, d.Counts.Rehearsed)
}

func toMerge(d api.Digest) (tasks []api.DigestTask) {
	for _, project := range d.Projects {
		tasks = append(tasks, project.Tasks...)
	}
	return tasks
}

func titles(tasks []api.DigestTask) (titles []string) {
	for _, t := range tasks {
		titles = append(titles, t.Title)
	}
	return titles
}

// checkTheRepairs requires each repair that the jobs call for, and no further turn.
func (m *machine) checkTheRepairs(d api.Digest) {
	steps := map[task.StepKind][]string{}
	for _, t := range m.tasks() {
		for _, step := range t.Autopilot.Steps {
			steps[step.Kind] = append(steps[step.Kind], t.Title)
		}
	}
	assert.ElementsMatch(m.t, []string{health, signing, slugs, datePicker, datePicker}, steps[task.StepFixChecks])
	assert.Equal(m.t, []string{taxCache}, steps[task.StepFlaky])
	assert.Equal(m.t, []string{invoices}, steps[task.StepWait])
	assert.Len(m.t, steps[task.StepResolve], 3, "of four lines in the changelog, all but the first conflict")
	// Whichever lands second has to fit the other.
	assert.Contains(m.t, [][]string{{rename}, {receipts}}, steps[task.StepFixTogether])

	for _, t := range toMerge(d) {
		j := m.players.jobOf(t.Title)
		assert.Equal(m.t, j.summary, t.Summary, "a repair does not replace the summary")
		assert.Equal(m.t, j.assumes, strings.Join(t.Assumptions, "\n"))
		marked := slices.ContainsFunc(t.Flags, func(f api.DigestFlag) bool { return f.Kind == api.FlagResolved && f.Review })
		fitted := slices.Contains(steps[task.StepResolve], t.Title) || slices.Contains(steps[task.StepFixTogether], t.Title)
		assert.Equal(m.t, fitted, marked, "whether %q is marked for review", t.Title)
	}
}

// checkEachPromptRanOnce compares what the agents heard with what Drover recorded.
func (m *machine) checkEachPromptRanOnce() {
	heard := m.players.heard()
	for _, t := range m.tasks() {
		turns := 1
		for _, step := range t.Autopilot.Steps {
			if step.Kind.Repairs() || step.Kind == task.StepWait {
				turns++
			}
		}
		assert.Len(m.t, heard[t.Title], turns, t.Title)
		assert.Equal(m.t, turns, t.Attempts, t.Title)
	}
	assert.Len(m.t, heard, len(jobs))
}

// checkWhatLanded requires that main has a commit for each job that should land, and for no other.
func (m *machine) checkWhatLanded() {
	var subjects []string
	for _, name := range projects {
		repo := m.repo(name)
		subjects = append(subjects, strings.Split(m.Git(repo, "log", "--format=%s", "origin/main..main"), "\n")...)
		assert.NotContains(m.t, m.Git(repo, "log", "--patch", "main"), token)
		assert.Empty(m.t, m.Git(repo, "log", "origin/main..main", "--", "scripts"), "the check is as it was")
		assert.Equal(m.t, "M README.md\n?? ideas.txt", m.Git(repo, "status", "--porcelain"), "the user's own work is still there")
		assert.Equal(m.t, m.Git(repo, "rev-parse", "experiment"), m.Git(m.remote(name), "rev-parse", "main"), "nothing is pushed")
	}
	assert.ElementsMatch(m.t, titlesOf(lands), subjects)
	assert.Equal(m.t, 5, strings.Count(m.Read(m.repo("api"), changelog), "\n- "), "four tasks each added a line")
}

// checkEveryCommit runs the check on each commit that main has gained, in a clone.
func (m *machine) checkEveryCommit() {
	for _, name := range projects {
		clone := filepath.Join(m.Dir, "clones", name)
		m.Git(m.Dir, "clone", m.repo(name), clone)
		for commit := range strings.FieldsSeq(m.Git(m.repo(name), "rev-list", "origin/main..main")) {
			m.Git(clone, "checkout", commit)
			run := m.Command("sh", "-c", check)
			run.Dir = clone
			run.Env = m.Env.Without("NIGHT_NOTES")
			result := m.Finish(run)
			assert.Zero(m.t, result.Code, "%s fails at %s:\n%s", name, commit, result.Stderr)
		}
	}
}

// mergeFromTheCommandLine lands one project, in which a task still needs the user.
func (m *machine) mergeFromTheCommandLine(project string) {
	before := m.effort()
	merged := m.Drover("merge", "--all", "--project", project, "--json")
	require.Equal(m.t, 3, merged.Code, merged.Stderr)
	outcome := harness.Decode[api.LandedAll](m.World, merged)
	require.Len(m.t, outcome.LeftOut, 1)
	assert.Equal(m.t, gutted, outcome.LeftOut[0].Tasks[0].Title)
	assert.Len(m.t, outcome.Landed, 10)
	assert.Equal(m.t, outcome.Landed[9].Commit, m.Git(m.repo(project), "rev-parse", "main"))
	assert.Equal(m.t, before, m.effort())
}
