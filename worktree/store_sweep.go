package worktree

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// lookBudget is the room that a store gives to what earlier looks have made.
	lookBudget = 32 << 20
	// smallestFile is the room that a disk gives to a file, however short.
	smallestFile = 4 << 10
	// sweepGrace spares the objects of a command that is under way.
	sweepGrace = 10 * time.Second
	sweepPause = 2 * time.Second
	// clockSlack allows for a file system that rounds the times of its files.
	clockSlack = 2 * time.Second
)

// look is one snapshot of a worktree. Git touches each object that it would write again,
// so the time of a file in the store tells which look needed it last.
type look struct {
	began, ended time.Time
	large        []string
}

func (l look) holds(moment time.Time) bool {
	return moment.After(l.began.Add(-clockSlack)) && moment.Before(l.ended.Add(clockSlack))
}

// noteLook spares the objects of a snapshot that has just ended, until that worktree's next.
func (s *store) noteLook(worktree string, began time.Time, large []string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.looks[worktree] = look{began: began, ended: time.Now(), large: large}
}

// sweepIfDue keeps the store within its budget.
func (s *store) sweepIfDue() {
	now := time.Now()
	s.mu.Lock()
	due := now.Sub(s.swept) > sweepPause
	if due {
		s.swept = now
	}
	s.mu.Unlock()
	if due {
		s.sweep(lookBudget, now.Add(-sweepGrace))
	}
}

// looseFile is a file that looking has made.
type looseFile struct {
	path     string
	size     int64
	modified time.Time
}

// sweep deletes files from before a moment until budget bytes of them are left, and returns the
// bytes that it freed. Large and old ones go first. A later look makes again what it needs.
func (s *store) sweep(budget int64, before time.Time) (freed int64) {
	inUse := s.latestLooks()
	files := slices.DeleteFunc(s.looseFiles(), func(file looseFile) bool {
		return !file.modified.Before(before) || slices.ContainsFunc(inUse, func(l look) bool { return l.holds(file.modified) })
	})
	burden := func(file looseFile) float64 {
		return float64(max(file.size, smallestFile)) * before.Sub(file.modified).Seconds()
	}
	slices.SortFunc(files, func(a, b looseFile) int { return cmp.Compare(burden(a), burden(b)) })
	for _, file := range files {
		budget -= max(file.size, smallestFile)
		if budget < 0 && os.Remove(file.path) == nil {
			freed += file.size
		}
	}
	return freed
}

// latestLooks returns those of the worktrees that still exist.
func (s *store) latestLooks() (latest []look) {
	s.mu.Lock()
	looks := maps.Clone(s.looks)
	s.mu.Unlock()
	for worktree, look := range looks {
		if exists(worktree) {
			latest = append(latest, look)
			continue
		}
		s.mu.Lock()
		delete(s.looks, worktree)
		s.mu.Unlock()
	}
	return latest
}

func (s *store) looseFiles() (files []looseFile) {
	for _, folder := range []string{s.objects(), s.lfs()} {
		// What cannot be read now is met by the next sweep.
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
			if path == s.packs() {
				return filepath.SkipDir
			}
			if entry == nil || entry.IsDir() {
				return nil
			}
			if info, err := entry.Info(); err == nil {
				files = append(files, looseFile{path: path, size: info.Size(), modified: info.ModTime()})
			}
			return nil
		})
	}
	return files
}
