// Package templates fills a prompt from a template or an issue, and keeps
// prompts as templates.
package templates

import (
	"context"
	"errors"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// The chip's last lines. No template has a name with a space.
const (
	fromIssue = "from an issue"
	saveOne   = "save a template"
	removeOne = "remove a template"
)

// Menu is a chip, and a line that asks for a name or an issue. Its owner places both.
type Menu struct {
	Chip *kit.Picker
	Line *fyne.Container
	// Repo, if set, returns the repository whose issues are offered.
	Repo func() string

	session          *session.Session
	prompt           *kit.Prompt
	relayout         func()
	known            []task.Template
	loading, working session.Latest

	question      *fyne.Container
	field         *kit.Field
	accept        *kit.Button
	problem, note *kit.Paragraph
}

// New returns a menu. Give it its box with [Menu.Serve].
func New(s *session.Session, relayout func()) *Menu {
	m := &Menu{session: s, relayout: relayout, field: kit.NewField(""), problem: kit.Problem(), note: kit.NewParagraph("", kit.Secondary.In(theme.Warning))}
	m.Chip = kit.NewPicker("Templates", m.picked)
	m.Chip.Kind = kit.Quiet
	m.Chip.Width = 360
	m.Chip.OnTapped = func() {
		m.offer()
		m.Chip.Open()
		session.Call(s, &m.loading, func(ctx context.Context, c *api.Client) ([]task.Template, error) { return c.Templates(ctx) }, m.loaded)
	}
	m.accept = kit.NewButton("", kit.Plain, nil)
	m.field.OnSubmitted = func(string) { m.accept.Tapped(nil) }
	cancel := func() {
		m.Reset()
		m.prompt.Focus()
	}
	kit.OnEscape(cancel, m.field)
	m.question = kit.Row(8, kit.Grow(m.field), m.accept, kit.NewButton("Cancel", kit.Link, cancel))
	m.Line = kit.Column(6, m.question, m.problem, m.note)
	m.question.Hidden = true
	m.note.Hidden = true
	m.Line.Hidden = true
	return m
}

// Serve ties the menu to the box that it fills.
func (m *Menu) Serve(prompt *kit.Prompt) { m.prompt = prompt }

// Reset puts the line away, and gives up on what it asked for.
func (m *Menu) Reset() {
	m.working.Cancel()
	m.show(false, "", "")
}

func (m *Menu) show(asking bool, problem, note string) {
	m.problem.Say(problem)
	m.note.Say(note)
	m.accept.SetDisabled("")
	m.question.Hidden = !asking
	m.Line.Hidden = !asking && problem+note == ""
	m.relayout()
}

func (m *Menu) loaded(templates []task.Template, err error) {
	m.Chip.SetNote("")
	if err != nil {
		m.Chip.SetNote(err.Error())
		return
	}
	m.known = templates
	m.offer()
}

func (m *Menu) options(builtIn bool) (options []kit.Option) {
	for _, t := range m.known {
		if builtIn || !t.BuiltIn {
			options = append(options, kit.Option{Value: t.Name, Label: task.TitleOf(t.Prompt), Detail: t.Name, Hint: t.Source()})
		}
	}
	return options
}

func (m *Menu) offer() {
	options := m.options(true)
	if m.Repo != nil {
		options = append(options, kit.Option{Value: fromIssue, Label: "From an issue…"})
	}
	if strings.TrimSpace(m.prompt.Text()) != "" {
		options = append(options, kit.Option{Value: saveOne, Label: "Save this prompt as a template…"})
	}
	if len(m.options(false)) > 0 {
		options = append(options, kit.Option{Value: removeOne, Label: "Remove a template…"})
	}
	m.Chip.SetOptions(options)
}

func (m *Menu) named(name string) task.Template {
	return m.known[slices.IndexFunc(m.known, func(t task.Template) bool { return t.Name == name })]
}

func (m *Menu) picked(value string) {
	m.Chip.SetValue("")
	switch value {
	case fromIssue:
		m.ask("The issue's number, owner/name#number, or address", "Read the issue", m.readIssue)
	case saveOne:
		m.ask("The template's name", "Save template", func() { m.save(false) })
	case removeOne:
		kit.ShowChooser(kit.CanvasOf(m.Chip), m.Chip, kit.Choices{Options: m.options(false), OnPicked: m.remove, Note: "Choose the template to remove."}, "")
	default:
		m.insert(m.named(value).Prompt)
	}
}

// insert adds text after what was typed, which is never replaced.
func (m *Menu) insert(text string) {
	m.prompt.SetText(task.JoinPrompts(m.prompt.Text(), strings.TrimSpace(text)))
	m.prompt.OnChanged(m.prompt.Text())
	m.prompt.Focus()
}

func (m *Menu) ask(placeholder, label string, answer func()) {
	m.working.Cancel()
	m.field.OnChanged = func(string) {
		m.accept.Text = label
		m.accept.OnTapped = answer
		m.question.Refresh()
	}
	m.field.SetPlaceHolder(placeholder)
	m.field.SetText("")
	m.field.OnChanged("")
	m.show(true, "", "")
	kit.Focus(m.field)
}

func (m *Menu) readIssue() {
	repo := m.Repo()
	name := m.field.Text
	m.show(true, "", "Reading the issue…")
	m.accept.SetDisabled("Reading the issue…")
	session.Call(m.session, &m.working, func(ctx context.Context, c *api.Client) (api.Issue, error) { return c.Issue(ctx, repo, name) }, func(issue api.Issue, err error) {
		if err != nil {
			m.show(true, err.Error(), "")
			return
		}
		m.insert(issue.Prompt)
		m.show(false, "", "Anyone may have written this issue. Read all of it before you start; the pencil opens a long one in your editor.")
	})
}

func (m *Menu) save(replace bool) {
	request := api.NewTemplate{Name: m.field.Text, Prompt: m.prompt.Text(), Replace: replace}
	session.Call(m.session, &m.working, func(ctx context.Context, c *api.Client) (task.Template, error) { return c.AddTemplate(ctx, request) }, func(t task.Template, err error) {
		if err == nil {
			m.Reset()
			m.prompt.Focus()
			m.session.Toast(session.Toast{Text: "Saved the template " + t.Name + "."})
			return
		}
		if refusal, ok := errors.AsType[*task.Refusal](err); ok && refusal.Confirm != "" {
			m.accept.Text = "Replace it"
			m.accept.OnTapped = func() { m.save(true) }
		}
		m.show(true, err.Error(), "")
	})
}

func (m *Menu) remove(name string) {
	s := m.session
	session.Call(s, nil, func(ctx context.Context, c *api.Client) (task.Template, error) { return c.RemoveTemplate(ctx, name) }, func(t task.Template, err error) {
		s.Report(err)
		if err != nil {
			return
		}
		s.Toast(session.Toast{Text: "Removed the template " + t.Name + ".", Undo: func() {
			session.Do(s, nil, func(ctx context.Context, c *api.Client) error {
				_, err := c.AddTemplate(ctx, api.NewTemplate{Name: t.Name, Prompt: t.Prompt})
				return err
			}, s.Report)
		}})
	})
}
