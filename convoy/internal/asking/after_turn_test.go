package asking_test

import (
	"cmp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

// ask stores questions as the tool ask does for a running turn.
func ask(f *enginetest.Fixture, ref task.Ref, texts ...string) {
	for _, text := range texts {
		question, err := task.NewQuestion(text, nil)
		require.NoError(f.T, err)
		f.OK(f.Ledger.Update(ref.ID, func(t *task.Task) error {
			_, _, err := t.Ask(question, time.Now())
			return cmp.Or(err, t.SyncWaiting())
		}))
	}
}

func TestAnswersAfterTheTurnContinueItOnce(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Go")
	first := f.Turn(ref)
	ask(f, ref, "Which port?", "Which host?")
	assert.Equal(t, task.Unanswered, first.Finish("I am waiting.").Reason)

	assert.ErrorContains(t, f.Refusal(f.Asking.Answer(f.Ctx, ref, api.Answer{Text: "8080"})), "2 open questions")
	f.OK(f.Asking.Answer(f.Ctx, ref, api.Answer{Number: 1, Text: "8080"}))
	assert.Equal(t, 1, f.Show(ref).Attempts)

	var answering sync.WaitGroup
	var taken atomic.Int32
	for range 4 {
		answering.Go(func() {
			_, err := f.Asking.Answer(f.Ctx, ref, api.Answer{Number: 2, Text: "\ufeffexample\r\n"})
			if err == nil {
				taken.Add(1)
			}
		})
	}
	answering.Wait()
	assert.EqualValues(t, 1, taken.Load())

	second := f.Turn(ref)
	assert.Equal(t, first.Conversation, second.Resume)
	assert.Contains(t, second.Prompt, "You asked: Which port?\nMy answer: 8080\n\nYou asked: Which host?\nMy answer: example\n")
}

func TestAnAnswerThatTheAgentNeverFetchedComesWithTheNextTurn(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Go")
	askAndAnswer := func(question, answer string) *enginetest.Turn {
		turn := f.Turn(ref)
		ask(f, ref, question)
		f.OK(f.Asking.Answer(f.Ctx, ref, api.Answer{Text: answer}))
		return turn
	}
	askAndAnswer("Which user?", "- the admin").Finish("I gave up waiting.")

	second := askAndAnswer("Shall I?", "Yes")
	assert.Contains(t, second.Prompt, "My answer: - the admin")
	assert.Equal(t, 2, second.Fail(task.Timeout).Attempts, "a turn that failed is left to the user")

	f.Continue(ref)
	third := f.Turn(ref)
	assert.Contains(t, third.Prompt, "You asked: Shall I?\nMy answer: Yes")
	assert.NotContains(t, third.Prompt, "admin")
}

func TestAPermissionThatTheTurnDidNotWaitForContinuesIt(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Go")
	turn := f.Turn(ref)
	request := task.Request{Operation: task.OpRun, Permission: "Bash", Target: "make"}
	f.OK(f.Ledger.Update(ref.ID, func(t *task.Task) error {
		allowed := &task.Decision{Key: "r1", Allow: true, By: task.ByUser}
		t.Petitions = []task.Petition{{Number: 1, Attempt: 1, Key: "r1", Request: request, Status: task.PetitionDecided, Decision: allowed}}
		return nil
	}))
	turn.Fail(task.PermissionDenied)

	next := f.Turn(ref)
	assert.Contains(t, next.Prompt, "Bash: make")
	assert.True(t, f.Asking.DecisionOn(next.Task, request).Allow)
}
