package projects_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/agents"
	"drover/convoy/task"
	"drover/tests/harness"
)

func (s shop) evidence(id task.ID) []task.Evidence {
	return harness.Decode[[]task.Evidence](s.World, s.Drover("evidence", "--json", string(id)))
}

func TestEvidenceKeepsWhatDroverRanApartFromWhatTheAgentClaims(t *testing.T) {
	s := newShop(t)
	id := s.start("--check", "cat a.txt; false")
	turn := s.agent.Turn()
	s.Refused(turn.Bridge("check", "touch ran"), "unknown_check: ")
	assert.Equal(t, 3, turn.Bridge("check").Code)
	assert.Zero(t, turn.Bridge("observe", "All checks pass.", "--outcome", "Passed").Code)
	assert.Regexp(t, `(?s)^Run by Drover.*status 1.*\nReported by the agent.*says it passed\n +\| All checks pass`, s.Must("evidence", string(id)))
}

func TestARequestedCheckOutlastsItsCallButNotItsAttempt(t *testing.T) {
	s := newShop(t)
	engine := s.Serve()
	id := s.start("--check", toolCommand, "--check", "true")
	turn := s.agent.Turn()
	// abandon asks for the check, and gives up on the call as a CLI does after its own timeout.
	abandon := func() func() {
		ctx, cancel := context.WithCancel(s.Ctx)
		client := s.bridgeOf(turn)
		go func() { _, _ = client.Call(ctx, "run_check", []byte(`{"check":"1"}`)) }()
		return cancel
	}
	giveUp := abandon()
	check := s.tool.Next()
	giveUp()
	assert.Empty(t, check.Getenv(agents.BridgeTokenVariable))
	s.Refused(turn.Bridge("check", "2"), "still running")
	check.Print("slow but fine")
	check.Exit(0)
	assert.Equal(t, "slow but fine\n", harness.Decode[task.Check](s.World, turn.Bridge("check", "1")).Output)

	defer abandon()()
	processes := withChildren(s.tool.Next())
	s.do(id, "stop")
	assertGone(t, processes)

	s.resume(id)
	turn = s.agent.Turn()
	defer abandon()()
	processes = withChildren(s.tool.Next())
	s.CrashAll(engine)
	s.Settled(id, task.NeedsAttention, task.Interrupted)
	assertGone(t, processes)
	var outcomes []task.Outcome
	for _, record := range s.evidence(id) {
		outcomes = append(outcomes, record.Check.Outcome)
	}
	assert.Equal(t, []task.Outcome{task.OutcomePassed, task.OutcomeStopped, task.OutcomeStopped}, outcomes)
}
