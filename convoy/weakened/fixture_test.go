package weakened

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// tree has each file's contents. Those that begin with #! are executable.
type tree map[string]string

// These begin the contents of what is no plain file. The paths of a rename are joined by moved.
const (
	gone          = "<gone>"
	link          = "<link>"
	submodule     = "<submodule>"
	notExecutable = "<644>"
	moved         = " => "
)

// memory is a change whose blobs are named by their contents.
type memory struct {
	old   tree
	calls int
}

func entryOf(contents string) Entry {
	for prefix, mode := range map[string]string{link: task.ModeSymlink, submodule: task.ModeSubmodule, notExecutable: "100644"} {
		if rest, ok := strings.CutPrefix(contents, prefix); ok {
			return Entry{mode, "=" + rest}
		}
	}
	if strings.HasPrefix(strings.TrimPrefix(contents, "\ufeff"), "#!") {
		return Entry{modeExecutable, "=" + contents}
	}
	return Entry{"100644", "=" + contents}
}

func (m *memory) ListOld() (map[string]Entry, error) {
	m.calls++
	listing := map[string]Entry{}
	for file, contents := range m.old {
		listing[file] = entryOf(contents)
	}
	return listing, nil
}

func (m *memory) Read(blob string, limit int) (string, error) {
	m.calls++
	return blob[1:min(len(blob), limit+1)], nil
}

func (m *memory) ReadEach(blobs []string, limit int, visit func(string)) error {
	m.calls++
	for _, blob := range blobs {
		visit(blob[1:min(len(blob), limit+1)])
	}
	return nil
}

func changesOf(old, edits tree) []task.FileChange {
	var changes []task.FileChange
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		c := task.FileChange{Path: name, Kind: task.FileAdded}
		from, to, isRename := strings.Cut(name, moved)
		if contents, existed := old[from]; existed {
			c.Kind = task.FileModified
			c.OldMode, c.OldBlob = entryOf(contents).Mode, entryOf(contents).Blob
		}
		if isRename {
			c.Kind, c.OldPath, c.Path = task.FileRenamed, from, to
		}
		if edits[name] == gone {
			c.Kind = task.FileDeleted
		} else {
			c.Mode, c.Blob = entryOf(edits[name]).Mode, entryOf(edits[name]).Blob
		}
		changes = append(changes, c)
	}
	return changes
}

func find(t testing.TB, check string, old, edits tree) []Finding {
	t.Helper()
	var checks []string
	if check != "" {
		checks = []string{check}
	}
	found, err := Find(checks, changesOf(old, edits), &memory{old: old})
	require.NoError(t, err)
	return found
}

// places returns "a:3 b:-2 c" for line 3 of a, the removed line 2 of b, and all of c.
func places(found []Finding) string {
	var all []string
	for _, f := range found {
		place := f.Path
		if line := f.New - f.Old; line != 0 {
			place += fmt.Sprint(":", line)
		}
		all = append(all, place)
	}
	return strings.Join(all, " ")
}

// project is the old side of some changes.
type project struct {
	t     *testing.T
	check string
	files tree
}

func (p project) checkedBy(check string) project {
	p.check = check
	return p
}

// after asserts the places of the findings after some edits.
func (p project) after(edits tree, want string) []Finding {
	p.t.Helper()
	found := find(p.t, p.check, p.files, edits)
	assert.Equal(p.t, want, places(found), "check %q, edits %.300q", p.check, edits)
	return found
}

// edit is after, for one replacement in one file. want leaves the file's name out.
func (p project) edit(file, from, to, want string) []Finding {
	p.t.Helper()
	require.Contains(p.t, p.files[file], from)
	if want != harmless {
		want = strings.TrimSuffix(file+":"+want, ":"+wholeFile)
	}
	return p.after(tree{file: strings.Replace(p.files[file], from, to, 1)}, want)
}

const (
	harmless  = ""
	wholeFile = "0"
)
