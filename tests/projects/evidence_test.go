package projects_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/convoy/task"
	"drover/tests/harness"
)

func (s shop) evidence(id task.ID) []task.Evidence {
	return harness.Decode[[]task.Evidence](s.World, s.Drover("evidence", "--json", string(id)))
}

func TestOnlyConfiguredChecksRunAndNoClaimCountsAsOne(t *testing.T) {
	s := newShop(t)
	const check = "cat a.txt; grep -q good a.txt"
	s.set("--check", check, "--check", "true")
	id := s.start()
	turn := s.agent.Turn()
	for _, asked := range []string{"touch ran", check + "; touch ran", "3", ""} {
		s.Refused(turn.Bridge("check", asked), "unknown_check: ")
	}
	assert.NoFileExists(t, filepath.Join(turn.Dir, "ran"))
	s.Refused(turn.Bridge("call", "record_observation", `{"text":"Fine","by":"drover"}`), "invalid: ")
	s.Refused(turn.Bridge("observe", "Fine", "--outcome", "proven"), "invalid: ")

	failed := turn.Bridge("check", "1")
	assert.Equal(t, 3, failed.Code)
	assert.Equal(t, "a\n", harness.Decode[task.Check](s.World, failed).Output)
	turn.Write("a.txt", "good\n")
	assert.Zero(t, turn.Bridge("check", check).Code)
	assert.Zero(t, turn.Bridge("observe", "All checks pass.", "--outcome", "Passed").Code)
	assert.Empty(t, s.commands(id).Checks)

	turn.Write("a.txt", "bad\n")
	turn.Finish("All checks pass.")
	assert.Equal(t, task.StandingFailed, s.Settled(id, task.NeedsAttention, task.CheckFailed).Checks)
	records := s.evidence(id)
	require.Len(t, records, 3)
	assert.Equal(t, []task.Witness{task.WitnessDrover, task.WitnessDrover, task.WitnessAgent}, []task.Witness{records[0].By, records[1].By, records[2].By})
	assert.Equal(t, []task.Outcome{task.OutcomeFailed, task.OutcomePassed}, []task.Outcome{records[0].Check.Outcome, records[1].Check.Outcome})
	assert.Nil(t, records[2].Check)
	assert.Regexp(t, `(?s)^Run by Drover.*status 1.*passed.*\nReported by the agent.*says it passed\n    \| All checks pass`, s.Must("evidence", string(id)))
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
