package worktree

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

// MaxText is the size above which any file counts as binary.
const MaxText = 64 << 20

var objectID = lazy.Regexp(`^[0-9a-fA-F]{7,64}$`)

func checkIDs(ids ...string) error {
	for _, id := range ids {
		if !objectID().MatchString(id) {
			return task.Refuse(task.CodeInvalid, "%q is not the id of a commit or tree. Give the id in hexadecimal.", task.Clip(id, 80))
		}
	}
	return nil
}

func (r *Repo) treeOf(ctx context.Context, id string) (string, error) {
	if err := checkIDs(id); err != nil {
		return "", err
	}
	return r.recall(id, func() (string, error) {
		tree, err := r.main.resolve(ctx, id+"^{tree}")
		if err == nil && tree == "" {
			err = task.Refuse(task.CodeNotFound, "The repository at %s has no commit or tree %s. Reload the task's changes.", r.path, id)
		} else if err == nil {
			r.remember(tree, tree)
		}
		return tree, err
	})
}

// diff streams the difference of two trees. The plumbing command ignores most
// of the user's diff settings, and the options here overrule the rest.
func (r *Repo) diff(ctx context.Context, out io.Writer, from, to string, format []string, pathspecs ...string) error {
	if err := checkIDs(from, to); err != nil {
		return err
	}
	git := r.main.withoutHooks().
		withConfig("diff.suppressBlankEmpty=false", "core.quotePath=true", "core.bigFileThreshold="+strconv.Itoa(MaxText), "core.attributesFile="+os.DevNull).
		withEnv("GIT_DIFF_OPTS=", "GIT_LITERAL_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0", "GIT_ATTR_NOSYSTEM=1")
	_, err := git.stream(ctx, out, slices.Concat([]string{
		"diff-tree", "-r", "--find-renames", "-l1000", "--diff-algorithm=myers", "--indent-heuristic",
		"--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none",
	}, format, []string{from, to, "--"}, pathspecs)...)
	if exitCode(err) != 0 {
		for _, id := range []string{from, to} {
			if _, unknown := r.treeOf(ctx, id); unknown != nil {
				return unknown
			}
		}
	}
	return err
}

// Changes lists the files that differ between two commits or trees.
func (r *Repo) Changes(ctx context.Context, from, to string) (task.Changes, error) {
	from, err := r.treeOf(ctx, from)
	if err != nil {
		return task.Changes{}, err
	}
	if to, err = r.treeOf(ctx, to); err != nil {
		return task.Changes{}, err
	}
	files, err := r.changedFiles(ctx, from, to)
	return task.Changes{From: from, To: to, Stat: total(files), Files: files}, err
}

// Comparison chooses a diff between two commits or trees.
type Comparison struct {
	From, To         string
	IgnoreWhitespace bool
	// Path, if set, narrows the diff to one file. OldPath is its name before a rename.
	Path, OldPath string
}

// Scan streams a diff to visit, in one run of Git, and returns its files.
func (r *Repo) Scan(ctx context.Context, c Comparison, visit Visitor) ([]task.FileChange, error) {
	pathspecs, err := c.pathspecs()
	if err != nil {
		return nil, err
	}
	format := []string{"-z", "--raw", "--patch"}
	if c.IgnoreWhitespace {
		format = append(format, "--ignore-all-space")
	}
	pipe, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- r.diff(ctx, out, c.From, c.To, format, pathspecs...)
		out.Close()
	}()
	in := bufio.NewReaderSize(pipe, 64<<10)
	files, err := readRecords(in)
	if err == nil {
		err = readPatch(in, files, visit)
	}
	_, _ = io.Copy(io.Discard, pipe)
	return files, cmp.Or(<-ended, err)
}

// CheckPath refuses what cannot be the path of a file in a tree.
func CheckPath(path string) error {
	if strings.ContainsRune(path, 0) || slices.ContainsFunc(strings.Split(path, "/"), func(part string) bool { return part == "" || part == "." || part == ".." }) {
		return task.Refuse(task.CodeInvalid, "%q is not the path of a file in the repository. Use a path from the list of changes.", task.Clip(path, 200))
	}
	return nil
}

func (c Comparison) pathspecs() (pathspecs []string, err error) {
	for _, p := range []string{c.Path, c.OldPath} {
		if p == "" {
			continue
		}
		if err := CheckPath(p); err != nil {
			return nil, err
		}
		pathspecs = append(pathspecs, ":(literal)"+p)
		// A path also matches the contents of a folder that took the file's place.
		if !strings.HasPrefix(c.Path, p+"/") && !strings.HasPrefix(c.OldPath, p+"/") {
			pathspecs = append(pathspecs, ":(exclude,glob)"+globEscaper.Replace(p)+"/**")
		}
	}
	return pathspecs, nil
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// Patch writes a patch that `git apply` accepts, binary files included.
func (r *Repo) Patch(ctx context.Context, out io.Writer, from, to string) error {
	return r.diff(ctx, out, from, to, []string{"--patch", "--binary", "--full-index"})
}

// PatchUnder is Patch for a repository in a folder of that name, beside others.
func (r *Repo) PatchUnder(ctx context.Context, out io.Writer, folder, from, to string) error {
	// The lines that tell of a rename take no prefix.
	return r.diff(ctx, out, from, to, []string{"--patch", "--binary", "--full-index", "--no-renames", "--src-prefix=a/" + folder + "/", "--dst-prefix=b/" + folder + "/"})
}

func (r *Repo) changedFiles(ctx context.Context, from, to string) ([]task.FileChange, error) {
	listing, err := r.recall(from+".."+to, func() (string, error) {
		var out strings.Builder
		err := r.diff(ctx, &out, from, to, []string{"-z", "--raw", "--numstat"})
		return out.String(), err
	})
	if err != nil {
		return nil, err
	}
	in := bufio.NewReader(strings.NewReader(listing))
	files, err := readRecords(in)
	if err != nil {
		return nil, err
	}
	return files, readCounts(in, files)
}

func total(files []task.FileChange) task.Stat {
	stat := task.Stat{Files: len(files)}
	for _, file := range files {
		stat.Added += file.Added
		stat.Removed += file.Removed
	}
	return stat
}

// changedPaths lists every path that differs, both ends of a rename included.
func (r *Repo) changedPaths(ctx context.Context, from, to string) ([]string, error) {
	return r.pathsWithStatus(ctx, from, to, "ADMT")
}

// pathsWithStatus is changedPaths for some of Git's letters, such as A for added and D for deleted.
func (r *Repo) pathsWithStatus(ctx context.Context, from, to, letters string) (paths []string, err error) {
	fields, err := r.diffTrees(ctx, from, to, "--name-status", "--no-renames")
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(fields, 2) {
		if strings.Contains(letters, pair[0]) {
			paths = append(paths, pair[len(pair)-1])
		}
	}
	return paths, nil
}

// diffTrees returns the fields that `git diff-tree` prints for two commits or trees.
func (r *Repo) diffTrees(ctx context.Context, from, to string, options ...string) ([]string, error) {
	trees := []string{r.treeIfKnown(from), r.treeIfKnown(to)}
	out, err := r.askObjects(ctx, trees, slices.Concat([]string{"diff-tree", "-r", "-z", "--ignore-submodules=none"}, options, trees, []string{"--"})...)
	return splitAtNUL(out), err
}
