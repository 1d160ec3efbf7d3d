package projects_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestUnconfinedNeedsTheOptInWhenEachTurnStarts(t *testing.T) {
	s := newShop(t)
	const off = "The mode full_unconfined is off"
	unconfined := []string{"--agent", "claude", "--repo", s.repo, "--mode", "Full_Unconfined", "Go"}
	for _, command := range [][]string{{"run"}, {"run", "--agent", "practice"}, {"schedule", "add", "--cron", "0 0 29 2 *"}} {
		s.Refused(s.Drover(append(command, unconfined...)...), off)
	}
	s.Must("modes", "unconfined", "on")
	s.Must(append([]string{"schedule", "add", "--name", "job", "--cron", "0 0 29 2 *"}, unconfined...)...)
	first := s.start("--mode", "full_unconfined")
	turn := s.agent.Turn()
	queued := s.start("--mode", "full_unconfined", "--after", string(first))
	assert.Contains(t, s.Must("list"), "claude (unconfined)")
	assert.Contains(t, s.Must("schedule", "list"), "job (unconfined)")

	s.Must("modes", "unconfined", "off")
	turn.Finish("Done.")
	s.Settled(first, task.Ready, "")
	assert.Contains(t, s.Settled(queued, task.NeedsAttention, task.Unavailable).Detail, off)
	s.Refused(s.Drover("continue", string(first), "More"), off)
	assert.Contains(t, s.Drover("schedule", "run", "job").Stderr, off)
	assert.Contains(t, s.Must("modes", "--agent", "claude"), off)
}
