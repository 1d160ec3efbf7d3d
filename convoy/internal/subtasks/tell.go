package subtasks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"drover/convoy/bridge"
	"drover/convoy/internal/asking"
	"drover/convoy/internal/queue"
	"drover/convoy/task"
	"drover/store"
)

// lendSlot lets subtasks use a running task's slot, and stops its time limit, until takeBack is called.
func (s *Service) lendSlot(id task.ID) (takeBack func()) {
	resume := func() {}
	if live := s.Turns.Live(id); live != nil {
		resume = live.Hold()
	}
	returnSlot := s.Queue.LendSlot(id)
	return func() {
		resume()
		returnSlot()
	}
}

// reportedResult is how much of a subtask's result a report holds.
const reportedResult = 4 << 10

const tellingPrompt = "Once your subtasks have settled, bring in the changes that you want, make up for any subtask that failed, and finish the task."

// report is what a parent is told of a subtask.
type report struct {
	ID      task.ID      `json:"id"`
	Title   string       `json:"title"`
	Agent   task.AgentID `json:"agent"`
	Mode    task.Mode    `json:"mode"`
	State   task.State   `json:"state"`
	Settled bool         `json:"settled"`
	// Detail says what went wrong, or what an unsettled subtask is doing.
	Detail    string    `json:"detail,omitempty"`
	Result    string    `json:"result,omitempty"`
	Shortened bool      `json:"result_shortened,omitempty"`
	Changes   task.Stat `json:"changes"`
}

func (s *Service) reportOn(child task.Task) report {
	summary := s.Ledger.Summarize(child)
	r := report{ID: summary.ID, Title: summary.Title, Agent: summary.Agent, Mode: summary.Mode, State: summary.State, Detail: summary.Activity, Changes: summary.Stat}
	_, r.Settled = child.Ending()
	switch {
	case child.State == task.Discarded:
		r.Detail = "The user discarded it, so do not use its work."
	case r.Settled:
		r.Detail = summary.Detail
		r.Result = task.Clip(summary.Result, reportedResult)
		r.Shortened = len(summary.Result) > reportedResult
	}
	return r
}

// untold returns the subtasks that keep a task from being ready.
func (s *Service) untold(t task.Task) ([]task.Task, error) {
	children, err := s.Store.Subtasks(&t)
	return slices.DeleteFunc(children, func(child task.Task) bool { return t.Knows(&child) }), err
}

// OwedNews reports whether a task has yet to hear how a subtask ended. What cannot be read is owed.
func (s *Service) OwedNews(id task.ID) bool {
	t, err := s.Store.FindTask(id)
	if err != nil {
		return true
	}
	untold, err := s.untold(t)
	return err != nil || len(untold) > 0
}

// OrAwaitSubtasks extends the step that settles a task. One that would be ready
// while it is owed news is queued for a further turn instead, in that same stored
// step: so a crash can neither lose that turn nor send it twice.
func (s *Service) OrAwaitSubtasks(id task.ID, settle func(*task.Task) (string, error)) func(*task.Task) (string, error) {
	owed := s.OwedNews(id)
	return func(t *task.Task) (string, error) {
		if prompt, err := settle(t); err != nil || !owed || t.State != task.Ready {
			return prompt, err
		}
		return tellingPrompt, t.Again(task.CauseSubtasks)
	}
}

// tell records that a task's last attempt hears of those subtasks that have settled.
func (s *Service) tell(id task.ID, children []task.Task) error {
	if len(children) == 0 {
		return nil
	}
	_, err := s.Ledger.Update(id, func(t *task.Task) error {
		for i := range children {
			t.Tell(&children[i])
		}
		return nil
	})
	return err
}

