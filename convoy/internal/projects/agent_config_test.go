package projects_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

const claudeHook = `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"sh start.sh"}]}]}}`

func answerAgentSettings(f *enginetest.Fixture, project task.ProjectID, approve bool) []task.Command {
	f.T.Helper()
	detail, err := f.Projects.Project(f.Ctx, project)
	require.NoError(f.T, err)
	f.OK(f.Projects.AnswerCommands(f.Ctx, project, api.CommandAnswer{Commands: detail.Undecided, Approve: approve}))
	return detail.Undecided
}

func TestAProjectsHooksAreLeftOutUntilTheirContentIsApproved(t *testing.T) {
	f := enginetest.New(t)
	f.Commit(f.Repo, enginetest.Files{".claude/settings.json": claudeHook, "start.sh": "true\n"})
	turn := f.Turn(f.Start("Go", enginetest.By("claude"), enginetest.InMode(task.ModeEdit)))
	project := turn.Task.Workspaces[0].Project
	next := func() {
		turn.Finish("Done.")
		f.Continue(turn.Ref())
		turn = f.Turn(turn.Ref())
	}
	assert.True(t, turn.WithoutProjectConfig)
	require.Len(t, turn.Task.Last().Warnings, 1)
	assert.Contains(t, turn.Task.Last().Warnings[0], ".claude/settings.json can start programs")

	asked := answerAgentSettings(f, project, true)
	require.Len(t, asked, 1)
	assert.Contains(t, asked[0].Text, "sh start.sh")
	next()
	assert.False(t, turn.WithoutProjectConfig)

	turn.Write("start.sh", "echo mine\n")
	next()
	assert.True(t, turn.WithoutProjectConfig, "the agent changed the hook's script")
	assert.Len(t, answerAgentSettings(f, project, false), 1)
	next()
	assert.True(t, turn.WithoutProjectConfig)
	assert.Empty(t, turn.Task.Last().Warnings, "what was declined is not brought up again")
}

func TestTheUsersOwnIgnoredSettingsNeedNoApproval(t *testing.T) {
	f := enginetest.New(t)
	const own = ".claude/settings.local.json"
	f.Commit(f.Repo, enginetest.Files{".gitignore": own + "\n", ".worktreeinclude": own + "\n"})
	f.Write(f.Repo, enginetest.Files{own: claudeHook})
	turn := f.Turn(f.Start("Go", enginetest.By("claude"), enginetest.InMode(task.ModeEdit)))
	assert.Equal(t, claudeHook, f.Read(turn.Worktree, own))
	assert.False(t, turn.WithoutProjectConfig)
}

func TestACLIThatCannotLeaveHooksOutWaitsForApproval(t *testing.T) {
	f := enginetest.New(t)
	f.Commit(f.Repo, enginetest.Files{".agents/mcp_config.json": `{"mcpServers":{"mine":{"command":"mine"}}}`})
	ref := f.Start("Go", enginetest.By("agy"), enginetest.InMode(task.ModeEdit))
	refused := f.Wait(ref)
	assert.Equal(t, task.ActionOpenProject, refused.Action)
	assert.Contains(t, refused.Detail, ".agents/mcp_config.json")

	stored, err := f.Store.FindTask(ref.ID)
	require.NoError(t, err)
	answerAgentSettings(f, stored.Workspaces[0].Project, true)
	f.Continue(ref)
	assert.Equal(t, task.Ready, f.Turn(ref).Finish("Done.").State)
}
