package composer

import (
	"fmt"

	"fyne.io/fyne/v2"

	"drover/app/kit"
)

// shownUnsent keeps a long line of messages from crowding out the conversation.
const shownUnsent = 4

// unsent lists the messages that the agent does not have, a page at a time.
type unsent struct {
	*fyne.Container
	// turns has the button that each row shows when it is the last of its page.
	turns []*kit.Button
	first int
}

func (u *unsent) set(rows []*fyne.Container, turned func()) {
	u.Objects = nil
	u.turns = nil
	u.Hidden = len(rows) == 0
	if u.first >= len(rows) {
		u.first = 0
	}
	for i, row := range rows {
		turn := kit.NewButton(fmt.Sprintf("%d of %d · Next", i+1, len(rows)), kit.Link, func() {
			u.first = (i + 1) % len(rows)
			turned()
		})
		row.Add(turn)
		u.Objects = append(u.Objects, row)
		u.turns = append(u.turns, turn)
	}
	u.fold(false)
}

// fold makes a page one row long.
func (u *unsent) fold(folded bool) {
	first := u.first
	count := shownUnsent
	total := len(u.turns)
	if folded {
		count = 1
	}
	if total <= count {
		first = 0
	}
	last := min(first+count, total) - 1
	for i, turn := range u.turns {
		u.Objects[i].(*fyne.Container).Hidden = i < first || i > last
		turn.Hidden = i != last || total <= count
	}
}
