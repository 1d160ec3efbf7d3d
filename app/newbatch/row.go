package newbatch

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// longestHead is how much of a first line a row edits. A text box lays out all of its text at each key.
const longestHead = 400

// row shows one line of the table at a time.
type row struct {
	widget.BaseWidget
	form *Form
	line *line
	// rest is the part of the line's prompt that follows what is in text.
	rest string

	tick    *kit.Check
	number  *kit.Label
	text    *kit.Field
	details *kit.Button
	project *kit.Button
	remove  *kit.Button
	problem *kit.Paragraph
}

func newRow(f *Form) *row {
	r := &row{form: f, number: kit.NewLabel("", kit.Secondary), text: kit.NewField("Describe a task"), problem: kit.NewParagraph("", kit.Secondary.In(theme.Error))}
	r.problem.MaxLines = 2
	r.tick = kit.NewCheck("", func(on bool) {
		r.line.Unticked = !on
		f.changed()
	})
	r.text.OnChanged = r.typed
	r.text.OnKey = r.move
	r.text.OnPaste = r.pasted
	r.details = kit.NewButton("", kit.Quiet, func() { f.showDetails(r.line) })
	r.details.Icon = theme.IconPencil
	r.details.Tip = "Edit its whole text, and what it waits for"
	r.project = kit.NewButton("", kit.Outlined, r.chooseProject)
	r.project.Trailing = theme.IconDown
	r.remove = kit.NewIconButton(theme.IconCross, "Remove this row", kit.Quiet, func() { f.remove(r.line) })
	r.ExtendBaseWidget(r)
	return r
}

// CreateRenderer implements fyne.Widget.
func (r *row) CreateRenderer() fyne.WidgetRenderer {
	controls := kit.Row(6, r.tick, kit.Width(26, r.number), kit.Grow(r.text), r.details, kit.Width(140, r.project), r.remove)
	return widget.NewSimpleRenderer(kit.Pad(kit.Column(0, controls, kit.Pad(r.problem, 0, 0, 0, 60)), 2, 8, 0, 4))
}

// rowHeight goes by the length of a problem, since measuring hundreds of them would be slow.
func rowHeight(l *line, width float32) float32 {
	height := theme.Size(theme.SizeControl) + 8
	size := theme.Size(theme.SizeSecondary)
	switch letters := float32(len(l.problem())); {
	case letters == 0:
		return height
	case letters*size*0.6 < width-68:
		return height + size*1.5
	}
	return height + size*3
}

// splitPrompt parts the start of a prompt, which a row edits, from the rest.
func splitPrompt(prompt string) (head, rest string) {
	first, _, _ := strings.Cut(prompt, "\n")
	head = task.Clip(first, longestHead)
	return head, prompt[len(head):]
}

func (r *row) show(l *line) {
	if l != r.line {
		r.dropKeyboard()
	}
	if l != r.line || r.text.Text+r.rest != l.Prompt {
		r.line = l
		head, rest := splitPrompt(l.Prompt)
		r.rest = rest
		r.replaceText(head)
	}
	r.tick.Checked = !l.Unticked
	r.number.Text = strconv.Itoa(l.Number)
	r.details.Text = r.summary()
	r.project.Text = r.projectName()
	r.problem.Say(l.problem())
	r.Refresh()
}

// replaceText fills the box without that counting as an edit.
func (r *row) replaceText(text string) {
	r.text.OnChanged = nil
	r.text.CursorColumn = 0
	r.text.SetText(text)
	r.text.OnChanged = r.typed
}

// dropKeyboard keeps keys that were meant for one line from the next that the row shows.
func (r *row) dropKeyboard() {
	c := kit.CanvasOf(r)
	if c != nil && slices.Contains([]fyne.Focusable{r.tick, r.text, r.details, r.project, r.remove}, c.Focused()) {
		c.Unfocus()
	}
}

// summary names what the line holds besides its first words and its project.
func (r *row) summary() string {
	var parts []string
	if more := strings.Count(strings.TrimRight(r.rest, "\n"), "\n"); more > 0 {
		parts = append(parts, "+"+task.Count(more, "line"))
	} else if strings.TrimSpace(r.rest) != "" {
		parts = append(parts, "more")
	}
	if len(r.line.After) > 0 {
		parts = append(parts, "after "+joinNumbers(r.line.After))
	}
	if agent := joinAgent(r.line.BatchItem); agent != "" {
		parts = append(parts, agent)
	}
	return task.OneLine(strings.Join(parts, " · "), 32)
}

func (r *row) projectName() string {
	repo := r.line.Repo
	if repo == "" {
		return cmp.Or(r.line.Project, r.form.usualProject().Name, "No project")
	}
	for _, project := range r.form.session.Projects() {
		if project.Path == repo {
			return project.Name
		}
	}
	return task.ProjectName(repo)
}

func (r *row) typed(text string) {
	hadProblem := r.line.problem() != ""
	r.line.Prompt = text + r.rest
	r.line.edited()
	if hadProblem && r.line.problem() == "" {
		r.form.changed()
		return
	}
	r.form.typed()
}

// pasted takes a text that the box would flatten or cut. In an empty row, a list becomes rows of its own.
func (r *row) pasted(text string) bool {
	f := r.form
	l := r.line
	if len(text) <= longestHead && !strings.ContainsAny(strings.TrimSpace(text), "\r\n") {
		return false
	}
	asText := func() {
		l.Prompt = strings.TrimSpace(l.Prompt + "\n" + task.CleanText(text))
		l.edited()
		f.changed()
	}
	if strings.TrimSpace(l.Prompt) != "" {
		asText()
		return true
	}
	source := api.BatchSource{Text: []byte(text), Dir: f.usualProject().Path}
	session.Call(f.session, nil, func(ctx context.Context, c *api.Client) (api.BatchList, error) {
		return c.ReadBatch(ctx, source)
	}, func(list api.BatchList, _ error) {
		// What cannot be read as a list is the text of one task.
		if len(list.Items) > 1 {
			f.take(list)
		} else {
			asText()
		}
	})
	return true
}

// move takes the keys that lead to another row. Enter makes a new one.
func (r *row) move(key fyne.KeyName) bool {
	at := slices.Index(r.form.draft.Lines, r.line)
	switch key {
	case fyne.KeyUp:
		r.form.focusLine(at - 1)
	case fyne.KeyDown:
		r.form.focusLine(at + 1)
	case fyne.KeyReturn, fyne.KeyEnter:
		r.form.insert(at + 1)
	default:
		return false
	}
	return true
}

func (r *row) chooseProject() {
	f := r.form
	l := r.line
	choices := kit.Choices{Search: "Find a project", Options: []kit.Option{{Label: "As for the whole batch", Detail: f.usualProject().Name}}}
	for _, project := range f.session.Projects() {
		choices.Options = append(choices.Options, kit.Option{Value: project.Path, Label: project.Name, Detail: f.host.Short(project.Path)})
	}
	choices.OnPicked = func(path string) {
		l.Repo = path
		l.Project = ""
		l.edited()
		f.changed()
	}
	kit.ShowChooser(kit.CanvasOf(r), r.project, choices, l.Repo)
}
