package digestpage

import (
	"fmt"
	"image/color"
	"reflect"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// look is all that decides how an item's first line is drawn.
type look struct {
	// A task that can be left out has a box to tick, and any other item a mark.
	hasBox, ticked bool
	mark           kit.Mark
	title, facts   string
	dimmed         bool
	chips          []chip
	buttons        []buttonLook
	doing          string
	stat           task.Stat
	chevron        theme.Icon
	// These change with the theme, of which a head that is out of sight is not told.
	ink      color.Color
	textSize float32
}

type chip struct {
	text string
	// urgent marks what the user should read before merging.
	urgent bool
}

type buttonLook struct {
	label string
	link  bool
}

func (p *Page) lookOf(it *item) look {
	l := look{doing: p.doing(it), ink: theme.Color(theme.Text), textSize: theme.Size(theme.SizeText)}
	for _, o := range p.offersOf(it) {
		l.buttons = append(l.buttons, buttonLook{o.Label, o.Plain})
	}
	if it.need != nil && (it.task == nil || !it.needs(api.NeedRace)) {
		l.mark = needMark(it)
		l.title = it.need.Title
		if login := it.need.Login; login != nil {
			l.title = strings.TrimSpace(p.session.AgentName(login.Agent)+" "+login.Account) + " is paused"
		}
		// The title of a project's commands names it already.
		if it.need.ProjectName != "" && !it.needs(api.NeedCommands) {
			l.chips = []chip{{text: it.need.ProjectName}}
		}
		if waiting := len(it.need.Waiting); waiting > 0 {
			l.chips = append(l.chips, chip{text: "holds up " + task.Count(waiting, "task")})
		}
		if it.needs(api.NeedChecks) {
			l.stat = it.task.Stat
		}
		if p.unfolded[it.key] != nil {
			l.chevron = theme.IconUp
		} else if len(it.need.Waiting) > 0 || it.hasChanges() {
			l.chevron = theme.IconDown
		}
		return l
	}
	t := it.task
	l.title = t.Title
	l.facts = p.session.AgentName(t.Agent)
	if t.Used.CostUSD != nil {
		l.facts += " · " + task.Cost(t.Used.CostUSD)
	}
	if t.Repairs > 0 {
		l.facts += " · " + task.Count(t.Repairs, "repair")
	}
	l.chips = chipsOf(it)
	l.stat = t.Stat
	l.dimmed = it.part == api.PartLeftOut
	l.chevron = theme.IconDown
	if p.unfolded[it.key] != nil {
		l.chevron = theme.IconUp
	}
	switch it.part {
	case "", api.PartLeftOut:
		l.hasBox = true
		l.ticked = it.part == ""
	case api.PartAnswered:
		l.mark = kit.MarkIdle
	case api.PartWorking:
		l.mark = kit.StateMark(t.State)
		if t.State == task.Ready {
			l.mark = kit.MarkWorking
		}
	case api.PartOthers:
		l.mark = kit.StateMark(t.State)
	}
	return l
}

// chipsOf puts first what matters most, since a narrow window has no room for the last.
func chipsOf(it *item) (chips []chip) {
	switch {
	case it.part == it.section.part && it.part != "" && it.need == nil:
		chips = append(chips, chip{text: it.task.ProjectName})
	case it.part == api.PartLeftOut && it.section.part == "":
		chips = append(chips, chip{text: "left out"})
	case it.part == api.PartWorking && it.section.part == "":
		chips = append(chips, chip{text: strings.TrimSuffix(it.task.Why, ".")})
	}
	for _, urgent := range []bool{true, false} {
		for _, flag := range it.task.Flags {
			if urgent == (flag.Review || flag.Kind == api.FlagUnchecked) {
				chips = append(chips, chip{flag.Label, urgent})
			}
		}
	}
	return chips
}

// head is an item's first line. A click on it unfolds the item.
type head struct {
	widget.BaseWidget
	page *Page
	item *item
	look look

	mark, right  fyne.CanvasObject
	title, facts *kit.Label
	chips        []fyne.CanvasObject
	buttons      []*kit.Button
}

// headOf keeps a head for as long as it looks the same, so that the keyboard keeps its place in it.
func (p *Page) headOf(it *item) *head {
	l := p.lookOf(it)
	h := p.heads[it.key]
	if h == nil || !reflect.DeepEqual(h.look, l) {
		p.dropHead(it.key)
		h = newHead(p, l)
		p.heads[it.key] = h
	}
	h.item = it
	return h
}

// dropHead also takes the keyboard from it, or Enter would press a button that has gone.
func (p *Page) dropHead(key string) {
	h := p.heads[key]
	if h == nil {
		return
	}
	delete(p.heads, key)
	box, hasBox := h.mark.(*kit.Check)
	if hasBox && box.Focused || slices.ContainsFunc(h.buttons, func(b *kit.Button) bool { return b.Focused }) {
		kit.CanvasOf(p).Unfocus()
	}
}

func newHead(p *Page, l look) *head {
	h := &head{page: p, look: l, title: kit.NewLabel(l.title, kit.Strong), facts: kit.NewWord(l.facts, kit.Secondary)}
	h.title.MaxWidth = kit.ListWidth
	if l.dimmed {
		h.title.Style.Color = theme.Dim
	}
	h.mark = kit.NewIcon(l.mark.Icon, l.mark.Color)
	if l.hasBox {
		box := kit.NewCheck("", nil)
		box.Checked = l.ticked
		// The tick changes when the engine has the change.
		box.OnTapped = func() {
			p.moveTo(h.item.key)
			p.toggle(h.item)
		}
		h.mark = box
	}
	for _, c := range l.chips {
		h.chips = append(h.chips, c.draw())
	}
	h.right = h.buildRight()
	h.ExtendBaseWidget(h)
	return h
}

func (c chip) draw() fyne.CanvasObject {
	text := kit.NewWord(c.text, kit.Secondary)
	text.MaxWidth = 340
	var content fyne.CanvasObject = text
	if c.urgent {
		text.Style.Color = theme.Warning
		content = kit.Row(4, kit.NewIcon(theme.IconFlag, theme.Warning), text)
	}
	return kit.Stack(kit.NewBox(theme.Raised, theme.Clear, theme.Scale(10)), kit.Pad(content, 0, 8, 0, 8))
}

func (h *head) buildRight() fyne.CanvasObject {
	l := h.look
	right := kit.Row(8)
	add := func(part fyne.CanvasObject) { right.Objects = append(right.Objects, part) }
	if l.doing != "" {
		add(kit.NewWord(l.doing, kit.Secondary))
	}
	for i, look := range l.buttons {
		button := kit.NewButton(look.label, kit.Plain, func() { h.page.press(h.item, i) })
		if look.link {
			button.Kind = kit.Link
		}
		button.SetDisabled(l.doing)
		h.buttons = append(h.buttons, button)
		add(button)
	}
	switch {
	case l.stat.Added+l.stat.Removed > 0:
		add(kit.Row(4, kit.NewWord(fmt.Sprint("+", l.stat.Added), kit.Secondary.In(theme.OK)), kit.NewWord(fmt.Sprint("−", l.stat.Removed), kit.Secondary.In(theme.Error))))
	case l.stat.Files > 0:
		add(kit.NewWord(task.Count(l.stat.Files, "file"), kit.Secondary))
	}
	if l.chevron != "" {
		add(kit.NewIcon(l.chevron, theme.Dim))
	}
	return right
}

// Tapped implements fyne.Tappable.
func (h *head) Tapped(*fyne.PointEvent) { h.page.toggleFold(h.item) }

// Cursor implements desktop.Cursorable.
func (*head) Cursor() desktop.Cursor { return desktop.PointerCursor }

// CreateRenderer implements fyne.Widget.
func (h *head) CreateRenderer() fyne.WidgetRenderer {
	return kit.Drawing{
		Widget: h, Parts: append([]fyne.CanvasObject{h.mark, h.title, h.facts, h.right}, h.chips...), Draw: h.draw,
		Min: func() fyne.Size { return fyne.NewSize(0, max(theme.Scale(22), h.right.MinSize().Height)) },
	}.Renderer()
}

// draw gives the room left of the buttons to the title first, then to the chips, and last to the facts.
func (h *head) draw(size fyne.Size) {
	const gap = 8
	if size.Width == 0 {
		return
	}
	right := h.right.MinSize().Width
	kit.Place(h.right, size.Width-right, 0, right, size.Height)
	kit.Place(h.mark, 0, 0, theme.Size(theme.SizeIcon), size.Height)
	x := float32(textIndent)
	room := size.Width - right - gap - x
	var firstChip float32
	if len(h.chips) > 0 {
		firstChip = h.chips[0].MinSize().Width + gap
	}
	title := min(h.title.MinSize().Width+1, max(room-firstChip, room/2))
	kit.Place(h.title, x, 0, title, size.Height)
	x += title + gap
	room -= title
	for _, c := range h.chips {
		width := c.MinSize().Width + gap
		kit.SetVisible(c, width <= room+1)
		if c.Visible() {
			room -= width
		}
	}
	facts := h.facts.MinSize().Width + 1
	h.facts.Hidden = h.facts.Text == "" || facts+gap > room
	if !h.facts.Hidden {
		kit.Place(h.facts, x, 0, facts, size.Height)
		x += facts + gap
	}
	height := theme.Size(theme.SizeRow)
	for _, c := range h.chips {
		if c.Visible() {
			kit.Place(c, x, (size.Height-height)/2, c.MinSize().Width, height)
			x += c.MinSize().Width + gap
		}
	}
}
