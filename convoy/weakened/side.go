package weakened

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"drover/convoy/task"
)

const (
	modeExecutable = "100755"
	mostLinks      = 8
)

// repository reads each thing at most once, for both sides. After an error it
// finds nothing, and the caller reports err.
type repository struct {
	files    Files
	listing  map[string]Entry
	folders  set
	contents map[string]string
	err      error
}

func (r *repository) oldFiles() map[string]Entry {
	if r.listing == nil && r.err == nil {
		r.listing, r.err = r.files.ListOld()
	}
	return r.listing
}

func (r *repository) hadFolder(folder string) bool {
	if r.folders == nil {
		r.folders = set{".": true}
		for file := range r.oldFiles() {
			for dir := path.Dir(file); !r.folders[dir]; dir = path.Dir(dir) {
				r.folders[dir] = true
			}
		}
	}
	return r.folders[folder]
}

func (r *repository) blob(id string) string {
	text, known := r.contents[id]
	if !known && r.err == nil {
		text, r.err = r.files.Read(id, maxSize+1)
		r.contents[id] = text
	}
	return text
}

// side is the files before a change, or after it.
type side struct {
	*repository
	// changed has the same paths on both sides, and changedPaths has them in order.
	changed      map[string]Entry
	changedPaths []string
	globs        map[string][]string
}

func sidesOf(changes []task.FileChange, files Files) (before, after side) {
	old := map[string]Entry{}
	now := map[string]Entry{}
	for _, c := range changes {
		for _, file := range []string{c.Path, cmp.Or(c.OldPath, c.Path)} {
			old[file] = Entry{}
			now[file] = Entry{}
		}
	}
	for _, c := range changes {
		old[cmp.Or(c.OldPath, c.Path)] = Entry{c.OldMode, c.OldBlob}
		now[c.Path] = Entry{c.Mode, c.Blob}
	}
	shared := &repository{files: files, contents: map[string]string{}}
	paths := slices.Sorted(maps.Keys(old))
	return side{shared, old, paths, map[string][]string{}}, side{shared, now, paths, map[string][]string{}}
}

func (s side) isChanged(file string) bool {
	_, changed := s.changed[file]
	return changed
}

func (s side) entry(file string) Entry {
	if entry, changed := s.changed[file]; changed {
		return entry
	}
	return s.oldFiles()[file]
}

// resolve follows symbolic links. It returns where they lead, and a fact for
// each link or submodule on the way.
func (s side) resolve(file string) (target string, way []fact) {
	for end := 1; end <= len(file) && len(way) < mostLinks; end++ {
		if end < len(file) && file[end] != '/' {
			continue
		}
		step := file[:end]
		switch entry := s.entry(step); entry.Mode {
		case task.ModeSubmodule:
			return file, append(way, fact{path: step, text: entry.Blob, detail: "runs a file of this submodule, which changed"})
		case task.ModeSymlink:
			link := s.blob(entry.Blob)
			way = append(way, fact{path: step, text: link, detail: "uses this path, and a symbolic link changes where it leads"})
			if path.IsAbs(link) {
				return "", way
			}
			file = path.Join(path.Dir(step), link, file[end:])
			end = 0
		}
	}
	return file, way
}

func (s side) exists(file string) bool {
	target, way := s.resolve(file)
	return way != nil || s.entry(target).Mode != ""
}

// glob returns the files that match a pattern, in order.
func (s side) glob(pattern string) []string {
	matches, known := s.globs[pattern]
	if known {
		return matches
	}
	for file := range s.oldFiles() {
		if !s.isChanged(file) && matchesPath(pattern, file) {
			matches = append(matches, file)
		}
	}
	for file, entry := range s.changed {
		if entry.Mode != "" && matchesPath(pattern, file) {
			matches = append(matches, file)
		}
	}
	slices.Sort(matches)
	s.globs[pattern] = matches
	return matches
}

// matchesPath is [path.Match], with one ** for any number of folders.
func matchesPath(pattern, file string) bool {
	start, end, deep := strings.Cut(pattern, "**/")
	if !deep {
		return matches(pattern, file)
	}
	return strings.HasPrefix(file, start) && matches(path.Base(end), path.Base(file))
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
}

func isWithin(file, folder string) bool {
	return folder == "." || file == folder || strings.HasPrefix(file, folder+"/")
}

// readTogether reads some files in one go, ahead of their use.
func (s side) readTogether(files []string) {
	var blobs []string
	for _, file := range files[:min(len(files), mostFiles)] {
		entry := s.entry(file)
		if _, known := s.contents[entry.Blob]; !known && strings.HasPrefix(entry.Mode, "100") {
			blobs = append(blobs, entry.Blob)
		}
	}
	if s.err != nil || len(blobs) == 0 {
		return
	}
	next := 0
	s.err = s.files.ReadEach(blobs, maxSize+1, func(text string) {
		s.contents[blobs[next]] = text
		next++
	})
}
