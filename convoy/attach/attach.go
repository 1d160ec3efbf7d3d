// Package attach checks and keeps the files that come with a prompt.
package attach

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"drover/convoy/api"
	"drover/convoy/task"
)

const maxName = 100

// Check returns the files at some absolute paths, each once, or refuses. It reads none of them.
func Check(paths []string) ([]api.File, error) {
	files := []api.File{}
	var total int64
	for _, path := range paths {
		path = filepath.Clean(path)
		if slices.ContainsFunc(files, func(f api.File) bool { return f.Path == path }) {
			continue
		}
		size, err := measure(path)
		if err != nil {
			return nil, err
		}
		files = append(files, api.File{Path: path, Size: size})
		total = total + size
		if len(files) > task.MaxAttachments {
			return nil, task.Refuse(task.CodeInvalid, "A prompt takes at most %d files; attach fewer, or pack them into one.", task.MaxAttachments)
		}
		if total > task.MaxAttachmentTotal {
			return nil, task.Refuse(task.CodeInvalid, "The files come to more than %s together; attach fewer.", task.Bytes(task.MaxAttachmentTotal))
		}
	}
	return files, nil
}

func measure(path string) (int64, error) {
	info, err := os.Stat(path)
	switch {
	case !filepath.IsAbs(path):
		return 0, refuse(path, "it is not a full path; give it from the root")
	case errors.Is(err, fs.ErrNotExist):
		return 0, refuseAs(task.CodeNotFound, path, "it does not exist; check the path")
	case err != nil:
		return 0, unreadable(path, err)
	case info.IsDir():
		return 0, refuseAs(task.CodeNotFound, path, "it is a folder; attach the files in it")
	case !info.Mode().IsRegular():
		return 0, refuse(path, "it is not a plain file; save its content to one")
	case info.Size() > task.MaxAttachment:
		return 0, tooLarge(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, unreadable(path, err)
	}
	return info.Size(), file.Close()
}

func refuse(path, why string) error { return refuseAs(task.CodeInvalid, path, why) }

func refuseAs(code task.Code, path, why string) error {
	return task.Refuse(code, "%s cannot be attached: %s.", task.OneLine(path, 300), why)
}

func tooLarge(path string) error {
	return refuse(path, "it is larger than "+task.Bytes(task.MaxAttachment)+"; attach the part that matters")
}

func unreadable(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return refuse(path, fmt.Sprintf("it cannot be read (%v); check its permissions", err))
}

// Keep copies files into folder, under names that are free there. If it fails, it keeps none.
func Keep(folder string, files []api.File) (kept []task.Attachment, err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	for _, file := range files {
		a := task.Attachment{Name: freeName(folder, filepath.Base(file.Path))}
		a.Size, err = copyFile(file.Path, filepath.Join(folder, a.Name))
		kept = append(kept, a)
		if err != nil {
			Drop(folder, kept)
			return nil, err
		}
	}
	return kept, nil
}

// Drop undoes [Keep].
func Drop(folder string, kept []task.Attachment) {
	for _, a := range kept {
		_ = os.Remove(filepath.Join(folder, a.Name))
	}
}

func copyFile(from, to string) (int64, error) {
	source, err := os.Open(from)
	if err != nil {
		return 0, unreadable(from, err)
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	// It may have grown since it was checked.
	size, err := io.Copy(target, io.LimitReader(source, task.MaxAttachment+1))
	if err = errors.Join(err, target.Sync(), target.Close()); err == nil && size > task.MaxAttachment {
		err = tooLarge(from)
	}
	return size, err
}

// freeName returns a name that needs no quoting and is not hidden, so that it
// means nothing to Git and no CLI takes it for its own settings.
func freeName(folder, name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, name)
	// Some CLIs ask before they read a .env, which the user has chosen to show.
	name = strings.Trim(strings.ReplaceAll(name, ".env", "-env"), ".-")
	extension := task.Clip(filepath.Ext(name), 16)
	stem := task.Clip(strings.TrimSuffix(name, filepath.Ext(name)), maxName)
	if stem == "" || special(stem, extension) {
		stem = strings.TrimSuffix("attached-"+stem, "-")
	}
	for n, name := 2, stem+extension; ; n++ {
		if _, err := os.Lstat(filepath.Join(folder, name)); err != nil {
			return name
		}
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
}

// special reports a name that CLIs read as instructions.
func special(stem, extension string) bool {
	return strings.EqualFold(extension, ".md") && slices.Contains([]string{"AGENTS", "CLAUDE", "GEMINI"}, strings.ToUpper(stem))
}
