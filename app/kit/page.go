package kit

import (
	"fyne.io/fyne/v2"

	"drover/app/theme"
)

// Page scrolls content that is at most width wide.
func Page(width float32, content fyne.CanvasObject) fyne.CanvasObject {
	return Scroll(Pad(Centered(width, content), 16, 24, 24, 24))
}

// Header returns a page's title above a sentence that says what it is for.
func Header(title, purpose string) *fyne.Container {
	return Column(2, NewLabel(title, Title), NewParagraph(purpose, Body.In(theme.Dim)))
}

// Setting returns a named control, with a remark beside it.
func Setting(name string, control, remark fyne.CanvasObject) *fyne.Container {
	return Row(12, Width(112, NewLabel(name, Body)), control, remark)
}

// Problem returns a hidden paragraph for a refusal; see [Paragraph.Say].
func Problem() *Paragraph {
	p := NewParagraph("", Body.In(theme.Error))
	p.Hide()
	return p
}
