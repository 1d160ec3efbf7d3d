package reviews

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"drover/convoy/task"
)

// ExportPatch saves a task's patch in a new file, whole or not at all.
func (s *Service) ExportPatch(ctx context.Context, ref task.Ref, path string) error {
	if !filepath.IsAbs(path) {
		return task.Refuse(task.CodeInvalid, "%q is not a full path; give the file from the root, or from ~.", task.OneLine(path, 200))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	switch {
	case errors.Is(err, fs.ErrExist):
		return task.Refuse(task.CodeInvalid, "%s already exists; choose another name.", path)
	case errors.Is(err, fs.ErrNotExist):
		return task.Refuse(task.CodeInvalid, "There is no folder %s; choose another.", filepath.Dir(path))
	case err != nil:
		return task.Refuse(task.CodeInvalid, "The patch cannot be saved there (%v); choose another place.", err)
	}
	if err = errors.Join(s.Patch(ctx, file, ref), file.Close()); err != nil {
		_ = os.Remove(path) // The first error is the one to report.
	}
	return err
}
