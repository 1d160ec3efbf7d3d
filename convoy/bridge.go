package convoy

import (
	"slices"
	"time"

	"drover/agents"
	"drover/convoy/bridge"
	"drover/convoy/task"
)

// bridgeTools returns what the last attempt of a task may call.
func (e *Engine) bridgeTools(t task.Task) []bridge.Tool {
	return slices.Concat(
		e.planningTools(t), e.delegationTools(t),
		e.assignmentTools(),
		e.askTools(),
		e.messageTools(),
		e.evidenceTools(),
	)
}

// openBridge gives a job its pass. The caller revokes it when the turn is over.
func (e *Engine) openBridge(t task.Task, job *agents.Job, more ...bridge.Tool) *bridge.Pass {
	pass := e.bridge.Issue(bridge.Caller{Task: t.ID, Attempt: t.Last().Number}, slices.Concat(e.bridgeTools(t), e.standInTools(job), more))
	job.Turn.Bridge = &agents.Bridge{URL: pass.URL, Token: pass.Token, Tools: modelTools(pass)}
	job.Turn.Env = agents.BypassProxy(job.Turn.Env).With(agents.BridgeURLVariable+"="+pass.URL, agents.BridgeTokenVariable+"="+pass.Token)
	job.Turn.Prompt = agents.WithContext(job.Turn.Prompt, bridgeContext(t, job))
	pass.Secrets = job.Adapter.Info().Secrets(job.Turn.Env, job.Turn.Account != "")
	job.Began = func(live agents.Live) {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.runs[t.ID].live = &live
		e.feed.taskChanged(t.ID)
	}
	return pass
}

// closeBridge revokes a pass. It notes a CLI that should have mounted the bridge
// and did not, as happens when its own policy forbids MCP servers.
func (e *Engine) closeBridge(id task.ID, job agents.Job, pass *bridge.Pass, verdict task.Verdict) {
	if pass.Revoke(); job.Adapter.Info().MCP && !pass.Mounted() && verdict.Conversation != "" {
		// A store that fails is reported when the attempt settles.
		_, _ = e.update(id, func(t *task.Task) error {
			t.Last().Unmounted = true
			return nil
		})
	}
}

// live returns the running turn of a task, or nil.
func (e *Engine) live(id task.ID) *agents.Live {
	e.mu.Lock()
	defer e.mu.Unlock()
	if r := e.runs[id]; r != nil {
		return r.live
	}
	return nil
}

// toolPatience is the longest that a call waits for the user. CLIs give a tool a minute or more.
const toolPatience = 40 * time.Second

// patienceFor returns the wait that a call asks for, up to longest, or longest if it names none.
func patienceFor(seconds *float64, longest time.Duration) time.Duration {
	if seconds == nil || *seconds >= longest.Seconds() {
		return longest
	}
	return time.Duration(max(*seconds, 0) * float64(time.Second))
}
