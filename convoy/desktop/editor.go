// Package desktop starts the user's editor, terminal and file manager, never through a shell.
package desktop

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/task"
)

// Editor is a program that opens files and folders.
type Editor struct {
	Name string
	// Command is the program's path, and the user's flags.
	Command []string
	// InTerminal marks an editor with no window of its own.
	InTerminal bool
	jump       jump
}

// jump is how an editor is told a line.
type jump int

const (
	noJump jump = iota
	gotoFlag
	lineFlag
	colon
	plus
)

type knownEditor struct {
	program, name string
	jump          jump
	inTerminal    bool
	// app is the launcher inside a macOS application, which is often not on PATH.
	app string
}

// editors are in order of preference.
var editors = []knownEditor{
	{program: "code", name: "VS Code", jump: gotoFlag, app: "Visual Studio Code.app/Contents/Resources/app/bin/code"},
	{program: "cursor", name: "Cursor", jump: gotoFlag, app: "Cursor.app/Contents/Resources/app/bin/cursor"},
	{program: "windsurf", name: "Windsurf", jump: gotoFlag},
	{program: "codium", name: "VSCodium", jump: gotoFlag},
	{program: "zeditor", name: "Zed", jump: colon, app: "Zed.app/Contents/MacOS/cli"},
	{program: "zed", name: "Zed", jump: colon},
	{program: "subl", name: "Sublime Text", jump: colon, app: "Sublime Text.app/Contents/SharedSupport/bin/subl"},
	{program: "idea", name: "IntelliJ IDEA", jump: lineFlag},
	{program: "goland", name: "GoLand", jump: lineFlag},
	{program: "pycharm", name: "PyCharm", jump: lineFlag},
	{program: "webstorm", name: "WebStorm", jump: lineFlag},
	{program: "kate", name: "Kate", jump: lineFlag},
	{program: "gvim", name: "GVim", jump: plus},
	{program: "emacs", name: "Emacs", jump: plus},
	{program: "nvim", name: "Neovim", jump: plus, inTerminal: true},
	{program: "hx", name: "Helix", jump: colon, inTerminal: true},
	{program: "vim", name: "Vim", jump: plus, inTerminal: true},
	{program: "micro", name: "Micro", jump: plus, inTerminal: true},
	{program: "kak", name: "Kakoune", jump: plus, inTerminal: true},
	{program: "nano", name: "Nano", jump: plus, inTerminal: true},
	{program: "vi", name: "Vi", jump: plus, inTerminal: true},
}

// FindEditor returns the editor that setting names. Without one it takes $VISUAL,
// then an editor with a window ($EDITOR's first), then $EDITOR in a terminal.
func FindEditor(setting string, env proc.Env) (Editor, error) {
	if strings.TrimSpace(setting) != "" {
		if editor, found := readEditor(setting, env, false); found {
			return editor, nil
		}
		return Editor{}, task.Refuse(task.CodeNoProgram, "The editor %q was not found; give its full path, or a name on PATH, in Settings or with `drover editor`.", task.OneLine(setting, 200))
	}
	if editor, found := readEditor(env.Get("VISUAL"), env, true); found {
		return editor, nil
	}
	usual, hasUsual := readEditor(env.Get("EDITOR"), env, true)
	if hasUsual && !usual.InTerminal {
		return usual, nil
	}
	for _, known := range editors {
		path := findProgram(known.program, env)
		if path == "" && known.app != "" {
			path = findProgram("/Applications/"+known.app, env)
		}
		// On many systems, this is the ZFS daemon.
		if path != "" && !known.inTerminal && filepath.Base(filepath.Dir(path)) != "sbin" {
			return Editor{Name: known.name, Command: []string{path}, jump: known.jump}, nil
		}
	}
	if hasUsual {
		return usual, nil
	}
	return Editor{}, task.Refuse(task.CodeNoProgram, "No editor was found; name yours in Settings, or with `drover editor PROGRAM`.")
}

// readEditor reads a program with flags, or a path with spaces. inTerminal is assumed of a program that is not known.
func readEditor(text string, env proc.Env, inTerminal bool) (Editor, bool) {
	words := []string{text}
	if findProgram(text, env) == "" {
		// A quote that is never closed leaves no words.
		words, _ = task.SplitArguments(text)
	}
	if len(words) == 0 {
		return Editor{}, false
	}
	words[0] = findProgram(words[0], env)
	if words[0] == "" {
		return Editor{}, false
	}
	program := strings.TrimSuffix(filepath.Base(words[0]), filepath.Ext(words[0]))
	editor := Editor{Name: program, Command: words, InTerminal: inTerminal}
	if at := slices.IndexFunc(editors, func(e knownEditor) bool { return strings.EqualFold(e.program, program) }); at >= 0 {
		editor.Name = editors[at].name
		editor.jump = editors[at].jump
		editor.InTerminal = editors[at].inTerminal
	}
	editor.InTerminal = editor.InTerminal || slices.Contains(words, "-nw")
	return editor, true
}

func findProgram(pasted string, env proc.Env) string {
	program, err := availability.ReadProgram(pasted, env)
	if err != nil {
		return ""
	}
	if !filepath.IsAbs(program) {
		return availability.FindTool(env, program)
	}
	path, _ := exec.LookPath(program)
	return path
}

// command returns what opens an absolute path, which therefore never reads as a flag.
func (e Editor) command(path string, line int) []string {
	args := []string{path}
	switch place := fmt.Sprintf("%s:%d", path, line); {
	case line <= 0:
	case e.jump == gotoFlag:
		args = []string{"--goto", place}
	case e.jump == colon:
		args = []string{place}
	case e.jump == lineFlag:
		args = []string{"--line", fmt.Sprint(line), path}
	case e.jump == plus:
		args = []string{fmt.Sprintf("+%d", line), path}
	}
	return slices.Concat(e.Command, args)
}
