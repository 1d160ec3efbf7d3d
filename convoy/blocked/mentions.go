package blocked

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"drover/convoy/lazy"
)

// Limits on the search of one output, whose end matters most.
const (
	mostLines   = 400
	longestLine = 2000
	mostPaths   = 400
	// mostBreaks is how many spaces and marks a path may have in it.
	mostBreaks = 8
)

// mention is a path that an output names.
type mention struct {
	path string
	// line is the one that it stands in, in lower case.
	line string
}

// pathStart matches the first slash of a path, but not one in an address or in a relative path.
var pathStart = lazy.Regexp(`(?:^|file://|[^\pL\pN_./~)\]}*@+-])(~?/)[^/\s]`)

// endMarks are what programs put after a path.
const endMarks = " \t'\"`:,;()[]<>’”»"

// mentionsIn returns the paths in an output, the last line's first.
func mentionsIn(output, home string) []mention {
	lines := strings.Split(output, "\n")
	lines = lines[max(0, len(lines)-mostLines):]
	var found []mention
	for _, line := range slices.Backward(lines) {
		line = strings.TrimRight(line[:min(len(line), longestLine)], "\r")
		for _, match := range pathStart().FindAllStringSubmatchIndex(line, mostPaths-len(found)) {
			found = append(found, mention{path: pathAt(line, match[2], home), line: strings.ToLower(line)})
		}
	}
	return found
}

// pathAt returns the path that starts at an offset. It may have spaces in it, so the disk decides where it ends.
func pathAt(line string, start int, home string) string {
	text := line[start:]
	if rest, inHome := strings.CutPrefix(text, "~/"); inHome {
		text = home + "/" + rest
	}
	var readings []string
	for at, letter := range text + " " {
		if strings.ContainsRune(endMarks, letter) && len(readings) < mostBreaks {
			readings = append(readings, filepath.Clean(strings.TrimRight(text[:at], ".")))
		}
	}
	// Of two readings that go equally far, the shorter has none of the message in it.
	best := readings[0]
	for _, reading := range readings[1:] {
		if len(existingPart(reading)) > len(existingPart(best)) {
			best = reading
		}
	}
	return best
}

// existingPart returns the path itself, or else the nearest folder above it that exists.
func existingPart(path string) string {
	for path != filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		}
		path = filepath.Dir(path)
	}
	return path
}

// hasCode reports whether the line has one of the system's error codes, by its symbol or as the system prints it.
func (m mention) hasCode(symbol string, code syscall.Errno) bool {
	return strings.Contains(m.line, strings.ToLower(symbol)) || strings.Contains(m.line, code.Error())
}
