package kit

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"

	"drover/app/theme"
)

func TestScrollingFollowsTheKeyboard(t *testing.T) {
	a := test.NewTempApp(t)
	a.Settings().SetTheme(theme.Theme{Appearance: theme.Dark})
	gap := func() fyne.CanvasObject { return Strut(fyne.NewSize(0, 500)) }
	outside, button, field, prompt := NewButton("Save", Plain, nil), NewButton("First", Plain, nil), NewField(""), NewPrompt("", 3, nil)
	scroll := Scroll(Column(0, button, gap(), field, gap(), prompt, gap()))
	w := test.NewTempWindow(t, Column(0, outside, Grow(scroll)))
	w.Resize(fyne.NewSize(400, 300))
	inView := func(object fyne.CanvasObject) bool {
		top := object.Position().Y - scroll.Offset.Y
		return top >= 0 && top+object.Size().Height <= scroll.Size().Height
	}

	w.Canvas().Focus(button)
	for _, next := range []fyne.CanvasObject{field, prompt} {
		assert.False(t, inView(next))
		w.Canvas().FocusNext()
		assert.True(t, inView(next))
	}
	w.Canvas().Focus(outside)
	assert.True(t, inView(prompt), "a control outside the area leaves it alone")
	w.Canvas().FocusNext()
	assert.True(t, inView(button))

	scroll.ScrollToBottom()
	button.FocusGained()
	assert.False(t, inView(button), "coming back to the window leaves it alone")
}

func TestRevealShowsAPartThatWasHiddenUntilNow(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(theme.Theme{Appearance: theme.Dark})
	gap := func(height float32) fyne.CanvasObject { return Strut(fyne.NewSize(0, height)) }
	form := Stack(gap(100))
	form.Hide()
	scroll := Scroll(Column(0, gap(500), Pad(form, 50, 0, 0, 0), gap(500)))
	test.NewTempWindow(t, scroll).Resize(fyne.NewSize(400, 300))

	form.Show()
	scroll.Content.Refresh()
	scroll.Refresh()
	Reveal(form)
	assert.LessOrEqual(t, scroll.Offset.Y, float32(550))
	assert.GreaterOrEqual(t, scroll.Offset.Y+scroll.Size().Height, float32(650))
}
