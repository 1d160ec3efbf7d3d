package kit

import (
	"strconv"

	"fyne.io/fyne/v2"
)

// MenuItem is one line of a menu.
type MenuItem struct {
	Label  string
	Action func()
	// Parted and Danger are those of an [Option].
	Parted, Danger bool
}

// MenuChoices returns items as choices that run their actions.
func MenuChoices(items []MenuItem) Choices {
	choices := Choices{Width: 240, OnPicked: func(value string) {
		i, _ := strconv.Atoi(value[1:])
		items[i].Action()
	}}
	for i, item := range items {
		// With a space in front, no typed text equals a value and jumps the order.
		choices.Options = append(choices.Options, Option{Value: " " + strconv.Itoa(i), Label: item.Label, Parted: item.Parted, Danger: item.Danger})
	}
	return choices
}

// ShowMenu opens a menu under anchor.
func ShowMenu(anchor fyne.CanvasObject, items ...MenuItem) {
	ShowChooser(CanvasOf(anchor), anchor, MenuChoices(items), "")
}
