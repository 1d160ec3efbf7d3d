package agentspage

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"drover/app/kit"
	"drover/app/theme"
)

// newHead returns the first line of a card. Where that is too short for the
// findings, as with large text in a small window, they go under it.
func newHead(title, findings, buttons fyne.CanvasObject) *fyne.Container {
	return container.New(&head{}, title, findings, buttons)
}

type head struct{ width float32 }

// findingsAt returns where the findings go, and how wide they may be.
func (h *head) findingsAt(title, buttons fyne.Size) (at fyne.Position, width float32) {
	const gap, leastWidth, nameGap = 8, 232, 12
	if room := h.width - title.Width - buttons.Width - 2*gap; room >= theme.Scale(leastWidth) || h.width == 0 {
		return fyne.NewPos(title.Width+gap, 0), room
	}
	indent := theme.Scale(nameWidth) + nameGap
	return fyne.NewPos(indent, max(title.Height, buttons.Height)+2), h.width - indent
}

func (h *head) MinSize(parts []fyne.CanvasObject) fyne.Size {
	title := parts[0].MinSize()
	buttons := parts[2].MinSize()
	at, _ := h.findingsAt(title, buttons)
	return fyne.NewSize(0, max(title.Height, buttons.Height, at.Y+parts[1].MinSize().Height))
}

func (h *head) Layout(parts []fyne.CanvasObject, size fyne.Size) {
	h.width = size.Width
	title := parts[0].MinSize()
	buttons := parts[2].MinSize()
	at, width := h.findingsAt(title, buttons)
	line := size.Height
	if at.Y > 0 {
		line = max(title.Height, buttons.Height)
	}
	kit.Place(parts[0], 0, 0, title.Width, line)
	kit.Place(parts[1], at.X, at.Y, width, size.Height-at.Y)
	kit.Place(parts[2], size.Width-buttons.Width, 0, buttons.Width, line)
}
