package subtasks

import (
	"context"
	"fmt"
	"strings"
	"time"

	"drover/convoy/bridge"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// subtaskPage keeps a page of a patch within what every CLI lets a tool return.
const subtaskPage = 24 << 10

// ownSubtask returns the caller's task and one of its subtasks. No other task can be named.
func (s *Service) ownSubtask(caller bridge.Caller, id task.ID) (parent, child task.Task, err error) {
	if parent, err = s.Store.FindTask(caller.Task); err != nil {
		return parent, child, err
	}
	id = task.ID(strings.ToLower(strings.TrimSpace(string(id))))
	if parent.Subtask(id) == nil {
		return parent, child, task.Refuse(task.CodeNotFound, "Your task has no subtask %q; wait_subtasks lists them.", task.OneLine(string(id), 40))
	}
	child, err = s.Store.FindTask(id)
	return parent, child, err
}

type readRequest struct {
	Subtask task.ID `json:"subtask" jsonschema:"the subtask's id"`
	Result  bool    `json:"result,omitempty" jsonschema:"read its final answer instead of its patch"`
	Offset  int     `json:"offset,omitempty" jsonschema:"the next_offset of the page before"`
}

type textPage struct {
	Text string `json:"text"`
	// Next is left out of the last page.
	Next int `json:"next_offset,omitempty"`
}

// pageWriter keeps one page of what is written to it, and a little more.
type pageWriter struct {
	skip int
	kept []byte
}

func (p *pageWriter) Write(data []byte) (int, error) {
	skipped := min(p.skip, len(data))
	p.skip -= skipped
	rest := data[skipped:]
	p.kept = append(p.kept, rest[:min(len(rest), subtaskPage+1-len(p.kept))]...)
	return len(data), nil
}

func (s *Service) readSubtask(ctx context.Context, caller bridge.Caller, in readRequest) (page textPage, err error) {
	_, child, err := s.ownSubtask(caller, in.Subtask)
	out := pageWriter{skip: in.Offset}
	switch {
	case err != nil:
	case in.Offset < 0:
		err = task.Refuse(task.CodeInvalid, "The offset cannot be negative; leave it out for the first page.")
	case in.Result:
		_, err = out.Write([]byte(s.Ledger.Summarize(child).Result))
	default:
		err = s.Reviews.Patch(ctx, &out, child.ID.Whole())
	}
	page.Text = task.Clip(string(out.kept), subtaskPage)
	if len(page.Text) < len(out.kept) {
		page.Next = in.Offset + len(page.Text)
	}
	return page, err
}

type takeRequest struct {
	Subtask task.ID `json:"subtask" jsonschema:"the subtask's id"`
}

type taken struct {
	Files []string `json:"changed_files"`
}

// takeSubtask makes a subtask's changes in its parent's worktree. That is a write, so it needs a mode that allows one.
func (s *Service) takeSubtask(ctx context.Context, caller bridge.Caller, in takeRequest) (taken, error) {
	parent, child, err := s.ownSubtask(caller, in.Subtask)
	if err != nil {
		return taken{}, err
	}
	switch mode := parent.Last().Mode; {
	case parent.Planning, mode.Restricted():
		return taken{}, task.Refuse(task.CodeAuthority, "This turn may not write files, so it cannot take a subtask's changes; read them with read_subtask.")
	case !child.State.Settled():
		return taken{}, task.Refuse(task.CodeWrongState, "Subtask %s is %s; only the changes of one that has settled and is still open can be taken.", child.ID, child.State)
	case mode == task.ModeDefault:
		// Drover cannot tell whether the CLI's own settings allow edits.
		if err := s.Asking.RequirePermission(ctx, caller, task.Request{Operation: task.OpEdit, Permission: "take_subtask", Target: "Its own worktree, by taking in its subtasks' changes"}); err != nil {
			return taken{}, err
		}
	}
	// The claim also keeps two takings of one subtask apart.
	child, release, err := s.Ledger.ClaimSettled(ctx, child.ID.Whole(), task.OpTake)
	if err != nil {
		return taken{}, err
	}
	defer release()
	return s.graft(ctx, caller.Task, child)
}

// graft changes nothing unless the subtask's changes fit in every project.
func (s *Service) graft(ctx context.Context, id task.ID, child task.Task) (taken, error) {
	release, err := s.taking.Take(ctx, id)
	if err != nil {
		return taken{}, err
	}
	defer release()
	parent, err := s.Store.FindTask(id)
	if err != nil {
		return taken{}, err
	}
	untaken, err := s.Tasks.UntakenChanges(ctx, parent, child)
	if err != nil {
		return taken{}, err
	}
	before, err := s.Workspace.Checkpoint(ctx, parent, fmt.Sprintf("%d-before-taking-%s", parent.Last().Number, child.ID))
	if err != nil {
		return taken{}, err
	}
	result := taken{Files: []string{}}
	after := make([]string, len(untaken))
	trees := make([]string, len(untaken))
	for i, g := range untaken {
		w := parent.Workspaces[i]
		tree, conflicts, err := g.Repo.Graft(ctx, before[i].Tree, g.From, g.To)
		if err != nil {
			return taken{}, err
		}
		conflicts = w.Paths(conflicts...)
		if len(conflicts) > 0 {
			return taken{}, &task.Refusal{Code: task.CodeConflict, Files: conflicts, Message: fmt.Sprintf(
				"The changes of subtask %s conflict with yours in %s, so none was made. Read them with read_subtask, and make them by hand.", child.ID, task.Names(conflicts, 10))}
		}
		_, files, err := g.Repo.Differences(ctx, before[i].Tree, tree)
		if err != nil {
			return taken{}, err
		}
		after[i] = tree
		trees[i] = g.To
		result.Files = append(result.Files, w.Paths(files...)...)
	}
	for i, g := range untaken {
		if err := g.Repo.RollBack(ctx, parent.Workspaces[i], before[i], worktree.Rollback{Tree: after[i]}); err != nil {
			return taken{}, ledger.InProject(parent.Workspaces[i], err)
		}
	}
	if live := s.Turns.Live(id); live != nil {
		live.Show(task.Event{Kind: task.EventNotice, At: time.Now().UTC(), Text: fmt.Sprintf("Took the changes of subtask %s: %s.", child.ID, task.Count(len(result.Files), "file"))})
	}
	_, err = s.Ledger.Update(id, func(t *task.Task) error {
		t.Subtask(child.ID).Taken = trees
		return nil
	})
	return result, err
}
