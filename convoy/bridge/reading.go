package bridge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"drover/convoy/task"
)

const (
	maxReadFile = 8 << 20
	maxReadLine = 2 << 10
	maxReading  = 32 << 10
)

type readInput struct {
	Path string `json:"path" jsonschema:"a file or folder in the worktree; . is its top"`
	From int    `json:"from,omitempty" jsonschema:"the first line to show, from 1"`
}

type searchInput struct {
	Pattern string `json:"pattern" jsonschema:"a regular expression (RE2)"`
	Path    string `json:"path,omitempty" jsonschema:"a file or folder to keep to"`
}

// reading is lines of text, up to a limit.
type reading struct {
	Lines []string `json:"lines"`
	More  bool     `json:"more,omitempty"`
	size  int
}

func (r *reading) add(format string, args ...any) (fits bool) {
	line := task.Clip(fmt.Sprintf(format, args...), maxReadLine)
	r.size += len(line) + 1
	if r.size > maxReading {
		r.More = true
		return false
	}
	r.Lines = append(r.Lines, line)
	return true
}

// ReadingTools read and search one folder, and follow no link out of it.
func ReadingTools(folder string) []Tool {
	return []Tool{
		NewTool("read_file", "Read a text file of your worktree, or list a folder. If there is more, call again with from. Start with AGENTS.md, if there is one.",
			func(_ context.Context, _ Caller, in readInput) (reading, error) {
				return inFolder(folder, in.Path, in.read)
			}),
		NewTool("search_files", "Find lines in the files of your worktree, outside .git and node_modules. If there is more, narrow the search.",
			func(ctx context.Context, _ Caller, in searchInput) (reading, error) {
				return inFolder(folder, in.Path, func(files fs.FS, path string, found *reading) error { return in.search(ctx, files, path, found) })
			}),
	}
}

func inFolder(folder, path string, look func(fs.FS, string, *reading) error) (reading, error) {
	found := reading{Lines: []string{}}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return found, err
	}
	defer root.Close()
	if inside, err := filepath.Rel(folder, path); err == nil {
		path = inside
	}
	if err := look(root.FS(), filepath.ToSlash(filepath.Clean(path)), &found); err != nil {
		return found, task.Refuse(task.CodeInvalid, "That cannot be read (%v); name a text file or a folder inside the worktree.", err)
	}
	return found, nil
}

func (in readInput) read(files fs.FS, path string, found *reading) error {
	lines, err := linesOf(files, path)
	for i := max(in.From, 1); i <= len(lines) && !found.More; i++ {
		found.add("%d: %s", i, lines[i-1])
	}
	return err
}

// linesOf returns the lines of a file, or the entries of a folder.
func linesOf(files fs.FS, path string) (lines []string, err error) {
	info, err := fs.Stat(files, path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		entries, err := fs.ReadDir(files, path)
		for _, entry := range entries {
			lines = append(lines, entry.Name())
			if entry.IsDir() {
				lines[len(lines)-1] += "/"
			}
		}
		return lines, err
	case !info.Mode().IsRegular() || info.Size() > maxReadFile:
		return nil, fmt.Errorf("it is not a file of at most %d MiB", maxReadFile>>20)
	}
	content, err := fs.ReadFile(files, path)
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, errors.New("it is not text")
	}
	for line := range strings.Lines(task.CleanText(string(content))) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines, err
}

func (in searchInput) search(ctx context.Context, files fs.FS, top string, found *reading) error {
	pattern, err := regexp.Compile(in.Pattern)
	if err != nil {
		return err
	}
	return fs.WalkDir(files, top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == top:
			return err
		case err != nil || !entry.IsDir() && !entry.Type().IsRegular():
		case entry.IsDir() && path != top && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir():
			// A file that is not text has no lines.
			lines, _ := linesOf(files, path)
			for i, line := range lines {
				if pattern.MatchString(line) && !found.add("%s:%d: %s", path, i+1, line) {
					return fs.SkipAll
				}
			}
		}
		return ctx.Err()
	})
}
