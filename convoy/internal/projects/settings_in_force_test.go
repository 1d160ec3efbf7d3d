package projects_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

type files = enginetest.Files

const settingsFile = ".drover.toml"

func detail(f *enginetest.Fixture, id task.ProjectID) api.ProjectDetail {
	d, err := f.Projects.Project(f.Ctx, id)
	require.NoError(f.T, err)
	return d
}

// answer approves or declines all that the project has to ask.
func answer(f *enginetest.Fixture, id task.ProjectID, approve bool) {
	f.OK(f.Projects.AnswerCommands(f.Ctx, id, api.CommandAnswer{Commands: detail(f, id).Undecided, Approve: approve}))
}

// checksOf returns the checks that are in force for a task now.
func checksOf(f *enginetest.Fixture, ref task.Ref) []string {
	t, repo, err := f.Ledger.OpenWorkspace(f.Ctx, ref)
	require.NoError(f.T, err)
	settings, err := f.Projects.SettingsOf(f.Ctx, repo, t, *t.Workspace())
	require.NoError(f.T, err)
	return settings.Checks
}

func TestAnApprovalHoldsForOneTextAndOnePurpose(t *testing.T) {
	f := enginetest.New(t)
	id := f.Project(task.ProjectSettings{})
	f.Commit(f.Repo, files{settingsFile: "\ufeffsetup = 'make deps'\r\nchecks = ['make test']\r\nbranch_prefix = 'team'\r\n"})
	assert.Equal(t, "team", detail(f, id).Effective.BranchPrefix, "what runs nothing needs no approval")
	assert.Empty(t, detail(f, id).Effective.Commands())

	answer(f, id, true)
	assert.Equal(t, "make deps", detail(f, id).Effective.Setup)

	f.Commit(f.Repo, files{settingsFile: "setup = 'make all'\nteardown = 'make deps'\nchecks = ['make test']\n"})
	changed := []task.Command{{Purpose: task.ForSetup, Text: "make all"}, {Purpose: task.ForTeardown, Text: "make deps"}}
	assert.Equal(t, changed, detail(f, id).Undecided)

	answer(f, id, false)
	assert.Empty(t, detail(f, id).Undecided)
	assert.Equal(t, []task.Command{{Purpose: task.ForCheck, Text: "make test"}}, detail(f, id).Effective.Commands())
}

func TestACommandOnAnotherBaseCanBeApproved(t *testing.T) {
	f := enginetest.New(t)
	f.Git(f.Repo, "switch", "-c", "next")
	f.Commit(f.Repo, files{settingsFile: "checks = 'true'\n"})
	f.Git(f.Repo, "switch", "main")

	ref := f.Start("Go", enginetest.FromBase("next"))
	held := f.Wait(ref)
	require.Equal(t, task.ActionOpenProject, held.Action, held.Detail)

	answer(f, held.Project, true)
	assert.Equal(t, task.ActionContinue, f.Show(ref).Action)
	assert.Equal(t, []string{"true"}, checksOf(f, ref))
}

func TestOnlyACommittedPlainFileHoldsSettings(t *testing.T) {
	f := enginetest.New(t)
	id := f.Project(task.ProjectSettings{})
	f.Write(f.Repo, files{settingsFile: "base = 'gone'\n", "drover.toml": ""})
	base, err := f.Projects.Base(f.Ctx, id, "")
	require.NoError(t, err)
	assert.Contains(t, base.UnusedSettings, "drover.toml in your checkout is not read")
	assert.Contains(t, base.UnusedSettings, ".drover.toml is in your checkout but not committed in main")

	f.Commit(f.Repo, nil)
	assert.ErrorContains(t, f.Refusal(f.Projects.Base(f.Ctx, id, "")), `Line 1 has a bad value for "base"`)

	f.Write(f.Repo, files{settingsFile: enginetest.Deleted})
	require.NoError(t, os.Symlink("drover.toml", filepath.Join(f.Repo, settingsFile)))
	f.Commit(f.Repo, nil)
	assert.ErrorContains(t, f.Refusal(f.Projects.Base(f.Ctx, id, "")), "It is a symbolic link")

	f.Write(f.Repo, files{settingsFile: enginetest.Deleted})
	f.Commit(f.Repo, files{settingsFile + "/settings": ""})
	assert.ErrorContains(t, f.Refusal(f.Projects.Base(f.Ctx, id, "")), "It is a folder")
}

