package review

import (
	"context"
	"slices"
	"strings"

	"drover/convoy/task"
	"drover/worktree"
)

// Text returns the lines of a blob, each with its own ending.
func Text(ctx context.Context, repo *worktree.Repo, blob string) ([]string, error) {
	var text strings.Builder
	err := repo.CopyBlob(ctx, &text, blob)
	return slices.Collect(strings.Lines(text.String())), err
}

// Context returns the lines of a gap from the new version of its file.
func Context(text []string, gap task.Gap) []task.DiffLine {
	lines := []task.DiffLine{}
	for i := 0; i < gap.Lines && gap.New > 0 && gap.New+i <= len(text); i++ {
		content := strings.TrimSuffix(text[gap.New+i-1], "\n")
		lines = append(lines, shown(worktree.Line{Kind: task.LineContext, Old: gap.Old + i, New: gap.New + i, Text: []byte(content)}))
	}
	return lines
}

// Quote returns some lines for a comment to carry: all of them, or the start of a great many.
func Quote(lines []string) string {
	const most = 6 << 10
	code := strings.TrimSuffix(strings.ReplaceAll(strings.Join(lines, ""), "\r\n", "\n"), "\n")
	if len(code) > most {
		code = task.Clip(code, most) + "\n…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(code, "\x00", ""), "\ufffd")
}

// Hunk finds a hunk by its id.
func (d *Document) Hunk(id string) (task.Hunk, bool) {
	at := slices.IndexFunc(d.Hunks, func(h task.Hunk) bool { return h.ID == id })
	if at < 0 {
		return task.Hunk{}, false
	}
	return d.Hunks[at], true
}

// Without returns the new text of the file with one hunk taken back. It copies
// from the two versions, since the diff's own lines are cut for display.
func (d *Document) Without(hunk task.Hunk, before, after []string) string {
	at := max(d.Lines[hunk.Start].New-1, 0)
	kept := slices.Clone(after[:at])
	for _, line := range d.Lines[hunk.Start+1 : hunk.End] {
		switch line.Kind {
		case task.LineContext:
			kept = append(kept, after[line.New-1])
			at = line.New
		case task.LineRemoved:
			kept = append(kept, before[line.Old-1])
		case task.LineAdded:
			at = line.New
		}
	}
	kept = append(kept, after[at:]...)
	for i, line := range kept {
		// With white space ignored, a last line without an end can cease to be last.
		if i < len(kept)-1 && !strings.HasSuffix(line, "\n") {
			kept[i] += "\n"
		}
	}
	return strings.Join(kept, "")
}

// Follow returns where lines first to last of the old side are on the new one.
// If they were edited or removed, it returns their nearest place and false.
func (d *Document) Follow(first, last int) (line int, intact bool) {
	shift := 0
	touched := d.File.Binary || d.Truncated
	// next is the old line that comes next.
	next := 0
	for _, l := range d.Lines {
		switch l.Kind {
		case task.LineHunk:
			next = l.Old
		case task.LineContext:
			next = l.Old + 1
		case task.LineRemoved:
			next = l.Old + 1
			if l.Old < first {
				shift--
			} else if l.Old <= last {
				touched = true
			}
		case task.LineAdded:
			if next <= first {
				shift++
			} else if next <= last {
				touched = true
			}
		}
	}
	if touched {
		if moved := d.movedTo(first, last); moved > 0 {
			return moved, true
		}
	}
	return max(first+shift, 1), !touched
}

// movedTo finds lines that were removed whole and added in exactly one other
// place, apart from their indentation. It returns 0 if there is none.
func (d *Document) movedTo(first, last int) (found int) {
	// Less text than this, such as a closing brace, says nothing of where it went.
	const telling = 12
	var moved []string
	var added []task.DiffLine
	for _, l := range d.Lines {
		if l.Cut == 0 && l.Kind == task.LineRemoved && first <= l.Old && l.Old <= last {
			moved = append(moved, strings.TrimSpace(l.Text))
		} else if l.Cut == 0 && l.Kind == task.LineAdded {
			added = append(added, l)
		}
	}
	if len(moved) != last-first+1 || len(strings.Join(moved, "")) < telling {
		return 0
	}
	for ; len(added) >= len(moved); added = added[1:] {
		same := slices.EqualFunc(moved, added[:len(moved)], func(text string, l task.DiffLine) bool { return text == strings.TrimSpace(l.Text) })
		if !same || added[len(moved)-1].New-added[0].New != last-first {
			continue
		}
		if found > 0 {
			return 0
		}
		found = added[0].New
	}
	return found
}

// FirstChange returns the line of the new side at which a hunk begins to differ.
func (d *Document) FirstChange(hunk task.Hunk) int {
	context := slices.IndexFunc(d.Lines[hunk.Start+1:hunk.End], func(l task.DiffLine) bool { return l.Kind != task.LineContext })
	return max(d.Lines[hunk.Start].New+context, 1)
}
