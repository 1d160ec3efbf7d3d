package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/theme"
)

// Tabs is a strip of tab names. Its owner shows the content and draws the line under it.
type Tabs struct {
	widget.BaseWidget
	// OnSelected is called when the selection changes.
	OnSelected func(int)

	tabs     []*tab
	selected int
}

// NewTabs returns a strip with its first tab selected.
func NewTabs(names ...string) *Tabs {
	t := &Tabs{}
	for i, name := range names {
		one := &tab{name: name, selected: func() bool { return t.selected == i }}
		one.OnTapped = func() { t.Select(i) }
		one.Extend(one)
		t.tabs = append(t.tabs, one)
	}
	t.ExtendBaseWidget(t)
	return t
}

// Selected returns the index of the selected tab.
func (t *Tabs) Selected() int { return t.selected }

// Select selects a tab.
func (t *Tabs) Select(i int) {
	if i == t.selected || i < 0 || i >= len(t.tabs) {
		return
	}
	t.selected = i
	t.Refresh()
	if t.OnSelected != nil {
		t.OnSelected(i)
	}
}

// SetName renames a tab.
func (t *Tabs) SetName(i int, name string) {
	if t.tabs[i].name != name {
		t.tabs[i].name = name
		t.Refresh()
	}
}

// SetHidden takes a tab out of the strip, or puts it back.
func (t *Tabs) SetHidden(i int, hidden bool) {
	if t.tabs[i].Hidden != hidden {
		t.tabs[i].Hidden = hidden
		t.Refresh()
	}
}

// CreateRenderer implements fyne.Widget.
func (t *Tabs) CreateRenderer() fyne.WidgetRenderer {
	strip := Row(16)
	for _, one := range t.tabs {
		strip.Add(one)
	}
	return widget.NewSimpleRenderer(strip)
}

type tab struct {
	Control
	name     string
	selected func() bool
}

func (t *tab) CreateRenderer() fyne.WidgetRenderer {
	text := NewLabel("", Body)
	underline := NewBox(theme.Accent, theme.Clear, 0)
	return Drawing{
		Widget: t, Parts: []fyne.CanvasObject{text, underline},
		// Measured in semibold, so that selecting a tab moves no other.
		Min: func() fyne.Size { return fyne.NewSize(Strong.Measure(t.name).Width+1, theme.Scale(34)) },
		Draw: func(size fyne.Size) {
			text.Text = t.name
			text.Style = Body.In(theme.Dim)
			underline.Hidden = !t.selected()
			if t.selected() {
				text.Style = Strong
			}
			if t.Hovered {
				text.Style.Color = theme.Text
			}
			if t.Focused {
				text.Style.Color = theme.Accent
			}
			Place(text, 0, 0, size.Width, size.Height-2)
			Place(underline, 0, size.Height-2, size.Width, 2)
		},
	}.Renderer()
}
