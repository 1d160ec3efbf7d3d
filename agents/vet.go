package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"drover/convoy/task"
)

// Disk opens a folder for reading.
type Disk func(folder string) fs.FS

// VetEach calls vet for each of the turn's [Turn.Folders], until one is refused.
func (d Disk) VetEach(turn Turn, vet func(project fs.FS) error) error {
	for _, folder := range turn.Folders() {
		if err := vet(d(folder)); err != nil {
			return err
		}
	}
	return nil
}

// CheckoutOf returns the user's checkout, under which some CLIs file what is allowed in a worktree.
func (d Disk) CheckoutOf(worktree string) string {
	link, _ := ReadSettings(d(worktree), ".git")
	gitDir, linked := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
	if !linked {
		return worktree
	}
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(worktree, gitDir)
	}
	return filepath.Join(gitDir, "..", "..", "..")
}

// Escapes is the refusal of a mode that something in the project would get around.
func Escapes(mode task.Mode, what string) error {
	return fmt.Errorf("the project's %s could run programs, which the mode %s forbids; remove that, or choose another mode", what, mode)
}

const maxSettings = 1 << 20

const jsonString = `("(?:\\.|[^"\\])*")`

var (
	stringOrComment   = regexp.MustCompile(jsonString + `|//[^\r\n]*|/\*(?s:.*?)\*/`)
	stringOrLastComma = regexp.MustCompile(jsonString + `|,(\s*[}\]])`)
)

// ReadSettings returns a small file, or nothing if it is missing.
func ReadSettings(folder fs.FS, file string) ([]byte, error) {
	info, err := fs.Stat(folder, file)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxSettings:
		return nil, fmt.Errorf("%s is not a file of at most %d MiB; correct it", file, maxSettings>>20)
	}
	return fs.ReadFile(folder, file)
}

// DecodeSettings reads a JSON file, which may hold comments and trailing commas,
// into what settings points to. A missing one changes nothing.
func DecodeSettings(folder fs.FS, file string, settings any) error {
	content, err := ReadSettings(folder, file)
	if err != nil {
		return err
	}
	if DecodeJSON(content, settings) != nil {
		return fmt.Errorf("%s does not hold a JSON object; correct it", file)
	}
	return nil
}

// DecodeJSON is [DecodeSettings] for a file's content.
func DecodeJSON(content []byte, settings any) error {
	content = stringOrComment.ReplaceAll([]byte(task.CleanText(string(content))), []byte("$1 "))
	content = stringOrLastComma.ReplaceAll(content, []byte("$1$2"))
	if len(bytes.TrimSpace(content)) == 0 {
		return nil
	}
	return json.Unmarshal(content, settings)
}

// RefuseSettings refuses a mode if such a file has a top-level setting that runs programs.
func RefuseSettings(mode task.Mode, folder fs.FS, file string, runs func(name string) bool) error {
	var settings map[string]json.RawMessage
	if err := DecodeSettings(folder, file, &settings); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if runs(name) {
			return Escapes(mode, fmt.Sprintf("%q in %s", task.OneLine(name, 60), file))
		}
	}
	return nil
}
