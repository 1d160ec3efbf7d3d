package worktree

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// mostLookUps bounds the named files that Git is asked about one by one.
const mostLookUps = 20

// AbsentFrom returns those of some words that name a file or folder which the
// checkout has and a commit lacks, or has in another version. A word is a path
// from folder or from the top, a full path, or the end of an uncommitted file's path.
func (r *Repo) AbsentFrom(ctx context.Context, commit, folder string, words []string) (absent []task.AbsentFile, err error) {
	if r.bare {
		return nil, nil
	}
	var present []string
	endings := map[string]bool{}
	for _, word := range words {
		if found := r.findNamed(folder, word); found != "" {
			present = append(present, found)
		} else if path.Ext(word) != "" {
			endings[word] = true
		}
	}
	if len(present)+len(endings) == 0 {
		return nil, nil
	}
	files := map[string]userFile{}
	headers, err := r.readStatus(ctx, "", "", files)
	if err != nil {
		return nil, err
	}
	for name, file := range files {
		if !file.Ignored && file.Disk.Exists && endsWithAny(name, endings) {
			present = append(present, name)
		}
	}
	slices.Sort(present)
	lookUps := 0
	tracks := func(commit, name string) bool {
		lookUps++
		return lookUps > mostLookUps || r.Tracks(ctx, commit, name)
	}
	for _, name := range slices.Compact(present) {
		why := absenceOf(name, files)
		switch head := headers["branch.oid"]; {
		case why != "":
		case holdsUntracked(name, files) && !tracks(commit, name):
			why = task.AbsentUntracked
		case head != commit && !tracks(commit, name) && r.Tracks(ctx, head, name):
			why = task.AbsentFromBase
		default:
			continue
		}
		absent = append(absent, task.AbsentFile{Path: name, Why: why})
	}
	return absent, ctx.Err()
}

// findNamed returns the path from the top of what a word names, or "". An ordinary word such as "build" names no folder.
func (r *Repo) findNamed(folder, word string) string {
	tried := []string{filepath.Join(r.path, folder, word), filepath.Join(r.path, word)}
	if filepath.IsAbs(word) {
		tried = append(tried, word)
	}
	for _, file := range tried {
		if info, err := os.Lstat(file); err != nil || info.IsDir() && !strings.Contains(word, "/") {
			continue
		}
		// Only the folder's links are resolved, since the file itself may be one.
		name, err := filepath.Rel(r.path, filepath.Join(realPath(filepath.Dir(file)), filepath.Base(file)))
		if err == nil && filepath.IsLocal(name) && name != "." {
			return filepath.ToSlash(name)
		}
	}
	return ""
}

func endsWithAny(name string, endings map[string]bool) bool {
	for found := true; found; _, name, found = strings.Cut(name, "/") {
		if endings[name] {
			return true
		}
	}
	return false
}

// absenceOf is "" for what `git status` does not list.
func absenceOf(name string, files map[string]userFile) task.Absence {
	for _, above := range task.FoldersDownTo(name) {
		if files[above].Ignored {
			return task.AbsentIgnored
		}
	}
	switch file, listed := files[name]; {
	case !listed:
		return ""
	case file.Committed == "":
		return task.AbsentUntracked
	}
	return task.AbsentEdited
}

func holdsUntracked(folder string, files map[string]userFile) bool {
	for name, file := range files {
		if file.Committed == "" && file.Module == "" && strings.HasPrefix(name, folder+"/") {
			return true
		}
	}
	return false
}
