package roster_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
	"drover/store"
)

func TestAnAgentIsLookedForAgainWhenItHasComeOrGone(t *testing.T) {
	f := enginetest.New(t)
	pi := task.Options{Agent: "pi", Mode: task.ModeDefault}
	require.ErrorContains(t, f.Roster.Preflight(f.Ctx, pi), "Pi cannot be used")

	path := f.Install("pi")
	require.NoError(t, f.Roster.Preflight(f.Ctx, pi))

	require.NoError(t, f.Roster.SetAgentPath(f.Ctx, "pi", api.AgentPath{Path: path}))
	require.NoError(t, f.Roster.Preflight(f.Ctx, pi))
	require.NoError(t, os.Remove(path))
	assert.ErrorContains(t, f.Roster.Preflight(f.Ctx, pi), "Pi cannot be used")
}

func TestACustomAgentNeedsAFreeIDAndAProgram(t *testing.T) {
	f := enginetest.New(t)
	add := func(id task.AgentID, program string) (api.Agent, error) {
		return f.Roster.AddAgent(f.Ctx, api.NewAgent{CustomAgent: task.CustomAgent{ID: id, Program: program}})
	}
	settled := func() api.Agent {
		agent, err := f.Roster.SettledAgent(f.Ctx, "goat")
		require.NoError(t, err)
		return agent
	}
	assert.ErrorContains(t, f.Refusal(add("Claude", "claude")), "Drover's own")
	assert.ErrorContains(t, f.Refusal(add("check", "claude")), "Drover's own")
	assert.ErrorContains(t, f.Refusal(add("a/b", "claude")), "cannot be an agent's id")
	assert.ErrorContains(t, f.Refusal(add("goat", "./goat")), "full path")
	assert.ErrorContains(t, f.Roster.RemoveAgent(f.Ctx, "claude"), "built in")

	f.OK(add("Goat", filepath.Join(f.Dir, "missing")))
	assert.Equal(t, task.AgentInvalid, settled().Status)
	assert.ErrorContains(t, f.Refusal(add("goat", "claude")), "--replace")

	require.NoError(t, f.Roster.SetAgentPath(f.Ctx, "goat", api.AgentPath{Path: filepath.Join(f.Dir, "also-missing")}))
	f.OK(f.Roster.AddAgent(f.Ctx, api.NewAgent{CustomAgent: task.CustomAgent{ID: "goat", Program: "claude"}, Replace: true}))
	assert.Equal(t, filepath.Join(f.Bin, "claude"), settled().Path, "the path that was chosen for the old one is dropped")
}

func TestAnAccountStaysWhileAnOpenTaskUsesIt(t *testing.T) {
	f := enginetest.New(t)
	add := func(agent task.AgentID, name, key string) (task.Account, error) {
		return f.Roster.AddAccount(f.Ctx, api.NewAccount{Agent: agent, Name: name, Key: key})
	}
	work, err := add("claude", "work", "sk-first-0123456789")
	require.NoError(t, err)
	assert.ErrorContains(t, f.Refusal(add("claude", "WORK", "sk-other-0123456789")), "drover account set-key work")
	f.OK(add("agy", "work", "sk-other-0123456789"))

	ref := f.Settled(nil, func(r *api.NewTask) { r.Account = "Work" })
	assert.ErrorContains(t, f.Refusal(f.Roster.RemoveAccount(f.Ctx, "claude", "work", api.AccountRemoval{})), string(ref.ID))
	f.OK(f.Roster.RemoveAccount(f.Ctx, "agy", "work", api.AccountRemoval{}))

	f.OK(f.Roster.SetAccountKey(f.Ctx, "claude", "work", api.AccountKey{Key: "sk-second-0123456789"}))
	f.Continue(ref)
	turn := f.Turn(ref)
	assert.Equal(t, "sk-second-0123456789", turn.Env.Get("ANTHROPIC_API_KEY"))
	assert.Equal(t, work.Home, turn.Env.Home())
	assert.Contains(t, turn.Fail(task.Auth).Advice, "drover account set-key work --agent claude")

	f.OK(f.Tasks.Discard(f.Ctx, ref))
	f.OK(f.Roster.RemoveAccount(f.Ctx, "claude", "Work", api.AccountRemoval{}))
	assert.NoDirExists(t, work.Home)
	_, err = f.TaskEnv.Keychain().Key(f.Ctx, work)
	assert.ErrorIs(t, err, store.ErrNoKey)
	f.OK(f.Tasks.Restore(f.Ctx, ref))
	assert.ErrorContains(t, f.Refusal(f.Tasks.Continue(f.Ctx, ref, api.Continuation{Prompt: "Go on"})), `no account "work"`)
}

func TestTheNewestLimitsThatATurnReportedOutliveTheEngine(t *testing.T) {
	f := enginetest.New(t)
	quota := func() api.Quota {
		quota, err := f.Roster.Quota(f.Ctx, "claude", api.Inquiry{})
		require.NoError(t, err)
		return quota
	}
	assert.Contains(t, quota().Note, "no limits")

	ref := f.Start("Go")
	for _, left := range []float64{75, 50} {
		turn := f.Turn(ref)
		verdict := turn.Valid("Done.")
		verdict.Limits = []task.Limit{{Window: "5h", LeftPercent: &left}}
		turn.End(verdict)
		f.Continue(ref)
	}
	f.Work(ref, nil)
	f.Restart()

	want := api.Quota{Limits: []task.Limit{{Window: "5h", LeftPercent: new(50.0)}}, Source: api.QuotaTurn, Seen: f.Show(ref).History[1].Ended}
	assert.Equal(t, want, quota())
}
