package worktree

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"drover/convoy/task"
)

// confinement notes that a worktree and its entry are written by an agent in a
// sandbox. Nothing in either is believed then, and Git runs there in a sandbox too:
// a nested repository's settings, or a hook or filter of the user's, can name the agent's code.
type confinement struct {
	Worktree string `json:"worktree"`
	// Branch is empty in a scratch worktree.
	Branch string `json:"branch,omitempty"`
	// Common, if set, stands in for the repository's common Git directory.
	Common string `json:"common,omitempty"`
	// Config is the entry's config.worktree from before the agent came.
	Config []byte `json:"config,omitempty"`
}

const worktreeConfig = "config.worktree"

// confinementNote is beside the entries, where no confined process can write.
func confinementNote(gitDir string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(gitDir)), "drover", "confined", filepath.Base(gitDir))
}

// confinementOf returns nil for an entry that is not confined.
func confinementOf(gitDir string) *confinement {
	data, err := os.ReadFile(confinementNote(gitDir))
	if errors.Is(err, os.ErrNotExist) || gitDir == "" {
		return nil
	}
	// A note that cannot be read names no worktree, so the entry is nobody's.
	var c confinement
	_ = json.Unmarshal(data, &c)
	return &c
}

// confine begins or ends a worktree's confinement.
func (r *Repo) confine(s *worktreeState, confined bool, branch string) error {
	note := confinementNote(s.gitDir)
	switch {
	case confined == (s.confined != nil):
		return nil
	case !confined:
		if err := r.reseal(*s); err != nil {
			return err
		}
		s.confined = nil
		return errors.Join(forgetPrivate(s.gitDir), os.Remove(note))
	}
	return r.noteConfinement(s, confinement{Branch: branch})
}

func (r *Repo) noteConfinement(s *worktreeState, c confinement) error {
	c.Worktree = s.path
	c.Config = readSmall(s.gitDir, worktreeConfig)
	s.confined = &c
	note := confinementNote(s.gitDir)
	data, err := json.Marshal(s.confined)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(note), 0o755)); err != nil {
		return err
	}
	// Until it is renamed, forgetConfinements would take the file for the note of an entry that is gone.
	return r.locks.admin.do(context.Background(), func() error { return atomic.WriteFile(note, bytes.NewReader(data)) })
}

// forgetConfinements drops the notes of entries that are gone, whose names Git will give out again.
// The caller holds the admin lock.
func (r *Repo) forgetConfinements() {
	notes, _ := os.ReadDir(filepath.Join(r.common, "drover", "confined"))
	for _, note := range notes {
		if gitDir := filepath.Join(r.common, "worktrees", note.Name()); !exists(gitDir) {
			_ = errors.Join(forgetPrivate(gitDir), os.Remove(confinementNote(gitDir)))
		}
	}
}

// commonOf returns the common Git directory of a worktree.
func (r *Repo) commonOf(s worktreeState) string {
	if s.confined != nil && s.confined.Common != "" {
		return s.confined.Common
	}
	return r.common
}

// reseal puts back the files that tell Git where a confined worktree's repository
// and settings are. The user's own Git reads them too, with no sandbox.
func (r *Repo) reseal(s worktreeState) error {
	if s.confined == nil {
		return nil
	}
	// One caller must not delete a file that another has just put back for its Git.
	return r.locks.seal.do(context.Background(), func() error { return r.putBackPointers(s) })
}

func (r *Repo) putBackPointers(s worktreeState) error {
	link := filepath.Join(s.path, ".git")
	err := errors.Join(repoint(filepath.Join(s.gitDir, "commondir"), "", r.commonOf(s)), repoint(filepath.Join(s.gitDir, "gitdir"), "", link))
	// A folder there may hold commits. Git is told to pass over it, and mend refuses it.
	if info, missing := os.Lstat(link); exists(s.path) && !isEmpty(s.path) && (missing != nil || !info.IsDir()) {
		err = errors.Join(err, repoint(link, "gitdir: ", s.gitDir))
	}
	if config := filepath.Join(s.gitDir, worktreeConfig); exists(config) && s.confined.Config == nil {
		err = errors.Join(err, RemoveAll(config))
	} else if !bytes.Equal(readSmall(s.gitDir, worktreeConfig), s.confined.Config) {
		err = errors.Join(err, replace(config, s.confined.Config))
	}
	return err
}

// repoint makes a one-line file lead to target. It accepts no path with a link in it, which could be changed later.
func repoint(file, prefix, target string) error {
	info, err := os.Lstat(file)
	path, marked := strings.CutPrefix(readLine(file), prefix)
	if relative, _ := filepath.Rel(filepath.Dir(file), target); err == nil && info.Mode().IsRegular() && marked && (path == target || path == relative) {
		return nil
	}
	return replace(file, []byte(prefix+target+"\n"))
}

// replace never writes through a link.
func replace(file string, content []byte) error {
	if err := RemoveAll(file); err != nil {
		return err
	}
	made, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = made.Write(content)
	return errors.Join(err, made.Close())
}

// inFolderOf runs git in a folder of a worktree: in a sandbox, if that is confined.
func (r *Repo) inFolderOf(s worktreeState, dir string) caller {
	git := r.git.in(dir).withStore(r.store, r.objects())
	if s.confined != nil {
		git.reach = func(ctx context.Context) (Reach, error) {
			// The sandbox is the guard, so a file that cannot be put back stops nothing.
			_ = r.reseal(s)
			return r.reach(ctx, s)
		}
	}
	return git
}

// inCheckout runs git in a folder that checkoutOf returned.
func (r *Repo) inCheckout(folder string) caller { return r.inFolderOf(r.locate(folder), folder) }

// mayHold reports whether a linked worktree that Git lists on a branch is really
// on it. A confined agent can make its own entry name any folder and any branch.
func (r *Repo) mayHold(ctx context.Context, folder, branch string) bool {
	if !slices.ContainsFunc(r.entries(), func(gitDir string) bool { return confinementOf(gitDir) != nil }) {
		return true
	}
	switch s := r.locate(folder); {
	case s.gitDir == "":
		return false
	case s.confined != nil:
		return s.confined.Branch == branch
	}
	head, _ := r.git.in(folder).lookup(ctx, "symbolic-ref", "--quiet", "HEAD")
	return head == heads+branch
}

// Confined reports whether the worktree is written from a sandbox.
func (p Place) Confined() bool { return p.worktreeState.confined != nil }

// Confine begins the confinement of a task's worktree that is ready for its agent.
func (r *Repo) Confine(w task.Workspace) error {
	s := r.locate(w.Worktree)
	if s.condition != sound {
		return missingFolder(w.Worktree)
	}
	return r.confine(&s, true, w.Branch)
}

// ConfineScratch marks a scratch worktree in which a confined agent is about to work.
func (p *Place) ConfineScratch() error { return p.repo.confine(&p.worktreeState, true, "") }

// remake commits a draft with the message that hooks gave another commit. No key is in the reach of confined hooks, so theirs is unsigned.
func (r *Repo) remake(ctx context.Context, commit string, d draft) (string, error) {
	raw, err := r.main.text(ctx, "cat-file", "commit", commit)
	if err != nil {
		return "", err
	}
	_, message, _ := strings.Cut(raw, "\n\n")
	d.message = message + "\n"
	return r.signedCommit(ctx, d)
}
