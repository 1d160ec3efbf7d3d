package app

import (
	"runtime"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"drover/app/about"
	"drover/app/attachments"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/landing"
	"drover/app/taskpane/tab"
)

// command is one thing to do. The menu bar, the keys and the palette are all made from these.
type command struct {
	name     string
	key      fyne.KeyName
	modifier fyne.KeyModifier
	run      func()
}

type menu struct {
	name string
	// sections are parted by lines.
	sections [][]command
}

const ctrl = fyne.KeyModifierShortcutDefault

func (w *Window) menus() []menu {
	goTo := func(p page) func() { return func() { w.open(p) } }
	inTask := func(do func()) func() {
		return func() {
			w.open(taskPage)
			if w.page == taskPage {
				do()
			}
		}
	}
	showTab := func(id tab.ID) func() { return inTask(func() { w.pane.SelectTab(id) }) }
	file := func(key rune) func() {
		return inTask(func() {
			w.pane.SelectTab(tab.Changes)
			w.pane.TypedRune(key)
		})
	}
	return []menu{
		{"File", [][]command{
			{{"New task", fyne.KeyN, ctrl, w.newTask}, {"New batch from a list", fyne.KeyN, ctrl | fyne.KeyModifierShift, goTo(newBatchPage)}, {"New convoy", "", 0, func() {
				w.open(convoysPage)
				w.convoys().Compose()
			}}, {"New schedule", "", 0, func() {
				w.open(schedulesPage)
				w.schedules().Add()
			}}, {"Add project", fyne.KeyO, ctrl, goTo(addProjectPage)}},
			{{"Check agents", "", 0, func() {
				w.open(agentsPage)
				w.agents().CheckAll()
			}}, {"Settings", fyne.KeyComma, ctrl, goTo(settingsPage)}},
			{{"Quit", fyne.KeyQ, ctrl, w.requestClose}},
		}},
		{"Task", [][]command{
			{{"Steps of this task…", fyne.KeyPeriod, ctrl, inTask(w.pane.ShowSteps)}, {"Write to the agent", fyne.KeyL, ctrl, inTask(w.pane.Write)}},
			{{"Send", fyne.KeyReturn, ctrl, w.send}, {"Find", fyne.KeyF, ctrl, w.find}},
			{
				{"Attach a file…", "", 0, w.withPrompt((*attachments.Strip).Choose)},
				{"Edit the prompt in my editor", fyne.KeyE, ctrl | fyne.KeyModifierShift, w.withPrompt((*attachments.Strip).Edit)},
			},
			{{"Merge several tasks…", "", 0, w.mergeSeveral}, {"Undo the digest's merge", "", 0, func() {
				w.open(digestPage)
				w.digest().Undo()
			}}},
			{{"Pause the queue", "", 0, func() { w.session.PauseQueue(true) }}, {"Resume the queue", "", 0, func() { w.session.PauseQueue(false) }}},
			{
				{"Select or deselect this task", fyne.KeyM, ctrl | fyne.KeyModifierShift, inTask(w.list.ToggleOpen)},
				{"Select all listed tasks", "", 0, func() {
					w.open(taskPage)
					w.list.SelectAll()
				}},
			},
			{
				{"Conversation", fyne.Key1, ctrl, showTab(tab.Conversation)}, {"Changes", fyne.Key2, ctrl, showTab(tab.Changes)},
				{"Evidence", fyne.Key3, ctrl, showTab(tab.Evidence)}, {"Raw output", fyne.Key4, ctrl, showTab(tab.Raw)}, {"Run", fyne.Key5, ctrl, showTab(tab.Run)},
				{"Messages", fyne.Key6, ctrl, showTab(tab.Messages)},
			},
			{{"Next file", fyne.KeyN, 0, file('n')}, {"Previous file", fyne.KeyP, 0, file('p')}, {"Review commands and keys", "?", 0, file('?')}},
		}},
		{"Go", [][]command{
			{{"Command palette", fyne.KeyK, ctrl, w.showPalette}, {"Search tasks", fyne.KeyF, ctrl | fyne.KeyModifierShift, w.searchTasks}},
			{
				{"Next task", fyne.KeyDown, fyne.KeyModifierAlt, func() { w.list.Step(1) }},
				{"Previous task", fyne.KeyUp, fyne.KeyModifierAlt, func() { w.list.Step(-1) }},
				{"Next task that needs you", fyne.KeyJ, ctrl, w.nextNeedingYou},
				{"Show or hide done tasks", "", 0, w.list.ToggleDone},
			},
			{{"Digest", fyne.KeyD, ctrl, goTo(digestPage)}, {"All tasks", "", 0, func() { w.showProject("") }}, {"Convoys", "", 0, goTo(convoysPage)}, {"Schedules", "", 0, goTo(schedulesPage)}, {"Agents", "", 0, goTo(agentsPage)}, {"Connections", "", 0, goTo(mcpPage)}, {"Usage", "", 0, goTo(usagePage)}, {"Back", fyne.KeyEscape, 0, w.back}},
		}},
		{"Help", [][]command{{{"About Drover", "", 0, func() { about.Show(w.Canvas(), w.session) }}}}},
	}
}

