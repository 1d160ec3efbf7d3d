// Package raw is the Raw output tab: an attempt's journal, line by line.
package raw

import (
	"context"
	"fmt"
	"strconv"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/feed"
	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// The values of the picker that chooses how long lines are shown.
const wrapLines, wholeLines = "wrap", "line"

// Tab shows the journal of one attempt of a task.
type Tab struct {
	tab.Defaults
	*feed.Feed[api.RawLine]
	content *fyne.Container
	picker  *kit.Picker

	id                task.ID
	attempt, attempts int
	wrap              bool
}

// New returns an empty tab.
func New(s *session.Session) *Tab {
	r := &Tab{Feed: feed.New[api.RawLine](s), wrap: true}
	r.View.Inset = fyne.NewSize(tab.Margin, 8)
	r.picker = kit.NewPicker("", func(value string) {
		attempt, _ := strconv.Atoi(value)
		r.choose(attempt)
	})
	r.picker.Width = 200
	wrapping := kit.NewPicker("", func(value string) {
		r.wrap = value == wrapLines
		r.Restyle()
	})
	wrapping.Kind = kit.Quiet
	wrapping.Width = 200
	wrapping.SetOptions([]kit.Option{{Value: wrapLines, Label: "Wrap long lines"}, {Value: wholeLines, Label: "One row a line"}})
	wrapping.SetValue(wrapLines)
	bar := kit.Stack(kit.NewBox(theme.Panel, theme.Clear, 0), kit.Pad(kit.Row(8, r.picker, kit.Grow(), wrapping), 4, 12, 4, tab.Margin))
	r.content = kit.Column(0, bar, kit.NewLine(), kit.Grow(r.Container))
	return r
}

// Page implements [tab.Tab].
func (r *Tab) Page() tab.Page {
	return tab.Page{Content: r.content, View: r.View, Searched: r.Searched}
}

// Update implements [tab.Tab].
func (r *Tab) Update(api.Task) { r.Grew() }

// Reconnect implements [tab.Tab].
func (r *Tab) Reconnect() { r.Grew() }

// Open implements [tab.Tab].
func (r *Tab) Open(t api.TaskDetail) {
	r.id = t.ID
	r.attempt = 0
	r.attempts = 0
	r.SetHistory(t.History)
}

// SetHistory moves on to a new attempt, unless the user is reading an older one.
func (r *Tab) SetHistory(history []task.Attempt) {
	n := len(history)
	if n == r.attempts {
		return
	}
	options := make([]kit.Option, n)
	for i := range options {
		options[i] = kit.Option{Value: strconv.Itoa(i + 1), Label: fmt.Sprint("Attempt ", i+1)}
	}
	r.picker.SetOptions(options)
	newest := r.attempt == r.attempts
	r.attempts = n
	if newest {
		r.choose(n)
	}
}

func (r *Tab) choose(attempt int) {
	id := r.id
	r.attempt = attempt
	r.picker.SetValue(strconv.Itoa(attempt))
	r.Show(feed.Source[api.RawLine]{
		Name: "The raw output", Empty: "Every line to and from the agent appears here once it starts.",
		Fetch: func(ctx context.Context, c *api.Client, at api.Range) (api.Page[api.RawLine], error) {
			return c.Raw(ctx, id, attempt, at)
		},
		Size:     func(l api.RawLine) int { return len(l.Text) },
		Renderer: r.renderer,
	})
}

func (r *Tab) renderer() feed.Renderer[api.RawLine] {
	wrap := r.wrap
	return func(first int, lines []api.RawLine) []feed.Block {
		blocks := make([]feed.Block, len(lines))
		for i := range lines {
			blocks[i] = feed.Block{ID: first + i, Version: strconv.FormatBool(wrap), Rows: func() []textview.Row { return lineRows(lines[i], wrap) }}
		}
		return blocks
	}
}

func lineRows(l api.RawLine, wrap bool) []textview.Row {
	label := textview.Style{Mono: true, Color: theme.Dim}
	text := textview.Style{Mono: true}
	clock := textview.Span{Text: l.At.Local().Format("15:04:05 "), Style: label}
	switch l.Stream {
	case task.Stdout:
	case task.Stderr:
		label.Color = theme.Warning
		text.Color = theme.Warning
	case task.StreamSent:
		label.Color = theme.Accent
		text.Color = theme.Accent
	default:
		text.Color = theme.Dim
	}
	like := textview.Row{Wrap: wrap, Gutter: []textview.Span{clock, {Text: fmt.Sprintf("%-7s", l.Stream), Style: label}}}
	rows := like.Lines(l.Text, text)
	if last := &rows[len(rows)-1]; l.Cut > 0 {
		note := " … " + task.Count(l.Cut, "more byte") + "; drover log --raw prints them"
		last.Spans = append(last.Spans, textview.Span{Text: note, Style: textview.Style{Color: theme.Warning, Size: textview.Small}})
	}
	return rows
}
