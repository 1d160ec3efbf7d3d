package touched

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// readers change no file of the user's, except by a redirection.
var readers = strings.Fields(`
	: [ test true false echo printf pwd which type sleep wait exit set unset read date printenv
	cat bat head tail less more nl tac wc cut tr uniq sort column comm paste fold rev strings od xxd hexdump
	ls tree stat file du df basename dirname realpath readlink mkdir md5sum sha1sum sha256sum shasum cksum
	grep egrep fgrep rg ag fd diff cmp jq cloc pytest mypy pyright`)

// testCommands are the subcommands with which a build tool only looks, as in `go vet` and `npm test`.
var testCommands = strings.Fields("test vet check list ls doc pytest unittest --version")

var buildTools = strings.Fields("go cargo make npm pnpm yarn bun mvn gradle dotnet python python3")

// wrappers run the command that follows their own options. Each has those of them that take a value.
var wrappers = map[string][]string{
	"sudo": {"-u"}, "env": {"-u"}, "nice": {"-n"}, "timeout": {"-s", "-k"}, "xargs": {"-I", "-n", "-P", "-d"},
	"command": nil, "exec": nil, "nohup": nil, "time": nil,
}

var shells = strings.Fields("sh bash zsh dash")

// program notes what one command could change. input holds its here-documents.
func (s *shell) program(words, input []string) {
	if len(words) == 0 {
		return
	}
	name := strings.TrimSuffix(filepath.Base(words[0]), ".exe")
	args := words[1:]
	files := operands(args)
	valued, wraps := wrappers[name]
	switch {
	case slices.Contains(readers, name) && !toldToWrite(name, args):
	case slices.Contains(buildTools, name) && len(files) > 0 && slices.Contains(testCommands, files[0]):
	case wraps:
		// An assignment of env's, or the duration of timeout's, comes before the command.
		rest := skipOptions(args, valued...)
		for len(rest) > 0 && (strings.Contains(rest[0], "=") || strings.IndexAny(rest[0], "0123456789") == 0) {
			rest = rest[1:]
		}
		s.program(rest, input)
	case name == "cd" || name == "pushd":
		left := s.folder
		s.changeFolder(args, files)
		s.variables["OLDPWD"] = left
	case name == "popd":
		s.folder = s.variables["OLDPWD"]
	case name == "eval":
		s.run(strings.Join(args, " "))
	case slices.Contains(shells, name) && len(files) > 0 && hasOption(args, 'c', ""):
		s.subshell().run(files[0])
	case slices.Contains(shells, name) && len(files) == 0:
		s.subshell().run(strings.Join(input, "\n"))
	case name == "git":
		s.subshell().git(args)
	case name == "find":
		s.find(args)
	default:
		s.fileProgram(name, args, input)
	}
}

// toldToWrite reports whether one of the readers has an option with which it may change files.
func toldToWrite(name string, args []string) bool {
	switch name {
	case "sort", "tree":
		return hasOption(args, 'o', "--output")
	case "fd":
		return hasOption(args, 'x', "--exec") || hasOption(args, 'X', "")
	}
	return false
}

func (s *shell) changeFolder(args, files []string) {
	switch {
	case slices.Contains(args, "-"):
		s.folder = cmp.Or(s.variables["OLDPWD"], s.reach.place.Folder)
	case len(files) == 0:
		s.folder = s.reach.place.Home
	case strings.HasPrefix(files[0], unknown):
		s.folder = unknown
	default:
		s.folder = s.locate(files[0])
	}
}

// fileProgram knows the programs that write the files which they are given.
func (s *shell) fileProgram(name string, args, input []string) {
	files := operands(args)
	written := files
	switch name {
	case "rm", "unlink", "tee", "truncate", "shred":
	case "cp", "mv", "ln", "install":
		if len(files) < 2 || hasOption(args, 't', "--target-directory") {
			s.unknownProgram(args)
			return
		}
		s.copyTo(files[:len(files)-1], files[len(files)-1])
		written = nil
		if name == "mv" {
			written = files[:len(files)-1]
		}
	case "sed", "awk":
		if !hasOption(args, 'i', "--in-place") {
			return
		}
		// The script is among the operands, and names no file that has changed.
	default:
		s.unknownProgram(slices.Concat(args, input))
		return
	}
	for _, file := range written {
		// Removing a link leaves what it leads to alone.
		if info, err := os.Lstat(s.locate(file)); name == "rm" && err == nil && info.Mode().Type() == os.ModeSymlink && !strings.HasSuffix(file, "/") {
			continue
		}
		s.note(file, surely, onDisk)
	}
}

// copyTo notes a destination, or what the sources become inside it.
func (s *shell) copyTo(sources []string, destination string) {
	if info, err := os.Stat(s.locate(destination)); err != nil || !info.IsDir() {
		s.note(destination, surely, onDisk)
		return
	}
	// A folder that is there now may be the copy itself.
	s.note(destination, possibly, tracked|untracked)
	for _, source := range sources {
		if name := filepath.Base(source); name != "." && name != "*" {
			s.note(filepath.Join(destination, name), surely, onDisk)
		}
	}
}

func (s *shell) find(args []string) {
	roots := args
	if at := slices.IndexFunc(args, isOption); at >= 0 {
		roots = args[:at]
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	if slices.Contains(args, "-delete") {
		s.forEachFound([]string{"rm"}, roots)
	}
	if at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-exec") }); at >= 0 {
		s.forEachFound(args[at+1:], roots)
	}
}

// forEachFound notes a command that is run on some of the files under roots.
func (s *shell) forEachFound(command, roots []string) {
	first := len(s.reach.writes)
	s.program(slices.Concat(command, roots), nil)
	for i := first; i < len(s.reach.writes); i++ {
		s.reach.writes[i].certainty = possibly
	}
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

// operands returns the arguments that are not options.
func operands(args []string) []string {
	if at := slices.Index(args, "--"); at >= 0 {
		return append(operands(args[:at]), args[at+1:]...)
	}
	return slices.DeleteFunc(slices.Clone(args), isOption)
}

// skipOptions drops the leading options, and the values of those that are listed.
func skipOptions(args []string, valued ...string) []string {
	for len(args) > 0 && isOption(args[0]) {
		if slices.Contains(valued, args[0]) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

// hasOption finds an option by its letter, also among others as in -rf, or by its long name.
func hasOption(args []string, letter rune, long string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		if strings.HasPrefix(arg, "--") {
			return long != "" && strings.HasPrefix(arg, long)
		}
		return isOption(arg) && strings.ContainsRune(arg, letter)
	})
}
