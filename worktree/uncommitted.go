package worktree

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// unmerged stands for the index entries of a file in conflict, which are neither compared nor put back.
const unmerged = "unmerged"

// uncommitted is what the user's checkout has besides its commits.
type uncommitted struct {
	// Head and Branch are empty in a bare repository.
	Head, Branch string
	// Files is sorted by path. An ignored folder is one item, which counts as absent.
	Files []userFile
	// Stashes has the newest first.
	Stashes []Stash
}

// Stash is one entry of the stash, which all worktrees of a repository share.
type Stash struct{ Commit, Subject string }

// userFile is a file of the checkout that `git status` lists.
type userFile struct {
	Path string
	// Module is the folder of the submodule or nested repository that holds the file, or "".
	Module           string
	Tracked, Ignored bool
	// Committed and Staged are the file's mode and blob in HEAD and in the index, or "" if it is not there.
	Committed, Staged string
	Disk              diskState
}

// diskState is what lstat says of a file or a link. Anything else counts as absent.
type diskState struct {
	Exists   bool
	Mode     fs.FileMode
	Size     int64
	Modified int64
}

func diskStateOf(file string) diskState {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink {
		return diskState{}
	}
	return diskState{Exists: true, Mode: info.Mode(), Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// readUncommitted surveys the checkout, except for what is in the folder skip. It writes nothing.
func (r *Repo) readUncommitted(ctx context.Context, skip string) (found uncommitted, err error) {
	if r.bare {
		found.Stashes, err = r.stashes(ctx)
		return found, err
	}
	files := map[string]userFile{}
	headers, err := r.readStatus(ctx, "", skip, files)
	if err != nil {
		return found, err
	}
	if err := r.addHiddenFiles(ctx, files); err != nil {
		return found, err
	}
	found.Head = headers["branch.oid"]
	found.Branch = headers["branch.head"]
	for _, name := range slices.Sorted(maps.Keys(files)) {
		found.Files = append(found.Files, files[name])
	}
	if headers["stash"] != "" {
		found.Stashes, err = r.stashes(ctx)
	}
	return found, err
}

// readStatus adds to files what `git status` lists in a module and in the repositories inside it.
func (r *Repo) readStatus(ctx context.Context, module, skip string, files map[string]userFile) (headers map[string]string, err error) {
	lines, err := r.inModule(module).list(ctx, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--show-stash",
		"--no-renames", "--untracked-files=all", "--ignored=matching")
	if err != nil {
		return nil, explain(err, "Git could not read your checkout:")
	}
	headers = map[string]string{}
	for _, line := range lines {
		if header, ok := strings.CutPrefix(line, "# "); ok {
			name, value, _ := strings.Cut(header, " ")
			headers[name] = value
			continue
		}
		file, isFolder := parseStatusLine(line)
		file.Path = path.Join(module, file.Path)
		file.Module = module
		full := filepath.Join(r.path, file.Path)
		switch {
		case skip != "" && strings.HasPrefix(full, skip+string(filepath.Separator)):
		case isFolder && !file.Ignored && exists(filepath.Join(full, ".git")) && !r.isOwnWorktree(full):
			// A broken repository inside the checkout must not leave the rest unsaved.
			_, _ = r.readStatus(ctx, file.Path, skip, files)
		case (!isFolder || file.Ignored) && !files[file.Path].Tracked:
			// After `git rm --cached` a file is listed twice, and the first line says more.
			file.Disk = diskStateOf(full)
			files[file.Path] = file
		}
	}
	return headers, ctx.Err()
}

// addHiddenFiles adds the files whose edits `git status` was told to overlook, as people do with local settings.
func (r *Repo) addHiddenFiles(ctx context.Context, files map[string]userFile) error {
	var hidden []string
	entries, err := r.inModule("").list(ctx, "ls-files", "-z", "-v", "--sparse")
	for _, entry := range entries {
		tag, name, _ := strings.Cut(entry, " ")
		// One that is absent was left out by a sparse checkout.
		if strings.Contains("hsS", tag) && !files[name].Tracked && diskStateOf(filepath.Join(r.path, name)).Exists {
			hidden = append(hidden, name)
		}
	}
	if err != nil || hidden == nil {
		return err
	}
	index, err := r.readIndex(ctx)
	for _, name := range hidden {
		files[name] = userFile{Path: name, Tracked: true, Committed: index[name], Staged: index[name], Disk: diskStateOf(filepath.Join(r.path, name))}
	}
	return err
}

func (r *Repo) inModule(module string) caller {
	return r.git.in(filepath.Join(r.path, module)).withoutHooks()
}

// isOwnWorktree reports whether a folder is another worktree of this repository.
func (r *Repo) isOwnWorktree(folder string) bool { return slices.Contains(r.Checkouts(), folder) }

// parseStatusLine reads an entry of Git's second porcelain format.
func parseStatusLine(line string) (file userFile, isFolder bool) {
	switch line[0] {
	case '1':
		fields := strings.SplitN(line, " ", 9)
		file = userFile{Path: fields[8], Tracked: true, Committed: indexEntry(fields[3], fields[6]), Staged: indexEntry(fields[4], fields[7])}
		return file, fields[2][0] == 'S'
	case 'u':
		fields := strings.SplitN(line, " ", 11)
		return userFile{Path: fields[10], Tracked: true, Committed: indexEntry(fields[4], fields[8]), Staged: unmerged}, fields[2][0] == 'S'
	}
	return userFile{Path: line[2:], Ignored: line[0] == '!'}, strings.HasSuffix(line, "/")
}

func indexEntry(mode, blob string) string {
	if mode == "000000" {
		return ""
	}
	return mode + " " + blob
}

func (r *Repo) stashes(ctx context.Context) (stashes []Stash, err error) {
	if tip, err := r.main.resolve(ctx, "refs/stash"); err != nil || tip == "" {
		return nil, err
	}
	lines, err := r.main.list(ctx, "log", "--walk-reflogs", "-z", "--no-show-signature", "--format=%H %gs", "refs/stash", "--")
	for _, line := range lines {
		commit, subject, _ := strings.Cut(line, " ")
		stashes = append(stashes, Stash{Commit: commit, Subject: subject})
	}
	return stashes, err
}

// readIndex returns the mode and blob of each file in the checkout's index.
func (r *Repo) readIndex(ctx context.Context) (map[string]string, error) {
	index := map[string]string{}
	if r.bare {
		return index, nil
	}
	lines, err := r.inModule("").list(ctx, "ls-files", "-z", "--stage")
	for _, line := range lines {
		entry, name, _ := strings.Cut(line, "\t")
		var merged bool
		index[name], merged = strings.CutSuffix(entry, " 0")
		if !merged {
			index[name] = unmerged
		}
	}
	return index, err
}
