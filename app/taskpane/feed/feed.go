// Package feed shows a history of any length in a text view. It opens at the
// end, follows what is added, and keeps only the part near the viewport in memory.
package feed

import (
	"context"
	"fmt"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/notice"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
)

// lookahead is how many rows from either end of the window the next page is fetched.
const lookahead = 100

// Source is a history.
type Source[T any] struct {
	// Name says what it is, as in "The conversation".
	Name string
	// Empty explains a history that has no entries.
	Empty string
	Fetch func(context.Context, *api.Client, api.Range) (api.Page[T], error)
	// Size returns about how many bytes of text an entry holds.
	Size func(T) int
	// Renderer is called on the UI thread, and what it returns is called off it.
	Renderer func() Renderer[T]
}

// Renderer turns entries, numbered from first, into blocks in order.
type Renderer[T any] func(first int, entries []T) []Block

// Feed shows one source at a time.
type Feed[T any] struct {
	*fyne.Container
	View   *textview.View
	Notice *notice.Notice

	session *session.Session
	latest  *kit.Button
	corner  *fyne.Container
	source  Source[T]
	window  window[T]
	shown   []shownBlock
	job     session.Latest

	active bool
	// jump is the range to start afresh from, if any.
	jump *api.Range
	// grown says that the source has new entries, and restyled that the old ones look different.
	grown, restyled bool
}

// New returns an inactive feed with no source.
func New[T any](s *session.Session) *Feed[T] {
	f := &Feed[T]{View: textview.New(), session: s}
	f.View.OnScrolled = f.advance
	f.View.OnJump = f.jumpTo
	f.latest = kit.NewButton("Latest", kit.Plain, f.ShowLatest)
	f.latest.Icon = theme.IconDown
	f.latest.Hidden = true
	f.corner = kit.Column(0, kit.Grow(), kit.Row(0, kit.Grow(), f.latest, kit.Grow()))
	f.Notice = notice.Over(s, kit.Stack(f.View, kit.Pad(f.corner, 0, 0, 16, 0)))
	f.Container = f.Notice.Container
	return f
}

// Show switches to a source, at its end.
func (f *Feed[T]) Show(source Source[T]) {
	f.source = source
	f.window = window[T]{}
	f.shown = nil
	f.View.SetRows(nil)
	f.Notice.Clear()
	f.restart(api.Range{At: api.End, Backward: true})
}

// SetActive says whether the feed is on screen. Otherwise it fetches nothing.
func (f *Feed[T]) SetActive(active bool) {
	f.active = active
	f.advance()
}

// Grew says that the source may have new entries.
func (f *Feed[T]) Grew() {
	f.grown = true
	f.advance()
}

// Restyle asks the source's renderer again.
func (f *Feed[T]) Restyle() {
	f.restyled = true
	f.advance()
}

// Searched names what Find covers, when that is not everything.
func (f *Feed[T]) Searched() string {
	if f.partial() {
		return "in the loaded part"
	}
	return ""
}

// partial reports whether some of the history is not in the view.
func (f *Feed[T]) partial() bool {
	return f.window.more || f.window.pages != nil && f.window.start() > 0
}

// ShowLatest goes to the end, and follows it.
func (f *Feed[T]) ShowLatest() {
	f.View.ScrollToEnd()
	f.jumpTo(true)
}

func (f *Feed[T]) jumpTo(end bool) {
	switch {
	case f.window.pages == nil:
	case end && f.window.more:
		f.restart(api.Range{At: api.End, Backward: true})
	case !end && f.window.start() > 0:
		f.restart(api.Range{})
	}
}

func (f *Feed[T]) restart(at api.Range) {
	f.job.Cancel()
	f.jump = &at
	f.advance()
}

// advance starts the most urgent job, one at a time.
func (f *Feed[T]) advance() {
	w := &f.window
	// A view that has no size yet is not at its end, but will be if it follows.
	if away := !f.View.Following() && (w.more || !f.View.AtEnd()); away != f.latest.Visible() {
		kit.SetVisible(f.latest, away)
		f.corner.Refresh()
	}
	if !f.active || f.job.Busy() || f.source.Fetch == nil {
		return
	}
	first, end := f.View.Viewport()
	switch {
	case f.jump != nil:
		if f.View.Len() == 0 {
			f.Notice.Loading()
		}
		f.run(f.jump, true)
	case w.start() > 0 && first < lookahead:
		f.run(&api.Range{At: w.start(), Backward: true}, false)
	case (f.grown || w.more) && end > f.View.Len()-lookahead, f.grown && !w.more && w.weight() < maxWeight:
		f.run(&api.Range{At: w.end()}, false)
	case f.restyled:
		f.run(nil, false)
	case f.grown:
		f.grown = false
		w.more = true
		f.View.Follow = false
	}
}

type outcome[T any] struct {
	window window[T]
	shown  []shownBlock
	edits  []textview.Edit
}

// run fetches a page, if at is set, and renders the window.
func (f *Feed[T]) run(at *api.Range, afresh bool) {
	source := f.source
	render := f.source.Renderer()
	next := outcome[T]{window: f.window, shown: f.shown}
	if afresh {
		next = outcome[T]{}
	}
	first, end := f.View.Viewport()
	keepFrom := idAt(f.shown, first-2*lookahead)
	keepTo := idAt(f.shown, end+2*lookahead)
	forward := at != nil && !at.Backward
	f.restyled = false
	f.grown = f.grown && !forward && !afresh

	session.Call(f.session, &f.job, func(ctx context.Context, c *api.Client) (outcome[T], error) {
		if at != nil {
			page, err := source.Fetch(ctx, c, *at)
			if err != nil {
				return next, err
			}
			if e := measure(page, source.Size); forward || afresh {
				next.window.append(page, e)
			} else {
				next.window.prepend(page, e)
			}
			next.window.trim(keepFrom, keepTo, forward)
		}
		next.shown, next.edits = reconcile(next.shown, render(next.window.first, next.window.entries))
		return next, nil
	}, func(next outcome[T], err error) {
		if err != nil {
			f.fail(err)
			return
		}
		if afresh {
			f.jump = nil
			f.View.Follow = at.Backward
			f.View.SetRows(nil)
		}
		f.apply(next)
	})
}

func (f *Feed[T]) apply(next outcome[T]) {
	// Paging down towards the end must not leap there.
	if !f.View.Follow {
		f.View.Hold()
	}
	f.window = next.window
	f.shown = next.shown
	behind := f.window.more && f.View.Following()
	f.View.Follow = !f.window.more || behind
	if len(next.edits) > 0 {
		f.View.Apply(next.edits...)
	}
	if f.View.Len() == 0 && !f.partial() {
		f.Notice.Say("Nothing here yet", f.source.Empty)
	} else {
		f.Notice.Clear()
	}
	if behind { // The agent writes faster than pages arrive, so skip ahead.
		f.jump = &api.Range{At: api.End, Backward: true}
	}
	f.advance()
}

// fail keeps what is readable on screen. The next update or scroll tries again.
func (f *Feed[T]) fail(err error) {
	f.grown = true
	f.restyled = true
	if f.View.Len() == 0 {
		f.Notice.Fail(f.source.Name+" cannot be read", err, f.advance)
	} else if _, offline := f.session.Client(); offline == nil {
		f.session.Report(fmt.Errorf("%s cannot be read: %w", f.source.Name, err))
	}
}
