package connectionspage

import (
	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/convoy/task"
)

type tick struct {
	key, label, remark string
	on                 bool
}

// ticks is a list of boxes. It keeps each one from showing to showing, and so its focus.
type ticks struct {
	*fyne.Container
	changed func(key string, on bool)
	rows    map[tick]tickRow
}

type tickRow struct {
	*fyne.Container
	box *kit.Check
}

func newTicks(layout *fyne.Container, changed func(key string, on bool)) *ticks {
	return &ticks{Container: layout, changed: changed}
}

func (t *ticks) show(all []tick) {
	known := t.rows
	t.rows = map[tick]tickRow{}
	t.Objects = nil
	t.Hidden = len(all) == 0
	for _, item := range all {
		on := item.on
		item.on = false
		row, ok := known[item]
		if !ok {
			row.box = kit.NewCheck(item.label, func(on bool) { t.changed(item.key, on) })
			row.Container = kit.Row(8, kit.Width(240, row.box))
			if item.remark != "" {
				row.Add(kit.NewLabel(task.OneLine(item.remark, 200), kit.Secondary))
			}
		}
		row.box.Checked = on
		t.rows[item] = row
		t.Objects = append(t.Objects, row.Container)
	}
}
