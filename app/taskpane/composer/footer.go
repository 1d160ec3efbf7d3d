package composer

import (
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
)

// footer wraps the chips beside the button, so that they never widen the window.
// Why the button is disabled shows where there is room, and is always its tip.
type footer struct {
	chips *fyne.Container
	send  *kit.Button
}

func (f footer) MinSize([]fyne.CanvasObject) fyne.Size {
	return f.send.MinSize().Max(fyne.NewSize(0, f.chips.MinSize().Height))
}

func (f footer) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	const gap = 8
	button := f.send.MinSize()
	reason := f.send.Reason()
	room := size.Width - button.Width - gap
	top := size.Height - button.Height
	f.chips.Resize(fyne.NewSize(room, size.Height))
	f.chips.Layout.Layout(f.chips.Objects, f.chips.Size()) // Chips change while the room does not.
	chips := f.chips.MinSize()
	words := kit.Secondary.Measure(reason.Text).Width + 1
	f.chips.Move(fyne.NewPos(0, (size.Height-chips.Height)/2))
	reason.Hidden = f.chips.Visible() && slices.ContainsFunc(f.chips.Objects, func(chip fyne.CanvasObject) bool {
		return chip.Visible() && chip.Position().X+chip.Size().Width+gap+words > room
	})
	kit.Place(reason, room-words, top, words, button.Height)
	kit.Place(f.send, room+gap, top, button.Width, button.Height)
}
