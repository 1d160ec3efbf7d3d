package kit

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"drover/app/theme"
)

// Option is one thing to choose.
type Option struct {
	Value, Label string
	// Detail is a second line, and Hint a word at the right.
	Detail, Hint string
	Mark         Mark
	// Found keeps an option that [Choices.OnSearch] fetched, though its own words do not match.
	Found bool
	// Parted puts a line above the option, and Danger warns of what it does.
	Parted, Danger bool
}

// Matches reports whether the option shows every typed word.
func (o Option) Matches(typed string) bool {
	text := strings.ToLower(o.Label + " " + o.Detail)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(typed)), func(word string) bool { return !strings.Contains(text, word) })
}

// Choices describes a pop-up list of options.
type Choices struct {
	Options []Option
	// Search, if set, is the placeholder of a field that narrows the options.
	Search string
	// Typed offers the text in that field as a value of its own.
	Typed bool
	// OnSearch is told that text, so that it can fetch more options.
	OnSearch func(string)
	OnPicked func(value string)
	// Note stands under the options, to say why some are missing.
	Note string
	// Width is 320 if unset.
	Width float32
}

// Chooser is an open list of options. Arrows move in it and Enter picks.
type Chooser struct {
	Control
	choices Choices
	shown   []Option
	current int
	field   *Field
	empty   *Label
	note    *Paragraph
	list    *List[*optionRow]
	popup   *Popup
}

// ShowChooser opens choices under anchor, or in the middle of c when anchor is
// nil. The option whose value is current starts highlighted.
func ShowChooser(c fyne.Canvas, anchor fyne.CanvasObject, choices Choices, current string) *Chooser {
	ch := &Chooser{
		choices: choices, list: NewList[*optionRow](),
		field: NewField(choices.Search), empty: NewLabel("Nothing matches.", Secondary), note: NewParagraph("", Secondary),
	}
	ch.Extend(ch)
	ch.note.Say(choices.Note)
	ch.list.Length = func() int { return len(ch.shown) }
	ch.list.Height = func(i int) float32 {
		if ch.shown[i].Detail != "" {
			return theme.Scale(46) + ch.gapAbove(i)
		}
		return theme.Scale(30) + ch.gapAbove(i)
	}
	ch.list.Create = func() *optionRow {
		row := &optionRow{chooser: ch}
		row.ExtendBaseWidget(row)
		return row
	}
	ch.list.Update = func(i int, row *optionRow) {
		row.index = i
		row.option = ch.shown[i]
		row.gap = ch.gapAbove(i)
		row.Refresh()
	}
	ch.field.OnKey = ch.key
	ch.field.OnChanged = func(text string) {
		ch.current = 0
		ch.narrow()
		ch.list.Reveal(0)
		if choices.OnSearch != nil {
			choices.OnSearch(strings.TrimSpace(text))
		}
	}
	SetVisible(ch.field, choices.Search != "")
	if choices.Width == 0 {
		choices.Width = 320
	}
	ch.popup = showPopup(c, anchor, Pad(Column(4, ch.field, ch, Column(0, Pad(ch.empty, 6, 8, 6, 8), Pad(ch.note, 0, 8, 4, 8))), 4, 4, 4, 4), choices.Width)
	ch.narrow()
	ch.highlight(slices.IndexFunc(ch.shown, func(o Option) bool { return o.Value == current }))
	if ch.field.Visible() {
		c.Focus(ch.field)
	} else {
		c.Focus(ch)
	}
	return ch
}

// gapAbove is the room for the line that parts two sections. A search has none.
func (ch *Chooser) gapAbove(i int) float32 {
	if i > 0 && ch.shown[i].Parted && ch.field.Text == "" {
		return 9
	}
	return 0
}

// SetOptions replaces the options.
func (ch *Chooser) SetOptions(options []Option) {
	ch.choices.Options = options
	ch.narrow()
}

func (ch *Chooser) narrow() {
	typed := strings.TrimSpace(ch.field.Text)
	words := strings.Fields(strings.ToLower(typed))
	ch.shown = slices.DeleteFunc(slices.Clone(ch.choices.Options), func(o Option) bool { return !o.Found && !o.Matches(typed) })
	if len(words) > 1 {
		phrase := strings.Join(words, " ")
		scattered := func(o Option) bool { return o.Found || !strings.Contains(strings.ToLower(o.Label), phrase) }
		together := slices.DeleteFunc(slices.Clone(ch.shown), scattered)
		ch.shown = append(together, slices.DeleteFunc(ch.shown, func(o Option) bool { return !scattered(o) })...)
	}
	// What was typed in full comes first, so that Enter never picks a longer name.
	if i := slices.IndexFunc(ch.shown, func(o Option) bool { return o.Value == typed }); typed != "" && i >= 0 {
		ch.shown[0], ch.shown[i] = ch.shown[i], ch.shown[0]
	} else if typed != "" && ch.choices.Typed {
		ch.shown = append(ch.shown, Option{Value: typed, Label: "Use “" + typed + "”"})
	}
	ch.current = max(0, min(ch.current, len(ch.shown)-1))
	SetVisible(ch.empty, len(ch.shown) == 0)
	ch.list.Reload()
	ch.popup.Refresh()
}

