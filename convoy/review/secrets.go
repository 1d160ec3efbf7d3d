package review

import (
	"drover/convoy/secret"
	"drover/convoy/task"
	"drover/worktree"
)

// longestRun bounds the added lines that are held for one search.
const longestRun = 1 << 20

// secretFlagger searches each run of added lines as a whole, since a key may take several.
type secretFlagger struct {
	scanner *secret.Scanner
	flags   map[int][]task.Flag

	index     int
	path      string
	firstLine int
	run       []byte
}

func (f *secretFlagger) open(index int, path string) {
	f.endRun()
	f.index = index
	f.path = path
}

func (f *secretFlagger) add(line worktree.Line) {
	if line.Kind != task.LineAdded || len(f.run) > longestRun {
		f.endRun()
	}
	if line.Kind != task.LineAdded || len(f.flags[f.index]) >= mostFlags {
		return
	}
	if len(f.run) == 0 {
		f.firstLine = line.New
	}
	f.run = append(f.run, line.Text...)
	f.run = append(f.run, '\n')
}

func (f *secretFlagger) endRun() {
	if len(f.run) == 0 {
		return
	}
	for _, hit := range f.scanner.Lines(f.path, f.run) {
		if len(f.flags[f.index]) < mostFlags {
			flag := task.Flag{Kind: task.FlagSecret, Detail: "This line looks as if it holds " + hit.What + ".", New: f.firstLine + hit.Line}
			f.flags[f.index] = append(f.flags[f.index], flag)
		}
	}
	f.run = f.run[:0]
}

// of returns a file's flags. Call it after the whole diff.
func (f *secretFlagger) of(index int) []task.Flag {
	f.endRun()
	return f.flags[index]
}
