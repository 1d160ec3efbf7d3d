package proc

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

// Windows runs a .cmd or .bat file through cmd.exe, which reads the arguments
// as shell text. This file has no Windows calls, so that every system tests it.

// withoutBatch returns the program and arguments that do what s asks, with no
// argument open to cmd.exe's reading.
func (s Spec) withoutBatch() (string, []string, error) {
	if extension := strings.ToLower(filepath.Ext(s.Path)); extension != ".cmd" && extension != ".bat" {
		return s.Path, s.Args, nil
	}
	text, err := os.ReadFile(s.Path)
	if err != nil {
		return "", nil, err
	}
	shim, ok := parseShim(string(text))
	if !ok {
		return s.throughCmd()
	}
	folder := filepath.Dir(s.Path)
	target := filepath.Join(folder, filepath.FromSlash(strings.ReplaceAll(shim.target, `\`, "/")))
	if !shim.node {
		return target, s.Args, nil
	}
	for _, folder := range append([]string{folder}, filepath.SplitList(s.Env.Get("PATH"))...) {
		node := filepath.Join(folder, "node.exe")
		if _, err := os.Stat(node); err == nil && filepath.IsAbs(node) {
			return node, slices.Concat(shim.flags, []string{target}, s.Args), nil
		}
	}
	return "", nil, task.Refuse(task.CodeInvalid,
		"%s needs the interpreter `node`, which was not found; install it, or add its folder to Drover's PATH setting.", s.Path)
}

// throughCmd runs a batch file that must be run as one.
func (s Spec) throughCmd() (string, []string, error) {
	words := append([]string{s.Path}, s.Args...)
	for i, word := range words {
		// No escape for these survives the file's own use of %*.
		special := "\"%!^&|<>\r\n"
		// Only a word with a blank in it gets quotes.
		if !strings.ContainsAny(word, " \t") {
			special += "()"
			if i == 0 {
				special += ",;="
			}
		}
		if at := strings.IndexAny(word, special); at >= 0 {
			return "", nil, task.Refuse(task.CodeInvalid,
				"%s is a batch file, and Windows would misread the %q in its command line; choose the program that it starts instead.", s.Path, word[at:at+1])
		}
	}
	// With `call` first, cmd.exe leaves the quotes around the path alone.
	return cmp.Or(s.Env.Get("ComSpec"), "cmd.exe"), append([]string{"/d", "/c", "call"}, words...), nil
}

// shim is what one of npm's .cmd files starts.
type shim struct {
	// target is relative to the file's folder: a script for node, or an .exe.
	target string
	node   bool
	flags  []string
}

var shimLaunch = lazy.Regexp(
	`^(?:endLocal & goto #_undefined_# 2>NUL \|\| title %COMSPEC% & )?("%_prog%"((?: +-[\w=.,:-]+)*) +)?"%dp0%\\([^"%]+)" +%\*$`)

// shimFrame is every other line of such a file.
var shimFrame = []string{
	"", "@ECHO off", "GOTO start", ":find_dp0", "SET dp0=%~dp0", "EXIT /b", ":start", "SETLOCAL", "CALL :find_dp0",
	`IF EXIST "%dp0%\node.exe" (`, `SET "_prog=%dp0%\node.exe"`, ") ELSE (", `SET "_prog=node"`, "SET PATHEXT=%PATHEXT:;.JS;=;%", ")",
	"ENDLOCAL", "EXIT /b %errorlevel%",
}

// parseShim accepts only a file in which it knows every line, since any other
// line may set up something that the target needs.
func parseShim(text string) (shim, bool) {
	var found shim
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if match := shimLaunch().FindStringSubmatch(line); match != nil && found.target == "" {
			found = shim{target: match[3], node: match[1] != "", flags: strings.Fields(match[2])}
		} else if !slices.Contains(shimFrame, line) {
			return shim{}, false
		}
	}
	return found, found.node || strings.EqualFold(filepath.Ext(found.target), ".exe")
}
