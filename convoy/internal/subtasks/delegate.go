package subtasks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/bridge"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/roster"
	"drover/convoy/task"
)

func (s *Service) DelegationTools(t task.Task) []bridge.Tool {
	if t.Last().PlanMode != "" && t.Subtasks == nil {
		return nil
	}
	var usable []string
	for _, info := range s.Roster.Infos() {
		if !info.Scripted {
			usable = append(usable, string(info.ID))
		}
	}
	return []bridge.Tool{
		bridge.NewTool("delegate", fmt.Sprintf("Propose subtasks for other agents to do at the same time; the user decides whether they start. "+
			"Each gets its own copy of your files as they are now, sees nothing of this conversation, and may do no more than you may. "+
			"You can have %d in all. The agents, where installed: %s.", task.MaxSubtasks, strings.Join(usable, ", ")), s.delegate),
		bridge.NewTool("wait_subtasks", "Wait up to 40 seconds for your subtasks, and get their states and results. Call it again until all have settled, "+
			"or end your turn and be told in a further one.", s.waitSubtasks),
		bridge.NewTool("read_subtask", "Read a subtask's changes as a patch, or its whole result, a page at a time.", s.readSubtask),
		bridge.NewTool("take_subtask", "Make a settled subtask's changes in your own worktree. On a conflict nothing is changed.", s.takeSubtask),
	}
}

type delegation struct {
	Subtasks []proposedSubtask `json:"subtasks"`
}

type proposedSubtask struct {
	Prompt string       `json:"prompt" jsonschema:"all that the subtask needs to know; its first line is its title"`
	Agent  task.AgentID `json:"agent,omitempty" jsonschema:"your own if left out"`
	Mode   task.Mode    `json:"mode,omitempty" jsonschema:"the most that you can give if left out; hybrid only reads"`
	Model  string       `json:"model,omitempty"`
}

// delegate starts the proposed subtasks, all or none, once the user lets it.
func (s *Service) delegate(ctx context.Context, caller bridge.Caller, in delegation) (reports, error) {
	parent, err := s.Store.FindTask(caller.Task)
	if err != nil {
		return reports{}, err
	}
	if err := s.mayDelegate(parent, len(in.Subtasks)); err != nil {
		return reports{}, err
	}
	orders := make([]api.NewTask, len(in.Subtasks))
	for i, proposed := range in.Subtasks {
		if orders[i], err = s.orderFor(ctx, parent.Last().Options, proposed); err != nil {
			return reports{}, ledger.InProject(task.Workspace{Name: fmt.Sprint("subtask ", i+1)}, err)
		}
	}
	request := requestFor(parent.Last().Agent, orders)
	if len(request.Target) > task.MaxTarget {
		return reports{}, task.Refuse(task.CodeInvalid, "That is more than the user can be shown at once; propose fewer subtasks, or shorter ones.")
	}
	if err := s.Asking.RequirePermission(ctx, caller, request); err != nil {
		return reports{}, err
	}
	// A CLI that gave up on the call would propose the same work again.
	parent, err = s.startSubtasks(ctx, parent, orders, false, func(*task.Task) (string, error) { return "", ctx.Err() })
	if err != nil {
		return reports{}, err
	}
	parent.Subtasks = parent.Subtasks[len(parent.Subtasks)-len(orders):]
	children, err := s.Store.Subtasks(&parent)
	return s.reportAll(children), err
}

func (s *Service) mayDelegate(parent task.Task, count int) error {
	line, err := s.Ledger.Ancestors(&parent)
	switch {
	case err != nil:
		return err
	case count == 0:
		return task.Refuse(task.CodeInvalid, "No subtask was given; send at least one, with its prompt.")
	case parent.Planning:
		return task.Refuse(task.CodeAuthority, "No subtask starts before the plan is approved; make the work a step of the plan.")
	case len(line) >= task.MaxDepth:
		return task.Refuse(task.CodeLimit, "Subtasks go at most %d levels deep, and yours is at the last; do the work yourself.", task.MaxDepth)
	}
	return cmp.Or(roomForSubtasks(&parent, count), s.Queue.WithinBudget(&parent))
}

// orderFor gives a proposed subtask options that stay within its parent's.
func (s *Service) orderFor(ctx context.Context, parent task.Options, p proposedSubtask) (order api.NewTask, err error) {
	if len(p.Prompt) > task.MaxSubtaskPrompt {
		return order, task.Refuse(task.CodeInvalid, "A subtask's prompt may hold at most %d KiB; put the bulk in a file, which the subtask gets a copy of.", task.MaxSubtaskPrompt>>10)
	}
	if err := task.CheckPrompt(p.Prompt); err != nil {
		return order, err
	}
	adapter, err := s.Roster.Adapter(cmp.Or(p.Agent, parent.Agent))
	if err != nil {
		return order, err
	}
	info := adapter.Info()
	o := parent
	kinship := task.SameCLI
	if info.ID != parent.Agent {
		if parent.Account != "" {
			return order, task.Refuse(task.CodeAuthority, "Your task runs on the account %s, and another agent would use a sign-in that it does not have; delegate to %s.", parent.Account, parent.Agent)
		}
		o = (task.Options{Agent: info.ID, TimeoutSeconds: parent.TimeoutSeconds})
		kinship = task.GuardedCLI
		if info.Unguarded || info.AnyProgram {
			kinship = task.UnguardedCLI
		}
	}
	if p.Model != "" {
		o.Model = p.Model
		o.Effort = ""
	}
	modes := slices.DeleteFunc(parent.Mode.Bequest(kinship), func(m task.Mode) bool { return !slices.Contains(info.Modes, m) })
	if len(modes) == 0 {
		return order, task.Refuse(task.CodeAuthority, "%s has no mode that stays within yours (%s); choose another agent.", info.Name, parent.Mode)
	}
	o.Mode = cmp.Or(roster.SpellMode(p.Mode), modes[0])
	if !slices.Contains(modes, o.Mode) {
		return order, task.Refuse(task.CodeAuthority, "A task in mode %s cannot give %s the mode %q; it can give one of %v.", parent.Mode, info.Name, task.OneLine(string(o.Mode), 40), modes)
	}
	if o, err = s.Roster.CheckOptions(o); err != nil {
		return order, err
	}
	return api.NewTask{Options: o, Prompt: p.Prompt}, s.Roster.Preflight(ctx, o)
}

// requestFor shows the user all that would start, so that a grant covers that and nothing else.
func requestFor(own task.AgentID, orders []api.NewTask) task.Request {
	var text strings.Builder
	text.WriteString("Start " + task.Count(len(orders), "subtask") + ":")
	for i, o := range orders {
		fmt.Fprintf(&text, "\n%d. %s, mode %s", i+1, o.Agent, o.Mode)
		if o.Model != "" {
			text.WriteString(", model " + o.Model)
		}
		if o.Mode == task.ModeHybrid {
			text.WriteString(" (reads files and the web)")
		} else if o.Agent != own && o.Mode == task.ModeEdit {
			text.WriteString(" (beyond edits, that CLI's own settings apply)")
		}
		// Indented, so that a prompt cannot pass for a further entry.
		text.WriteString("\n    " + strings.ReplaceAll(strings.TrimSpace(o.Prompt), "\n", "\n    "))
	}
	return task.Request{Operation: task.OpDelegate, Permission: "delegate", Target: text.String()}
}
