package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"drover/app/theme"
)

// Kind is how much a button stands out.
type Kind int

// The kinds. A screen has one Primary button: its next sensible step.
const (
	Plain Kind = iota
	Primary
	// Quiet has no background until it is hovered.
	Quiet
	Link
	// Danger confirms a destructive choice.
	Danger
	// Outlined is a chip.
	Outlined
)

// Button is a button with text, an icon or both. Call Refresh after changing a field.
type Button struct {
	Control
	Text string
	Kind Kind
	// Icon goes before the text, and Trailing after it.
	Icon, Trailing theme.Icon

	reason *Label
}

// NewButton returns a button.
func NewButton(text string, kind Kind, tapped func()) *Button {
	b := &Button{}
	b.init(b, text, kind, tapped)
	return b
}

// NewIconButton returns a button that shows only an icon, and names itself in a tip.
func NewIconButton(icon theme.Icon, tip string, kind Kind, tapped func()) *Button {
	b := NewButton("", kind, tapped)
	b.Icon = icon
	b.Tip = tip
	return b
}

func (b *Button) init(self fyne.Widget, text string, kind Kind, tapped func()) {
	b.Text = text
	b.Kind = kind
	b.OnTapped = tapped
	b.reason = NewLabel("", Secondary)
	b.Extend(self)
}

// SetText changes the text.
func (b *Button) SetText(text string) {
	if text != b.Text {
		b.Text = text
		b.Refresh()
	}
}

// Refresh waits until the button has a place, as that of a [drawnWidget] does.
func (b *Button) Refresh() {
	if !unplaced(b.Size()) {
		b.Control.Refresh()
	}
}

// SetDisabled disables the button and says why; an empty reason enables it. The
// reason is the button's tip and the text of [Button.Reason]. A disabled
// button keeps its place in the Tab order, so that the keyboard can read it too.
func (b *Button) SetDisabled(reason string) {
	if reason != b.reason.Text {
		b.reason.SetText(reason)
		b.Tip = reason
		b.Refresh()
	}
}

// Enabled reports whether the button can be pressed.
func (b *Button) Enabled() bool { return b.reason.Text == "" }

// Reason returns a label that says why the button is disabled, to place near it.
func (b *Button) Reason() *Label { return b.reason }

// Tapped implements fyne.Tappable.
func (b *Button) Tapped(event *fyne.PointEvent) {
	if b.Enabled() {
		b.Control.Tapped(event)
	}
}

// Cursor implements desktop.Cursorable.
func (b *Button) Cursor() desktop.Cursor {
	if b.Kind == Link {
		return desktop.PointerCursor
	}
	return desktop.DefaultCursor
}

type buttonLook struct {
	fill, border    fyne.ThemeColorName
	text            Style
	padding, height float32
}

func (b *Button) look() buttonLook {
	l := buttonLook{fill: theme.Raised, text: Body, padding: 12, height: theme.Size(theme.SizeControl)}
	switch b.Kind {
	case Primary:
		l.fill = theme.Accent
		l.text = Strong.In(theme.OnAccent)
	case Danger:
		l.fill = theme.Error
		l.text = Strong.In(theme.OnAccent)
	case Quiet:
		l.fill = theme.Clear
		l.text = Secondary
		l.padding = 8
		l.height = theme.Scale(28)
	case Link:
		l.fill = theme.Clear
		l.text = Secondary.In(theme.Accent)
		l.padding = 4
		l.height = theme.Size(theme.SizeRow)
	case Outlined:
		l.fill = theme.Background
		l.border = theme.Line
		l.text = Secondary.In(theme.Text)
		l.padding = 8
		l.height = theme.Scale(28)
	}
	if !b.Enabled() {
		l.text.Color = theme.Dim
		if l.fill != theme.Clear {
			l.fill = theme.Raised
		}
	}
	if b.Focused {
		l.border = theme.Accent
		if l.text.Color == theme.OnAccent {
			l.border = theme.Text
		}
	}
	return l
}

// buttonContent is all that a button's size depends on.
type buttonContent struct {
	text           string
	kind           Kind
	icon, trailing theme.Icon
	textSize       float32
}

// CreateRenderer implements fyne.Widget.
func (b *Button) CreateRenderer() fyne.WidgetRenderer {
	box := NewBox(theme.Clear, theme.Clear, theme.ControlRadius)
	hover := NewBox(theme.Hover, theme.Clear, theme.ControlRadius)
	icon := NewIcon("", theme.Text)
	text := NewLabel("", Body)
	trailing := NewIcon("", theme.Text)
	content := Row(4, icon, Grow(text), trailing)
	dress := func() buttonLook {
		l := b.look()
		box.Fill = l.fill
		box.Border = l.border
		hover.Hidden = !b.Hovered || !b.Enabled()
		text.Text = b.Text
		text.Style = l.text
		content.Objects[1].(*fyne.Container).Hidden = b.Text == ""
		icon.Name = b.Icon
		icon.Color = l.text.Color
		icon.Hidden = b.Icon == ""
		trailing.Name = b.Trailing
		trailing.Color = l.text.Color
		trailing.Hidden = b.Trailing == ""
		return l
	}
	var measured buttonContent
	var contentWidth float32
	var least fyne.Size
	// One layout asks for the size many times.
	measure := func() {
		now := buttonContent{b.Text, b.Kind, b.Icon, b.Trailing, theme.Size(theme.SizeText)}
		if now == measured {
			return
		}
		measured = now
		l := dress()
		// The label asks for no width itself, so that it ends in an ellipsis when the button is squeezed.
		contentWidth = content.MinSize().Width + text.widthUpTo(wordWidth)
		least = fyne.NewSquareSize(l.height)
		if b.Text != "" {
			least.Width = float32(int(contentWidth+1)) + 2*l.padding
		}
	}
	return Drawing{
		Widget: b.self, Parts: []fyne.CanvasObject{box, hover, content},
		Min: func() fyne.Size {
			measure()
			return least
		},
		Draw: func(size fyne.Size) {
			l := dress()
			box.Resize(size)
			hover.Resize(size)
			measure()
			width := contentWidth
			if b.Trailing != "" {
				width = size.Width - 2*l.padding
			}
			Place(content, (size.Width-width)/2, 0, width, size.Height)
		},
	}.Renderer()
}
