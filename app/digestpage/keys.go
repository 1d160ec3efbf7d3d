package digestpage

import (
	"runtime"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/offer"
	"drover/convoy/task"
)

// current returns the item under the cursor, or nil.
func (p *Page) current() *item {
	if b := p.sheet.block(p.cursor); b != nil {
		return b.item
	}
	return nil
}

// TypedRune takes a character that no control had a use for.
func (p *Page) TypedRune(r rune) {
	it := p.current()
	switch {
	case it == nil:
	case r == 'j':
		p.move(1)
	case r == 'k':
		p.move(-1)
	case !strings.ContainsRune("123456789xcnro", r):
	case !p.cursorInSight():
		// Nothing is done to an item that has been scrolled away.
		p.revealCursor()
	case r == 'x':
		p.toggle(it)
	case r == 'c':
		p.write(it)
	case r == 'n':
		p.readMore(it)
	case r == 'r':
		p.markRead(it)
	case r == 'o':
		p.open(it)
	default:
		p.press(it, int(r-'1'))
	}
}

// TypedKey takes a key that no control had a use for.
func (p *Page) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyPageUp, fyne.KeyPageDown, fyne.KeySpace:
		p.view.TypedKey(key)
	default:
		p.takeKey(key.Name)
	}
}

func (p *Page) takeKey(name fyne.KeyName) bool {
	switch name {
	case fyne.KeyDown:
		p.move(1)
	case fyne.KeyUp:
		p.move(-1)
	case fyne.KeyHome:
		p.moveTo(p.sheet.itemFrom(0, 1))
		p.view.ScrollToRow(0)
	case fyne.KeyEnd:
		p.moveTo(p.sheet.itemFrom(len(p.sheet.blocks)-1, -1))
		p.revealCursor()
	case fyne.KeyReturn, fyne.KeyEnter:
		if it := p.current(); it != nil {
			p.toggleFold(it)
		}
	default:
		return false
	}
	return true
}

// Send is Ctrl+Enter. It sends what is typed while the box is open, and otherwise merges.
func (p *Page) Send() {
	if p.box.key != "" {
		p.sendTyped()
		return
	}
	p.mergeAll()
}

// Back is Esc. It closes the box or folds the item, and reports whether there was one to.
func (p *Page) Back() bool {
	switch it := p.current(); {
	case p.box.key != "":
		p.closeBox()
	case it != nil && p.unfolded[it.key] != nil:
		p.toggleFold(it)
	default:
		return false
	}
	return true
}

// press takes an item's nth offer. A press that comes too soon after the needs changed was meant for what was there before.
func (p *Page) press(it *item, n int) {
	offers := p.offersOf(it)
	tooSoon := it.need != nil && p.session.Now().Sub(p.needsChanged) < offer.ReactionTime
	if n >= len(offers) || p.doing(it) != "" {
		return
	}
	if tooSoon {
		p.session.Toast(session.Toast{Text: "The page had just changed, so that press did nothing. Look again, then press."})
		return
	}
	p.moveTo(it.key)
	// A refusal is then shown on the item, and not in a toast too.
	p.task.Wanted = visitID(it)
	offers[n].Do()
}

// move goes to the next or previous item. From a cursor that has been scrolled away, it goes to the first in sight.
func (p *Page) move(step int) {
	// Otherwise Enter would press a button that Tab had reached, on another item.
	kit.CanvasOf(p).Unfocus()
	from := p.sheet.places[p.cursor] + step
	if !p.cursorInSight() {
		first, _ := p.view.Viewport()
		from = p.sheet.blockAt(first)
		step = 1
	}
	if key := p.sheet.itemFrom(from, step); key != "" {
		p.moveTo(key)
	}
	p.revealCursor()
}

func (p *Page) moveTo(key string) {
	if key == p.cursor {
		return
	}
	p.cursor = key
	p.view.Reload()
	p.showHints()
}

// Select puts the cursor on a task, once the digest has it.
func (p *Page) Select(id task.ID) {
	p.wanted = id
	p.selectWanted()
}

func (p *Page) selectWanted() {
	for _, b := range p.sheet.blocks {
		if p.wanted != "" && b.item != nil && b.item.need != nil && b.item.id() == p.wanted {
			p.moveTo(b.key)
			p.revealCursor()
			break
		}
	}
	if !p.feed.outdated {
		p.wanted = ""
	}
}

func (p *Page) cursorInSight() bool {
	b := p.sheet.block(p.cursor)
	first, end := p.view.Viewport()
	return b != nil && b.first < end && b.first+b.length() > first
}

// revealCursor shows the item's text, and the heading above the first item of a section.
func (p *Page) revealCursor() {
	b := p.sheet.block(p.cursor)
	if b == nil || p.view.Size().IsZero() {
		return
	}
	p.view.Reveal(b.first + b.textLength() - 1)
	if b.item == b.item.section.items[0] {
		p.view.Reveal(b.first - 1)
	} else {
		p.view.Reveal(b.first)
	}
}

// showHints lists the keys that do something now.
func (p *Page) showHints() {
	send := "Ctrl+Enter"
	if runtime.GOOS == "darwin" {
		send = "Cmd+Enter"
	}
	it := p.current()
	switch {
	case it == nil:
		p.hints.SetText("")
		return
	case p.box.key != "":
		p.hints.SetText(send + " send · Esc close, and keep the text")
		return
	}
	hints := []string{"j, k next and previous"}
	add := func(applies bool, hint string) {
		if applies {
			hints = append(hints, hint)
		}
	}
	offers := p.offersOf(it)
	add(len(offers) == 1, "1 press the button")
	add(len(offers) > 1, "1–"+string(rune('0'+min(len(offers), 9)))+" press a button")
	fold := p.unfolded[it.key]
	add(fold == nil, "Enter unfold")
	add(fold != nil, "Enter fold")
	add(fold != nil && fold.excerpt.Rest() != "", "n more")
	if t := it.task; t != nil {
		add(it.canLeaveOut() && t.Inclusion != task.Excluded, "x leave out")
		add(it.canLeaveOut() && t.Inclusion == task.Excluded, "x take in")
		add(it.question() == nil, "c comment")
		add(it.question() != nil, "c write an answer")
		add(len(t.Unread) > 0, "r mark as read")
		add(true, "o open")
	}
	add(p.digest.Counts.ToMerge > 0, send+" merge")
	p.hints.SetText(strings.Join(hints, " · "))
}
