package agy

import (
	"cmp"
	"slices"
	"strings"
)

// record holds the rows of one turn, in order, by conversation.
type record map[string][]Row

// put returns the row that the new one replaces.
func (r record) put(conversation string, row Row) (old Row) {
	rows := r[conversation]
	at, found := slices.BinarySearchFunc(rows, row, func(a, b Row) int { return cmp.Compare(a.Index, b.Index) })
	if found {
		old = rows[at]
		rows[at] = row
	} else {
		r[conversation] = slices.Insert(rows, at, row)
	}
	return old
}

// last returns a conversation's last row that is not the CLI's own bookkeeping.
func (r record) last(conversation string, skipped ...int) Row {
	for _, row := range slices.Backward(r[conversation]) {
		if row.Type != CheckpointRow && row.Type != HistoryRow && !slices.Contains(skipped, row.Type) {
			return row
		}
	}
	return Row{}
}

func (r Row) answers() bool {
	return r.Type == AssistantRow && r.Status == RowDone && r.Calls == 0 && strings.TrimSpace(r.Text) != ""
}

// failure returns the row at which a conversation has stopped short.
func (r record) failure(conversation string) (Row, bool) {
	row := r.last(conversation, NoticeRow)
	return row, row.Finished() && (row.Type == ErrorRow || row.Status != RowDone)
}

// deepest bounds the subagents of subagents, since a damaged record could name a cycle.
const deepest = 16

// complete reports whether a conversation ends in an answer that came after all
// of its subagents' reports. A subagent counts as finished only when its own
// record is complete and its parent has been notified.
func (r record) complete(conversation string, depth int) bool {
	if depth > deepest || !r.last(conversation).answers() {
		return false
	}
	for _, launch := range r[conversation] {
		for _, child := range launch.Children {
			notified := slices.ContainsFunc(r[conversation], func(row Row) bool {
				return row.Type == NoticeRow && row.Sender == child && row.Index > launch.Index
			})
			if !notified || !r.complete(child, depth+1) {
				return false
			}
		}
	}
	return true
}
