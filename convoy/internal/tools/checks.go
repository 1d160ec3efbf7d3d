package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"drover/agents"
	"drover/convoy/bridge"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/worktree"
)

type checkInput struct {
	Check   string `json:"check,omitempty" jsonschema:"one of the checks that the assignment lists, word for word or by its number from 1; leave it out if there is only one; setup runs the project's set-up"`
	Project string `json:"project,omitempty" jsonschema:"the project's name, if the task has several"`
}

// setUpName is how run_check is asked for the set-up.
const setUpName = "setup"

type observationInput struct {
	Text    string `json:"text" jsonschema:"what you did, and what you saw"`
	Outcome string `json:"outcome,omitempty" jsonschema:"passed or failed, if it was a test"`
}

// validation serves one attempt's requests for checks.
type validation struct {
	*recorder
	// life ends with the attempt. A check outlasts the call that began it.
	life context.Context
	end  context.CancelFunc

	mu sync.Mutex
	// pending is the check whose result the agent has not been given.
	pending *requestedCheck
}

type requestedCheck struct {
	begun task.Execution
	done  chan struct{}
	// The rest may be read once done is closed. left is the tree that the check left.
	result task.Check
	left   string
	err    error
}

func newValidation(r *recorder) *validation {
	v := &validation{recorder: r}
	v.life, v.end = context.WithCancel(context.Background())
	return v
}

func (v *validation) tools() []bridge.Tool {
	return []bridge.Tool{
		bridge.NewTool(agents.CheckTool, "Have Drover run one of the project's checks in your worktree, and record the result. Change no file meanwhile. "+
			"If the outcome is running, call it again to go on waiting.", v.runCheck).Finally(v.close),
		bridge.NewTool("record_observation", "Record something that you tested or saw yourself. The user sees it as your own claim; it never counts as a check.", v.observe),
	}
}

func (v *validation) close() {
	v.end()
	if v.pending != nil {
		<-v.pending.done
	}
}

func (v *validation) observe(_ context.Context, caller bridge.Caller, in observationInput) (task.Evidence, error) {
	text, err := task.CleanNote("observation", in.Text)
	outcome := task.Outcome(strings.ToLower(strings.TrimSpace(in.Outcome)))
	if err == nil && outcome != "" && outcome != task.OutcomePassed && outcome != task.OutcomeFailed {
		err = task.Refuse(task.CodeInvalid, "The outcome is passed or failed; leave it out if it was neither.")
	}
	if err != nil {
		return task.Evidence{}, err
	}
	err = v.reserve(false)
	if err != nil {
		return task.Evidence{}, err
	}
	return v.put(caller, task.Evidence{Claim: &task.Claim{Text: text, Outcome: outcome}}, nil)
}

