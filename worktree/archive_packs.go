package worktree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

const (
	// recentTasks is how many archived tasks tell Git where to stop walking the history.
	recentTasks = 16
	// Above mostPacks, all but the largest few are joined, since Git may search every one for an object.
	mostPacks   = 24
	packsSpared = 8
)

// filesIn returns the files of a folder that have an ending, in no order.
func filesIn(folder, ending string) (files []fs.FileInfo) {
	entries, _ := os.ReadDir(folder) // A store has none until they are needed.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), ending) {
			files = append(files, info)
		}
	}
	return files
}

// archivedTasks lists those with a list, the newest first.
func (s *store) archivedTasks() (ids []task.ID) {
	lists := filesIn(s.lists(), "")
	slices.SortFunc(lists, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, list := range lists {
		ids = append(ids, task.ID(list.Name()))
	}
	return ids
}

func (s *store) refsOfTasks(ids []task.ID) (all []archivedRef, err error) {
	for _, id := range ids {
		refs, err := s.archivedRefs(id)
		if err != nil {
			return nil, err
		}
		all = append(all, refs...)
	}
	// A crash can leave a list half written, under a temporary name.
	return slices.DeleteFunc(all, func(ref archivedRef) bool { return len(ref.commit) < 40 || checkIDs(ref.commit) != nil }), nil
}

// packNames returns the archive's packs, the largest first. It leaves out what a partial clone has fetched.
func (s *store) packNames() (names []string) {
	packs := filesIn(s.packs(), ".pack")
	slices.SortFunc(packs, func(a, b fs.FileInfo) int { return cmp.Compare(b.Size(), a.Size()) })
	for _, pack := range packs {
		base := filepath.Join(s.packs(), strings.TrimSuffix(pack.Name(), ".pack"))
		if exists(base+".idx") && !exists(base+".promisor") {
			names = append(names, pack.Name())
		}
	}
	return names
}

// writePack has Git write and flush a pack in the store. It returns the names of what was written.
func (s *store) writePack(ctx context.Context, git caller, input []string, options ...string) (names []string, err error) {
	// What a run that was stopped has left.
	for _, file := range filesIn(s.packs(), "") {
		if strings.HasPrefix(file.Name(), "tmp_") {
			_ = os.Remove(filepath.Join(s.packs(), file.Name()))
		}
	}
	git = git.looking().withConfig("core.fsync=pack,pack-metadata", "core.fsyncMethod=fsync", "pack.threads=1", "pack.writeBitmaps=false")
	args := slices.Concat([]string{"pack-objects", "--quiet", "--non-empty", "--delta-base-offset"}, options, []string{filepath.Join(s.packs(), "pack")})
	out, err := git.withInput(strings.Join(input, "\n")+"\n").text(ctx, args...)
	for hash := range strings.FieldsSeq(out) {
		names = append(names, "pack-"+hash+".pack")
	}
	return names, err
}

// packHistory writes a pack of all that some commits lead to. Git never prunes what a partial clone got from its remote.
func (s *store) packHistory(ctx context.Context, git caller, revisions []string, options ...string) ([]string, error) {
	return s.writePack(ctx, git, revisions, append([]string{"--revs", "--exclude-promisor-objects"}, options...)...)
}

// addToPacks adds what the archive lacks of some commits.
func (r *Repo) addToPacks(ctx context.Context, commits []string) error {
	recent := r.store.archivedTasks()
	known, err := r.store.refsOfTasks(recent[:min(len(recent), recentTasks)])
	if err != nil {
		return err
	}
	revisions := slices.Clone(commits)
	for _, commit := range commitsOf(known) {
		revisions = append(revisions, "^"+commit)
	}
	var options []string
	for _, name := range r.store.packNames() {
		options = append(options, "--keep-pack="+name)
	}
	if _, err := r.store.packHistory(ctx, r.stored(), revisions, options...); err != nil {
		return err
	}
	return r.joinSmallPacks(ctx)
}

func (r *Repo) joinSmallPacks(ctx context.Context) error {
	names := r.store.packNames()
	if len(names) <= mostPacks {
		return nil
	}
	small := names[packsSpared:]
	joined, err := r.store.writePack(ctx, r.stored(), small, "--stdin-packs")
	if err != nil {
		return err
	}
	// Windows keeps a pack that Git has open. It is joined again the next time.
	_ = r.store.replacePacks(small, joined)
	return nil
}

// replacePacks deletes packs whose objects are in newer ones, or are no longer wanted.
func (s *store) replacePacks(old, newer []string) (err error) {
	syncFolders(s.packs())
	for _, name := range old {
		if slices.Contains(newer, name) {
			continue
		}
		// The index goes first: without it, Git passes over the rest.
		for _, ending := range []string{".idx", ".rev", ".pack"} {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.packs(), strings.TrimSuffix(name, ".pack")+ending)))
		}
	}
	return err
}