func TestNoTasksWorkChoosesAnotherTasksSettings(t *testing.T) {
	f := enginetest.New(t)
	f.Commit(f.Repo, files{settingsFile: "checks = ['true']\n", ".gitignore": "private\n"})
	f.Write(f.Repo, files{"private": "mine"})
	answer(f, f.Project(task.ProjectSettings{}), true)

	// With no branch to land on, only what the tasks inherit can say where their settings are.
	first := f.Start("Go", enginetest.FromBase(f.Git(f.Repo, "rev-parse", "HEAD")))
	turn := f.Turn(first)
	f.Commit(turn.Worktree, files{settingsFile: "", ".worktreeinclude": "private\n"})
	branch := turn.Finish("Done.").Branch
	assert.Equal(t, []string{"true"}, checksOf(f, first))
	second := f.Settled(files{"a.txt": "more\n"}, enginetest.After(first))

	for _, start := range []enginetest.Option{
		enginetest.After(second), enginetest.FromBase(branch), enginetest.FromBase("refs/drover/" + string(second.ID) + "/1"),
	} {
		ref := f.Start("Go", start)
		assert.NoFileExists(t, filepath.Join(f.Turn(ref).Worktree, "private"))
		assert.Equal(t, []string{"true"}, checksOf(f, ref))
	}
}

func TestOpenTasksMeetACheckThatTheUserCommits(t *testing.T) {
	f := enginetest.New(t)
	id := f.Project(task.ProjectSettings{})
	f.Git(f.Repo, "switch", "-c", "next")
	f.Commit(f.Repo, files{settingsFile: "checks = ['true']\n"})
	answer(f, id, true)
	first := f.Settled(files{"a.txt": "new\n"})
	stacked := f.Start("Go", enginetest.FromBase(f.Show(first).Branch), enginetest.AsDraft)

	f.Commit(f.Repo, files{settingsFile: "checks = ['false']\n"})
	answer(f, id, true)
	assert.Equal(t, []string{"false"}, checksOf(f, first))
	assert.Equal(t, []string{"false"}, checksOf(f, stacked))

	f.Git(f.Repo, "switch", "main")
	f.Git(f.Repo, "branch", "-D", "next")
	assert.Equal(t, []string{"true"}, checksOf(f, first), "with its branch gone, it has the settings that it began with")
}

func TestDefaultsApplyAndBadSettingsChangeNothing(t *testing.T) {
	f := enginetest.New(t)
	f.Git(f.Repo, "branch", "develop")
	f.Git(f.Repo, "branch", "me")
	assert.ErrorContains(t, f.Refusal(f.Create("Do it", enginetest.By(""))), "--agent")
	id := f.Project(task.ProjectSettings{Base: "develop", Agent: " Claude ", BranchPrefix: "me/tasks/"})
	want := detail(f, id).Settings

	for cause, settings := range map[string]task.ProjectSettings{
		"no branch":          {Base: "nowhere"},
		"nobody":             {Agent: "nobody"},
		"branch name":        {BranchPrefix: "a..b"},
		"not inside":         {Copy: []string{"../secrets"}},
		"from 0 to 10":       {CheckRetries: 11},
		"all of your home":   {Caches: []string{"~"}},
		"your keys":          {Reads: []string{"~/.ssh/keys"}},
		"your checkout":      {Caches: []string{filepath.Join(f.Repo, ".git")}},
		"Drover's own files": {Reads: []string{f.Home.Private()}},
		"not a whole path":   {Caches: []string{"~/a/../.ssh"}},
	} {
		assert.ErrorContains(t, f.Refusal(f.Projects.SetProjectSettings(f.Ctx, id, settings)), cause)
	}
	assert.Equal(t, want, detail(f, id).Settings)

	draft := f.Show(f.Start("Do it", enginetest.By(""), enginetest.AsDraft))
	assert.Equal(t, task.AgentID("claude"), draft.Agent)
	assert.Equal(t, "develop", draft.Target)
	assert.Equal(t, "me-2/tasks/"+string(draft.ID)+"/do-it", draft.Branch)
}

func TestNoWorktreeOfATaskBecomesAProject(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Go", enginetest.InRepo(f.Repo, f.NewRepo("web")))
	f.Turn(ref).Write("web/sub/a.txt", "task\n")
	linked := f.Show(ref).Linked

	for _, folder := range []string{linked[0].Worktree, filepath.Join(linked[1].Worktree, "sub")} {
		assert.ErrorContains(t, f.Refusal(f.Projects.AddProject(f.Ctx, api.NewProject{Path: folder})), "is the worktree of task "+string(ref.ID))
		assert.ErrorContains(t, f.Refusal(f.Create("More", enginetest.InRepo(folder))), "is the worktree of task")
	}
	assert.ErrorContains(t, f.Projects.RemoveProject(f.Ctx, linked[1].Project), "still has open tasks")
}
