package projects_test

import (
	"path/filepath"
	"strconv"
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

func TestMessagesGoBetweenTasksAndTheUserAndOutliveACrash(t *testing.T) {
	s := newShop(t)
	engine := s.Serve()
	readerID := s.Start("agy", s.repo, "Add the notes").ID
	reader := s.tool.Turn()
	assert.Contains(t, reader.Context, "in the shell with `drover bridge`")
	id := s.start()
	turn := s.agent.Turn()

	waited := make(chan []task.Message)
	go func() { waited <- s.inbox(reader, "--wait", "45") }()
	sent := harness.Decode[task.Message](s.World, turn.Bridge("message", "Leave a.txt to me", "--to", string(readerID)))
	assert.Equal(t, []task.Message{sent}, <-waited)
	assert.Zero(t, reader.Bridge("ack", strconv.Itoa(sent.ID)).Code)
	assert.NotZero(t, s.inbox(turn, "--all")[0].Acknowledged)
	assert.Zero(t, turn.Bridge("message", "\x1b[2JHalf way").Code)

	s.CrashAll(engine)
	assert.Equal(t, task.Mail{Total: 2, ForUser: 1}, s.Wait(id).Mail)
	assert.Contains(t, s.Must("message", "list", string(id)), " | <ESC>[2JHalf way\n")
	s.Must("message", "ack", string(id))
	assert.Zero(t, s.Task("show", string(id)).Mail.ForUser)

	require.Zero(t, s.Pipe("\ufeffMind the docs.\r\nThanks.\r\n", "message", "add", string(id), "-").Code)
	assert.Equal(t, 1, s.Wait(id).Attempts, "a message starts no turn")
	s.resume(id)
	turn = s.agent.Turn()
	assert.Contains(t, turn.Context, "Your inbox has 1 message.")
	got := s.inbox(turn)[0]
	assert.Equal(t, task.User, got.From)
	assert.Equal(t, "Mind the docs.\nThanks.", got.Text)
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