func (ch *Chooser) highlight(i int) {
	ch.current = max(0, min(i, len(ch.shown)-1))
	ch.list.Reload()
	ch.list.Reveal(ch.current)
}

func (ch *Chooser) pick(i int) {
	if i < len(ch.shown) {
		ch.popup.Close()
		ch.choices.OnPicked(ch.shown[i].Value)
	}
}

const pageOfOptions = 10

func (ch *Chooser) key(name fyne.KeyName) bool {
	switch name {
	case fyne.KeyDown:
		ch.highlight(ch.current + 1)
	case fyne.KeyUp:
		ch.highlight(ch.current - 1)
	case fyne.KeyPageDown:
		ch.highlight(ch.current + pageOfOptions)
	case fyne.KeyPageUp:
		ch.highlight(ch.current - pageOfOptions)
	case fyne.KeyReturn, fyne.KeyEnter:
		ch.pick(ch.current)
	case fyne.KeyEscape:
		ch.popup.Close()
	default:
		return false
	}
	return true
}

// TypedKey implements fyne.Focusable.
func (ch *Chooser) TypedKey(key *fyne.KeyEvent) { ch.key(key.Name) }

// TypedRune goes to the next option that starts with a letter, in a list that has no search.
func (ch *Chooser) TypedRune(r rune) {
	for ahead := range ch.shown {
		i := (ch.current + 1 + ahead) % len(ch.shown)
		if strings.HasPrefix(strings.ToLower(ch.shown[i].Label), strings.ToLower(string(r))) {
			ch.highlight(i)
			return
		}
	}
}

// room is how tall the list may grow. A plain menu has no search to reach its
// last options, so it takes all the space under its anchor.
func (ch *Chooser) room() float32 {
	const usual, margins = 345, 24
	p := ch.popup
	if p == nil || p.anchor == nil || ch.choices.Search != "" || ch.choices.Note != "" {
		return usual
	}
	return max(usual, p.canvas.Size().Height-p.anchor.Y-p.anchorSize.Height-margins)
}

// CreateRenderer implements fyne.Widget.
func (ch *Chooser) CreateRenderer() fyne.WidgetRenderer {
	return Drawing{
		Widget: ch, Parts: []fyne.CanvasObject{ch.list}, Draw: ch.list.Resize,
		Min: func() fyne.Size { return fyne.NewSize(0, min(ch.list.TotalHeight(), ch.room())) },
	}.Renderer()
}

type optionRow struct {
	widget.BaseWidget
	chooser *Chooser
	index   int
	option  Option
	gap     float32
}

func (r *optionRow) Tapped(*fyne.PointEvent)   { r.chooser.pick(r.index) }
func (*optionRow) MouseIn(*desktop.MouseEvent) {}
func (*optionRow) MouseOut()                   {}

func (r *optionRow) MouseMoved(*desktop.MouseEvent) {
	if r.chooser.current != r.index {
		r.chooser.current = r.index
		r.chooser.list.Reload()
	}
}

func (r *optionRow) CreateRenderer() fyne.WidgetRenderer {
	box := NewBox(theme.Selected, theme.Clear, theme.ControlRadius)
	icon := NewIcon("", theme.Dim)
	label := NewLabel("", Body)
	detail := NewLabel("", Secondary)
	hint := NewWord("", Secondary)
	content := Row(8, icon, Grow(Column(2, label, detail)), hint)
	rule := NewLine()
	return Drawing{
		Widget: r, Parts: []fyne.CanvasObject{rule, box, content}, Min: content.MinSize,
		Draw: func(size fyne.Size) {
			o := r.option
			box.Hidden = r.index != r.chooser.current
			icon.Name = o.Mark.Icon
			icon.Color = o.Mark.Color
			icon.Hidden = o.Mark.Icon == ""
			label.Text = o.Label
			hint.Text = o.Hint
			detail.Text = o.Detail
			detail.Hidden = o.Detail == ""
			label.Style = Body
			rule.Hidden = r.gap == 0
			if o.Danger {
				label.Style.Color = theme.Error
			}
			Place(rule, 0, r.gap/2, size.Width, 1)
			Place(box, 0, r.gap, size.Width, size.Height-r.gap)
			Place(content, 8, r.gap, size.Width-16, size.Height-r.gap)
		},
	}.Renderer()
}
