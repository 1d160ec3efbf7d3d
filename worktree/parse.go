package worktree

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"drover/convoy/task"
)

// Line is a whole line of a unified diff, without its mark. Text is valid only
// during the call that it is passed to.
type Line struct {
	Kind     task.LineKind
	Old, New int
	Text     []byte
}

// Visitor is given each line of a diff, with its file and that file's index.
type Visitor func(index int, file *task.FileChange, line Line)

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?`)

func readField(in *bufio.Reader) string {
	field, _ := in.ReadString(0)
	return strings.TrimSuffix(field, "\x00")
}

// readRecords reads the part of a diff that `-z --raw` prints.
func readRecords(in *bufio.Reader) ([]task.FileChange, error) {
	files := []task.FileChange{}
	for {
		if next, _ := in.Peek(1); string(next) != ":" {
			return files, nil
		}
		raw := strings.Fields(readField(in)[1:])
		if len(raw) != 5 {
			return nil, fmt.Errorf("git diff-tree printed an unknown record %q", raw)
		}
		file := task.FileChange{Kind: task.FileModified, OldMode: raw[0], Mode: raw[1], OldBlob: raw[2], Blob: raw[3], Path: readField(in)}
		switch raw[4][0] {
		case 'A':
			file.Kind = task.FileAdded
			file.OldMode = ""
			file.OldBlob = ""
		case 'D':
			file.Kind = task.FileDeleted
			file.Mode = ""
			file.Blob = ""
		case 'R':
			file.Kind = task.FileRenamed
			file.OldPath = file.Path
			file.Path = readField(in)
		}
		files = append(files, file)
	}
}

// readCounts reads `-z --numstat`, which has the files in the order of their records.
func readCounts(in *bufio.Reader, files []task.FileChange) error {
	for i := range files {
		file := &files[i]
		counts := strings.SplitN(readField(in), "\t", 3)
		if file.Kind == task.FileRenamed && len(counts) == 3 {
			readField(in)
			counts[2] = readField(in)
		}
		if len(counts) != 3 || counts[2] != file.Path {
			return fmt.Errorf("git diff-tree printed no counts for %q", file.Path)
		}
		file.Binary = counts[0] == "-"
		file.Added, _ = strconv.Atoi(counts[0])
		file.Removed, _ = strconv.Atoi(counts[1])
	}
	return nil
}

// readPatch reads the patch that follows the records, and counts each file's lines.
func readPatch(in *bufio.Reader, files []task.FileChange, visit Visitor) error {
	if next, _ := in.Peek(1); string(next) == "\x00" {
		_, _ = in.Discard(1)
	}
	var long []byte
	var old, new, at int
	for inFile, inHunk := false, false; ; {
		text, err := readWholeLine(in, &long)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var line Line
		switch {
		case len(text) == 0:
			continue
		case inHunk && text[0] == ' ':
			line = Line{task.LineContext, old, new, text[1:]}
			old = old + 1
			new = new + 1
		case inHunk && text[0] == '-':
			line = Line{task.LineRemoved, old, 0, text[1:]}
			old++
			files[at].Removed++
		case inHunk && text[0] == '+':
			line = Line{task.LineAdded, 0, new, text[1:]}
			new++
			files[at].Added++
		case inHunk && text[0] == '\\':
			line = Line{Kind: task.LineNote, Text: bytes.TrimPrefix(text, []byte(`\ `))}
		case inFile && text[0] == '@':
			header := hunkHeader.FindSubmatch(text)
			inHunk = header != nil
			if !inHunk {
				continue
			}
			old, _ = strconv.Atoi(string(header[1]))
			new, _ = strconv.Atoi(string(header[2]))
			line = Line{task.LineHunk, old, new, text[len(header[0]):]}
		case bytes.HasPrefix(text, []byte("diff --git ")):
			if at, err = findFile(files, at, string(text)); err != nil {
				return err
			}
			inFile = true
			inHunk = false
			continue
		default:
			if inFile && bytes.HasPrefix(text, []byte("Binary files ")) {
				files[at].Binary = true
			}
			continue
		}
		visit(at, &files[at], line)
	}
}

// readWholeLine returns a line less its end, in long if the reader's buffer is too small.
func readWholeLine(in *bufio.Reader, long *[]byte) ([]byte, error) {
	line, err := in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		for *long = append((*long)[:0], line...); errors.Is(err, bufio.ErrBufferFull); {
			line, err = in.ReadSlice('\n')
			*long = append(*long, line...)
		}
		line = *long
	}
	return bytes.TrimSuffix(line, []byte{'\n'}), err
}

// findFile returns the file that a header opens. One that became a link has two
// headers, and one whose changes are all ignored has none.
func findFile(files []task.FileChange, from int, header string) (int, error) {
	var plain strings.Builder
	for rest := header; rest != ""; {
		// Git quotes any name with a quote in it, so every quote opens a name.
		before, _, _ := strings.Cut(rest, `"`)
		quoted, err := strconv.QuotedPrefix(rest[len(before):])
		name, _ := strconv.Unquote(quoted)
		plain.WriteString(before + name)
		if err != nil {
			break
		}
		rest = rest[len(before)+len(quoted):]
	}
	for at := from; at < len(files); at++ {
		if plain.String() == "diff --git a/"+cmp.Or(files[at].OldPath, files[at].Path)+" b/"+files[at].Path {
			return at, nil
		}
	}
	return 0, fmt.Errorf("git diff-tree printed no record for %q", header)
}
