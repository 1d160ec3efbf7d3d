package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// filterFolders are where filters keep their keys and scripts: git-crypt, and older
// transcrypt. They look in the Git directory of the worktree, which is not the checkout's.
var filterFolders = []string{"git-crypt", "crypt"}

// copyFilterKeys gives a new Git directory the keys of an unlocked one. They are
// copies, so that `git-crypt lock` in a worktree does not delete the user's own.
func copyFilterKeys(from, to string) error {
	for _, folder := range filterFolders {
		source := realPath(filepath.Join(from, folder))
		if info, err := os.Stat(source); err != nil || !info.IsDir() {
			continue
		}
		// The folder keeps the keys private, since CopyFS does not keep a file's mode.
		target := filepath.Join(to, folder)
		if err := os.Mkdir(target, 0o700); errors.Is(err, fs.ErrExist) {
			continue
		}
		if err := os.CopyFS(target, os.DirFS(source)); err != nil {
			return err
		}
	}
	return nil
}

var wordBreaks = regexp.MustCompile(`[\s"'=:<>|;&()]+`)

// filterCommands returns the commands of the user's filters, by the name of their setting.
func (r *Repo) filterCommands(ctx context.Context) (map[string]string, error) {
	settings, err := r.main.lookup(ctx, "config", "-z", "--get-regexp", `^filter\..*\.(clean|smudge|process)$`)
	commands := map[string]string{}
	for setting := range strings.SplitSeq(settings, "\x00") {
		name, command, _ := strings.Cut(setting, "\n")
		commands[name] = command
	}
	return commands, err
}

// filterSettings readies an empty worktree for the user's filters, and returns the settings for checking a tree out there.
func (r *Repo) filterSettings(ctx context.Context, s worktreeState, tree string) (settings []string, err error) {
	commands, err := r.filterCommands(ctx)
	if err != nil {
		return nil, err
	}
	for name, command := range commands {
		// Git would otherwise pass over a filter that fails, and leave the agent an encrypted file.
		if filter, smudges := strings.CutSuffix(name, ".smudge"); smudges && command != "" && !strings.Contains(name, "=") {
			settings = append(settings, filter+".required=true")
		}
	}
	files := r.filterFiles(commands)
	if len(files) == 0 || r.bare {
		return settings, nil
	}
	// Several workers would leave a filter's script missing for a while.
	return append(settings, "checkout.workers=1"), r.copyFilterFiles(ctx, s, tree, files)
}

// filterFiles lists the checkout's files that commands name by a relative path.
func (r *Repo) filterFiles(commands map[string]string) (files []string) {
	for _, command := range commands {
		for _, word := range wordBreaks.Split(command, -1) {
			name := path.Clean(word)
			// A program of installed packages is of no use without the rest of them.
			installed := strings.Contains(name, "node_modules/") || exists(filepath.Join(r.path, path.Dir(name), "..", "pyvenv.cfg"))
			if filepath.IsLocal(name) && !strings.HasPrefix(name, ".git/") && !installed && readSmall(r.path, name) != nil {
				files = append(files, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// copyFilterFiles gives an empty worktree the keys and scripts that its filters need in order to
// check a tree out. The tree's own replace them, and the others count as copied files.
func (r *Repo) copyFilterFiles(ctx context.Context, s worktreeState, tree string, files []string) error {
	absent, err := r.untrackedIn(ctx, tree, slices.Clone(files))
	if err != nil {
		return err
	}
	private, err := r.untrackedIn(ctx, "HEAD", slices.Clone(absent))
	if err != nil {
		return err
	}
	if err := writeList(r.copiesNote(s), slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.copies(s), private))))); err != nil {
		return err
	}
	from, err := os.OpenRoot(r.path)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(s.path)
	if err != nil {
		return err
	}
	defer to.Close()
	for _, name := range slices.Concat(pathsWhere(files, setOf(absent), false), private) {
		if err := copyEntry(from, to, name, nil); err != nil {
			return err
		}
	}
	products := map[string]product{}
	for _, name := range private {
		if info, err := to.Lstat(name); err == nil {
			products[name] = product{stamp: stampOf(fs.FileInfoToDirEntry(info))}
		}
	}
	return Place{repo: r, worktreeState: s}.writeProducts(products)
}
