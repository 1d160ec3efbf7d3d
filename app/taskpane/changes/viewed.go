package changes

import (
	"context"
	"slices"

	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

type pendingMark struct {
	api.Mark
	task task.ID
}

func isViewed(file task.ReviewFile) bool { return file.Hunks > 0 && file.Viewed >= file.Hunks }

// mark sets or clears the mark of a hunk on screen or, for "", of its whole
// file. It shows at once, so that the next key need not wait for the engine.
func (t *Tab) mark(hunk string, viewed bool) {
	p := &t.page
	i := t.index(t.path)
	if p.doc == nil || i < 0 || hunk != "" && p.viewed[hunk] == viewed {
		return
	}
	m := api.Mark{ShownFile: p.doc.shown, Viewed: viewed}
	step := 1
	if hunk == "" {
		step = p.doc.file.Hunks
		for id := range p.viewed {
			p.viewed[id] = viewed
		}
	} else {
		m.Hunks = []string{hunk}
		p.viewed[hunk] = viewed
	}
	if !viewed {
		step = -step
	}
	p.counted = min(max(p.counted+step, 0), p.doc.file.Hunks)
	t.review.Files[i].Viewed = p.counted
	t.View.Reload()
	t.render()

	// A review that is on its way does not know of the mark.
	t.loading.Cancel()
	t.marks = append(t.marks, pendingMark{m, t.task.ID})
	if len(t.marks) == 1 {
		t.sendMarks()
	}
}

func (t *Tab) sendMarks() {
	m := t.marks[0]
	session.Call(t.session, nil, func(ctx context.Context, c *api.Client) (task.ReviewFile, error) {
		return c.Mark(ctx, m.task, m.Mark)
	}, func(_ task.ReviewFile, err error) {
		t.session.Report(err)
		t.marks = t.marks[1:]
		if len(t.marks) > 0 {
			t.sendMarks()
		} else {
			t.Reload()
		}
	})
}

// unviewedFile returns the first file after one that is not viewed, going round, or -1.
func (t *Tab) unviewedFile(after int) int {
	files := t.review.Files
	for n := range files {
		if i := (after + 1 + n) % len(files); !isViewed(files[i]) {
			return i
		}
	}
	return -1
}

// goToUnviewed goes to the first hunk that is not viewed, from one on, and reports whether there is one.
func (t *Tab) goToUnviewed(from int) bool {
	i := slices.IndexFunc(t.page.doc.diff.Hunks[from:], func(h task.Hunk) bool { return !t.page.viewed[h.ID] })
	if i >= 0 {
		t.goToHunk(from + i)
	}
	return i >= 0
}

func (t *Tab) markHunkAndGoOn() {
	hunk := t.hunkAtCursor()
	if hunk == "" {
		t.markFileAndGoOn()
		return
	}
	e, _ := t.entryAtCursor()
	t.mark(hunk, true)
	if !t.goToUnviewed(int(e.hunk)) && !t.goToUnviewed(0) {
		t.goOn()
	}
}

func (t *Tab) markFileAndGoOn() {
	if t.page.doc != nil {
		t.mark("", true)
		t.goOn()
	}
}

func (t *Tab) goOn() {
	here := t.index(t.path)
	switch next := t.unviewedFile(here); next {
	case -1:
		t.session.Toast(session.Toast{Text: "Every file is viewed."})
	case here:
	default:
		t.pick(next)
		t.page.arrive = func() {
			if first, _ := t.View.Viewport(); first == 0 {
				t.goToUnviewed(0)
			}
		}
	}
}

func (t *Tab) toggleFileViewed() {
	if i := t.index(t.path); i >= 0 {
		t.mark("", !isViewed(t.review.Files[i]))
	}
}

func (t *Tab) canFinish() bool { return t.review.Current && !t.task.State.Closed() }

func (t *Tab) finishReview() {
	id := t.task.ID
	view := t.review.View
	session.Do(t.session, nil, func(ctx context.Context, c *api.Client) error { return c.FinishReview(ctx, id, view) }, func(err error) {
		t.session.Report(err)
		if err == nil {
			t.session.Toast(session.Toast{Text: "Review finished. “" + sinceReview + "” now starts here."})
			t.Reload()
		}
	})
}
