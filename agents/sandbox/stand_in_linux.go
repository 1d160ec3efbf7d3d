package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// largestCopy is the size up to which a file is copied into a stand-in. A larger one is mounted.
const largestCopy = 16 << 20

// mount puts one mount in place. What is inside a stand-in gets its place only now, when that is there.
func (r *newRoot) mount(m mount) error {
	if m.inStandIn != "" {
		info, err := os.Stat(m.source)
		if err != nil {
			return err
		}
		// Programs replace such a file by renaming another, which a mount would refuse.
		if m.readOnly && filepath.Dir(m.path) == m.inStandIn && info.Mode().IsRegular() && info.Size() <= largestCopy {
			return r.copyIn(m, info.Mode().Perm())
		}
		if err := r.makePlaceInStandIn(m); err != nil {
			return err
		}
	}
	switch {
	case !m.standIn:
		return r.bind(m)
	case !m.folder:
		return r.bind(mount{source: os.DevNull, path: m.path})
	}
	r.frames = slices.DeleteFunc(r.frames, func(frame string) bool { return holdsPath(m.path, frame) })
	return unix.Mount("tmpfs", r.place+m.path, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=700")
}

func (r *newRoot) copyIn(m mount, mode fs.FileMode) error {
	content, err := os.ReadFile(m.source)
	// The program could not have read it either.
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.WriteFile(r.place+m.path, content, mode)
}

func (r *newRoot) makePlaceInStandIn(m mount) error {
	if m.folder {
		return os.MkdirAll(r.place+m.path, 0o700)
	}
	if err := os.MkdirAll(r.place+filepath.Dir(m.path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(r.place+m.path, nil, 0o600)
}

// linkStandIns makes the links that the stand-ins have covered. It comes last, so that no mount goes through one.
func (r *newRoot) linkStandIns(plan rootPlan) error {
	for _, link := range plan.links {
		if !plan.nearestMount(link.path).standIn {
			continue
		}
		if err := os.MkdirAll(r.place+filepath.Dir(link.path), 0o700); err != nil {
			return err
		}
		if err := os.Symlink(link.target, r.place+link.path); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
