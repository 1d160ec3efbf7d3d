package digestpage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/offer"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// landing is a step on all tasks that is under way.
type landing struct {
	doing string
	tasks []api.ShownTask
	// done holds those that have been merged or pushed or, if undoing, taken back.
	done    map[task.ID]bool
	undoing bool
	// stop is nil if the step cannot be stopped.
	stop func()
}

func (l *landing) progress() string {
	if len(l.tasks) == 0 {
		return l.doing
	}
	return fmt.Sprintf("%s %d of %d done.", l.doing, len(l.done), len(l.tasks))
}

func (l *landing) finished(t api.Task) bool {
	if l.undoing {
		return t.State != task.Merged
	}
	return t.State == task.Merged || t.Pushed != nil
}

// hearLanding counts a task that the step has dealt with.
func (p *Page) hearLanding(t api.Task) {
	l := p.landing
	if l == nil || l.done[t.ID] || !l.finished(t) {
		return
	}
	if slices.ContainsFunc(l.tasks, func(shown api.ShownTask) bool { return shown.Task == t.ID }) {
		l.done[t.ID] = true
		p.renderHeader()
	}
}

// mergeObstacle says why nothing can be merged now, or is empty.
func (p *Page) mergeObstacle() string {
	switch counts := p.digest.Counts; {
	case p.landing != nil:
		return p.landing.doing
	case p.saving():
		return "Saving your change…"
	case counts.ToMerge == 0 && counts.Rehearsing > 0:
		return "The rehearsal has yet to pass a task."
	case counts.ToMerge == 0:
		return "No task is ready to merge."
	}
	return ""
}

// saving reports whether the user has made a change that the page does not show yet.
func (p *Page) saving() bool {
	if p.feed.outdated {
		return true
	}
	for _, s := range p.sections {
		if slices.ContainsFunc(s.items, func(it *item) bool { return p.doing(it) != "" }) {
			return true
		}
	}
	return false
}

// mergeAll sends the tasks and trees that are on the page, so that nothing lands unseen.
func (p *Page) mergeAll() {
	obstacle := p.mergeObstacle()
	if obstacle == "" && p.session.Now().Sub(p.mergeChanged) < offer.ReactionTime {
		obstacle = "The page has just changed, so nothing was merged. Look again, then merge."
	}
	if obstacle != "" {
		p.session.Toast(session.Toast{Text: obstacle})
		return
	}
	shown := p.digest.Shown()
	l := &landing{doing: "Merging…", tasks: shown, done: map[task.ID]bool{}}
	l.stop = func() { p.leaveMergeQueue(l) }
	p.land(l, "Not merged", func(ctx context.Context, c *api.Client) (api.LandedAll, error) {
		return c.MergeAll(ctx, api.LandAll{Shown: shown})
	})
}

// leaveMergeQueue takes the last task out first, so that none lands without one that it was proven on.
func (p *Page) leaveMergeQueue(l *landing) {
	session.Do(p.session, nil, func(ctx context.Context, c *api.Client) error {
		for _, shown := range slices.Backward(l.tasks) {
			// A task that has landed, or has fallen out, is refused.
			_, err := c.LeaveMergeQueue(ctx, shown.Task)
			if _, refused := errors.AsType[*task.Refusal](err); err != nil && !refused {
				return err
			}
		}
		return nil
	}, p.session.Report)
}

// confirmPullRequests asks first, because no Undo reaches a remote.
func (p *Page) confirmPullRequests() {
	shown := p.digest.Shown()
	push := func() {
		ctx, cancel := context.WithCancel(p.session.Context())
		l := &landing{doing: "Opening pull requests…", tasks: shown, done: map[task.ID]bool{}, stop: cancel}
		p.land(l, "No pull requests", func(_ context.Context, c *api.Client) (api.LandedAll, error) {
			defer cancel()
			return c.OpenPullRequests(ctx, api.LandAll{Shown: shown})
		})
	}
	count := task.Count(len(shown), "pull request")
	kit.Confirm(kit.CanvasOf(p), "Open "+count+"?", "Each task's branch is pushed to its project's remote. Drover cannot take that back.",
		kit.NewButton("Push and open "+count, kit.Primary, push))
}