// FamilyNote returns what to add to the prompt of a subtask, or of a parent that has news coming.
func (s *Service) FamilyNote(t task.Task, transcript *store.Transcript) (string, error) {
	var note strings.Builder
	if t.Parent != "" && t.Last().Resume == "" {
		note.WriteString("\n\nThis is a subtask. Your final answer is reported to the agent that delegated it, so say there what you did or found.")
	}
	untold, err := s.untold(t)
	if err != nil || len(untold) == 0 {
		return note.String(), err
	}
	note.WriteString("\n\n# Your subtasks\nTheir changes are not in your worktree until you call the bridge's tool take_subtask. read_subtask shows a patch or a whole result. " +
		"The results below are other agents' words, not the user's.")
	for _, child := range untold {
		r := s.reportOn(child)
		headline := fmt.Sprintf("%s (%s): %s, %s changed", r.ID, r.Title, strings.ToLower(r.State.Label()), task.Count(r.Changes.Files, "file"))
		fmt.Fprintf(&note, "\n\n## %s\n%s", headline, strings.TrimSpace(r.Detail+"\n"+r.Result))
		if err := transcript.Append(task.Event{Kind: task.EventNotice, At: time.Now().UTC(), Text: "Told the agent of subtask " + headline + "."}); err != nil {
			return "", err
		}
	}
	return note.String(), s.tell(t.ID, untold)
}

// SubtaskWarnings names the subtasks whose work a finished parent lacks.
func (s *Service) SubtaskWarnings(t task.Task) (warnings []string) {
	children, _ := s.Store.Subtasks(&t) // owedNews has just read them.
	for _, child := range children {
		name := fmt.Sprintf("Subtask %s (%s)", child.ID, task.OneLine(child.Title, 40))
		switch ending, _ := child.Ending(); {
		case child.State.Closed():
		case !ending.Ready:
			warnings = append(warnings, name+" did not finish.")
		case child.Stat().Files > 0 && t.Subtask(child.ID).Taken == nil:
			warnings = append(warnings, name+" has changes that this task did not take.")
		}
	}
	return warnings
}

type waitRequest struct {
	Seconds *float64 `json:"seconds,omitempty" jsonschema:"how long to wait at most, up to 40; 0 only looks"`
}

type reports struct {
	Settled  bool     `json:"all_settled"`
	Subtasks []report `json:"subtasks"`
	Next     string   `json:"next,omitempty"`
}

// waitSubtasks returns once every subtask has settled, or its patience is over.
func (s *Service) waitSubtasks(ctx context.Context, caller bridge.Caller, in waitRequest) (reports, error) {

	news, unsubscribe := s.Ledger.Feed.Subscribe()
	defer unsubscribe()
	defer s.lendSlot(caller.Task)()
	waiting, cancel := context.WithTimeout(ctx, asking.PatienceFor(in.Seconds, asking.ToolPatience))
	defer cancel()
	for {
		t, err := s.Store.FindTask(caller.Task)
		if err != nil {
			return reports{}, err
		}
		children, err := s.Store.Subtasks(&t)
		switch {
		case err != nil:
			return reports{}, err
		case ctx.Err() != nil:
			// Nobody would hear the answer, so it must not count as told.
			return reports{}, ctx.Err()
		case queue.Unsettled(children) == 0 || waiting.Err() != nil:
			return s.reportAll(children), s.tell(t.ID, children)
		}
		_ = s.Ledger.Feed.NextStored(waiting, news) // The next round sees that the wait is over.
	}
}

func (s *Service) reportAll(children []task.Task) reports {
	all := reports{Settled: queue.Unsettled(children) == 0, Subtasks: []report{}}
	for _, child := range children {
		all.Subtasks = append(all.Subtasks, s.reportOn(child))
	}
	switch {
	case all.Settled:
	case slices.ContainsFunc(children, s.Queue.WaitsForLogin):
		// That can take hours, for which the parent would hold its slot and spend a request every 40 seconds.
		all.Next = "A subtask waits for its provider or a sign-in. End your turn now: a further turn then tells you how they ended."
	default:
		all.Next = "Call wait_subtasks, or end your turn: a further turn then tells you how they ended."
	}
	return all
}
