package task

// Stat counts a set of changes.
type Stat struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// Changes lists what differs between two Git trees.
type Changes struct {
	// From and To are tree ids. To is what a reviewer of these changes has seen.
	From  string       `json:"from"`
	To    string       `json:"to"`
	Stat  Stat         `json:"stat"`
	Files []FileChange `json:"files"`
}

// ChangeKind is what happened to a file.
type ChangeKind string

// The kinds of change.
const (
	FileAdded    ChangeKind = "added"
	FileModified ChangeKind = "modified"
	FileDeleted  ChangeKind = "deleted"
	FileRenamed  ChangeKind = "renamed"
)

// FileChange is one changed file. Paths use forward slashes.
type FileChange struct {
	Path string `json:"path"`
	// OldPath is set for a rename.
	OldPath string     `json:"old_path,omitempty"`
	Kind    ChangeKind `json:"kind"`
	// OldMode and Mode are Git's, such as 100644; 120000 is a symbolic link and
	// 160000 a submodule. Each is empty on the side where the file is absent.
	OldMode string `json:"old_mode,omitempty"`
	Mode    string `json:"mode,omitempty"`
	// OldBlob and Blob name the contents, or a submodule's commit, in the same way.
	OldBlob string `json:"old_blob,omitempty"`
	Blob    string `json:"blob,omitempty"`
	Binary  bool   `json:"binary,omitempty"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Inside is set for a file of a submodule. Path and OldPath then begin with
	// the submodule's.
	Inside Inside `json:"inside,omitzero"`
}

// The modes of what is not a file.
const (
	ModeSymlink   = "120000"
	ModeSubmodule = "160000"
)

// Inside is a pair of trees in a submodule's own repository.
type Inside struct {
	Submodule string `json:"submodule"`
	From      string `json:"from"`
	To        string `json:"to"`
}

// LineKind is the role of a line in a diff.
type LineKind string

// The kinds of line.
const (
	// LineHunk opens a hunk. Old and New are where it starts, and Text is the
	// enclosing function, if Git found one.
	LineHunk    LineKind = "hunk"
	LineContext LineKind = "context"
	LineAdded   LineKind = "added"
	LineRemoved LineKind = "removed"
	// LineNote is a remark such as "No newline at end of file".
	LineNote LineKind = "note"
)

// DiffLine is one line of a unified diff, without its leading mark.
type DiffLine struct {
	Kind LineKind `json:"kind"`
	// Old and New are line numbers, 0 on the side that lacks the line.
	Old  int    `json:"old,omitempty"`
	New  int    `json:"new,omitempty"`
	Text string `json:"text"`
	// Cut is how many bytes of a very long line were left out of Text.
	Cut int `json:"cut,omitempty"`
	// Pair is the number, on the other side, of the line that this added or
	// removed one is a version of. Words are then the parts of Text that differ.
	Pair  int     `json:"pair,omitempty"`
	Words []Range `json:"words,omitempty"`
}

// Range is the bytes of a text from Start up to End. It splits no character.
type Range struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Gap is a run of unchanged lines that a diff leaves out. Old and New are the
// numbers of its first line.
type Gap struct {
	Old   int `json:"old"`
	New   int `json:"new"`
	Lines int `json:"lines"`
}

// First returns the first n lines of the gap, and what is left of it.
func (g Gap) First(n int) (part, rest Gap) {
	n = max(0, min(n, g.Lines))
	return Gap{g.Old, g.New, n}, Gap{g.Old + n, g.New + n, g.Lines - n}
}

// Last returns the last n lines of the gap, and what is left of it.
func (g Gap) Last(n int) (part, rest Gap) {
	rest, part = g.First(g.Lines - n)
	return part, rest
}

// Hunk is the unit that is marked as viewed, and reverted.
type Hunk struct {
	// ID depends on the file and on every byte of the hunk, not on line numbers.
	ID     string `json:"id"`
	Viewed bool   `json:"viewed,omitempty"`
	// Start is the index of its [LineHunk] in the whole diff, and End the index
	// after its last line.
	Start int `json:"start"`
	End   int `json:"end"`
	// Above holds the lines between it and the hunk before, or the top of the file.
	Above Gap `json:"above,omitzero"`
}

// FileDiff is a page of the unified diff of one file. A change with no lines,
// such as a binary file or a plain rename, has neither Lines nor Hunks.
type FileDiff struct {
	// Lines begins at index Offset of the Total lines.
	Lines  []DiffLine `json:"lines"`
	Offset int        `json:"offset"`
	Total  int        `json:"total"`
	// Hunks are those that have a line on this page, in order.
	Hunks []Hunk `json:"hunks"`
	// Below holds the lines after the last hunk of the file.
	Below Gap `json:"below,omitzero"`
	// OldSize and Size are the bytes of a binary file.
	OldSize int64 `json:"old_size,omitempty"`
	Size    int64 `json:"size,omitempty"`
	// Truncated says that a display limit ended the diff at Total. It never
	// alters what is merged.
	Truncated bool `json:"truncated,omitempty"`
}

// Next returns the offset of the following page, and whether there is one.
func (d FileDiff) Next() (offset int, more bool) {
	offset = d.Offset + len(d.Lines)
	return offset, offset < d.Total
}

// Append adds the following page.
func (d *FileDiff) Append(page FileDiff) {
	d.Lines = append(d.Lines, page.Lines...)
	for _, hunk := range page.Hunks {
		if len(d.Hunks) == 0 || d.Hunks[len(d.Hunks)-1].Start < hunk.Start {
			d.Hunks = append(d.Hunks, hunk)
		}
	}
}

// Row is one row of a side-by-side diff: two indexes of lines, with -1 for a
// blank side. Both are the same for a line that is neither added nor removed.
type Row struct{ Left, Right int }

// SideBySide lays lines out in two columns, with each paired line opposite its pair.
func SideBySide(lines []DiffLine) []Row {
	rows := make([]Row, 0, len(lines))
	for at := 0; at < len(lines); {
		removed, added, end := Block(lines, at)
		if end == at {
			rows = append(rows, Row{at, at})
			at++
			continue
		}
		// A line waits for its pair only if that is among the lines given.
		waits := func(mine int, others []int) bool {
			if len(others) == 0 {
				return false
			}
			next := lines[others[0]].Old + lines[others[0]].New
			return lines[mine].Pair > next && lines[mine].Pair < next+len(others)
		}
		for len(removed) > 0 || len(added) > 0 {
			row := Row{-1, -1}
			left := len(removed) > 0 && !waits(removed[0], added)
			right := len(added) > 0 && (!left || !waits(added[0], removed))
			if left {
				row.Left = removed[0]
				removed = removed[1:]
			}
			if right {
				row.Right = added[0]
				added = added[1:]
			}
			rows = append(rows, row)
		}
		for ; at < end; at++ {
			if lines[at].Kind == LineNote && lines[at-1].Kind == LineRemoved {
				rows = append(rows, Row{at, -1})
			} else if lines[at].Kind == LineNote {
				rows = append(rows, Row{-1, at})
			}
		}
	}
	return rows
}

// Block returns the indexes of the removed and added lines that run on from
// lines[at], and the index after them. end is at if that line is neither.
func Block(lines []DiffLine, at int) (removed, added []int, end int) {
	for end = at; end < len(lines); end++ {
		switch kind := lines[end].Kind; {
		case kind == LineRemoved:
			removed = append(removed, end)
		case kind == LineAdded:
			added = append(added, end)
		case kind != LineNote || end == at:
			return removed, added, end
		}
	}
	return removed, added, end
}
