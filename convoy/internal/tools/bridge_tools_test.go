package tools_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/bridge"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

type inbox struct{ Messages []task.Message }

func TestTheAssignmentShowsOnlyOpenTasksOfTheSameProject(t *testing.T) {
	f := enginetest.New(t)
	settled := f.Settled(enginetest.Files{"a.txt": "new\n"})
	busy := f.Start("Add the notes")
	f.Turn(busy).Write("設計 メモ/é.md", "new\n")
	f.Start("Not sent yet", enginetest.AsDraft)
	f.Start("Secret work", enginetest.InRepo(f.NewRepo("elsewhere")))
	turn := f.Turn(f.Start("Change a.txt", enginetest.Checked("true")))

	type project struct {
		Name, Base, Worktree string
		Checks               []string
	}
	type other struct {
		Task  task.ID
		State task.State
		Files []string
	}
	type assignment struct {
		Request  string
		Projects []project
		Others   []other `json:"other_tasks"`
	}
	assert.Equal(t, assignment{
		Request:  "Change a.txt",
		Projects: []project{{"shop", "main", turn.Worktree, []string{"true"}}},
		Others:   []other{{busy.ID, task.Running, []string{"設計 メモ/é.md"}}, {settled.ID, task.Ready, []string{"a.txt"}}},
	}, enginetest.Result[assignment](turn, "assignment", ""))
}

func TestAMessageReachesOnlyANeighbourAndOnlyItsReaderAcknowledgesIt(t *testing.T) {
	f := enginetest.New(t)
	sender := f.Turn(f.Start("Send"))
	reader := f.Turn(f.Start("Read"))
	stranger := f.Turn(f.Start("Secret work", enginetest.InRepo(f.NewRepo("elsewhere"))))
	to := func(id task.ID) string { return fmt.Sprintf(`{"text":"Hello","to":%q}`, strings.ToUpper(string(id))) }
	for _, id := range []task.ID{stranger.Task.ID, sender.Task.ID} {
		assert.ErrorContains(t, f.Refusal(sender.Call("send_message", to(id))), "no other open task")
	}

	sent := enginetest.Result[task.Message](sender, "send_message", to(reader.Task.ID))
	assert.Equal(t, []task.Message{sent}, enginetest.Result[inbox](reader, "inbox", `{"wait_seconds":45}`).Messages)

	ids := fmt.Sprintf(`{"ids":[%d]}`, sent.ID)
	assert.Equal(t, task.CodeNotFound, f.Refusal(sender.Call("acknowledge", ids)).Code)
	assert.Equal(t, task.CodeNotFound, f.Refusal(stranger.Call("acknowledge", ids)).Code)
	assert.Equal(t, task.CodeNotFound, f.Refusal(f.Tools.Acknowledge(f.Ctx, reader.Ref(), []int{sent.ID})).Code)
	for range 2 {
		f.OK(reader.Call("acknowledge", ids))
	}
	assert.Empty(t, enginetest.Result[inbox](reader, "inbox", "").Messages)
	assert.NotZero(t, enginetest.Result[inbox](sender, "inbox", `{"all":true}`).Messages[0].Acknowledged, "the sender sees it")

	reader.Finish("Done.")
	f.OK(f.Tasks.Discard(f.Ctx, reader.Ref()))
	assert.ErrorContains(t, f.Refusal(sender.Call("send_message", to(reader.Task.ID))), "no other open task")
	assert.ErrorContains(t, f.Refusal(f.Tools.PostMessage(f.Ctx, reader.Ref(), "Hello")), "is discarded")
}

