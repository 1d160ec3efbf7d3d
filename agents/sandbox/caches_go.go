package sandbox

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/mod/module"
)

const largestGoSum = 4 << 20

// lendGoModules links in the user's downloads of the modules that a worktree needs, so that
// private ones work with no sign-in. Go checks each against go.sum. The user's cache is not
// used as a GOPROXY, since that would answer @latest with an old version.
func lendGoModules(root *os.Root, usersOwn, worktree string) {
	downloads := filepath.Join(usersOwn, "cache", "download")
	if !exists(downloads) {
		return
	}
	for _, pattern := range []string{"go.sum", "go.work.sum", "*/go.sum"} {
		names, _ := fs.Glob(os.DirFS(worktree), pattern)
		for _, name := range names {
			for line := range strings.Lines(readPlainFile(filepath.Join(worktree, name), largestGoSum)) {
				for _, file := range downloadsOf(line) {
					if exists(filepath.Join(downloads, file)) {
						linkIfMissing(root, filepath.Join(goModulesFolder, "cache", "download", file), filepath.Join(downloads, file))
					}
				}
			}
		}
	}
}

// downloadsOf returns the files of a module cache that a line of go.sum stands for.
func downloadsOf(line string) []string {
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return nil
	}
	version, onlyGoMod := strings.CutSuffix(fields[1], "/go.mod")
	path, badPath := module.EscapePath(fields[0])
	version, badVersion := module.EscapeVersion(version)
	if badPath != nil || badVersion != nil {
		return nil
	}
	file := path + "/@v/" + version
	if onlyGoMod {
		return []string{file + ".mod"}
	}
	return []string{file + ".zip", file + ".ziphash", file + ".info"}
}

// readPlainFile returns the start of a file, or "". It does not wait for a pipe that stands in its place.
func readPlainFile(path string, limit int64) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := io.ReadAll(io.LimitReader(file, limit))
	return string(content)
}