func (p *Page) land(l *landing, failed string, call func(context.Context, *api.Client) (api.LandedAll, error)) {
	p.landing = l
	p.report = nil
	p.render()
	session.Call(p.session, nil, call, func(outcome api.LandedAll, err error) {
		switch {
		case errors.Is(err, context.Canceled):
			p.finishLanding(note{mark: kit.MarkInfo, label: "Stopped", text: "What was pushed already stays pushed."}.wholeRows())
		case err != nil:
			p.finishLanding(note{mark: kit.MarkProblem, label: failed, text: kit.Quoted(err.Error())}.wholeRows())
		default:
			p.finishLanding(reportRows(outcome))
		}
	})
}

func (p *Page) stopLanding() {
	if l := p.landing; l != nil && l.stop != nil {
		l.stop()
		l.stop = nil
		p.renderHeader()
	}
}

// finishLanding puts a report at the top of the page.
func (p *Page) finishLanding(report []textview.Row) {
	card := &textview.Card{Fill: theme.Panel, Border: theme.Line}
	for i := range report {
		report[i].Card = card
	}
	if len(report) > 0 {
		report[0].Aside = true
		report[0].Above = 8
		report[0].Buttons = []textview.Button{link("Dismiss", func() {
			p.report = nil
			p.render()
		})}
	}
	p.landing = nil
	p.report = report
	// What was left out no longer has a place to keep.
	p.sections = arrange(&p.digest, nil)
	p.feed.Reload()
	p.render()
	p.view.ScrollToRow(0)
}

// reportRows is empty for a merge that went as shown, of which the banner says all.
func reportRows(outcome api.LandedAll) (rows []textview.Row) {
	named := func(t api.NamedTask) string { return t.ProjectName + " · " + task.OneLine(t.Title, 120) }
	under := textview.Row{Wrap: true, Indent: textview.IconIndent}
	for _, t := range outcome.Landed {
		if t.URL == "" && len(t.Notes) == 0 {
			continue
		}
		row := under
		row.Spans = []textview.Span{{Text: named(t.NamedTask) + "  "}, {Text: t.URL, Style: textview.Style{Color: theme.Accent, Link: textview.WebLink(t.URL)}}}
		rows = append(rows, row)
		for _, remark := range t.Notes {
			rows = append(rows, under.Lines(kit.Quoted(remark), dim)...)
		}
	}
	for _, group := range outcome.LeftOut {
		rows = append(rows, note{mark: kit.MarkCaution, label: "Left out", text: kit.Quoted(group.Why)}.wholeRows()...)
		for _, t := range group.Tasks {
			rows = append(rows, under.Lines(named(t), textview.Style{})...)
		}
	}
	if len(rows) == 0 && len(outcome.Landed) > 0 && !outcome.PullRequests {
		return nil
	}
	return append(textview.Row{Wrap: true}.Lines(outcome.Sentence(), textview.Style{Bold: true}), rows...)
}

// canUndo reports whether there is a merge of all tasks to take back.
func (p *Page) canUndo() bool { return p.digest.LastMerge != nil && p.landing == nil }

// Undo takes back the last merge of all tasks.
func (p *Page) Undo() {
	if p.landing != nil {
		return
	}
	p.landing = &landing{doing: "Taking the merge back…", done: map[task.ID]bool{}, undoing: true}
	for _, t := range cmp.Or(p.digest.LastMerge, &api.LastMerge{}).Tasks {
		p.landing.tasks = append(p.landing.tasks, api.ShownTask{Task: t.ID})
	}
	p.renderHeader()
	session.Call(p.session, nil, func(ctx context.Context, c *api.Client) (api.LastMerge, error) {
		return c.UndoMergeAll(ctx)
	}, func(undone api.LastMerge, err error) {
		if err != nil {
			p.finishLanding(note{mark: kit.MarkProblem, label: "Not undone", text: kit.Quoted(err.Error())}.wholeRows())
			return
		}
		p.session.Toast(session.Toast{Text: undone.Undone()})
		p.finishLanding(nil)
	})
}
