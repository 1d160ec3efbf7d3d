package kit

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"drover/app/theme"
	"drover/convoy/task"
)

// Fyne's Entry lays out all of its text on every key, so text past these
// limits is held beside it.
const (
	maxEdited      = 6000
	maxEditedLines = 120
	maxPastes      = 4
	pasteGap       = "\n\n"
)

func editable(text string) bool {
	return len(text) <= maxEdited && strings.Count(text, "\n") <= maxEditedLines
}

// Prompt is the box in which a task is described. Enter never sends, because
// input methods use it to accept a conversion; Ctrl+Enter does. A big paste is
// held as a removable attachment, and is sent after the typed text.
type Prompt struct {
	widget.BaseWidget
	// OnChanged is given [Prompt.Text] after each edit by the user.
	OnChanged func(string)
	OnSend    func()
	// OnEscape, if set, takes the Esc key from the window.
	OnEscape func()
	// OnPaste, if set, sees a paste first, and returns true to keep it from the box.
	OnPaste func(string) bool

	entry   *promptEntry
	pastes  []string
	chips   *fyne.Container
	problem *Paragraph
	frame   *Box
	content *fyne.Container
	setting bool
}

// NewPrompt returns a box that shows rows lines of text, with footer, which may
// be nil, inside its border.
func NewPrompt(placeholder string, rows int, footer fyne.CanvasObject) *Prompt {
	p := &Prompt{
		chips: Flow(4), problem: NewParagraph("", Secondary.In(theme.Error)),
		frame: NewBox(theme.Background, theme.Line, theme.CardRadius),
	}
	p.entry = &promptEntry{prompt: p}
	p.entry.MultiLine = true
	p.entry.Wrapping = fyne.TextWrapWord
	p.entry.PlaceHolder = placeholder
	p.entry.ExtendBaseWidget(p.entry)
	p.entry.SetMinRowsVisible(rows)
	p.entry.OnChanged = func(string) { p.changed() }
	p.chips.Hide()
	p.problem.Hide()
	var below float32
	if footer == nil {
		below = 2
	}
	p.content = Column(0, Grow(Pad(p.entry, 4-below, 4, below, 4)), Pad(p.chips, 0, 12, 8, 12), Pad(p.problem, 0, 12, 8, 12))
	if footer != nil {
		p.content.Add(Pad(footer, 0, 10, 10, 10))
	}
	p.ExtendBaseWidget(p)
	return p
}

// CreateRenderer implements fyne.Widget.
func (p *Prompt) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(Stack(p.frame, p.content))
}

// Text returns the typed text, then each attachment.
func (p *Prompt) Text() string {
	if p.entry.Text == "" {
		return strings.Join(p.pastes, pasteGap)
	}
	return strings.Join(append([]string{p.entry.Text}, p.pastes...), pasteGap)
}

// SetText replaces everything, without calling OnChanged. Of a big text, only
// the first paragraphs can be edited; Text returns it unchanged.
func (p *Prompt) SetText(text string) {
	p.pastes = nil
	if !editable(text) {
		cut := strings.LastIndex(task.Clip(text, maxEdited), pasteGap)
		for cut > 0 && !editable(text[:cut]) {
			cut = strings.LastIndex(text[:cut], pasteGap)
		}
		if cut > 0 {
			p.pastes = []string{text[cut+len(pasteGap):]}
			text = text[:cut]
		} else {
			p.pastes = []string{text}
			text = ""
		}
	}
	p.setting = true
	p.entry.SetText(text)
	p.setting = false
	p.showPastes()
}

// SetPlaceholder changes what the empty box says.
func (p *Prompt) SetPlaceholder(text string) { p.entry.SetPlaceHolder(text) }

// SetRows changes how many lines of text the box shows.
func (p *Prompt) SetRows(rows int) { p.entry.SetMinRowsVisible(rows) }

// Input returns the part that takes the keyboard.
func (p *Prompt) Input() fyne.Focusable { return p.entry }

