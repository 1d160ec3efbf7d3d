package changes

import (
	"context"
	"slices"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/words"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (t *Tab) canRollBack() bool { return t.task.Allows(task.OpRevert) }

func (t *Tab) canRevert() bool {
	d := t.page.doc
	return t.canRollBack() && d != nil && d.file.Inside.Submodule == "" && d.file.Mode != task.ModeSubmodule && d.file.OldMode != task.ModeSubmodule
}

// revert takes back a hunk on screen or, for "", its whole file.
func (t *Tab) revert(hunk string) {
	if !t.canRevert() {
		return
	}
	id := t.task.ID
	r := api.Revert{ShownFile: t.page.doc.shown, Hunk: hunk}
	t.rollBack(id, true, func(ctx context.Context, c *api.Client) (api.RolledBack, error) { return c.Revert(ctx, id, r) })
}

func (t *Tab) undo(id task.ID) {
	t.rollBack(id, false, func(ctx context.Context, c *api.Client) (api.RolledBack, error) { return c.UndoRollback(ctx, id) })
}

// rollBack takes one step at a time, so that a double click cannot take two.
func (t *Tab) rollBack(id task.ID, undoable bool, do func(context.Context, *api.Client) (api.RolledBack, error)) {
	if t.rollingBack {
		return
	}
	t.rollingBack = true
	t.render()
	session.Call(t.session, nil, do, func(result api.RolledBack, err error) {
		t.rollingBack = false
		switch {
		case err != nil:
			t.session.Report(err)
		case undoable:
			t.session.Toast(session.Toast{Text: result.Done, Undo: func() { t.undo(id) }})
		default:
			t.session.Toast(session.Toast{Text: result.Done})
		}
		t.render()
		t.Reload()
	})
}

// offerRollbacks asks first, since a stray key must not change the worktree.
func (t *Tab) offerRollbacks() {
	var items []kit.MenuItem
	for _, c := range t.rollbacks() {
		items = append(items, kit.MenuItem{Label: c.name, Action: c.run})
	}
	kit.ShowMenu(t.frame.more, items...)
}

func (t *Tab) rollbacks() []command {
	id := t.task.ID
	hunk := t.hunkAtCursor()
	doc := t.page.doc
	// The menu may be open while the page changes under it.
	revert := func(hunk string) func() {
		return func() {
			if t.page.doc != nil && t.page.doc.file.FileChange == doc.file.FileChange {
				t.revert(hunk)
			} else {
				t.session.Toast(session.Toast{Text: "The file has just changed, so nothing was reverted. Look at it again."})
			}
		}
	}
	return slices.DeleteFunc([]command{
		{name: "Revert this hunk", offered: t.canRevert() && hunk != "", run: revert(hunk)},
		{name: "Revert this file", offered: t.canRevert(), run: revert("")},
		{name: "Rewind to a checkpoint…", offered: t.canRollBack(), run: t.chooseCheckpoint},
		{name: "Undo " + t.review.Undo, offered: t.review.Undo != "", run: func() { t.undo(id) }},
	}, command.withheld)
}

func (t *Tab) chooseCheckpoint() {
	id := t.task.ID
	session.Call(t.session, &t.frame.checkpoints, func(ctx context.Context, c *api.Client) ([]task.Checkpoint, error) {
		return c.Checkpoints(ctx, id)
	}, func(checkpoints []task.Checkpoint, err error) {
		t.session.Report(err)
		if err != nil || !t.active || id != t.task.ID {
			return
		}
		choices := kit.Choices{Search: "Rewind the worktree to…", Width: 440, OnPicked: func(name string) {
			t.rollBack(id, true, func(ctx context.Context, c *api.Client) (api.RolledBack, error) {
				return c.Rewind(ctx, id, api.Rewind{To: name})
			})
		}}
		current := ""
		for _, c := range slices.Backward(checkpoints) {
			option := kit.Option{Value: c.Name, Label: c.Label, Hint: words.Moment(c.At, t.session.Now()), Mark: kit.MarkIdle}
			if c.Current {
				current = c.Name
				option.Hint = "Now"
				option.Mark = kit.Mark{Icon: theme.IconCheck, Color: theme.Accent}
			}
			choices.Options = append(choices.Options, option)
		}
		t.choose(t.frame.more, choices, current)
	})
}

// standing says how the worktree relates to the last turn, or "" if it is just as that left it.
func (t *Tab) standing() string {
	text := "The worktree differs from what the last attempt left"
	if t.task.State == task.Ready {
		text = "The worktree differs from the validated turn"
	}
	switch {
	case t.rollingBack:
		return "Changing the worktree…"
	case !t.task.State.Settled():
	case t.review.Edited && t.review.Undo != "":
		return text + ", after " + t.review.Undo + "."
	case t.review.Edited:
		return text + ": it was edited since."
	case t.review.Undo != "":
		return "The worktree is as the last attempt left it, after " + t.review.Undo + "."
	}
	return ""
}

// RevertFile takes back all of the task's changes to a file, which need not be on screen.
func (t *Tab) RevertFile(path string) {
	path = t.showPartOf(path)
	id := t.task.ID
	t.rollBack(id, true, func(ctx context.Context, c *api.Client) (api.RolledBack, error) {
		review, err := c.Review(ctx, id, api.ReviewQuery{Scope: task.ScopeAll})
		if err != nil {
			return api.RolledBack{}, err
		}
		for _, file := range review.Files {
			if file.Path == path {
				return c.Revert(ctx, id, api.Revert{ShownFile: api.Shown(review.View, file.FileChange)})
			}
		}
		return api.RolledBack{}, task.Refuse(task.CodeNotFound, "%s is not among this task's changes, so it cannot be reverted here.", task.OneLine(path, 80))
	})
}
