// Package settings is the Settings page: the look of the window, and the
// engine's limits, permissions and disk use. Each change is saved at once.
package settings

import (
	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/queueform"
	"drover/app/session"
	"drover/app/theme"
	"drover/app/variables"
)

// Page is the Settings page.
type Page struct {
	kit.Stage
	disk   *disk
	editor *editor
	queue  *queueform.Settings
	shared *variables.Editor
}

// New returns the page. It reads what is slow only in [Page.Load].
func New(s *session.Session, h host.Host) *Page {
	p := &Page{}
	p.disk = newDisk(s, h, p.Refresh)
	p.editor = newEditor(s, h, p.Refresh)
	p.queue = queueform.NewSettings(s, p.Refresh)
	p.shared = variables.New(s, "Tasks from this window or a schedule get these variables, in every project.", p.Refresh)
	p.shared.OfferImport()
	choice := func(name string, picker *kit.Picker, remark string) fyne.CanvasObject {
		picker.Width = 220
		return kit.Choice(name, picker, remark)
	}
	problem := kit.Problem()
	// Until they have been read, these would show values that are not the user's.
	stored := kit.Column(20,
		kit.Section("While you are away", kit.Column(2, desktop(s, p.Refresh), p.queue.Awake)),
		kit.Section("Queue", choice("Tasks at once", concurrency(s, problem, p.Refresh), "Further tasks wait in the queue."), problem, p.queue.Limits),
		kit.Section("Exceptions and fallbacks", p.queue.Exceptions),
		kit.Section("Permissions", defaultMode(s, p.Refresh), waits(s, p.Refresh), kit.NewLine(), unconfined(s, p.Refresh)),
		kit.Section("Environment", p.shared.Container),
		kit.Section("Disk", p.disk.Container))
	stored.Hidden = true
	p.editor.Hidden = true
	waiting := kit.NewVacancy(theme.IconSettings, kit.AwaitingEngine)
	s.OnConnected(func() {
		stored.Hidden = false
		p.editor.Hidden = false
		waiting.Hidden = true
		p.Refresh()
	})
	p.Extend(p, kit.Page(kit.FormWidth, kit.Column(20,
		kit.Header("Settings", "Changes take effect at once."),
		kit.Section("General", choice("Theme", appearance(s), ""), choice("Text size", textSize(s), "Code and controls grow with it."), p.editor.Container),
		waiting.Container, stored)))
	return p
}

// Load reads the settings anew, and measures the room taken.
func (p *Page) Load() {
	p.disk.measure()
	p.editor.load()
	p.queue.Load()
	p.shared.Open("")
}

// SetInView ends a measurement that nobody will see.
func (p *Page) SetInView(inView bool) {
	if !inView {
		p.disk.measuring.Cancel()
	}
}
