package kit

import "drover/app/theme"

// Picker is a chip that shows one choice, and opens a list of the others.
type Picker struct {
	Button
	Choices
	// Placeholder shows while the value is empty and no option has that value.
	Placeholder string

	value string
	open  *Chooser
}

// NewPicker returns a picker. picked hears the user's choices, not those of SetValue.
func NewPicker(placeholder string, picked func(value string)) *Picker {
	p := &Picker{Placeholder: placeholder}
	p.init(p, placeholder, Outlined, p.Open)
	p.Trailing = theme.IconDown
	p.OnPicked = picked
	return p
}

// Open shows the list.
func (p *Picker) Open() {
	choices := p.Choices
	choices.OnPicked = p.Pick
	p.open = ShowChooser(CanvasOf(p), p, choices, p.value)
	if p.OnSearch != nil {
		p.OnSearch("")
	}
}

// Pick chooses a value as the user would.
func (p *Picker) Pick(value string) {
	p.SetValue(value)
	p.OnPicked(value)
}

// Value returns the chosen value.
func (p *Picker) Value() string { return p.value }

// SetValue shows a value, which need not be among the options.
func (p *Picker) SetValue(value string) {
	p.value = value
	text := value
	if value == "" {
		text = p.Placeholder
	}
	for _, option := range p.Options {
		if option.Value == value {
			text = option.Label
		}
	}
	p.SetText(text)
}

// SetOptions replaces the options, in an open list too.
func (p *Picker) SetOptions(options []Option) {
	p.Options = options
	p.SetValue(p.value)
	if p.open != nil {
		p.open.SetOptions(options)
	}
}

// SetNote changes the note, in an open list too.
func (p *Picker) SetNote(text string) {
	p.Note = text
	if p.open != nil {
		p.open.note.Say(text)
		p.open.popup.Refresh()
	}
}
