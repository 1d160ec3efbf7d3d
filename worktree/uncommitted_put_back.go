package worktree

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// repairList lists what [Repo.PutBack] is to undo.
type repairList struct {
	Files   []repairedFile
	Stashes []Stash
}

type repairedFile struct {
	Before          userFile
	HadWork         bool
	OnDisk, InIndex bool
	// Left and LeftStaged are the file and its index entry as the agent left them.
	Left       version
	LeftStaged string
	// EditedSince says that someone else had already changed the file again, so Left is not the agent's.
	EditedSince bool
}

// version is a file's contents. Data is nil for one that is absent or too large.
type version struct {
	Disk diskState
	Data []byte
}

func readVersion(file string) version {
	data, _ := readContents(file)
	return version{Disk: diskStateOf(file), Data: data}
}

func (v version) same(other version) bool {
	if int64(len(v.Data)) != v.Disk.Size || int64(len(other.Data)) != other.Disk.Size {
		return v.Disk == other.Disk
	}
	// Git keeps only the kind of a file, and whether it is executable.
	const kept = fs.ModeType | 0o100
	return v.Disk.Exists == other.Disk.Exists && v.Disk.Mode&kept == other.Disk.Mode&kept && bytes.Equal(v.Data, other.Data)
}

// Blamed is a change that an agent made.
type Blamed struct {
	CheckoutChange
	// EditedSince says that the file was written again after the agent's call.
	EditedSince bool
}

// WriteRepair records in a file what PutBack is to undo, with the files as they are now.
func (r *Repo) WriteRepair(to string, files []Blamed, stashes []Stash) error {
	repair := repairList{Stashes: stashes}
	var total int
	for _, change := range files {
		file := repairedFile{
			Before: change.before, HadWork: change.HadWork, OnDisk: change.OnDisk && !change.Unsaved, InIndex: change.InIndex,
			LeftStaged: change.staged, EditedSince: change.EditedSince,
		}
		full := filepath.Join(r.path, change.Path)
		file.Left.Disk = diskStateOf(full)
		if file.OnDisk && total < mostSavedBytes {
			file.Left = readVersion(full)
			total += len(file.Left.Data)
		}
		repair.Files = append(repair.Files, file)
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(repair); err != nil {
		return err
	}
	return os.WriteFile(to, encoded.Bytes(), 0o600)
}

// PutBackPlaces are the files of one repair.
type PutBackPlaces struct {
	// Saved is from SaveUncommitted, and Repair from WriteRepair.
	Saved, Repair string
	// The folder Replaced gets each file that is overwritten or removed. The folder
	// Earlier gets the saved version of each file that has to be left as it is.
	Replaced, Earlier string
}

// PutBackResult says what PutBack did.
type PutBackResult struct {
	// Restored files are as they were, with any later edits of the user's merged in.
	// Those in Left were changed since in a way that could not be merged.
	Restored, Left []string
	Stashes        int
}

// PutBack undoes what an agent did to the checkout and the stash. It keeps what
// the user has done since, and a copy of each file that it replaces. It can be run again after a failure.
func (r *Repo) PutBack(ctx context.Context, places PutBackPlaces) (result PutBackResult, err error) {
	encoded, err := os.ReadFile(places.Repair)
	if err != nil {
		return result, err
	}
	var repair repairList
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&repair); err != nil {
		return result, err
	}
	saved, err := openSaved(places.Saved)
	if err != nil {
		return result, err
	}
	defer saved.Close()
	// A merge writes to the same checkout.
	err = r.locks.merge.do(ctx, func() (err error) {
		if pack, _ := saved.read(objectsEntry); pack != nil {
			if err := r.inModule("").withInput(string(pack)).run(ctx, "unpack-objects", "-q"); err != nil {
				return explain(err, "Git could not read the saved stash and index:")
			}
		}
		if err := r.putBackFiles(ctx, saved, repair.Files, places, &result); err != nil {
			return err
		}
		if err := r.putBackIndex(ctx, repair.Files); err != nil {
			return explain(err, "Git could not stage your changes again:")
		}
		result.Stashes, err = r.putBackStashes(ctx, repair.Stashes)
		return explain(err, "Git could not put your stash back:")
	})
	return result, err
}

func (r *Repo) putBackFiles(ctx context.Context, saved *savedCopy, files []repairedFile, places PutBackPlaces, result *PutBackResult) error {
	var removals, writes []repairedFile
	for _, file := range files {
		switch {
		case !file.OnDisk && file.InIndex:
			result.Restored = append(result.Restored, file.Before.Path)
		case !file.OnDisk:
		case file.Before.Disk.Exists || !file.HadWork && file.Before.Committed != "":
			writes = append(writes, file)
		default:
			removals = append(removals, file)
		}
	}
	// Removals come first, since a new file may stand where a folder was.
	for _, file := range slices.Concat(removals, writes) {
		before, err := r.versionBefore(ctx, saved, file)
		if err != nil {
			return err
		}
		restored, err := r.putBackFile(ctx, file, before, places)
		if err != nil {
			return err
		}
		if restored {
			result.Restored = append(result.Restored, file.Before.Path)
		} else {
			result.Left = append(result.Left, file.Before.Path)
		}
	}
	return nil
}

