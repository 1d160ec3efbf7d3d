package feed

import (
	"slices"

	"drover/convoy/api"
)

const (
	// maxWeight bounds a window, at about its size in bytes.
	maxWeight = 4 << 20
	// entryWeight is what an entry costs beside its text.
	entryWeight = 300
)

// window is the stretch of a history that is in memory.
type window[T any] struct {
	entries []T
	// first numbers entries[0]. Numbers stay with their entries as the window moves.
	first int
	pages []extent
	// more says that entries may follow the last page.
	more bool
}

// extent is a run of entries that can be dropped and fetched again.
type extent struct {
	start, end    api.Cursor
	count, weight int
}

func (w *window[T]) start() api.Cursor { return w.pages[0].start }
func (w *window[T]) end() api.Cursor   { return w.pages[len(w.pages)-1].end }

func (w *window[T]) weight() (total int) {
	for _, page := range w.pages {
		total += page.weight
	}
	return total
}

func measure[T any](page api.Page[T], size func(T) int) extent {
	e := extent{start: page.Start, end: page.End, count: len(page.Entries)}
	for _, entry := range page.Entries {
		e.weight += entryWeight + size(entry)
	}
	return e
}

func (w *window[T]) append(page api.Page[T], e extent) {
	w.entries = append(w.entries, page.Entries...)
	w.more = page.More
	// Following a live agent brings many tiny pages.
	if n := len(w.pages) - 1; n >= 0 && w.pages[n].weight+e.weight < maxWeight/16 {
		last := w.pages[n]
		e = extent{last.start, e.end, last.count + e.count, last.weight + e.weight}
		w.pages = w.pages[:n]
	}
	w.pages = append(slices.Clip(w.pages), e)
}

func (w *window[T]) prepend(page api.Page[T], e extent) {
	w.entries = slices.Concat(page.Entries, w.entries)
	w.first = w.first - e.count
	w.pages = slices.Concat([]extent{e}, w.pages)
}

// trim drops pages from the far end while the window is too heavy, but none that
// holds an entry numbered from keepFrom to keepTo.
func (w *window[T]) trim(keepFrom, keepTo int, growingDown bool) {
	held := len(w.entries)
	for w.weight() > maxWeight && len(w.pages) > 1 {
		head := w.pages[0]
		tail := w.pages[len(w.pages)-1]
		if growingDown && w.first+head.count <= keepFrom {
			w.entries = w.entries[head.count:]
			w.first = w.first + head.count
			w.pages = w.pages[1:]
		} else if rest := len(w.entries) - tail.count; !growingDown && w.first+rest > keepTo {
			w.entries = w.entries[:rest]
			w.pages = w.pages[:len(w.pages)-1]
			w.more = true
		} else {
			break
		}
	}
	if len(w.entries) < held {
		w.entries = slices.Clone(w.entries)
	}
}
