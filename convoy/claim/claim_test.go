package claim

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneCallerAtATimeHoldsAClaim(t *testing.T) {
	var one One
	var callers sync.WaitGroup
	count := 0
	for range 50 {
		callers.Go(func() {
			release, err := one.Take(t.Context())
			if assert.NoError(t, err) {
				count++
				release()
			}
		})
	}
	callers.Wait()
	assert.Equal(t, 50, count)
	assert.Empty(t, one.each.held)
}

func TestAWaitingCallerCanGiveUp(t *testing.T) {
	var each Each[string]
	release, err := each.Take(t.Context(), "a")
	require.NoError(t, err)
	tired := errors.New("tired")
	impatient, cancel := context.WithCancelCause(t.Context())
	cancel(tired)

	_, err = each.Take(impatient, "a")
	assert.ErrorIs(t, err, tired)
	_, err = each.Take(impatient, "b")
	assert.NoError(t, err, "another key is free")

	release()
	_, err = each.Take(impatient, "a")
	assert.NoError(t, err)
}
