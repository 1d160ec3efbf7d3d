package checkout

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// maxText is how much of a script or a settings file is read.
const maxText = 256 << 10

// ownerFile, in a folder of stand-ins, names the worktree that they are for.
const ownerFile = "worktree"

// readText returns the start of a plain text file, or "" for anything else.
func readText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, maxText))
	if bytes.IndexByte(start, 0) >= 0 {
		return ""
	}
	return string(start)
}

// glob is filepath.Glob below a folder, whose own name may hold any character.
func glob(folder, pattern string) []string {
	first, rest, nested := strings.Cut(pattern, "/")
	var found []string
	if !strings.Contains(first, "*") {
		if path := filepath.Join(folder, first); exists(path) {
			found = []string{path}
		}
	} else {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if matches, _ := filepath.Match(first, entry.Name()); matches {
				found = append(found, filepath.Join(folder, entry.Name()))
			}
		}
	}
	if !nested {
		return found
	}
	var deeper []string
	for _, path := range found {
		deeper = append(deeper, glob(path, rest)...)
	}
	return deeper
}

// links returns the symbolic links that stand directly in a folder.
func links(folder string) (found []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if isLink(entry) {
			found = append(found, filepath.Join(folder, entry.Name()))
		}
	}
	return found
}

// isLink counts a Windows junction too, which is how npm links there.
func isLink(entry os.DirEntry) bool { return entry.Type()&(os.ModeSymlink|os.ModeIrregular) != 0 }

// target returns where a link ends.
func target(link string) string { return realFolders{}.target(link) }

// mostLinks ends a loop of links.
const mostLinks = 40

// realFolders remembers where folders really are. The hundreds of links on a PATH
// lead into a few folders, so each then costs about two questions to the system.
type realFolders map[string]string

func (known realFolders) target(link string) string {
	for range mostLinks {
		folder := filepath.Dir(link)
		if known[folder] == "" {
			known[folder] = resolve(folder)
		}
		link = filepath.Join(known[folder], filepath.Base(link))
		next, err := os.Readlink(link)
		if err != nil {
			break
		}
		link = filepath.Clean(relativeTo(known[folder], next))
	}
	return link
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// standIn returns this worktree's folder for what key describes. If it is new,
// fill writes its files in another folder, which then takes its place whole.
func (g Guard) standIn(key string, fill func(draft, final string) error) (string, error) {
	final := filepath.Join(g.StandIns, shortHash(g.Dir+"\x00"+key))
	if exists(final) {
		return final, nil
	}
	if err := os.MkdirAll(g.StandIns, 0o700); err != nil {
		return "", err
	}
	_ = Sweep(g.StandIns) // What cannot be deleted is in nobody's way.
	draft, err := os.MkdirTemp(g.StandIns, "draft")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := errors.Join(os.WriteFile(filepath.Join(draft, ownerFile), []byte(g.Dir), 0o600), fill(draft, final)); err != nil {
		return "", err
	}
	// Another command of the task's may have made it meanwhile.
	if err := os.Rename(draft, final); err != nil && !exists(final) {
		return "", err
	}
	return final, nil
}

// Sweep deletes the stand-ins of worktrees that are gone.
func Sweep(standIns string) (err error) {
	for _, folder := range glob(standIns, "*") {
		if owner := readText(filepath.Join(folder, ownerFile)); owner != "" && !exists(owner) {
			err = errors.Join(err, os.RemoveAll(folder))
		}
	}
	return err
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// writeLauncher writes a script that runs a command with its own arguments added.
func writeLauncher(path string, command ...string) error {
	script := "#!/bin/sh\nexec"
	for _, word := range command {
		script += " " + quote(word)
	}
	return os.WriteFile(path, []byte(script+` "$@"`+"\n"), 0o700)
}
