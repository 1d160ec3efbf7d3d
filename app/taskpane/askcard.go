package taskpane

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/textview"
	"drover/app/theme"
)

const (
	// askShare is how much of the window's height the card's text takes before it scrolls.
	askShare = 0.2
	// buttonChoices is how many characters of choices fit on buttons. More are listed, and the buttons numbered.
	buttonChoices = 72
)

// ask is one question or permission request, as the card shows it.
type ask struct {
	// key tells it from every other, and names its draft.
	key          string
	mark         kit.Mark
	title, aside string
	text         string
	mono         bool
	// steps become buttons, and the first stands out if lead is set.
	steps []step
	lead  bool
	// answer, if set, takes typed text.
	answer  func(string)
	choices []string
}

// askCard shows what the agent asks, one thing at a time.
type askCard struct {
	widget.BaseWidget
	session *session.Session
	shown   ask
	// swapped is when an ask last came up that the user did not turn to.
	swapped time.Time
	folded  bool

	status            *kit.Status
	aside             *kit.Label
	next, send        *kit.Button
	text              *textview.View
	box               *kit.Prompt
	buttons           []*kit.Button
	head, steps, form *fyne.Container
	foot              *fyne.Container
}

func newAskCard(s *session.Session, next func()) *askCard {
	c := &askCard{
		session: s, status: kit.NewStatus(kit.MarkIdle, ""), aside: kit.NewLabel("", kit.Secondary), text: textview.New(),
		next: kit.NewButton("", kit.Link, next), box: kit.NewPrompt("Type your answer…", 1, nil), steps: kit.Flow(8),
	}
	c.send = kit.NewButton("Answer", kit.Plain, c.sendTyped)
	c.box.OnSend = c.sendTyped
	c.box.OnChanged = func(text string) {
		s.SetDraft(c.shown.key, text)
		c.explain("")
	}
	c.status.Word.MaxWidth, c.text.Inset = 320, fyne.NewSize(12, 0)
	c.text.OnKey = func(key *fyne.KeyEvent) { kit.PassKey(c, key) }
	c.head, c.form = kit.Row(12, c.status, c.aside, c.next), kit.Row(8, kit.Grow(c.box), c.send)
	c.foot = kit.Column(8, c.steps, c.form)
	c.ExtendBaseWidget(c)
	c.Hide()
	return c
}

func (c *askCard) blank() bool { return strings.TrimSpace(c.box.Text()) == "" }

func (c *askCard) sendTyped() {
	if c.send.Enabled() && c.shown.answer != nil {
		c.shown.answer(c.box.Text())
	}
}

func (c *askCard) explain(doing string) {
	if doing == "" && c.blank() {
		doing = "Type an answer first."
	}
	c.send.SetDisabled(doing)
}

// show puts a on the card as number at of total, counting from 0.
func (c *askCard) show(a ask, at, total int, doing string) {
	if a.key != c.shown.key {
		c.text.SetRows(textview.Row{Wrap: true}.Lines(a.text, textview.Style{Mono: a.mono}))
		c.text.ScrollToRow(0)
		c.box.SetText(c.session.Draft(a.key))
	}
	c.shown, c.text.Hidden, c.form.Hidden, c.steps.Hidden = a, a.text == "", a.answer == nil, len(a.steps) == 0
	c.status.Set(a.mark, a.title)
	c.aside.Text, c.next.Text, c.next.Hidden = a.aside, fmt.Sprintf("%d of %d · Next", at+1, total), total < 2
	c.showSteps(a, doing)
	if c.send.Kind = kit.Plain; a.lead && a.answer != nil {
		c.send.Kind = kit.Primary
	}
	c.explain(doing)
	c.Show()
	c.Refresh()
}

// putAway also takes the keyboard from the card, or a stray key would answer the next ask.
func (c *askCard) putAway() {
	canvas := kit.CanvasOf(c)
	if c.Visible() && canvas != nil && (canvas.Focused() == c.box.Input() || slices.ContainsFunc(c.buttons, func(b *kit.Button) bool { return b.Focused })) {
		canvas.Unfocus()
	}
	c.Hide()
}

// showSteps keeps its buttons, so that the keyboard keeps its place.
func (c *askCard) showSteps(a ask, doing string) {
	c.steps.Objects = nil
	for i, s := range a.steps {
		if i == len(c.buttons) {
			c.buttons = append(c.buttons, kit.NewButton("", kit.Plain, nil))
		}
		b := c.buttons[i]
		if b.Text, b.Kind = s.label, kit.Plain; i == 0 && a.lead && a.answer == nil {
			b.Kind = kit.Primary
		}
		// A double click, or one meant for what was there before, must not answer it unread.
		b.OnTapped = func() {
			if c.session.Now().Sub(c.swapped) >= reactionTime {
				s.do()
			}
		}
		b.SetDisabled(doing)
		c.steps.Objects = append(c.steps.Objects, b)
	}
}

// answers returns the card's buttons for a menu, where a choice is spelt out.
func (c *askCard) answers() (items []kit.MenuItem) {
	if !c.Visible() {
		return nil
	}
	for i, s := range c.shown.steps {
		if c.shown.choices != nil {
			s.label = "Answer: " + c.shown.choices[i]
		}
		items = append(items, kit.MenuItem{Label: s.label, Action: s.do})
	}
	return items
}

// withChoices adds a button for each choice.
func (a ask) withChoices(choices []string) ask {
	a.choices = choices
	listed := len([]rune(strings.Join(choices, "    "))) > buttonChoices
	for i, choice := range choices {
		label := choice
		if listed {
			label = strconv.Itoa(i + 1)
			a.text += "\n" + label + ". " + choice
		}
		a.steps = append(a.steps, step{label: label, do: func() { a.answer(choice) }})
	}
	return a
}

func (c *askCard) CreateRenderer() fyne.WidgetRenderer {
	const padX, padY, gap = 12, 10, 8
	frame := kit.NewBox(theme.Panel, theme.Warning, theme.CardRadius)
	textHeight := func() float32 {
		if c.text.Hidden {
			return 0
		}
		row, rows := theme.Size(theme.SizeRow), 2
		if canvas := kit.CanvasOf(c); canvas != nil && !c.folded {
			rows = max(rows, int(askShare*canvas.Size().Height/row))
		}
		// Half a row shows that there is more.
		return c.text.HeightFor(c.Size().Width, (float32(rows)+0.5)*row)
	}
	return kit.Drawing{
		Widget: c, Parts: []fyne.CanvasObject{frame, c.head, c.text, c.foot},
		Min: func() fyne.Size {
			return fyne.NewSize(0, theme.Size(theme.SizeRow)+textHeight()+c.foot.MinSize().Height+2*padY+gap+gap/2)
		},
		Draw: func(size fyne.Size) {
			row, foot := theme.Size(theme.SizeRow), c.foot.MinSize().Height
			frame.Resize(size)
			kit.Place(c.head, padX-2, padY, size.Width-2*padX+4, row)
			kit.Place(c.text, 0, padY+row+gap/2, size.Width, textHeight())
			kit.Place(c.foot, padX, size.Height-padY-foot, size.Width-2*padX, foot)
		},
	}.Renderer()
}