func (v *validation) runCheck(ctx context.Context, caller bridge.Caller, in checkInput) (task.Check, error) {
	b, err := v.worktreeFor(ctx, caller, in)
	if err != nil {
		return task.Check{}, err
	}
	run, err := v.begin(caller, b)
	if err != nil {
		return task.Check{}, err
	}
	select {
	case <-ctx.Done():
		return task.Check{}, ctx.Err()
	case <-time.After(bridge.LongestWait):
		return task.Check{Execution: run.begun}, nil
	case <-run.done:
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.pending == run {
		v.pending = nil
	}
	return run.result, run.err
}

// worktreeFor returns a worktree whose only check is the one that was asked for, or that has none if the set-up was.
func (v *validation) worktreeFor(ctx context.Context, caller bridge.Caller, in checkInput) (b workspace.PreparedWorktree, err error) {
	t, err := v.service.callersProject(caller, in.Project)
	if err != nil {
		return b, err
	}
	err = v.service.Ledger.EachRepo(ctx, t.ChosenParts(), func(part task.Task, repo *worktree.Repo) (err error) {
		var sound bool
		if b, sound, err = v.service.Workspace.WorktreeOf(ctx, repo, t, *part.Workspace()); err == nil && !sound {
			err = task.Refuse(task.CodeWrongState, "The worktree is no longer a sound Git worktree, so no check can run in it; tell the user.")
		}
		return err
	})
	if err != nil {
		return b, err
	}
	b.Requested = true
	asked := strings.TrimSpace(in.Check)
	if namesSetUp(b, asked) {
		b.Checks = nil
		return b, mayRepeatSetUp(b)
	}
	command, err := chooseCheck(b.Checks, asked)
	b.Checks = []string{command}
	return b, err
}

func namesSetUp(b workspace.PreparedWorktree, asked string) bool {
	named := asked == setUpName || asked == b.Setup || slices.Contains(b.Setups, asked)
	return named && b.Setup != "" && !slices.Contains(b.Checks, asked)
}

// mayRepeatSetUp keeps an agent that has no shell from running the set-up with the user's rights.
func mayRepeatSetUp(b workspace.PreparedWorktree) error {
	if b.ConfinesCommands() {
		return nil
	}
	return task.Refuse(bridge.CodeUnknownCheck, "Drover repeats the set-up only in its sandbox, which this task does not use. If you have a shell, run it there: %s", b.Setup)
}

// callersProject returns the caller's task, narrowed to one of its projects.
func (s *Service) callersProject(caller bridge.Caller, name string) (task.Task, error) {
	t, err := s.Store.FindTask(caller.Task)
	if err != nil || !t.Linked() {
		return t, err
	}
	if strings.TrimSpace(name) == "" {
		return t, task.Refuse(task.CodeInvalid, "This task has several projects; name one, as the tool assignment does.")
	}
	err = t.Choose(name)
	return t, err
}

func chooseCheck(checks []string, asked string) (string, error) {
	number, _ := strconv.Atoi(asked)
	switch {
	case slices.Contains(checks, asked):
		return asked, nil
	case number >= 1 && number <= len(checks), asked == "" && len(checks) == 1:
		return checks[max(number, 1)-1], nil
	case len(checks) == 0:
		return "", task.Refuse(bridge.CodeUnknownCheck, "This project has no checks. Test the work yourself, and use record_observation.")
	}
	var listed []string
	for i, check := range checks {
		listed = append(listed, fmt.Sprintf("%d for %s", i+1, task.Execution{Command: check}.Name()))
	}
	return "", task.Refuse(bridge.CodeUnknownCheck, "Drover runs only the project's own checks; ask for %s.", strings.Join(listed, ", or "))
}

// begin starts the worktree's check or set-up, or returns it if the agent is waiting for it already.
func (v *validation) begin(caller bridge.Caller, b workspace.PreparedWorktree) (*requestedCheck, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	command, execute := b.Setup, b.RepeatSetUp
	if len(b.Checks) > 0 {
		command, execute = b.Checks[0], b.Check
	}
	begun := task.Execution{Command: command, Workspace: b.W.Name, Outcome: task.OutcomeRunning, Started: time.Now().UTC()}
	if run := v.pending; run != nil {
		same := run.begun.Command == begun.Command && run.begun.Workspace == begun.Workspace
		select {
		case <-run.done:
			// A result that was not collected answers only until the agent changes a file.
			if tree, _ := b.Place.Tree(v.life); same && tree == run.left {
				return run, nil
			}
		default:
			if same {
				return run, nil
			}
			return nil, task.Refuse(task.CodeWrongState, "The check %s is still running; ask for it again to get its result first.", run.begun.Name())
		}
	}
	if err := v.reserve(false); err != nil {
		return nil, err
	}
	record, err := v.put(caller, task.Evidence{Check: &task.Check{Execution: begun}}, nil)
	if err != nil {
		return nil, err
	}
	run := &requestedCheck{begun: begun, done: make(chan struct{}), result: task.Check{Execution: begun}}
	v.pending = run
	go func() {
		defer close(run.done)
		results, left, checkErr := execute(v.life)
		run.result.Outcome = task.OutcomeStopped
		run.result.Ended = time.Now().UTC()
		if len(results) > 0 {
			run.result = results[0]
		}
		record.Check = &run.result
		run.left = left
		_, err := v.put(caller, record, nil)
		run.err = cmp.Or(checkErr, err)
	}()
	return run, nil
}
