package touched

import (
	"path/filepath"
	"slices"
	"strings"
)

// gitReaders change no file, no entry of the index and no HEAD.
var gitReaders = strings.Fields(`
	status log diff show blame grep shortlog describe ls-files ls-tree ls-remote cat-file rev-parse rev-list merge-base
	diff-tree diff-index diff-files for-each-ref show-ref name-rev check-ignore check-attr count-objects format-patch
	branch tag remote config fetch push worktree gc prune fsck reflog help version`)

// gitCommitters move HEAD, and bring the files and the index along.
var gitCommitters = strings.Fields("commit merge pull rebase cherry-pick revert am switch")

// git notes what a Git command could change. It may change the shell's folder, so s is a subshell.
func (s *shell) git(args []string) {
	args = s.gitOptions(args)
	if len(args) == 0 {
		return
	}
	command := args[0]
	args = args[1:]
	if command == "stash" {
		s.gitStash(args)
		return
	}
	if (command == "reflog" || command == "update-ref") && s.sharesStash() && rewritesStash(args) {
		s.reach.dropsQuietly = s.call
	}
	if _, there := s.inCheckout("."); !there || slices.Contains(gitReaders, command) {
		return
	}
	switch command {
	case "add":
		s.notePaths(operands(args), possibly, staged)
	case "rm", "mv":
		s.notePaths(operands(args), discards, tracked|staged)
	case "clean":
		if hasOption(args, 'n', "--dry-run") {
			return
		}
		kinds := untracked
		if hasOption(args, 'x', "") || hasOption(args, 'X', "") {
			kinds |= ignored
		}
		s.notePathsOr(".", operands(args), discards, kinds)
	case "restore", "checkout", "reset":
		s.gitDiscard(command, args)
	default:
		s.notePaths(nil, possibly, tracked|untracked)
	}
	if slices.Contains(gitCommitters, command) {
		s.reach.movesHead = s.call
		if hasOption(args, 'f', "--discard-changes") && command == "switch" {
			s.notePaths(nil, discards, tracked|staged)
		}
	}
}

// gitOptions follows the options before Git's command, and returns the rest.
func (s *shell) gitOptions(args []string) []string {
	if tree := s.variables["GIT_WORK_TREE"]; tree != "" {
		s.folder = s.locate(tree)
	}
	for len(args) > 0 && isOption(args[0]) {
		name, value, joined := strings.Cut(args[0], "=")
		args = args[1:]
		if !joined && len(args) > 0 && slices.Contains([]string{"-C", "-c", "--work-tree", "--git-dir"}, name) {
			value = args[0]
			args = args[1:]
		}
		if name == "-C" || name == "--work-tree" {
			s.changeFolder(nil, []string{value})
		}
	}
	return args
}

// gitDiscard knows the three commands that set files or the index back.
func (s *shell) gitDiscard(command string, args []string) {
	paths := operands(args)
	if at := slices.Index(args, "--"); at >= 0 {
		paths = args[at+1:]
	}
	switch {
	case command == "reset" && hasOption(args, 0, "--hard"), command == "checkout" && hasOption(args, 'f', "--force") && !slices.Contains(args, "--"):
		s.notePaths(nil, discards, tracked|staged)
	case command == "reset" && slices.Contains(args, "--"), command == "restore" && hasOption(args, 'S', "--staged") && !hasOption(args, 'W', "--worktree"):
		s.notePaths(paths, possibly, staged)
	case command == "reset":
		s.notePaths(nil, possibly, staged)
	case len(paths) == 0:
	case hasOption(args, 'S', "--staged"), command == "checkout" && len(operands(args)) > 1:
		// A commit may be named before the paths, and then the index is set back too.
		s.notePaths(paths, discards, tracked|staged)
	default:
		s.notePaths(paths, discards, tracked)
	}
	if command != "restore" && !slices.Contains(args, "--") && len(paths) > 0 && !slices.Contains(paths, ".") {
		s.reach.movesHead = s.call
	}
}

func (s *shell) gitStash(args []string) {
	action := "push"
	if len(args) > 0 && !isOption(args[0]) {
		action = args[0]
	}
	if !s.sharesStash() {
		return
	}
	_, there := s.inCheckout(".")
	switch action {
	case "clear":
		s.reach.dropsQuietly = s.call
	case "pop", "drop", "branch":
		s.drops++
	case "push", "save":
		if !there {
			return
		}
		s.reach.stashesInCheckout = true
		kinds := tracked | staged
		if hasOption(args, 'u', "--include-untracked") {
			kinds |= untracked
		}
		if hasOption(args, 'a', "--all") {
			kinds |= untracked | ignored
		}
		s.notePaths(nil, discards, kinds)
	}
	if there && (action == "pop" || action == "apply" || action == "branch") {
		s.notePaths(nil, possibly, tracked|untracked)
	}
}

// sharesStash reports whether the working folder is, or may be, in a worktree of the user's repository.
func (s *shell) sharesStash() bool {
	if !filepath.IsAbs(s.folder) {
		return true
	}
	_, own := inside(s.reach.place.Worktree, resolve(s.folder))
	_, there := s.inCheckout(".")
	return own || there
}

// rewritesStash is for the arguments of `git reflog` and `git update-ref`.
func rewritesStash(args []string) bool {
	deletes := slices.ContainsFunc(args, func(arg string) bool { return arg == "expire" || arg == "delete" || arg == "drop" || arg == "-d" })
	return deletes && slices.ContainsFunc(args, func(arg string) bool { return arg == "--all" || strings.Contains(arg, "stash") })
}

// notePaths notes Git's path arguments. With none, a command works on the whole checkout.
func (s *shell) notePaths(paths []string, sure certainty, kinds fileKinds) {
	s.notePathsOr(s.reach.place.Checkout, paths, sure, kinds)
}

func (s *shell) notePathsOr(whole string, paths []string, sure certainty, kinds fileKinds) {
	if len(paths) == 0 {
		paths = []string{whole}
	}
	for _, path := range paths {
		// Git's own patterns match in ways that a shell's do not.
		if strings.HasPrefix(path, ":") || strings.ContainsAny(path, "*"+unknown) {
			path = s.reach.place.Checkout
		}
		s.note(path, sure, kinds)
	}
}
