package kit

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"drover/app/theme"
	"drover/convoy/task"
)

// maxField is the most text that a paste puts in a field: the longest path.
const maxField = 4096

// Field is a one-line text box. Esc goes to the window.
type Field struct {
	widget.Entry
	// OnKey sees a key first, and returns true to keep it from the field.
	OnKey func(fyne.KeyName) bool
	// OnPaste, if set, sees a paste first, and returns true to keep it from the field.
	OnPaste func(string) bool
	// stale is set while a Refresh waits for the field to get a place.
	stale bool
}

// NewField returns an empty field.
func NewField(placeholder string) *Field {
	f := &Field{}
	f.PlaceHolder = placeholder
	f.Wrapping = fyne.TextWrap(fyne.TextTruncateClip)
	f.ExtendBaseWidget(f)
	return f
}

// Refresh implements fyne.Widget. It is slow, and a page's hidden fields get it as often as the others.
func (f *Field) Refresh() {
	f.stale = unplaced(f.Size())
	if !f.stale {
		f.Entry.Refresh()
	}
}

// Resize implements fyne.Widget.
func (f *Field) Resize(size fyne.Size) {
	f.Entry.Resize(size)
	if f.stale {
		f.Refresh()
	}
}

// CreateRenderer implements fyne.Widget.
func (f *Field) CreateRenderer() fyne.WidgetRenderer {
	r := filledBorder{f.Entry.CreateRenderer()}
	r.fill()
	return coveredField{r, newWheelCover()}
}

type coveredField struct {
	fyne.WidgetRenderer
	cover *wheelCover
}

func (r coveredField) Objects() []fyne.CanvasObject {
	return append(slices.Clip(r.WidgetRenderer.Objects()), r.cover)
}

func (r coveredField) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	r.cover.Resize(size)
}

// filledBorder fills an entry's border. Fyne blends an empty one with black, which shows in the light theme.
type filledBorder struct{ fyne.WidgetRenderer }

func (r filledBorder) fill() {
	if border, ok := r.Objects()[1].(*canvas.Rectangle); ok {
		border.FillColor = theme.Color(theme.Background)
	}
}

func (r filledBorder) Refresh() {
	r.fill()
	r.WidgetRenderer.Refresh()
}

// FocusGained implements fyne.Focusable.
func (f *Field) FocusGained() {
	reveal(f)
	f.Entry.FocusGained()
}

// TypedKey implements fyne.Focusable.
func (f *Field) TypedKey(key *fyne.KeyEvent) {
	switch {
	case f.OnKey != nil && f.OnKey(key.Name):
	case key.Name == fyne.KeyEscape:
		PassKey(f, key)
	default:
		f.Entry.TypedKey(key)
	}
}

// TypedShortcut implements fyne.Shortcutable.
func (f *Field) TypedShortcut(shortcut fyne.Shortcut) {
	if paste, ok := shortcut.(*fyne.ShortcutPaste); ok {
		text := paste.Clipboard.Content()
		if f.OnPaste != nil && f.OnPaste(text) {
			return
		}
		shortcut = pasteOf(strings.TrimSpace(task.Clip(text, maxField)))
	}
	f.Entry.TypedShortcut(shortcut)
}

// TappedSecondary implements fyne.SecondaryTappable.
func (f *Field) TappedSecondary(*fyne.PointEvent) { showEditMenu(f) }

// showEditMenu replaces the stock menu, whose Paste would bypass TypedShortcut.
func showEditMenu(box interface {
	fyne.CanvasObject
	fyne.Shortcutable
}) {
	clipboard := fyne.CurrentApp().Clipboard()
	item := func(label string, shortcut fyne.Shortcut) MenuItem {
		return MenuItem{Label: label, Action: func() { box.TypedShortcut(shortcut) }}
	}
	ShowMenu(box,
		item("Cut", &fyne.ShortcutCut{Clipboard: clipboard}), item("Copy", &fyne.ShortcutCopy{Clipboard: clipboard}),
		item("Paste", &fyne.ShortcutPaste{Clipboard: clipboard}), item("Select all", &fyne.ShortcutSelectAll{}))
}

// heldText is a clipboard that holds one text.
type heldText string

func (h heldText) Content() string { return string(h) }
func (heldText) SetContent(string) {}

func pasteOf(text string) fyne.Shortcut {
	return &fyne.ShortcutPaste{Clipboard: heldText(strings.ReplaceAll(text, "\r\n", "\n"))}
}
