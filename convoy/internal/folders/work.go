package folders

import (
	"log/slog"
	"path/filepath"
	"strings"

	"drover/convoy/api"
)

// Work is the folder for all whose path a build sees: worktrees and stand-ins.
type Work string

// Worktrees is where new worktrees go, unless the user has chosen a folder.
func (w Work) Worktrees() string { return filepath.Join(string(w), "worktrees") }

// StandIns holds the programs and virtual environments that stand in for a checkout's.
func (w Work) StandIns() string { return filepath.Join(string(w), "stand-ins") }

// breaksBuilds reports whether a path breaks the makefiles and scripts that do not quote it.
func breaksBuilds(path string) bool { return strings.ContainsAny(path, " \t'\"`$&;()#") }

// PrepareWork returns the data folder, unless its path would break builds, as the Mac's "Application
// Support" does. It then makes a folder with a plain path. Each data folder has its own.
func PrepareWork(home api.Home, userHome string) Work {
	if !breaksBuilds(string(home)) {
		return Work(home)
	}
	folder, err := makePlainFolder(userHome, HomeMark(home)[:6])
	if err != nil {
		slog.Warn("worktrees stay in the data folder, whose path may break builds", "error", err)
		return Work(home)
	}
	return Work(folder)
}

func makePlainFolder(userHome, name string) (folder string, err error) {
	folder = filepath.Join(userHome, ".drover", name)
	if !filepath.IsAbs(userHome) || breaksBuilds(userHome) {
		if folder, err = makeOutsideHome(name); err != nil {
			return "", err
		}
	}
	if err := makeHidden(Work(folder).Worktrees()); err != nil {
		return "", err
	}
	return folder, makeHidden(folder)
}
