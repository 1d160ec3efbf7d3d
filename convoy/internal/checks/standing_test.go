package checks_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

type files = enginetest.Files

func commands(f *enginetest.Fixture, ref task.Ref) api.Commands {
	c, err := f.Checks.Commands(f.Ctx, ref, false)
	require.NoError(f.T, err)
	return c
}

func runChecks(f *enginetest.Fixture, ref task.Ref) api.Task {
	f.OK(f.Checks.RunChecks(f.Ctx, ref))
	return f.Wait(ref)
}

func TestChecksAreRecordedWithTheirTreeAndGoStale(t *testing.T) {
	f := enginetest.New(t)
	f.Project(task.ProjectSettings{Checks: []string{`printf '\033[31mred\033[0m\r\n'; echo second >&2`}})
	ref := f.Settled(files{"a.txt": "new\n"}, enginetest.Checked("grep -q new a.txt"))
	passed := commands(f, ref)
	assert.Equal(t, task.StandingPassed, passed.Standing)
	require.Len(t, passed.Checks, 2)
	assert.Equal(t, "red\nsecond\n", passed.Checks[0].Output)
	assert.Equal(t, new(0), passed.Checks[1].ExitCode)
	assert.Equal(t, f.Git(f.Repo, "rev-parse", "refs/drover/"+string(ref.ID)+"/1^{tree}"), passed.Checks[1].Tree)

	worktree := f.Show(ref).Worktree
	f.Write(worktree, files{"a.txt": "by hand\n"})
	assert.Equal(t, task.StandingStale, commands(f, ref).Standing)
	failed := runChecks(f, ref)
	assert.Equal(t, task.CheckFailed, failed.Reason)
	assert.Contains(t, failed.Detail, "`grep -q new a.txt` exited with status 1")

	f.Write(worktree, files{"a.txt": "new by hand\n"})
	assert.Equal(t, task.Ready, runChecks(f, ref).State)
}

func TestACheckThatIsAddedLaterCountsToo(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Settled(files{"a.txt": "new\n"})
	assert.ErrorContains(t, f.Refusal(f.Checks.RunChecks(f.Ctx, ref)), "has no checks")

	f.Project(task.ProjectSettings{Checks: []string{"test -f missing"}})
	assert.ErrorContains(t, f.Refusal(f.Land.Merge(f.Ctx, ref, api.Merge{})), "`test -f missing` exited with status 1")
	f.Project(task.ProjectSettings{Checks: []string{"true"}})
	f.OK(f.Land.Merge(f.Ctx, ref, api.Merge{}))
}

func TestACheckIsTimeLimited(t *testing.T) {
	f := enginetest.New(t)
	f.Project(task.ProjectSettings{Checks: []string{"sleep 900"}, TimeoutSeconds: 0.05})
	ref := f.Settled(files{"a.txt": "new\n"})
	assert.Contains(t, f.Show(ref).Detail, "timed out")
	assert.Nil(t, commands(f, ref).Checks[0].ExitCode)
}

func TestACheckThatAltersTheTreeProvesNothingAboutIt(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Settled(files{"a.txt": "messy\n"}, enginetest.Checked("echo formatted > a.txt"))
	assert.Equal(t, task.CheckFailed, f.Show(ref).Reason)
	assert.Contains(t, f.Show(ref).Detail, "a.txt")
	assert.Equal(t, task.OutcomeAltered, commands(f, ref).Checks[0].Outcome)
	assert.Equal(t, "messy", f.Git(f.Repo, "show", "refs/drover/"+string(ref.ID)+"/1:a.txt"))
	assert.Equal(t, task.Ready, runChecks(f, ref).State)
}

func TestACheckThatLeavesFilesIsStale(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Settled(files{"a.txt": "new\n"}, enginetest.Checked("touch coverage.out"))
	littered := f.Show(ref)
	assert.Equal(t, task.StandingStale, littered.Checks)
	assert.Contains(t, strings.Join(littered.History[0].Warnings, "\n"), "coverage.out")
	assert.Equal(t, task.OverruleUnproven, f.Refusal(f.Land.Merge(f.Ctx, ref, api.Merge{})).Confirm)
}
