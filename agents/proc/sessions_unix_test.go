//go:build unix

package proc

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAShellWithAHiddenEnvironmentIsKnownByItsSession(t *testing.T) {
	const engine, terminal, leader, goneShell = 10, 20, 30, 40
	all := []sessionEntry{
		{pid: engine, session: engine}, {pid: 11, session: engine}, {pid: 12, session: engine, hidden: true},
		{pid: terminal, session: terminal, hidden: true}, {pid: 21, session: terminal}, {pid: 22, session: terminal, hidden: true},
		{pid: leader, session: leader, hidden: true}, {pid: 31, session: leader, hidden: true},
		{pid: 41, session: goneShell}, {pid: 42, session: goneShell, hidden: true}, {pid: 43, session: goneShell},
		{pid: 51, session: 50, hidden: true},
	}
	assert.Equal(t, []int32{leader, 31}, hiddenInSessions(all, nil, leader, engine), "a command whose own shell shows no marker")
	assert.Equal(t, []int32{42}, hiddenInSessions(all, []int32{41}, 0, engine), "an orphan beside one that is marked")
	assert.Empty(t, hiddenInSessions(all, []int32{21}, 0, engine), "the user's own terminal")
	assert.Empty(t, hiddenInSessions(all, []int32{engine, 11}, 0, engine), "the caller's own session")
}
