package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A confined process has a root folder of its own, which holds only what it was granted.
// Landlock gives the rights. The root closes what Landlock leaves open: a change of
// mode or times, a file inside a writable folder, and on most kernels other programs' sockets.

// scratchFolders are empty and writable in each sandbox, and go with it.
var scratchFolders = []string{"/tmp", "/var/tmp", "/dev/shm"}

// deviceLinks are in every /dev.
var deviceLinks = []symlink{
	{"/dev/fd", "/proc/self/fd"}, {"/dev/stdin", "/proc/self/fd/0"}, {"/dev/stdout", "/proc/self/fd/1"}, {"/dev/stderr", "/proc/self/fd/2"}, {"/dev/ptmx", "pts/ptmx"},
}

// asideFolder holds the grants that were moved out of a scratch folder.
const asideFolder = "/run/drover"

// mount shows a real file or folder at a path in the new root.
type mount struct {
	source, path     string
	folder, readOnly bool
	// standIn shows something empty in place of the source. inStandIn is the stand-in that this is right inside.
	standIn   bool
	inStandIn string
}

// covers reports whether a mount leaves nothing for one inside it to add.
func (m mount) covers(inner mount) bool {
	if m.standIn || inner.standIn {
		return m.path == inner.path
	}
	return inner.readOnly || !m.readOnly
}

// rootPlan is all that a new root holds.
type rootPlan struct {
	mounts []mount
	links  []symlink
	// folders must exist, though they may be empty.
	folders []string
	// scratch has the access to each scratch folder.
	scratch []grant
}

// planRoot works out the root for some grants. named are the paths by which programs know those.
func planRoot(grants []grant, sealed, named []string) rootPlan {
	plan := rootPlan{links: slices.Concat(deviceLinks, linksIn(named))}
	for _, folder := range scratchFolders {
		plan.scratch = append(plan.scratch, grant{folder, true, writing})
	}
	// A folder comes before what it holds, and the most access to a path first.
	grants = slices.SortedFunc(slices.Values(grants), func(a, b grant) int {
		return cmp.Or(comparePaths(a.path, b.path), cmp.Compare(b.access, a.access))
	})
	var outer []mount
	for _, g := range grants {
		for len(outer) > 0 && !holdsPath(outer[len(outer)-1].source, g.path) {
			outer = outer[:len(outer)-1]
		}
		next := mount{source: g.path, path: g.path, folder: g.folder, readOnly: g.access == reading, standIn: g.access == standingIn}
		if len(outer) > 0 && outer[len(outer)-1].covers(next) {
			plan.limitScratch(g)
			continue
		}
		if len(outer) > 0 && outer[len(outer)-1].standIn {
			next.inStandIn = outer[len(outer)-1].path
		}
		if limited := g.access == recording || g.access == locking; limited && slices.Contains(scratchFolders, filepath.Dir(g.path)) {
			// Landlock would give it the rights of the scratch folder around it.
			next.path = filepath.Join(asideFolder, g.path)
			plan.links = append(plan.links, symlink{g.path, next.path})
		} else {
			plan.limitScratch(g)
		}
		outer = append(outer, next)
		plan.mounts = append(plan.mounts, next)
	}
	for _, path := range slices.Sorted(slices.Values(sealed)) {
		plan.seal(resolvedAbove(path))
	}
	return plan
}

// comparePaths puts all that a folder holds right after it.
func comparePaths(a, b string) int {
	return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
}

// limitScratch lowers the access to a scratch folder that holds a grant, because Landlock's rights pass down to all below.
func (p *rootPlan) limitScratch(g grant) {
	for i, folder := range p.scratch {
		if g.access != reading && below(folder.path, g.path) {
			p.scratch[i].access = min(folder.access, g.access)
		}
	}
}

// seal makes a path read-only, if it is inside a writable mount. A link is sealed itself, not what it leads to.
func (p *rootPlan) seal(path string) {
	info, err := os.Lstat(path)
	if err != nil {
		return
	}
	nearest := p.nearestMount(path)
	if nearest.path == "" || nearest.readOnly || nearest.standIn {
		return
	}
	// A mount cannot be renamed, but a folder on the way to it could be.
	var between []mount
	for folder := filepath.Dir(path); below(nearest.path, folder); folder = filepath.Dir(folder) {
		between = append(between, mount{source: folder, path: folder, folder: true})
	}
	slices.Reverse(between)
	p.mounts = append(p.mounts, between...)
	p.mounts = append(p.mounts, mount{source: path, path: path, folder: info.IsDir(), readOnly: true})
}

// nearestMount returns the innermost mount that holds a path, or none.
func (p rootPlan) nearestMount(path string) (nearest mount) {
	for _, m := range p.mounts {
		if holdsPath(m.path, path) && len(m.path) >= len(nearest.path) {
			nearest = m
		}
	}
	return nearest
}

