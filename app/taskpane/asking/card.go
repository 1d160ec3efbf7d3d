// Package asking shows an agent's questions and permission requests, and sends the user's answers.
package asking

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

// askShare is how much of the window's height the card's text takes before it scrolls.
const askShare = 0.2

// mostBoxRows is how many lines the box shows before it scrolls.
const mostBoxRows = 3

// Card shows what the agent asks, one thing at a time.
type Card struct {
	widget.BaseWidget
	// Text is what is asked, Aside the facts beside its title, and Box takes a typed answer.
	Text  *textview.View
	Aside *kit.Label
	Box   *kit.Prompt
	// Prefixes say which later commands a lasting permission covers.
	Prefixes []*kit.Field

	session *session.Session
	task    *current.Task
	shown   ask
	// drawnFor is the task that the card was last drawn for.
	drawnFor task.ID
	// swapped is when an ask last came up that the user did not turn to.
	swapped time.Time
	folded  bool
	boxRows int
	// explaining is the key of the request whose denial the user chose to give a reason for.
	explaining string

	status                              *kit.Status
	next, send                          *kit.Button
	buttons                             []*kit.Button
	head, prefixRow, offers, form, foot *fyne.Container
}

// New returns a hidden card.
func New(s *session.Session, t *current.Task) *Card {
	c := &Card{
		Text: textview.New(), Aside: kit.NewLabel("", kit.Secondary), Box: kit.NewPrompt("", 1, nil),
		session: s, task: t, status: kit.NewStatus(kit.MarkIdle, ""), offers: kit.Flow(8),
	}
	c.next = kit.NewButton("", kit.Link, c.showNext)
	c.send = kit.NewButton("Answer", kit.Plain, c.Send)
	c.Box.OnSend = c.Send
	c.Box.OnChanged = func(text string) {
		s.SetDraft(c.shown.key, text)
		c.fitBox()
		c.explain("")
	}
	c.status.Word.MaxWidth = 420
	c.Text.Inset = fyne.NewSize(12, 0)
	c.Text.OnKey = func(key *fyne.KeyEvent) { kit.PassKey(c, key) }
	c.head = kit.Row(12, c.status, c.Aside, c.next)
	c.form = kit.Row(8, kit.Grow(c.Box), c.send)
	c.prefixRow = kit.Column(4)
	c.foot = kit.Column(8, c.prefixRow, c.offers, c.form)
	c.ExtendBaseWidget(c)
	c.Hide()
	return c
}

// Render keeps the card on what it shows, for as long as that is open.
func (c *Card) Render() {
	all := c.asks()
	sameTask := c.drawnFor == c.task.ID
	c.drawnFor = c.task.ID
	if len(all) == 0 {
		c.putAway()
		return
	}
	at := c.placeAmong(all)
	if sameTask && all[at].key != c.shown.key {
		c.swapped = c.session.Now()
	}
	c.show(all, at)
}

func (c *Card) showNext() {
	if all := c.asks(); len(all) > 0 {
		c.show(all, (c.placeAmong(all)+1)%len(all))
	}
	c.task.Render()
}

// placeAmong returns the index of the ask on the card, or 0 if that has gone.
func (c *Card) placeAmong(all []ask) int {
	return max(slices.IndexFunc(all, func(a ask) bool { return a.key == c.shown.key }), 0)
}

// Fold shows less of the text, to save room.
func (c *Card) Fold(folded bool) { c.folded = folded }

// TakesText reports whether the card shows a question with a box for the answer.
func (c *Card) TakesText() bool { return c.Visible() && c.shown.answer != nil }

// Send answers with what is typed, if that can be done.
func (c *Card) Send() {
	if c.send.Enabled() && c.shown.answer != nil {
		c.shown.answer(c.Box.Text())
	}
}

// fitBox lets the box grow with its lines, or Enter would push what was typed out of sight.
func (c *Card) fitBox() {
	rows := min(strings.Count(c.Box.Text(), "\n")+1, mostBoxRows)
	if rows != c.boxRows {
		c.boxRows = rows
		c.Box.SetRows(rows)
	}
}

// explain enables the Answer button, or shows why it is disabled.
func (c *Card) explain(doing string) {
	if doing == "" && strings.TrimSpace(c.Box.Text()) == "" {
		doing = "Type an answer first."
		if c.shown.request != nil {
			doing = "Type a reason first."
		}
	}
	c.send.SetDisabled(doing)
}

