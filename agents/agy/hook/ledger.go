package hook

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"drover/convoy/task"
)

// Ledger is a private folder with an entry for each workspace that has had the
// hook: its lock, and the file that the hook took the place of.
type Ledger string

type entry string

func (e entry) file(name string) string { return filepath.Join(string(e), name) }

const (
	lockFile     = "lock"
	recordFile   = "record.json"
	originalFile = "original.json"
)

// record is written before the workspace is touched.
type record struct {
	Workspace string `json:"workspace"`
	// Held is set until the workspace has been put back.
	Held       bool        `json:"held"`
	Ours       []byte      `json:"ours"`
	MadeFolder bool        `json:"made_folder"`
	HadFile    bool        `json:"had_file"`
	Mode       fs.FileMode `json:"mode"`
}

func (l Ledger) entryOf(workspace string) entry {
	if real, err := filepath.EvalSymlinks(workspace); err == nil {
		workspace = real
	}
	sum := sha256.Sum256([]byte(workspace))
	return entry(filepath.Join(string(l), hex.EncodeToString(sum[:12])))
}

func (e entry) read() (r record, err error) {
	data, err := os.ReadFile(e.file(recordFile))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	return r, err
}

func (e entry) write(r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return atomic.WriteFile(e.file(recordFile), bytes.NewReader(data))
}

// Original describes the file that the hook last took the place of; path is ""
// if there was none. It still answers after the hold, since a reader of the
// workspace may have seen the hook just before that ended.
func (l Ledger) Original(workspace string) (path string, mode fs.FileMode, hooked bool) {
	e := l.entryOf(workspace)
	r, err := e.read()
	if r.HadFile {
		path = e.file(originalFile)
	}
	return path, r.Mode, err == nil
}

// Hold is the hook in one workspace, which no other process can take meanwhile.
type Hold struct {
	entry  entry
	record record
	lock   *flock.Flock
}

// Install puts the hook in a workspace, after saving what is there.
func (l Ledger) Install(workspace string, ours []byte) (*Hold, error) {
	e := l.entryOf(workspace)
	if err := os.MkdirAll(string(e), 0o700); err != nil {
		return nil, err
	}
	h := &Hold{entry: e, record: record{Workspace: workspace, Held: true, Ours: ours}, lock: flock.New(e.file(lockFile))}
	if locked, err := h.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, task.Refuse(task.CodeWrongState, "Another Antigravity session holds the hooks of %s; end it first.", workspace)
	}
	err := e.recover()
	if err == nil {
		err = h.install()
	}
	if err != nil {
		return nil, errors.Join(err, e.recover(), h.lock.Unlock())
	}
	return h, nil
}

// Resume takes over the hook that a dead holder left in a workspace, for a turn
// that has outlived it. It returns nil if there is none.
func (l Ledger) Resume(workspace string) (*Hold, error) {
	e := l.entryOf(workspace)
	r, err := e.read()
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && !r.Held:
		return nil, nil
	case err != nil:
		return nil, err
	}
	h := &Hold{entry: e, record: r, lock: flock.New(e.file(lockFile))}
	if locked, err := h.lock.TryLock(); !locked {
		return nil, err
	}
	return h, nil
}

func (h *Hold) install() error {
	r := &h.record
	root, err := os.OpenRoot(r.Workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	_, err = root.Lstat(folder)
	r.MadeFolder = errors.Is(err, fs.ErrNotExist)
	original, info, err := readOwn(root)
	if err != nil {
		return err
	}
	if info != nil {
		if bytes.Contains(original, []byte(Name)) {
			return task.Refuse(task.CodeWrongState, "%s is the hook of another Drover, or a copy of it; end that session, or remove the file.", filepath.Join(r.Workspace, File))
		}
		r.HadFile = true
		r.Mode = info.Mode().Perm()
		if err := atomic.WriteFile(h.entry.file(originalFile), bytes.NewReader(original)); err != nil {
			return err
		}
	}
	if err := h.entry.write(*r); err != nil {
		return err
	}
	return replace(root, r.Ours, 0o400)
}

// readOwn returns the workspace's hook file, if there is one. It refuses links.
func readOwn(root *os.Root) (content []byte, info fs.FileInfo, err error) {
	for _, name := range []string{folder, File} {
		info, err = root.Lstat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil, nil
		case err != nil:
			return nil, nil, err
		case name == folder && !info.IsDir(), name == File && (!info.Mode().IsRegular() || info.Size() > maxFile):
			return nil, nil, task.Refuse(task.CodeInvalid, "%s is a link, or otherwise not what Antigravity expects there, so Drover puts no hook in it; replace it, or choose another mode.", filepath.Join(root.Name(), name))
		}
	}
	content, err = root.ReadFile(File)
	return content, info, err
}

