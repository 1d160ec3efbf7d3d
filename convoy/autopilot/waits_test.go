package autopilot

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestATaskWaitsForItsProviderOnlySoOften(t *testing.T) {
	for _, verdict := range []task.Verdict{{Reason: task.Quota}, {Reason: task.AgentError, Outage: true}, {Reason: task.Timeout, Outage: true}} {
		verdict.State = task.NeedsAttention
		job := &task.Task{Attempts: []task.Attempt{{Number: 1, CheckRetry: 1}}}
		job.SetAutopilot(true)
		fail := func() task.StepKind {
			job.State = task.NeedsAttention
			job.Last().Verdict = &verdict
			step := Decide(Facts{Task: job, Verdict: verdict})
			require.NoError(t, Take(job, step, task.Options{}))
			return step.Kind
		}
		for range MostWaits {
			require.Equal(t, task.StepWait, fail())
			require.Equal(t, task.Queued, job.State)
		}
		assert.Equal(t, 1, job.Last().CheckRetry, "a wait earns no further repair")
		assert.Equal(t, task.StepHandOver, fail())
	}
}