func TestMessagesToTheUserAreBounded(t *testing.T) {
	f := enginetest.New(t)
	turn := f.Turn(f.Start("Go"))
	send := func(text string) (json.RawMessage, error) {
		return turn.Call("send_message", fmt.Sprintf(`{"text":%q}`, text))
	}
	assert.ErrorContains(t, f.Refusal(send(" \r\n")), "is empty")
	assert.ErrorContains(t, f.Refusal(send(strings.Repeat("x", task.MaxNote+1))), "is larger")

	for range task.MaxUnread {
		f.OK(send("Half way"))
	}
	assert.Equal(t, task.CodeFull, f.Refusal(send("More")).Code)
	f.OK(f.Tools.Acknowledge(f.Ctx, turn.Ref(), nil))
	f.OK(send("More"))
	assert.Equal(t, task.Mail{Total: task.MaxUnread + 1, ForUser: 1}, f.Show(turn.Ref()).Mail)
}

func TestOnlyConfiguredChecksRunAndNoClaimCountsAsOne(t *testing.T) {
	f := enginetest.New(t)
	const check = "cat a.txt; grep -q good a.txt"
	ref := f.Start("Go", enginetest.Checked(check, "true"))
	turn := f.Turn(ref)
	named := func(asked string) string { return fmt.Sprintf(`{"check":%q}`, asked) }
	for _, asked := range []string{"touch ran", check + "; touch ran", "3", ""} {
		assert.Equal(t, bridge.CodeUnknownCheck, f.Refusal(turn.Call("run_check", named(asked))).Code)
	}
	assert.NoFileExists(t, filepath.Join(turn.Worktree, "ran"))
	for _, claim := range []string{`{"text":"Fine","by":"drover"}`, `{"text":"Fine","outcome":"proven"}`} {
		assert.Equal(t, task.CodeInvalid, f.Refusal(turn.Call("record_observation", claim)).Code)
	}

	assert.Equal(t, "a\n", enginetest.Result[task.Check](turn, "run_check", named("1")).Output)
	turn.Write("a.txt", "good\n")
	f.OK(turn.Call("run_check", named(check)))
	f.OK(turn.Call("record_observation", `{"text":"All checks pass.","outcome":"Passed"}`))
	assert.Empty(t, f.Show(ref).History[0].Checks, "only the run after the turn decides")
	turn.Write("a.txt", "bad\n")
	assert.Equal(t, task.CheckFailed, turn.Finish("All checks pass.").Reason)

	records, err := f.Tools.Evidence(f.Ctx, ref)
	require.NoError(t, err)
	require.Len(t, records, 3)
	assert.Equal(t, []task.Witness{task.WitnessDrover, task.WitnessDrover, task.WitnessAgent}, []task.Witness{records[0].By, records[1].By, records[2].By})
	assert.Equal(t, []task.Outcome{task.OutcomeFailed, task.OutcomePassed}, []task.Outcome{records[0].Check.Outcome, records[1].Check.Outcome})
	assert.Nil(t, records[2].Check)
}

func TestOnlyTheUsersSelectionGivesATaskAConnection(t *testing.T) {
	f := enginetest.New(t)
	const docs = `{"mcpServers": {"docs": {"command": "no-such-server"}}}`
	f.OK(f.Connections.AddConnections(f.Ctx, api.NewConnections{Config: docs}))
	f.Commit(f.Repo, enginetest.Files{".mcp.json": docs})
	assert.NotContains(t, f.Turn(f.Start("Go")).Pass().ToolNames(), "call_tool")

	choice := api.ConnectionChoice{Project: f.Project(task.ProjectSettings{}), Selected: true}
	f.OK(f.Connections.SelectConnection(f.Ctx, "docs", choice))
	turn := f.Turn(f.Start("Go"))
	const call = `{"connection":"docs","tool":"find"}`
	assert.Equal(t, task.CodeConnectionFailed, f.Refusal(turn.Call("call_tool", call)).Code)

	choice.Selected = false
	f.OK(f.Connections.SelectConnection(f.Ctx, "docs", choice))
	assert.Equal(t, task.CodeNotFound, f.Refusal(turn.Call("call_tool", call)).Code, "a change holds for a turn under way")
}
