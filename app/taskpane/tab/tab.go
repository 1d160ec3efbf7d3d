// Package tab says what the task pane needs of a tab, and has the parts that several tabs use.
package tab

import (
	"fyne.io/fyne/v2"

	"drover/app/textview"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Margin is the space at the pane's left and right edges.
const Margin = 20

// ID is a tab's place in the strip.
type ID int

// The tabs, from left to right.
const (
	None ID = iota - 1
	Conversation
	Changes
	Evidence
	Raw
	Run
	Messages
	Live
)

// Tab shows one side of a task. The pane calls it on the UI thread, whether or not it is on screen.
type Tab interface {
	Page() Page
	// SetActive says whether the tab is on screen. One that is not should fetch nothing.
	SetActive(active bool)
	// Open turns to another task.
	Open(api.TaskDetail)
	// Update takes news of the task. It is called for every burst of an agent's output.
	Update(api.Task)
	// SetHistory takes the task's attempts, which are fetched again after each stored change.
	SetHistory([]task.Attempt)
	// Reconnect is called when the window has an engine again.
	Reconnect()
	// Render is called whenever the pane draws its header and banners again.
	Render()
}

// Page is a tab's place on screen.
type Page struct {
	Content fyne.CanvasObject
	// View takes the keyboard, and is what Find searches.
	View *textview.View
	// Searched, if set, names what Find covers when that is not everything.
	Searched func() string
}

// Defaults is embedded by a tab, and ignores the events that it has no method for.
type Defaults struct{}

// Open implements [Tab].
func (Defaults) Open(api.TaskDetail) {}

// Update implements [Tab].
func (Defaults) Update(api.Task) {}

// SetHistory implements [Tab].
func (Defaults) SetHistory([]task.Attempt) {}

// Reconnect implements [Tab].
func (Defaults) Reconnect() {}

// Render implements [Tab].
func (Defaults) Render() {}
