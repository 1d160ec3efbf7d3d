package kit

import (
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
)

// MenuItem is one line of a menu.
type MenuItem struct {
	Label  string
	Action func()
	// Submenu, if set, opens in the menu's place, and Action is not used.
	Submenu []MenuItem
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
		option := Option{Value: " " + strconv.Itoa(i), Label: item.Label, Parted: item.Parted, Danger: item.Danger}
		if item.Submenu != nil {
			option.Hint = "›"
		}
		choices.Options = append(choices.Options, option)
	}
	return choices
}

// ShowMenu opens a menu under anchor.
func ShowMenu(anchor fyne.CanvasObject, items ...MenuItem) {
	items = slices.Clone(items)
	for i, item := range items {
		if item.Submenu != nil {
			items[i].Action = func() { ShowMenu(anchor, item.Submenu...) }
		}
	}
	ShowChooser(CanvasOf(anchor), anchor, MenuChoices(items), "")
}

// Flatten returns a menu with the items of each submenu in its place.
func Flatten(items []MenuItem) (flat []MenuItem) {
	for _, item := range items {
		if item.Submenu == nil {
			flat = append(flat, item)
			continue
		}
		first := len(flat)
		flat = append(flat, item.Submenu...)
		flat[first].Parted = item.Parted
	}
	return flat
}
