package turns

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"drover/convoy/internal/ledger"
	"drover/convoy/runner"
	"drover/convoy/task"
)

var first = task.Key{Task: "aaaa0001"}

func TestProgressIsTheNewestEventThatSaysWhatATurnDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Service{Ledger: &ledger.Ledger{}}
		defer s.Begin(first)()
		note := func(events ...task.Event) Progress {
			time.Sleep(time.Minute)
			s.NoteOutput(first, events)
			return s.Progress(first)
		}
		tool := func(status task.ToolStatus) task.Event {
			return task.Event{Kind: task.EventTool, Tool: &task.Tool{Operation: task.OpRun, Target: "make", Status: status}}
		}

		assert.Equal(t, "Run make", note(task.Event{Kind: task.EventText}, tool(task.ToolRunning), task.Event{Kind: task.EventUsage}).Activity)
		assert.Equal(t, "Thinking", note(tool(task.ToolDone)).Activity)
		assert.True(t, note(task.Event{Kind: task.EventRetry, Text: "Overloaded"}).Retrying)

		silent := note()
		assert.Equal(t, Progress{Activity: "Overloaded", Retrying: true, LastOutput: time.Now()}, silent)
		assert.False(t, note(task.Event{Kind: task.EventText}).Retrying)
	})
}

func TestATurnThatHasEndedCannotBeReached(t *testing.T) {
	s := &Service{Ledger: &ledger.Ledger{}}
	live := &runner.Live{}
	end := s.Begin(first)
	s.SetLive(first, live)
	assert.Same(t, live, s.Live(first.Task))
	assert.Nil(t, s.Live("bbbb0002"))

	end()
	s.SetLive(first, live)
	s.NoteOutput(first, []task.Event{{Kind: task.EventText}})
	assert.Nil(t, s.Live(first.Task))
	assert.Zero(t, s.Progress(first))
}
