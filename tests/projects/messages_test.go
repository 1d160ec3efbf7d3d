package projects_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/convoy/bridge"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func (s shop) inbox(turn *fakecli.Turn, flags ...string) []task.Message {
	s.T.Helper()
	return harness.Decode[struct{ Messages []task.Message }](s.World, turn.Bridge(append([]string{"inbox"}, flags...)...)).Messages
}

func (s shop) bridgeOf(turn *fakecli.Turn) bridge.Client {
	client, err := bridge.NewClient(turn.Getenv(agents.BridgeURLVariable), turn.Getenv(agents.BridgeTokenVariable))
	require.NoError(s.T, err)
	return client
}

func TestTasksOfAProjectKnowOfEachOtherAndExchangeMessages(t *testing.T) {
	s := newShop(t)
	engine := s.Serve()
	settled := s.ready()
	busyID := s.Start("claude", s.repo, "Add the notes").ID
	busy := s.agent.Turn()
	busy.Write("設計 メモ/é.md", "new\n")
	strangerID := s.Start("agy", s.Repo("elsewhere"), "Secret work").ID
	stranger := s.tool.Turn()
	assert.Contains(t, stranger.Context, "in the shell with `drover bridge`")
	id := s.start("--check", "true")
	turn := s.agent.Turn()

	type project struct {
		Name, Base, Worktree string
		Checks               []string
	}
	type other struct {
		Task  task.ID
		State task.State
		Files []string
	}
	assignment := harness.Decode[struct {
		Task     task.ID
		Request  string
		Projects []project
		Others   []other `json:"other_tasks"`
	}](s.World, turn.Bridge("assignment"))
	assert.Equal(t, []string{string(id), "Change a.txt"}, []string{string(assignment.Task), assignment.Request})
	assert.Equal(t, []project{{"shop", "main", turn.Dir, []string{"true"}}}, assignment.Projects)
	assert.Equal(t, []other{{busyID, task.Running, []string{"設計 メモ/é.md"}}, {settled.ID, task.Ready, []string{"a.txt"}}}, assignment.Others)

	for cause, args := range map[string][]string{
		"not_found: Your project has no other open task \"" + string(strangerID): {"Hello", "--to", string(strangerID)},
		"not_found: Your project has no other open task \"" + string(id):         {"Hello", "--to", string(id)},
		"invalid: The message is empty":                                          {" \r\n"},
		"invalid: The message is larger":                                         {strings.Repeat("x", task.MaxNote+1)},
	} {
		s.Refused(turn.Bridge(append([]string{"message"}, args...)...), cause)
	}
	waited := make(chan []task.Message)
	go func() { waited <- s.inbox(busy, "--wait", "45") }()
	sent := harness.Decode[task.Message](s.World, turn.Bridge("message", "Leave a.txt to me", "--to", strings.ToUpper(string(busyID))))
	assert.Equal(t, []task.Message{sent}, <-waited)
	assert.Equal(t, []task.ID{id, busyID}, []task.ID{sent.From, sent.To})
	number := strconv.Itoa(sent.ID)
	s.Refused(turn.Bridge("ack", number), "not_found: ")
	s.Refused(stranger.Bridge("ack", number), "not_found: ")
	s.Refused(s.Drover("message", "ack", string(busyID), number), "no message")
	for range 2 {
		assert.Zero(t, busy.Bridge("ack", number).Code)
	}
	assert.Empty(t, s.inbox(busy))
	assert.NotZero(t, s.inbox(turn, "--all")[0].Acknowledged, "the sender sees it")
	assert.Equal(t, task.Mail{Total: 1}, s.Task("show", string(busyID)).Mail)

	client := s.bridgeOf(turn)
	for n := range task.MaxUnread + 1 {
		_, err := client.Call(s.Ctx, "send_message", []byte(`{"text":"\u001b[2JHalf way"}`))
		require.Equal(t, n == task.MaxUnread, err != nil, err)
	}
	s.Refused(turn.Bridge("message", "More"), "full: ")
	require.Zero(t, s.Pipe("\ufeffMind the docs.\r\nThanks.\r\n", "message", "add", string(settled.ID), "-").Code)

	s.CrashAll(engine)
	assert.Equal(t, task.Mail{Total: task.MaxUnread + 1, ForUser: task.MaxUnread}, s.Wait(id).Mail)
	assert.Contains(t, s.Must("message", "list", string(id)), "    | <ESC>[2JHalf way\n")
	s.Must("message", "ack", string(id))
	assert.Zero(t, s.Task("show", string(id)).Mail.ForUser)

	assert.Equal(t, 1, s.Settled(settled.ID, task.Ready, "").Attempts, "a message starts no turn")
	s.resume(settled.ID)
	turn = s.agent.Turn()
	assert.Contains(t, turn.Context, "Your inbox has 1 message.")
	got := s.inbox(turn)[0]
	assert.Equal(t, []string{"user", "Mind the docs.\nThanks."}, []string{string(got.From), got.Text})
	s.do(id, "discard")
	s.Refused(turn.Bridge("message", "Hello", "--to", string(id)), "not_found: ")
	s.Refused(s.Drover("message", "add", string(id), "Hello"), "is discarded")
}

func TestTheShortFormsFitTheToolsThatTheyCall(t *testing.T) {
	s := newShop(t)
	s.Must("project", "add", s.repo)
	s.Must("mcp", "add", "docs", "--", filepath.Join(s.Dir, "missing"))
	s.Must("mcp", "select", "docs", s.repo)
	id := s.start()
	turn := s.agent.Turn()
	s.Refused(turn.Bridge("connection", "search", "pages"), "connection_failed: ")
	s.Refused(turn.Bridge("connection", "call", "docs", "find", `{"words":"x"}`), "connection_failed: ")
	s.Refused(turn.Bridge("connection", "call", "docs", "find", "words"), "not JSON")
	s.Refused(turn.Bridge("subtask", "add", "One", "Two", "--agent", "nobody", "--mode", "edit"), "nobody")
	s.Refused(turn.Bridge("subtask", "read", "none", "--result", "--offset", "1"), "not_found: ")
	s.Refused(turn.Bridge("subtask", "take", "none"), "not_found: ")
	assert.Contains(t, turn.Bridge("subtask", "wait").Stdout, "all_settled")
	assert.Zero(t, turn.Bridge("plan", "## Count the sheep").Code)
	turn.Finish("Planned.")
	assert.Equal(t, "## Count the sheep", s.Settled(id, task.NeedsAttention, task.PlanHeld).Plan.Text)

	s.start("--mode", "hybrid")
	assert.NotContains(t, s.agent.Turn().Context, "drover bridge", "this mode denies the shell")
}
