package agents

import (
	"bytes"
	"os"
	"slices"

	"drover/convoy/task"
)

// SideReader is a decoder whose CLI writes to files what its output leaves out.
type SideReader interface {
	// SideFiles is called once the CLI has exited, in a live turn only. The lines
	// are journalled, and come to the decoder as [task.StreamSide] before End.
	SideFiles() []SideFile
}

// SideFile selects lines of such a file. One that covers a whole conversation
// must not be copied into the journal of each of its turns.
type SideFile struct {
	Path string
	// From, if set, passes over all before the first line that holds this text.
	From string
	// Holding, if set, passes over the lines that hold none of these texts.
	Holding []string
}

// read calls each with the selected lines until it returns false. It reports no
// error, because the decoder knows which evidence a turn cannot do without.
func (f SideFile) read(each func(line []byte) bool) {
	// Opening a named pipe would wait for ever.
	if info, err := os.Stat(f.Path); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return
	}
	defer file.Close()
	begun := false
	_ = readLines(file, func(line []byte) bool {
		holds := func(text string) bool { return bytes.Contains(line, []byte(text)) }
		begun = begun || holds(f.From)
		if !begun || f.Holding != nil && !slices.ContainsFunc(f.Holding, holds) {
			return true
		}
		return each(line)
	})
}

func (s *supervisor) readSideFiles() {
	s.mu.Lock()
	files, out := s.judge.sideFiles()
	if out.Abort {
		// The exit record must say so, because a replay asks for no files.
		s.refuse(Exit{Halt: HaltAbort})
	}
	s.mu.Unlock()
	for _, file := range files {
		file.read(func(line []byte) bool { return s.take(task.StreamSide, line) })
	}
}