// HasKeyboard reports whether the user is typing in the box.
func (p *Prompt) HasKeyboard() bool {
	c := CanvasOf(p)
	return c != nil && c.Focused() == p.entry
}

// Focus gives the box the keyboard.
func (p *Prompt) Focus() { Focus(p.entry) }

func (p *Prompt) changed() {
	if p.problem.Visible() {
		p.problem.Hide()
		p.content.Refresh()
	}
	if p.OnChanged != nil && !p.setting {
		p.OnChanged(p.Text())
	}
}

// Insert puts text at the cursor, as a paste does.
func (p *Prompt) Insert(text string) {
	switch {
	case len(p.Text())+len(text) > task.MaxPrompt:
		p.problem.Say("That paste would take the prompt past 1 MiB; save it as a file and attach that instead.")
		p.content.Refresh()
		return
	case len(text) < 200 || editable(p.entry.Text+text):
		p.entry.Entry.TypedShortcut(pasteOf(text))
		return
	case len(p.pastes) == maxPastes:
		p.pastes[maxPastes-1] += pasteGap + text
	default:
		p.pastes = append(p.pastes, text)
	}
	p.showPastes()
	p.changed()
}

func (p *Prompt) showPastes() {
	p.chips.Objects = nil
	for i, text := range p.pastes {
		lines := task.Count(strings.Count(strings.TrimRight(text, "\n"), "\n")+1, "line")
		chip := NewButton(fmt.Sprintf("Pasted text · %s · %d KB", lines, (len(text)+1023)/1024), Outlined, func() {
			p.pastes = slices.Delete(p.pastes, i, i+1)
			p.showPastes()
			p.changed()
			p.Focus()
		})
		chip.Icon = theme.IconFile
		chip.Trailing = theme.IconCross
		chip.Tip = "Remove “" + task.OneLine(text, 60) + "”"
		p.chips.Add(chip)
	}
	SetVisible(p.chips, len(p.pastes) > 0)
	p.content.Refresh()
}

type promptEntry struct {
	widget.Entry
	prompt *Prompt
}

// CreateRenderer hides the entry's own background and border; the prompt draws one frame around everything.
func (e *promptEntry) CreateRenderer() fyne.WidgetRenderer {
	renderer := e.Entry.CreateRenderer()
	for _, part := range renderer.Objects()[:2] {
		part.Hide()
	}
	return renderer
}

// AcceptsTab lets Tab move on, so that the keyboard is never trapped.
func (e *promptEntry) AcceptsTab() bool { return false }

func (e *promptEntry) FocusGained() {
	reveal(e.prompt)
	e.Entry.FocusGained()
	e.prompt.frame.Border = theme.Accent
	e.prompt.frame.Refresh()
}

func (e *promptEntry) FocusLost() {
	e.Entry.FocusLost()
	e.prompt.frame.Border = theme.Line
	e.prompt.frame.Refresh()
}

func (e *promptEntry) TypedKey(key *fyne.KeyEvent) {
	switch {
	case key.Name != fyne.KeyEscape:
		e.Entry.TypedKey(key)
	case e.prompt.OnEscape != nil:
		e.prompt.OnEscape()
	default:
		PassKey(e, key)
	}
}

func (e *promptEntry) TappedSecondary(*fyne.PointEvent) { showEditMenu(e) }

// TypedShortcut never sees the window's shortcuts: Fyne offers each one to the menu bar first.
func (e *promptEntry) TypedShortcut(shortcut fyne.Shortcut) {
	switch s := shortcut.(type) {
	case *fyne.ShortcutPaste:
		if text := s.Clipboard.Content(); e.prompt.OnPaste == nil || !e.prompt.OnPaste(text) {
			e.prompt.Insert(text)
		}
		return
	case *desktop.CustomShortcut:
		enter := s.KeyName == fyne.KeyReturn || s.KeyName == fyne.KeyEnter
		if enter && s.Modifier == fyne.KeyModifierShortcutDefault && e.prompt.OnSend != nil {
			e.prompt.OnSend()
			return
		}
	}
	e.Entry.TypedShortcut(shortcut)
}
