package kit

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"

	"drover/app/theme"
)

func TestALetterGoesRoundTheItemsThatStartWithIt(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(theme.Theme{})
	anchor := NewButton("Agent", Plain, nil)
	c := test.NewTempWindow(t, anchor).Canvas()
	for typed, want := range map[string]string{"": "Claude", "c": "Codex", "cc": "Claude", "P": "Pi", "x": "Claude"} {
		var items []MenuItem
		var picked string
		for _, name := range []string{"Claude", "Pi", "Codex"} {
			items = append(items, MenuItem{Label: name, Action: func() { picked = name }})
		}
		ShowMenu(anchor, items...)
		for _, r := range typed {
			c.Focused().TypedRune(r)
		}
		c.Focused().TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
		assert.Equal(t, want, picked, typed)
	}
}
