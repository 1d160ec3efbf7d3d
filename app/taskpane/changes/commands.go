package changes

import (
	"slices"
	"strconv"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
)

// deleteKey stands for Delete and Backspace among the characters.
const deleteKey = '\x7f'

// command is one thing to do. The keys and the menus are all made from these.
type command struct {
	key     rune
	name    string
	offered bool
	run     func()
}

func (c command) withheld() bool { return !c.offered }

func (t *Tab) commands() []command {
	file := t.page.doc != nil
	files := len(t.review.Files) > 0
	flags := t.review.Flagged > 0
	hunk := t.hunkAtCursor()
	return slices.DeleteFunc([]command{
		{'v', "Mark this hunk viewed, and go on", file, t.markHunkAndGoOn},
		{'V', "Mark this file viewed, and go on", file, t.markFileAndGoOn},
		{'u', "Mark this hunk not viewed", file, func() { t.mark(hunk, false) }},
		{'c', "Comment on these lines", t.canComment(), t.commentOnLines},
		{'C', "Comment on this file", file && t.canComment(), t.commentOnFile},
		{'E', "Open this line in the editor", file && !t.task.State.Closed(), func() { t.OnOpen(t.Spot()) }},
		{'r', "Revert or rewind…", t.canRollBack(), t.offerRollbacks},
		{'s', either(t.session.State().SideBySide, "Unified diff", "Side-by-side diff"), true, t.toggleSplit},
		{'w', either(t.query.IgnoreWhitespace, "Show white space", "Ignore white space"), true, t.toggleWhitespace},
		{'g', "Choose which changes…", true, t.chooseScope},
		{'t', "Go to a file…", files, t.chooseFile},
		{'o', "All comments", t.review.To != "", t.showOverview},
		{'m', "Next comment", t.remarks() > 0, t.nextComment},
		{'f', "Next flag", flags, t.nextFlag},
		{'F', "All flags…", flags, t.listFlags},
		{'n', "Next file", files, func() { t.Step(1) }},
		{'p', "Previous file", files, func() { t.Step(-1) }},
		{']', "Next hunk", file, func() { t.stepHunk(1) }},
		{'[', "Previous hunk", file, func() { t.stepHunk(-1) }},
		{'j', "Next line", true, func() { t.View.MoveCursor(1, false) }},
		{'k', "Previous line", true, func() { t.View.MoveCursor(-1, false) }},
		{'J', "Select down", true, func() { t.View.MoveCursor(1, true) }},
		{'K', "Select up", true, func() { t.View.MoveCursor(-1, true) }},
		{0, "Comment on the whole work", t.canComment(), t.commentOnWhole},
		{0, "Finish review", t.canFinish(), t.finishReview},
	}, command.withheld)
}

func either(on bool, yes, no string) string {
	if on {
		return yes
	}
	return no
}

// steps returns the buttons of the comment or note under the cursor.
func (t *Tab) steps() []step {
	if row, _, _ := t.View.Picked(); t.View.CursorInSight() && t.page.sheet != nil && t.page.sheet.extraAt(row) != nil {
		return t.page.sheet.extraAt(row).steps
	}
	return nil
}

// TypedRune does what a character stands for.
func (t *Tab) TypedRune(r rune) {
	if r == '?' {
		t.showCommands()
		return
	}
	if i := slices.IndexFunc(t.steps(), func(s step) bool { return s.key == r }); i >= 0 {
		t.steps()[i].Do()
		return
	}
	for _, c := range t.commands() {
		if c.key == r {
			t.run(c)
		}
	}
}

// run gives the diff the keyboard first, so that the arrows go on from where the command ends.
func (t *Tab) run(c command) {
	if t.View.Visible() && !t.files.Focused {
		kit.Focus(t.View)
	}
	c.run()
}

func (t *Tab) lineKey(key fyne.KeyName) {
	if key == fyne.KeyDelete || key == fyne.KeyBackspace {
		t.TypedRune(deleteKey)
		return
	}
	row, _, _ := t.View.Picked()
	switch e, found := t.entryAtCursor(); {
	case t.steps() != nil:
		t.steps()[0].Do()
	case !found, t.page.sheet.extraAt(row) != nil:
	case t.opener(e) != nil:
		t.opener(e)()
	default:
		t.commentOnLines()
	}
}

// showCommands lists everything with its key.
func (t *Tab) showCommands() {
	commands := t.commands()
	if at := slices.IndexFunc(commands, func(c command) bool { return c.key == 'r' }); at >= 0 {
		rollbacks := t.rollbacks()
		for i := range rollbacks {
			rollbacks[i].key = 'r'
		}
		commands = slices.Replace(commands, at, at+1, rollbacks...)
	}
	choices := kit.Choices{Search: "Search commands", OnPicked: func(value string) {
		i, _ := strconv.Atoi(value)
		t.run(commands[i])
	}}
	for i, c := range commands {
		option := kit.Option{Value: strconv.Itoa(i), Label: c.name}
		if c.key >= 'A' && c.key <= 'Z' {
			option.Hint = "Shift+" + string(c.key)
		} else if c.key != 0 {
			option.Hint = string(c.key)
		}
		choices.Options = append(choices.Options, option)
	}
	t.choose(t.frame.more, choices, "")
}

func (t *Tab) lineMenu() (items []*fyne.MenuItem) {
	commands := slices.DeleteFunc(t.commands(), func(c command) bool { return c.key != 'c' && c.key != 'v' })
	for _, c := range append(commands, t.rollbacks()...) {
		items = append(items, fyne.NewMenuItem(c.name, c.run))
	}
	return items
}

func (t *Tab) toggleSplit() {
	t.session.Remember(func(state *session.State) { state.SideBySide = !state.SideBySide })
	t.present()
	t.render()
}

func (t *Tab) toggleWhitespace() {
	t.query.IgnoreWhitespace = !t.query.IgnoreWhitespace
	t.Reload()
	t.render()
}
