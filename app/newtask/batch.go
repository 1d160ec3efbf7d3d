package newtask

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"drover/app/kit"
	"drover/app/newbatch"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// listDraft holds the prompt that a batch was made from, until that batch starts.
const listDraft = "new-task/list"

// batchPart offers to make many tasks of a prompt or an attached file that holds a list.
// It is only an offer, since one task may well have a list of steps.
type batchPart struct {
	reading session.Latest
	// source is what the offer is about.
	source api.BatchSource

	link, accept *kit.Button
	card         kit.Card
	text         *kit.Paragraph
}

func (f *Form) makeBatchPart() {
	p := &f.batch
	p.link = kit.NewButton("Many tasks from a list…", kit.Link, func() { f.toBatch(f.listSources()[0]) })
	p.text = kit.NewParagraph("", kit.Body)
	p.accept = kit.NewButton("", kit.Plain, func() {
		if p.source.Path == "" {
			// The prompt may have been edited since it was read.
			p.source = f.listSources()[0]
		}
		f.toBatch(p.source)
	})
	p.card = kit.NewCard(kit.Row(12, kit.NewIcon(theme.IconTasks, theme.Accent), p.text, p.accept))
	p.card.Hide()
}

// listSources returns the prompt, which is empty unless it has several lines, and then each attached file that may hold a list.
func (f *Form) listSources() []api.BatchSource {
	sources := []api.BatchSource{{}}
	if text := f.prompt.Text(); strings.ContainsAny(strings.TrimSpace(text), "\r\n") {
		sources[0] = api.BatchSource{Text: []byte(text), Dir: f.request().Repo}
	}
	for _, path := range f.Attachments.Paths() {
		if newbatch.MayHoldList(path) {
			sources = append(sources, api.BatchSource{Path: path})
		}
	}
	return sources
}

// lookForList offers the newest file that holds several tasks, or else the prompt if that does.
func (f *Form) lookForList() {
	p := &f.batch
	sources := slices.DeleteFunc(f.listSources(), func(source api.BatchSource) bool { return source.Path == "" && source.Text == nil })
	if len(sources) == 0 {
		p.reading.Cancel()
		f.offerList(api.BatchSource{}, 0)
		return
	}
	type found struct {
		source api.BatchSource
		tasks  int
	}
	session.Call(f.session, &p.reading, func(ctx context.Context, c *api.Client) (found, error) {
		for _, source := range slices.Backward(sources) {
			// What cannot be read as a list is just a prompt or a file.
			if list, _ := c.ReadBatch(ctx, source); len(list.Items) > 1 {
				return found{source, len(list.Items)}, nil
			}
		}
		return found{}, nil
	}, func(list found, _ error) { f.offerList(list.source, list.tasks) })
}

func (f *Form) offerList(source api.BatchSource, tasks int) {
	p := &f.batch
	p.source = source
	if tasks == 0 && p.card.Hidden {
		return
	}
	name := "This"
	if source.Path != "" {
		name = task.OneLine(filepath.Base(source.Path), 40)
	}
	p.text.Text = name + " is a list. Start it as one task, or give each item a task of its own."
	p.accept.Text = "Make " + task.Count(tasks, "task") + "…"
	p.card.Hidden = tasks == 0
	f.Refresh()
}

// toBatch leads to the table of a batch. The prompt stays here until that batch has started.
func (f *Form) toBatch(source api.BatchSource) {
	each := f.request()
	if source.Path != "" {
		each.Attach = slices.DeleteFunc(each.Attach, func(path string) bool { return path == source.Path })
		f.Attachments.Detach(source.Path)
	}
	if source.Text != nil {
		f.session.SetDraft(listDraft, string(source.Text))
	}
	f.OnBatch(source, each)
}

// BatchStarted empties the box if it still holds the list that the batch was made from.
func (f *Form) BatchStarted(made []api.BatchItem) {
	list := f.session.Draft(listDraft)
	// The table may have been filled from elsewhere since.
	fromList := slices.ContainsFunc(made, func(item api.BatchItem) bool {
		first, _, _ := strings.Cut(strings.TrimSpace(item.Prompt), "\n")
		return strings.Contains(list, first)
	})
	if fromList && list == f.prompt.Text() {
		f.prompt.SetText("")
		f.session.SetDraft(DraftKey, "")
		f.Attachments.Sent(DraftKey, f.Attachments.Paths())
		f.lookForList()
	}
	f.session.SetDraft(listDraft, "")
}
