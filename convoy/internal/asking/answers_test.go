package asking

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func withRequests(state task.State, statuses ...task.PetitionStatus) task.Task {
	t := task.Task{ID: "aaaa0001", State: state, Attempts: []task.Attempt{{Number: 1}}}
	for i, status := range statuses {
		t.Petitions = append(t.Petitions, task.Petition{Number: i + 1, Attempt: 1, Status: status})
	}
	return t
}

func TestADecisionWithNoNumberIsOnlyEverAboutOneRequest(t *testing.T) {
	chosen, err := choosePetitions(withRequests(task.Waiting, task.PetitionUnanswered, task.PetitionOpen), nil)
	require.NoError(t, err)
	require.Len(t, chosen, 1)
	assert.Equal(t, 2, chosen[0].Number)

	_, err = choosePetitions(withRequests(task.Waiting, task.PetitionOpen, task.PetitionOpen), nil)
	assert.ErrorContains(t, err, "Give the numbers")
	_, err = choosePetitions(withRequests(task.Running), nil)
	assert.ErrorContains(t, err, "has no permission request")
}

func TestARequestThatExpiredCanBeAllowedOnceTheTurnHasEnded(t *testing.T) {
	_, err := choosePetitions(withRequests(task.Running, task.PetitionUnanswered), []int{1})
	assert.ErrorContains(t, err, "no answer came in time")

	chosen, err := choosePetitions(withRequests(task.NeedsAttention, task.PetitionUnanswered), []int{1, 1})
	require.NoError(t, err)
	assert.Len(t, chosen, 1)
}
