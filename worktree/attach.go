package worktree

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// ignoreAll hides a folder from Git with no change to the repository. Gemini CLI
// refuses to read what it takes for ignored, so this is no plain "*": it knows no
// character classes, and heeds only the first line, which undoes the project's own rules.
const ignoreAll = "!*\n[![:cntrl:]]*\n"

// Attach gives the worktree a folder of the same name as source, which Git
// ignores, with read-only copies of the files in source. It follows no link.
func (p Place) Attach(source string) error {
	if source == "" {
		return nil
	}
	files, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	folder, err := ownFolder(p.worktreeState.path, filepath.Base(source))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := lay(folder, ".gitignore", strings.NewReader(ignoreAll), int64(len(ignoreAll))); err != nil {
		return err
	}
	for _, file := range files {
		if err := layFile(folder, filepath.Join(source, file.Name())); err != nil {
			return err
		}
	}
	return nil
}

// ownFolder opens a folder at the top of a worktree, made in place of any link.
func ownFolder(worktree, name string) (*os.Root, error) {
	root, err := os.OpenRoot(worktree)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Lstat(name); err == nil && info.Mode()&os.ModeSymlink != 0 {
		if err := root.Remove(name); err != nil {
			return nil, err
		}
	}
	if err := root.MkdirAll(name, 0o755); err != nil {
		return nil, err
	}
	return root.OpenRoot(name)
}

func layFile(folder *os.Root, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return lay(folder, info.Name(), file, info.Size())
}

// lay writes a file, unless a plain one of that size is there.
func lay(folder *os.Root, name string, content io.Reader, size int64) error {
	if info, err := folder.Lstat(name); err == nil {
		if info.Mode().IsRegular() && info.Size() == size {
			return nil
		}
		if err := folder.Remove(name); err != nil {
			return err
		}
	}
	file, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// attach puts a task's attachments in its worktree. A failure is only a
// warning, since it must not stand in the way of a merge or a restore.
func (r *Repo) attach(w task.Workspace) (warnings []string) {
	if place, sound := r.Place(w); sound {
		if err := place.Attach(w.Attachments); err != nil {
			return []string{"The attached files could not be copied into the worktree: " + err.Error()}
		}
	}
	return nil
}

// leaveOutAttachments takes them out of a snapshot's index, even if they were added by force.
func leaveOutAttachments(ctx context.Context, w task.Workspace, snapshot caller) error {
	if w.Attachments == "" {
		return nil
	}
	return snapshot.run(ctx, "rm", "-r", "--cached", "--force", "--sparse", "--quiet", "--ignore-unmatch", "--", filepath.Base(w.Attachments))
}

func (r *Repo) checkAttachmentsUncommitted(ctx context.Context, w task.Workspace, checkpoint string) error {
	if w.Attachments == "" {
		return nil
	}
	commit, err := r.main.text(ctx, "rev-list", "--max-count=1", "--full-history", checkpoint, "^"+w.BaseCommit, "--", filepath.Base(w.Attachments))
	if err == nil && commit != "" {
		err = task.Refuse(task.CodeWrongState, "A commit of the task holds files that you attached. Merge by squashing, which leaves them out, or have the agent take %s out of its commits.", filepath.Base(w.Attachments))
	}
	return err
}

// withoutAttachments takes the attachments out of a list of ignored paths.
// Anything else that was put in their folder is listed.
func withoutAttachments(w task.Workspace, paths []string) []string {
	if w.Attachments == "" {
		return paths
	}
	folder := filepath.Base(w.Attachments)
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasPrefix(path, folder+"/") })
	if info, err := os.Lstat(filepath.Join(w.Worktree, folder)); err != nil || !info.IsDir() {
		return paths
	}
	entries, _ := os.ReadDir(filepath.Join(w.Worktree, folder))
	for _, entry := range entries {
		if name := entry.Name(); name != ".gitignore" && !sameContent(filepath.Join(w.Attachments, name), filepath.Join(w.Worktree, folder, name)) {
			paths = append(paths, folder+"/"+name)
		}
	}
	return paths
}