func (c *Card) show(all []ask, at int) {
	a := all[at]
	doing := c.task.Visit().Doing
	if a.key != c.shown.key {
		c.fill(a)
	}
	c.shown = a
	c.Text.Hidden = len(c.Text.Rows()) == 0
	c.prefixRow.Hidden = len(a.prefixes) == 0
	c.form.Hidden = a.answer == nil
	c.offers.Hidden = len(a.offers) == 0
	c.status.Set(a.mark, a.title)
	c.Aside.Text = a.aside
	c.next.Text = fmt.Sprintf("%d of %d · Next", at+1, len(all))
	c.next.Hidden = len(all) < 2
	c.showOffers(a, doing)
	c.send.Kind = kit.Plain
	if a.advised && a.answer != nil {
		c.send.Kind = kit.Primary
	}
	c.explain(doing)
	c.Show()
	c.Refresh()
}

// fill puts on the card the parts of an ask that do not change while it is open.
func (c *Card) fill(a ask) {
	if a.request != nil {
		c.Text.SetRows(requestRows(*a.request))
		c.Box.SetPlaceholder("Tell the agent why not, or what to do instead…")
		c.send.Text = "Deny and send"
	} else {
		c.Text.SetRows(textview.Row{Wrap: true}.Lines(a.text, textview.Style{}))
		c.Box.SetPlaceholder("Type your answer…")
		c.send.Text = "Answer"
	}
	c.Text.ScrollToRow(0)
	c.Box.SetText(c.session.Draft(a.key))
	c.fitBox()
	c.showPrefixes(a.prefixes)
}

// putAway also takes the keyboard from the card, or a stray key would answer the next ask.
func (c *Card) putAway() {
	if c.Visible() && (c.Box.HasKeyboard() || slices.ContainsFunc(c.buttons, func(b *kit.Button) bool { return b.Focused })) {
		c.task.Canvas().Unfocus()
	}
	c.Hide()
}

// showOffers reuses its buttons, so that the keyboard keeps its place.
func (c *Card) showOffers(a ask, doing string) {
	c.offers.Objects = nil
	for i, o := range a.offers {
		if i == len(c.buttons) {
			c.buttons = append(c.buttons, kit.NewButton("", kit.Plain, nil))
		}
		b := c.buttons[i]
		b.Text = o.Label
		b.Kind = kit.Plain
		if i == 0 && a.advised && a.answer == nil {
			b.Kind = kit.Primary
		}
		// A double click, or one meant for what was there before, must not answer it unread.
		b.OnTapped = func() {
			if c.session.Now().Sub(c.swapped) >= offer.ReactionTime {
				o.Do()
			}
		}
		b.SetDisabled(doing)
		c.offers.Objects = append(c.offers.Objects, b)
	}
}

// Answers returns the card's buttons for a menu, where a choice is spelt out.
func (c *Card) Answers() (items []kit.MenuItem) {
	if !c.Visible() {
		return nil
	}
	for i, o := range c.shown.offers {
		if c.shown.choices != nil {
			o.Label = "Answer: " + c.shown.choices[i]
		}
		items = append(items, kit.MenuItem{Label: o.Label, Action: o.Do})
	}
	return items
}

// CreateRenderer implements fyne.Widget.
func (c *Card) CreateRenderer() fyne.WidgetRenderer {
	const padX, padY, gap = 12, 10, 8
	frame := kit.NewBox(theme.Panel, theme.Warning, theme.CardRadius)
	textHeight := func() float32 {
		if c.Text.Hidden {
			return 0
		}
		row := theme.Size(theme.SizeRow)
		rows := 2
		if canvas := kit.CanvasOf(c); canvas != nil && !c.folded {
			rows = max(rows, int(askShare*canvas.Size().Height/row))
		}
		// Half a row shows that there is more.
		return c.Text.HeightFor(c.Size().Width, (float32(rows)+0.5)*row)
	}
	return kit.Drawing{
		Widget: c, Parts: []fyne.CanvasObject{frame, c.head, c.Text, c.foot},
		Min: func() fyne.Size {
			return fyne.NewSize(0, theme.Size(theme.SizeRow)+textHeight()+c.foot.MinSize().Height+2*padY+gap+gap/2)
		},
		Draw: func(size fyne.Size) {
			row := theme.Size(theme.SizeRow)
			foot := c.foot.MinSize().Height
			frame.Resize(size)
			kit.Place(c.head, padX-2, padY, size.Width-2*padX+4, row)
			kit.Place(c.Text, 0, padY+row+gap/2, size.Width, textHeight())
			kit.Place(c.foot, padX, size.Height-padY-foot, size.Width-2*padX, foot)
		},
	}.Renderer()
}
