package kit

import "fyne.io/fyne/v2/widget"

// drawnWidget is the base of a widget that a [Drawing] draws afresh whenever it is resized.
type drawnWidget struct{ widget.BaseWidget }

// Refresh does nothing until the widget has a place. Fyne refreshes hidden
// parts of a page too, and most of those are never shown.
func (w *drawnWidget) Refresh() {
	if !unplaced(w.Size()) {
		w.BaseWidget.Refresh()
	}
}