// keys returns the command's shortcut in words.
func (c command) keys() string {
	control := "Ctrl+"
	alt := "Alt+"
	if runtime.GOOS == "darwin" {
		control = "Cmd+"
		alt = "Option+"
	}
	var words string
	if c.modifier&ctrl != 0 {
		words += control
	}
	if c.modifier&fyne.KeyModifierAlt != 0 {
		words += alt
	}
	if c.modifier&fyne.KeyModifierShift != 0 {
		words += "Shift+"
	}
	return words + strings.NewReplacer("Return", "Enter", "Escape", "Esc", "Up", "↑", "Down", "↓").Replace(string(c.key))
}

// bindKeys makes the menu bar. Fyne offers it every shortcut before the focused widget.
func (w *Window) bindKeys() {
	bar := fyne.NewMainMenu()
	for _, m := range w.menus() {
		var items []*fyne.MenuItem
		for i, section := range m.sections {
			if i > 0 {
				items = append(items, fyne.NewMenuItemSeparator())
			}
			for _, c := range section {
				items = append(items, w.menuItem(c))
			}
		}
		bar.Items = append(bar.Items, fyne.NewMenu(m.name, items...))
	}
	w.SetMainMenu(bar)
	w.Canvas().AddShortcut(&fyne.ShortcutPaste{}, w.pasted)
	w.Canvas().SetOnTypedKey(w.typedKey)
	w.Canvas().SetOnTypedRune(func(r rune) {
		switch {
		case w.Canvas().Overlays().Top() != nil:
		case w.page == taskPage:
			w.pane.TypedRune(r)
		case w.page == digestPage:
			w.digest().TypedRune(r)
		}
	})
}

// typedKey takes a key that no control had a use for.
func (w *Window) typedKey(key *fyne.KeyEvent) {
	switch {
	case key.Name == fyne.KeyEscape:
		w.back()
	case w.Canvas().Overlays().Top() != nil:
	case w.page == taskPage:
		w.pane.TypedKey(key)
	case w.page == digestPage:
		w.digest().TypedKey(key)
	case w.page == convoysPage && w.convoys().Step(key.Name):
	default:
		kit.ScrollByKey(key.Name)
	}
}

func (w *Window) menuItem(c command) *fyne.MenuItem {
	item := &fyne.MenuItem{Label: c.name, IsQuit: c.key == fyne.KeyQ, Action: func() {
		if popup, open := w.Canvas().Overlays().Top().(*kit.Popup); open && c.key == fyne.KeyReturn && popup.Submit() {
			return
		}
		// With a pop-up open, Ctrl+Enter must not send what lies under it.
		if !w.closePopup() || c.key != fyne.KeyReturn {
			c.run()
		}
	}}
	switch {
	case c.modifier != 0:
		item.Shortcut = &desktop.CustomShortcut{KeyName: c.key, Modifier: c.modifier}
	case c.key != "":
		// As a shortcut, macOS would take a bare key away from text boxes.
		item.Label += " (" + c.keys() + ")"
	}
	return item
}

func (w *Window) closePopup() bool {
	popup, open := w.Canvas().Overlays().Top().(*kit.Popup)
	if open {
		popup.Close()
	}
	return open
}

func (w *Window) back() {
	switch {
	case w.closePopup():
	case w.page == digestPage && w.digest().Back():
	case w.page == convoysPage && w.convoys().Back():
	case w.page == schedulesPage && w.schedules().Back():
	case w.list.Visible() && w.list.EndSelection():
	case w.page == taskPage, w.page == digestPage:
		w.Canvas().Unfocus()
	default:
		w.open(taskPage)
	}
}

func (w *Window) send() {
	switch w.page {
	case taskPage:
		w.pane.Send()
	case digestPage:
		w.digest().Send()
	case newTaskPage:
		w.form.Send()
	case newBatchPage:
		w.batch().Send()
	case convoysPage:
		w.convoys().Send()
	case schedulesPage:
		w.schedules().Send()
	case mcpPage:
		w.connections().Send()
	case addProjectPage:
		w.adder().Submit()
	case projectPage:
		w.project().Save()
	}
}

func (w *Window) find() {
	if w.page == taskPage {
		w.pane.Find()
	} else {
		w.searchTasks()
	}
}

func (w *Window) searchTasks() {
	if !w.list.Visible() {
		w.open(taskPage)
	}
	if w.list.Visible() {
		w.list.Search()
	}
}

func (w *Window) mergeSeveral() {
	landing.ShowQueue(w.Canvas(), w.session, w.session.State().Filter, "")
}

func (w *Window) nextNeedingYou() {
	if id, ok := w.list.NextNeedingYou(); ok {
		w.showTask(id)
	} else {
		w.session.Toast(session.Toast{Text: "Nothing needs you right now."})
	}
}
