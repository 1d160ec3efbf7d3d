package app

import (
	"strings"

	"drover/app/host"
	"drover/convoy/api"
	"drover/convoy/task"
)

// followDigest keeps the sidebar's count, and opens the window on a night's work.
func (w *Window) followDigest() {
	launched := false
	launchPage := w.page
	w.digestFeed.OnRead(func() {
		w.sidebar.SetNeeds(w.digestFeed.Digest.Counts.NeedYou)
		if launched {
			return
		}
		launched = true
		_, waits := w.digestFeed.Night()
		if waits && w.page == launchPage && w.Canvas().Overlays().Top() == nil {
			w.open(digestPage)
		}
	})
}

// showNews turns to a task that a notification or the tray has named. One on autopilot is seen to in the digest.
func (w *Window) showNews(id task.ID) {
	if t := w.list.Task(id); t == nil || !t.Autopilot.On() {
		w.showTask(id)
		return
	}
	w.open(digestPage)
	w.digest().Select(id)
}

// watching reports whether the user is looking at a task, on its own page or, if it is on autopilot, in the digest.
func (w *Window) watching(id task.ID) bool {
	if !w.presence.focused || w.presence.hidden {
		return false
	}
	if w.page == digestPage {
		t := w.list.Task(id)
		return t != nil && t.Autopilot.On()
	}
	return w.page == taskPage && w.session.State().Task == id
}

// announceNights sends one notification when the tasks on autopilot have gone as far as they can.
func (w *Window) announceNights(send func(host.Notice)) {
	known := false
	var told api.Task
	w.digestFeed.OnRead(func() {
		d := w.digestFeed.Digest
		atLaunch := !known
		known = w.digestFeed.Known
		last, waits := w.digestFeed.Night()
		if !d.Done || !waits || !last.Started.After(told.Started) {
			return
		}
		told = last
		if atLaunch || w.watching(last.ID) || w.session.State().NoNotifications {
			return
		}
		var counts []string
		for _, tally := range d.Tallies() {
			counts = append(counts, tally.Label)
		}
		summary := "The digest is ready"
		if d.Counts.ToMerge > 0 {
			summary += ": " + task.Count(d.Counts.ToMerge, "task") + " to merge"
		}
		send(host.Notice{Summary: summary, Body: strings.Join(counts, "\n"), Task: last.ID})
	})
}
