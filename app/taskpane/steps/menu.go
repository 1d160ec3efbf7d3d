package steps

import (
	"drover/app/kit"
	"drover/app/taskpane/offer"
)

// menuEntry is a line of the task's menu. It opens a submenu if it has several
// steps to offer, and otherwise is its one step.
type menuEntry struct {
	label string
	// startsSection puts a line above this entry, or the next that is shown.
	startsSection bool
	danger        bool
}

var (
	continueMenu = &menuEntry{label: "Continue or hand over"}
	opinionMenu  = &menuEntry{}
	editMenu     = &menuEntry{}
	moveMenu     = &menuEntry{label: "Move"}
	mergeMenu    = &menuEntry{label: "Merge or update", startsSection: true}
	pushMenu     = &menuEntry{label: "Push or export"}
	checksMenu   = &menuEntry{startsSection: true}
	serviceMenu  = &menuEntry{}
	openMenu     = &menuEntry{label: "Open", startsSection: true}
	copyMenu     = &menuEntry{label: "Copy"}
	manageMenu   = &menuEntry{label: "Manage"}
	discardMenu  = &menuEntry{startsSection: true, danger: true}

	menuEntries = []*menuEntry{
		continueMenu, opinionMenu, editMenu, moveMenu, mergeMenu, pushMenu, checksMenu, serviceMenu, openMenu, copyMenu, manageMenu, discardMenu,
	}
)

// Menu returns the steps besides the next one, with those of a kind in a submenu.
func (r *Runner) Menu() (items []kit.MenuItem) {
	next := r.Next()
	parted := false
	for _, entry := range menuEntries {
		parted = parted || entry.startsSection
		var steps []kit.MenuItem
		for _, o := range r.offersUnder(entry, next) {
			steps = append(steps, kit.MenuItem{Label: o.Label, Action: o.Do})
		}
		if len(steps) == 0 {
			continue
		}
		item := kit.MenuItem{Label: entry.label, Submenu: steps}
		if len(steps) == 1 {
			item = steps[0]
		}
		item.Parted = parted
		item.Danger = entry.danger
		items = append(items, item)
		parted = false
	}
	return items
}

// List returns every step in one list: the next step, the banners' links, and then the menu.
func (r *Runner) List(links []offer.Offer) (items []kit.MenuItem) {
	next := r.Next()
	if next.Exists() {
		items = append(items, kit.MenuItem{Label: next.Label, Action: next.Do, Parted: true})
	}
	listed := map[offer.ID]bool{next.ID: true}
	for _, entry := range menuEntries {
		for _, o := range r.offersUnder(entry, next) {
			listed[o.ID] = true
		}
	}
	for _, link := range links {
		if link.Exists() && (link.ID == 0 || !listed[link.ID]) {
			listed[link.ID] = true
			items = append(items, kit.MenuItem{Label: link.Label, Action: link.Do})
		}
	}
	menu := kit.Flatten(r.Menu())
	menu[0].Parted = true
	return append(items, menu...)
}

// offersUnder returns the steps of one entry that are allowed and of use, except the next step.
func (r *Runner) offersUnder(entry *menuEntry, next offer.Offer) (offers []offer.Offer) {
	for i, s := range r.table {
		if s.menu != entry || offer.ID(i) == next.ID {
			continue
		}
		if o := r.Offer(offer.ID(i)); o.Exists() && (s.listed == nil || s.listed(r)) {
			offers = append(offers, o)
		}
	}
	return offers
}
