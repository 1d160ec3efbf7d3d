package convoypage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// results is one convoy's table, and what can be done to its tasks.
type results struct {
	*Page
	screen fyne.CanvasObject
	diffs  *diffs

	id      task.ConvoyID
	convoy  api.ConvoyDetail
	loading session.Reloader
	unread  bool
	acting  session.Latest
	chosen  map[task.ID]bool
	said    map[task.ID]remark
	lines   []line
	table   *kit.List[*row]
	rows    []*row
	// cursor is the line that the arrows last reached, or -1.
	cursor          int
	title, progress *kit.Label
	meter           *kit.Meter
	nameHeading     *kit.Label
	notice          *kit.Paragraph
	fix             *kit.Button
	noticeCard      kit.Card
	actions         actions
	prompt          *kit.Prompt
}

func newResults(p *Page) *results {
	r := &results{
		Page: p, title: kit.NewLabel("", kit.Title), progress: kit.NewLabel("", kit.Secondary), meter: kit.NewMeter(0),
		nameHeading: kit.NewLabel("", kit.Heading), notice: kit.NewParagraph("", kit.Body), fix: kit.NewButton("", kit.Plain, nil),
	}
	r.diffs = newDiffs(r)
	r.noticeCard = kit.NewCard(kit.Row(12, r.notice, r.fix))
	r.makeTable()
	bar := r.makeActions()
	r.prompt = kit.NewPrompt("", 2, nil)
	r.prompt.OnSend = r.followUp
	r.prompt.OnChanged = func(text string) {
		p.session.SetDraft(r.draftKey(), text)
		r.allowSend()
	}
	r.screen = frame(
		kit.Row(16, kit.Grow(kit.Column(2, r.title, r.progress)), p.backButton("All convoys")), r.meter,
		r.actions.canary.Container, bar, r.noticeCard.Container,
		kit.Grow(kit.Column(0, r.headings(), kit.Grow(r.table))), kit.Row(8, kit.Grow(r.prompt), r.actions.send))
	p.session.OnTask(r.taskChanged)
	p.session.OnForgotten(func(id task.ID) {
		if r.inView() && r.result(id) != nil {
			r.load(false)
		}
	})
	return r
}

func (r *results) draftKey() string { return "convoy/" + string(r.id) }

func (r *results) inView() bool { return r.showing(r.screen) || r.showing(r.diffs.screen) }

func (r *results) open(id task.ConvoyID) {
	r.loading.Cancel()
	r.id = id
	r.convoy = api.ConvoyDetail{}
	r.chosen = map[task.ID]bool{}
	r.said = map[task.ID]remark{}
	r.cursor = -1
	r.prompt.SetText(r.session.Draft(r.draftKey()))
	r.tell("", "", nil)
	// What is known shows at once, and edits by hand follow.
	r.load(false)
	r.load(true)
}

func (r *results) load(fresh bool) {
	if r.loading.Queued() && !fresh {
		return
	}
	id := r.id
	session.Reload(r.session, &r.loading, func(ctx context.Context, c *api.Client) (api.ConvoyDetail, error) {
		return c.Convoy(ctx, id, fresh)
	}, func(convoy api.ConvoyDetail, err error) {
		wasUnread := r.unread
		r.unread = err != nil
		if r.unread {
			r.tell(err.Error(), "Try again", func() { r.load(true) })
			return
		}
		r.convoy = convoy
		if wasUnread {
			r.tell("", "", nil)
		}
		r.update()
		r.diffs.update()
	})
}

func (r *results) taskChanged(t api.Task) {
	if t.Convoy != r.id || !r.inView() {
		return
	}
	switch known := r.result(t.ID); {
	case known == nil || !known.Task.Updated.Equal(t.Updated) || known.Task.Hold != t.Hold || t.ID == r.convoy.Canary && r.convoy.Held() && !t.State.Active():
		r.load(false)
	case known.Task.Activity != t.Activity:
		known.Task = t
		r.table.Reload()
	}
}

func (r *results) result(id task.ID) *api.Result {
	if at := slices.IndexFunc(r.convoy.Results, func(result api.Result) bool { return result.Task.ID == id }); at >= 0 {
		return &r.convoy.Results[at]
	}
	return nil
}

// where returns the tasks whose results meet a condition.
func (r *results) where(met func(api.Result) bool) (ids []task.ID) {
	for _, result := range r.convoy.Results {
		if met(result) {
			ids = append(ids, result.Task.ID)
		}
	}
	return ids
}

func (r *results) ticked() []task.ID {
	return r.where(func(result api.Result) bool { return r.chosen[result.Task.ID] && !result.Task.State.Closed() })
}

// tell shows a sentence above the table, with the button that answers it.
func (r *results) tell(text, label string, step func()) {
	r.notice.Text = text
	r.noticeCard.Hidden = text == ""
	r.fix.Text = label
	r.fix.OnTapped = step
	r.fix.Hidden = step == nil
	r.update()
}

func (r *results) update() {
	c := r.convoy
	r.title.Text = "Reading the convoy…"
	r.progress.Text = ""
	r.meter.Share = 0
	if c.ID != "" {
		facts := []string{kind(c.Convoy), c.Progress.String()}
		if c.Race {
			facts[0] += " on " + task.ProjectName(c.Results[0].Task.Repo)
		}
		if len(c.Skipped) > 0 {
			facts = append(facts, fmt.Sprint(len(c.Skipped), " left out"))
		}
		if c.Limit > 0 {
			facts = append(facts, fmt.Sprint("at most ", c.Limit, " at once"))
		}
		r.title.Text = c.Title
		r.progress.Text = strings.Join(facts, " · ")
		showProgress(r.meter, c.Convoy)
	}
	r.nameHeading.Text = "Project"
	if c.Race {
		r.nameHeading.Text = "Agent"
	}
	r.lines = arrange(c)
	r.updateActions()
	r.table.Reload()
	r.screen.Refresh()
}
