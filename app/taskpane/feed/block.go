package feed

import "drover/app/textview"

// Block is the rows that one or more entries turn into.
type Block struct {
	// ID is the number of the block's first entry.
	ID int
	// Rows is called only for a new block, or one whose Version has changed.
	Version string
	Rows    func() []textview.Row
}

// shownBlock is what is remembered of a block that is in the view.
type shownBlock struct {
	id      int
	version string
	rows    int
}

// reconcile returns the edits that turn the shown blocks into the wanted ones.
// Both are in order of their ids.
func reconcile(shown []shownBlock, wanted []Block) (now []shownBlock, edits []textview.Edit) {
	row := 0
	replace := func(old int, rows []textview.Row) {
		if n := len(edits) - 1; n >= 0 && edits[n].From+len(edits[n].Rows) == row {
			edits[n].To += old
			edits[n].Rows = append(edits[n].Rows, rows...)
		} else {
			edits = append(edits, textview.Edit{From: row, To: row + old, Rows: rows})
		}
		row += len(rows)
	}
	now = make([]shownBlock, 0, len(wanted))
	for _, block := range wanted {
		for len(shown) > 0 && shown[0].id < block.ID {
			replace(shown[0].rows, nil)
			shown = shown[1:]
		}
		var old shownBlock
		if len(shown) > 0 && shown[0].id == block.ID {
			old = shown[0]
			shown = shown[1:]
			if old.version == block.Version {
				now = append(now, old)
				row = row + old.rows
				continue
			}
		}
		rows := block.Rows()
		replace(old.rows, rows)
		now = append(now, shownBlock{block.ID, block.Version, len(rows)})
	}
	for _, old := range shown {
		replace(old.rows, nil)
	}
	return now, edits
}

// idAt returns the id of the block that holds a row, or of the nearest block.
func idAt(shown []shownBlock, row int) (id int) {
	for _, block := range shown {
		id = block.id
		row = row - block.rows
		if row < 0 {
			break
		}
	}
	return id
}