func replace(root *os.Root, content []byte, mode fs.FileMode) error {
	if err := root.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	_ = root.Remove(Staged)
	file, err := root.OpenFile(Staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	// Windows replaces no read-only file.
	_ = root.Chmod(File, 0o600)
	return root.Rename(Staged, File)
}

// Check fails if the hook is no longer as it was installed.
func (h *Hold) Check() error {
	root, err := os.OpenRoot(h.record.Workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	if content, _, err := readOwn(root); err != nil || !bytes.Equal(content, h.record.Ours) {
		return fmt.Errorf("%s was changed while it held Drover's hook, so the mode may not have been enforced. Any file put there is kept in %s", File, h.entry)
	}
	return nil
}

// Release puts the workspace back.
func (h *Hold) Release() error {
	return errors.Join(h.entry.restore(h.record, false), h.lock.Unlock())
}

// recover is for the holder of the lock.
func (e entry) recover() error {
	r, err := e.read()
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && !r.Held:
		return nil
	case err != nil:
		return err
	}
	return e.restore(r, true)
}

func (e entry) restore(r record, crashed bool) error {
	root, err := os.OpenRoot(r.Workspace)
	if err == nil {
		defer root.Close()
		err = e.putBack(root, r, crashed)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return fmt.Errorf("%s could not be put back from %s: %w", File, e, err)
	}
	r.Held = false
	return e.write(r)
}

func (e entry) putBack(root *os.Root, r record, crashed bool) error {
	current, info, err := readOwn(root)
	if err != nil {
		return err
	}
	_ = root.Remove(Staged)
	if info != nil && !bytes.Equal(current, r.Ours) {
		// The crash came before the hook went in, or the user has put things right since.
		if crashed && !bytes.Contains(current, []byte(Name)) {
			return nil
		}
		if err := os.WriteFile(e.file("changed-"+strconv.FormatInt(time.Now().UnixNano(), 10)+".json"), current, 0o600); err != nil {
			return err
		}
	}
	if r.HadFile {
		original, err := os.ReadFile(e.file(originalFile))
		if err != nil {
			return err
		}
		return replace(root, original, r.Mode)
	}
	if info != nil {
		err = root.Remove(File)
	}
	if r.MadeFolder {
		// It stays if anything else has been put in it.
		_ = root.Remove(folder)
	}
	return err
}

// Recover puts back a workspace whose holder has died. One that is held is left alone.
func (l Ledger) Recover(workspace string) error { return l.entryOf(workspace).sweep() }

// Sweep is Recover for every workspace, and forgets those that are gone.
func (l Ledger) Sweep() (err error) {
	entries, _ := os.ReadDir(string(l))
	for _, found := range entries {
		err = errors.Join(err, entry(filepath.Join(string(l), found.Name())).sweep())
	}
	return err
}

func (e entry) sweep() error {
	r, err := e.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	lock := flock.New(e.file(lockFile))
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	defer lock.Close()
	if _, missing := os.Lstat(r.Workspace); err == nil && !r.Held && errors.Is(missing, fs.ErrNotExist) {
		for _, name := range []string{recordFile, originalFile, lockFile, ""} {
			// Changed files that were kept keep the folder.
			_ = os.Remove(e.file(name))
		}
		return nil
	}
	return e.recover()
}
