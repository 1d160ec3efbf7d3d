package taskpane

import (
	"fmt"
	"time"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/notice"
	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/app/theme"
)

// finder is the bar that searches the tab on screen.
type finder struct {
	*fyne.Container
	field   *kit.Field
	count   *kit.Label
	current func() tab.Page
	resized func()
	// marked is the view that shows matches.
	marked *textview.View
	// pause puts off the search of a long text until the typing stops.
	pause session.Latest
}

const (
	longText    = 20_000 // rows
	typingPause = 150 * time.Millisecond
)

func newFinder(s *session.Session, current func() tab.Page, resized func()) *finder {
	f := &finder{field: kit.NewField("Find"), count: kit.NewLabel("", kit.Secondary), current: current, resized: resized}
	f.field.OnChanged = func(string) {
		if current().View.Len() > longText {
			notice.After(s, &f.pause, typingPause, func() { f.find(textview.Here) })
		} else {
			f.find(textview.Here)
		}
	}
	f.field.OnKey = f.key
	buttons := kit.Row(0,
		kit.NewIconButton(theme.IconUp, "Previous match (Shift+Enter)", kit.Quiet, func() { f.find(textview.Previous) }),
		kit.NewIconButton(theme.IconDown, "Next match (Enter)", kit.Quiet, func() { f.find(textview.Next) }),
		kit.NewIconButton(theme.IconCross, "Close (Esc)", kit.Quiet, f.close))
	f.Container = kit.Column(0, kit.Pad(kit.Row(12, kit.Width(240, f.field), f.count, buttons), 6, 8, 6, tab.Margin), kit.NewLine())
	f.Hide()
	return f
}

// Find opens the search bar for the tab on screen.
func (p *Pane) Find() {
	if !p.task.Showing() {
		return
	}
	f := p.finder
	f.Show()
	f.resized()
	kit.Focus(f.field)
	f.field.TypedShortcut(&fyne.ShortcutSelectAll{})
	f.find(textview.Here)
}

func (f *finder) key(name fyne.KeyName) bool {
	enter := name == fyne.KeyReturn || name == fyne.KeyEnter
	switch {
	case name == fyne.KeyUp, enter && textview.ShiftHeld():
		f.find(textview.Previous)
	case name == fyne.KeyDown, enter:
		f.find(textview.Next)
	case name == fyne.KeyEscape:
		f.close()
	default:
		return false
	}
	return true
}

func (f *finder) find(direction textview.Direction) {
	f.pause.Cancel()
	page := f.current()
	f.marked = page.View
	scope := ""
	if page.Searched != nil {
		scope = page.Searched()
	}
	switch found := page.View.Find(f.field.Text, direction); {
	case f.field.Text == "":
		f.count.SetText("")
	case found.Total == 0:
		f.count.SetText("No matches " + scope)
	default:
		f.count.SetText(fmt.Sprintf("%d of %d %s", found.Current, found.Total, scope))
	}
}

func (f *finder) unmark() {
	f.pause.Cancel()
	if f.marked != nil {
		f.marked.Find("", textview.Here)
		f.marked = nil
	}
}

// retarget follows a change of tab.
func (f *finder) retarget() {
	f.unmark()
	if f.Visible() {
		f.find(textview.Here)
	}
}

func (f *finder) close() {
	if !f.Visible() {
		return
	}
	f.unmark()
	if c := kit.CanvasOf(f.field); c != nil && c.Focused() == f.field {
		f.current().View.Focus()
	}
	f.Hide()
	f.resized()
}