// versionBefore returns a file as it was when the copy was saved.
func (r *Repo) versionBefore(ctx context.Context, saved *savedCopy, file repairedFile) (before version, err error) {
	mode, blob, committed := strings.Cut(file.Before.Committed, " ")
	switch {
	case file.Before.Disk.Exists:
		before.Disk = file.Before.Disk
		before.Data, err = saved.read(filesFolder + file.Before.Path)
	case !file.HadWork && committed:
		args := []string{"cat-file", "--filters", "--path=" + strings.TrimPrefix(file.Before.Path, file.Before.Module+"/"), blob}
		before.Disk = diskState{Exists: true, Mode: 0o644}
		switch mode {
		case "100755":
			before.Disk.Mode = 0o755
		case "120000":
			before.Disk.Mode = fs.ModeSymlink | 0o777
			args = []string{"cat-file", "blob", blob}
		}
		var data bytes.Buffer
		_, err = r.inModule(file.Before.Module).stream(ctx, &data, args...)
		before.Data = data.Bytes()
	}
	before.Disk.Size = int64(len(before.Data))
	return before, err
}

// putBackFile reports false if the file had to be left as it is.
func (r *Repo) putBackFile(ctx context.Context, file repairedFile, before version, places PutBackPlaces) (bool, error) {
	name := file.Before.Path
	now := readVersion(filepath.Join(r.path, name))
	if now.same(before) {
		return true, nil
	}
	wanted := before
	fits := !file.EditedSince && now.same(file.Left)
	if !fits && !file.EditedSince {
		wanted, fits = r.mergeVersions(ctx, now, file.Left, before)
	}
	if fits && now.Disk.Exists {
		if err := r.keepReplaced(name, places.Replaced); err != nil {
			return false, err
		}
	}
	// The write fails if a folder now stands in the file's place, or a file in its folder's.
	if fits && writeVersion(r.path, name, wanted) == nil {
		return true, nil
	}
	if err := os.MkdirAll(places.Earlier, 0o700); err != nil {
		return false, err
	}
	return false, writeVersion(places.Earlier, name, before)
}

// keepReplaced copies a file of the checkout into a folder, unless an earlier try has.
func (r *Repo) keepReplaced(name, folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	from, err := os.OpenRoot(r.path)
	if err != nil {
		return err
	}
	defer from.Close()
	if link, err := from.Readlink(name); err == nil {
		return writeVersion(folder, name, version{Disk: diskState{Exists: true, Mode: fs.ModeSymlink}, Data: []byte(link)})
	}
	to, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer to.Close()
	return copyEntry(from, to, name, nil)
}

// mergeVersions applies to now the change from left to before. It reports false if they conflict.
func (r *Repo) mergeVersions(ctx context.Context, now, left, before version) (version, bool) {
	scratch, err := r.git.scratch()
	if err != nil {
		return version{}, false
	}
	defer os.RemoveAll(scratch)
	args := []string{"merge-file", "--stdout", "--quiet"}
	for i, side := range []version{now, left, before} {
		file := filepath.Join(scratch, []string{"now", "left", "before"}[i])
		whole := side.Disk.Exists && side.Disk.Mode.IsRegular() && int64(len(side.Data)) == side.Disk.Size
		if !whole || os.WriteFile(file, side.Data, 0o600) != nil {
			return version{}, false
		}
		args = append(args, file)
	}
	var merged bytes.Buffer
	_, err = r.main.stream(ctx, &merged, args...)
	return version{Disk: before.Disk, Data: merged.Bytes()}, err == nil
}

// writeVersion makes, replaces or removes a file in one step. It follows no link out of the folder top.
func writeVersion(top, name string, v version) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	if !v.Disk.Exists {
		if err := root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	temporary := path.Join(path.Dir(name), ".drover-put-back")
	defer func() { _ = root.Remove(temporary) }()
	if v.Disk.Mode.Type() == fs.ModeSymlink {
		err = root.Symlink(string(v.Data), temporary)
	} else {
		err = errors.Join(root.WriteFile(temporary, v.Data, 0o600), root.Chmod(temporary, v.Disk.Mode.Perm()))
	}
	if err != nil {
		return err
	}
	return root.Rename(temporary, name)
}

// putBackIndex stages what was staged, wherever the index is still as the agent left it.
func (r *Repo) putBackIndex(ctx context.Context, files []repairedFile) error {
	index, err := r.readIndex(ctx)
	if err != nil {
		return err
	}
	var entries strings.Builder
	for _, file := range files {
		if !file.InIndex || index[file.Before.Path] != file.LeftStaged {
			continue
		}
		_, blob, _ := strings.Cut(file.LeftStaged, " ")
		removal := "0 " + strings.Repeat("0", len(blob))
		entries.WriteString(cmp.Or(file.Before.Staged, removal) + "\t" + file.Before.Path + "\x00")
	}
	if entries.Len() == 0 {
		return nil
	}
	return r.inModule("").withInput(entries.String()).run(ctx, "update-index", "-z", "--index-info")
}

// putBackStashes puts entries on top of the stash, in their old order.
func (r *Repo) putBackStashes(ctx context.Context, lost []Stash) (stored int, err error) {
	present, err := r.stashes(ctx)
	if err != nil {
		return 0, err
	}
	for _, stash := range slices.Backward(lost) {
		if hasStash(present, stash.Commit) {
			continue
		}
		// This is what `git stash store` does, which refuses to in a bare repository.
		err := r.inModule("").run(ctx, "update-ref", "--create-reflog", "-m", cmp.Or(stash.Subject, "Put back by Drover"), "refs/stash", stash.Commit)
		if err != nil {
			return stored, err
		}
		stored++
	}
	return stored, nil
}
