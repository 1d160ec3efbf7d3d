package review

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"drover/convoy/task"
	"drover/worktree"
)

// Limits on what is shown of one file.
const (
	maxLines     = 1_000_000
	maxLineBytes = 4 << 10
	maxBytes     = 64 << 20
)

// Document is the whole diff of one file. It is never changed once read.
type Document struct {
	File task.FileChange
	task.FileDiff
}

// Read returns the diff of the source's one file.
func Read(ctx context.Context, s Source) (*Document, error) {
	d := &Document{}
	var hashes hunkHashes
	kept := 0
	files, err := s.Repo.Scan(ctx, s.Comparison, func(_ int, file *task.FileChange, line worktree.Line) {
		if file.Path != s.Path {
			return
		}
		hashes.add(line)
		kept += min(len(line.Text), maxLineBytes)
		d.Truncated = d.Truncated || len(d.Lines) == maxLines || kept > maxBytes
		if !d.Truncated {
			d.add(line)
		}
	})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(files, func(f task.FileChange) bool { return f.Path == s.Path })
	if at < 0 {
		return nil, task.Refuse(task.CodeNotFound, "%s is not among these changes. Reload them, and choose a file from the list.", s.Path)
	}
	d.File = s.outside(files[at])
	d.Total = len(d.Lines)
	ids := hashes.ids(d.File)
	for i := range d.Hunks {
		d.Hunks[i].ID = ids[i]
	}
	return d, d.measure(ctx, s)
}

func (d *Document) add(line worktree.Line) {
	if line.Kind == task.LineHunk {
		d.Hunks = append(d.Hunks, task.Hunk{Start: len(d.Lines)})
	}
	if len(d.Lines) == cap(d.Lines) {
		// Doubling copies far less than append's own growth would.
		d.Lines = slices.Grow(d.Lines, len(d.Lines))
	}
	d.Lines = append(d.Lines, shown(line))
	d.Hunks[len(d.Hunks)-1].End = len(d.Lines)
}

// shown cuts a line to size, and makes it valid text so that offsets survive JSON.
func shown(line worktree.Line) task.DiffLine {
	text := task.Clip(string(line.Text[:min(len(line.Text), maxLineBytes+utf8.UTFMax)]), maxLineBytes)
	return task.DiffLine{Kind: line.Kind, Old: line.Old, New: line.New, Text: strings.ToValidUTF8(text, "\ufffd"), Cut: len(line.Text) - len(text)}
}

// Divisible reports whether both sides are plain files, so that a hunk is only a part of the change.
func (d *Document) Divisible() bool { return isPlain(d.File.OldMode) && isPlain(d.File.Mode) }

func isPlain(mode string) bool { return strings.HasPrefix(mode, "100") }

// measure finds the gaps of a text file, and the sizes of a binary one.
func (d *Document) measure(ctx context.Context, s Source) error {
	if d.File.Binary {
		before, err := s.Repo.Find(ctx, s.From, cmp.Or(s.OldPath, s.Path))
		if err != nil {
			return err
		}
		after, err := s.Repo.Find(ctx, s.To, s.Path)
		d.OldSize = before.Size
		d.Size = after.Size
		return err
	}
	if !d.Divisible() || len(d.Hunks) == 0 {
		return nil
	}
	next := task.Gap{Old: 1, New: 1}
	for i, hunk := range d.Hunks {
		next.Lines = d.Lines[hunk.Start].New - next.New
		if next.Lines > 0 {
			d.Hunks[i].Above = next
		}
		for _, line := range d.Lines[hunk.Start+1 : hunk.End] {
			next.Old = max(next.Old, line.Old+1)
			next.New = max(next.New, line.New+1)
		}
	}
	if d.Truncated {
		return nil
	}
	var count lineCount
	err := s.Repo.CopyBlob(ctx, &count, d.File.Blob)
	next.Lines = count.lines() - next.New + 1
	if next.Lines > 0 {
		d.Below = next
	}
	return err
}

type lineCount struct {
	ends int
	open bool
}

func (c *lineCount) Write(p []byte) (int, error) {
	if len(p) > 0 {
		c.ends = c.ends + bytes.Count(p, []byte{'\n'})
		c.open = p[len(p)-1] != '\n'
	}
	return len(p), nil
}

func (c *lineCount) lines() int {
	if c.open {
		return c.ends + 1
	}
	return c.ends
}

// Page returns some of the lines, with their word-level marks and viewed hunks.
func (d *Document) Page(offset, limit int, viewed map[string]bool) task.FileDiff {
	page := d.FileDiff
	page.Offset = max(0, min(offset, d.Total))
	end := page.Offset + min(limit, d.Total-page.Offset)
	page.Lines = markWords(d.Lines, page.Offset, end)
	page.Hunks = []task.Hunk{}
	first := sort.Search(len(d.Hunks), func(i int) bool { return d.Hunks[i].End > page.Offset })
	for _, hunk := range d.Hunks[first:] {
		if hunk.Start >= end {
			break
		}
		hunk.Viewed = viewed[hunk.ID]
		page.Hunks = append(page.Hunks, hunk)
	}
	return page
}