// enter builds the root in an empty folder, and makes it this process's own.
func (p rootPlan) enter(place string) error {
	workingFolder, err := unix.Getwd()
	if err != nil {
		return err
	}
	// Nothing that is mounted here may show outside.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making its mounts private: %w", err)
	}
	root := newRoot{place: place, made: map[string]bool{"/": true}}
	p.folders = append(p.folders, workingFolder)
	if err := root.build(p); err != nil {
		return err
	}
	// With the same folder twice, the old root ends up on top of the new one, from where it can be taken off.
	err = errors.Join(unix.Chdir(place), unix.PivotRoot(".", "."))
	if err != nil {
		return fmt.Errorf("changing its root: %w", err)
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return fmt.Errorf("leaving the old root: %w", err)
	}
	_ = os.Remove(place)
	return unix.Chdir(workingFolder)
}

// newRoot is a root while it is being built. Its paths are as they will be inside.
type newRoot struct {
	place string
	// made holds the folders that exist already.
	made map[string]bool
	// frames are the file systems that only hold mounts and links. They become read-only at the end.
	frames []string
}

func (r *newRoot) build(plan rootPlan) error {
	if err := r.mountFrame("/"); err != nil {
		return err
	}
	// The place is inside the temp folder, whose mount must not bring it along.
	if err := unix.Mount("", r.place, "", unix.MS_UNBINDABLE, ""); err != nil {
		return err
	}
	for _, folder := range scratchFolders {
		if err := r.mountNew("tmpfs", folder, "mode=1777"); err != nil {
			return err
		}
	}
	if err := r.mountNew("devpts", "/dev/pts", "newinstance,ptmxmode=0666,mode=0620"); err != nil {
		return err
	}
	// All is made before the first real folder is mounted, so that nothing can be made in one.
	if err := r.makePlaces(plan); err != nil {
		return err
	}
	for _, m := range plan.mounts {
		// What has gone since it was listed is left out, as it is by Landlock.
		if err := r.mount(m); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("mounting %s: %w", m.source, err)
		}
	}
	if err := r.linkStandIns(plan); err != nil {
		return err
	}
	return r.closeFrames()
}

func (r *newRoot) makePlaces(plan rootPlan) error {
	var mounted string
	for _, m := range plan.mounts {
		if mounted != "" && holdsPath(mounted, m.path) {
			continue
		}
		mounted = m.path
		if err := r.makePlace(m); err != nil {
			return fmt.Errorf("making a place for %s: %w", m.path, err)
		}
	}
	for _, folder := range plan.folders {
		if err := r.makeFolder(folder); err != nil {
			return err
		}
	}
	for _, link := range plan.links {
		if err := r.makeFolder(filepath.Dir(link.path)); err != nil {
			return err
		}
		if err := os.Symlink(link.target, r.place+link.path); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (r *newRoot) makePlace(m mount) error {
	if m.folder {
		return r.makeFolder(m.path)
	}
	if err := r.makeFolder(filepath.Dir(m.path)); err != nil {
		return err
	}
	return os.WriteFile(r.place+m.path, nil, 0o600)
}

func (r *newRoot) makeFolder(path string) error {
	if r.made[path] {
		return nil
	}
	parent := filepath.Dir(path)
	if err := r.makeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(r.place+path, 0o755); err != nil {
		return err
	}
	r.made[path] = true
	// Otherwise a write to a closed folder under /tmp would seem to succeed.
	if slices.Contains(scratchFolders, parent) {
		return r.mountFrame(path)
	}
	return nil
}

func (r *newRoot) mountFrame(path string) error {
	if err := r.mountNew("tmpfs", path, "mode=755"); err != nil {
		return err
	}
	r.frames = append(r.frames, path)
	return nil
}

func (r *newRoot) mountNew(kind, path, options string) error {
	if err := r.makeFolder(path); err != nil {
		return err
	}
	if err := unix.Mount(kind, r.place+path, kind, unix.MS_NOSUID, options); err != nil {
		return fmt.Errorf("mounting %s: %w", path, err)
	}
	return nil
}

// bind follows no link at the end of either path.
func (r *newRoot) bind(m mount) error {
	tree, err := unix.OpenTree(unix.AT_FDCWD, m.source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_SYMLINK_NOFOLLOW)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	if m.readOnly {
		if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
			return err
		}
	}
	// A frame at this very path is now covered, and needs no closing.
	r.frames = slices.DeleteFunc(r.frames, func(frame string) bool { return holdsPath(m.path, frame) })
	return unix.MoveMount(tree, "", unix.AT_FDCWD, r.place+m.path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func (r *newRoot) closeFrames() error {
	for _, frame := range r.frames {
		if err := unix.MountSetattr(unix.AT_FDCWD, r.place+frame, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
			return fmt.Errorf("closing %s: %w", frame, err)
		}
	}
	return nil
}

// symlink is a symbolic link, at a path with no other link in it.
type symlink struct{ path, target string }

// linksIn returns the links that the system follows on its way to those of the paths that exist.
func linksIn(paths []string) []symlink {
	var links []symlink
	seen := map[string]bool{"/": true}
	var follow func(path string)
	follow = func(path string) {
		if seen[path] {
			return
		}
		seen[path] = true
		follow(filepath.Dir(path))
		target, err := os.Readlink(path)
		if err != nil {
			return
		}
		folder := resolved(filepath.Dir(path))
		links = append(links, symlink{filepath.Join(folder, filepath.Base(path)), target})
		if !filepath.IsAbs(target) {
			target = filepath.Join(folder, target)
		}
		follow(filepath.Clean(target))
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			follow(filepath.Clean(path))
		}
	}
	return links
}
