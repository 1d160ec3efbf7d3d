package main

import (
	"testing"
	"time"

	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
)

func TestEarlyCallsRunInOrderAndLaterOnesGoToFyne(t *testing.T) {
	test.NewTempApp(t)
	early := newEarlyCalls()
	var ran []string
	early.do(func() {
		ran = append(ran, "connected")
		go early.do(func() { ran = append(ran, "listed") })
	})
	assert.Empty(t, ran)
	early.runUntil(func() bool { return len(ran) == 2 }, nil)
	early.do(func() { ran = append(ran, "later") })
	assert.Equal(t, []string{"connected", "listed", "later"}, ran)
}

func TestASilentEngineDoesNotHoldTheFirstFrame(t *testing.T) {
	early, timeUp := newEarlyCalls(), make(chan time.Time)
	close(timeUp)
	early.runUntil(func() bool { return false }, timeUp)
	assert.True(t, early.over)
}
