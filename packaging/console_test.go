// Package packaging holds the scripts and files that make Drover's installers; see docs/releasing.md.
package packaging

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Windows opens a console for a console program whose parent has none, unless it
// is told not to. These are all the ways in which the Windows build starts a process.

// ownStarts gives each function that makes a command, and the function that sets its flags.
// The latter must name CREATE_NO_WINDOW. Where there is none, the reason follows.
var ownStarts = map[string]struct{ hiddenBy, reason string }{
	"convoy/api.startEngine": {hiddenBy: "convoy/api.detached"},
	"convoy/api.Recover":     {hiddenBy: "convoy/api.detached"},
	"agents/proc.RunTool":    {hiddenBy: "agents/proc.apart"},
	"agents/proc.Start":      {hiddenBy: "agents/proc.apart"},
	"agents/proc.Detached":   {hiddenBy: "agents/proc.apart"},
	"convoy/desktop.start":   {hiddenBy: "convoy/desktop.detach"},
	"agents/proc.launch":     {reason: "it only builds the command for its callers"},
	"agents/proc.command":    {reason: "it only builds the command for its callers"},
	"agents/proc.Foreground": {reason: "it only builds the command for its callers"},
	"convoy/terminal.start":  {reason: "the user asked for a terminal"},
}

// libraryStarts gives each linked package of others that can start a process.
var libraryStarts = map[string]string{
	"fyne.io/fyne/v2/app":                           "rundll32 is no console program, and PowerShell is started hidden",
	"github.com/chromedp/chromedp":                  "a browser is no console program, and the engine has a console to hand down",
	"github.com/godbus/dbus/v5":                     "it starts nothing on Windows",
	"github.com/modelcontextprotocol/go-sdk/mcp":    "only in CommandTransport, which needs a command from us",
	"github.com/ncruces/zenity":                     "only in Notify, which is not called",
	"github.com/shirou/gopsutil/v4/internal/common": "nothing that the engine asks for on Windows starts one",
	"modernc.org/libc":                              "only in system(), which SQLite does not call",
}

func TestNothingOpensAConsoleOnWindows(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f",
		`{{if not .Standard}}{{.ImportPath}}|{{.Dir}}|{{join .Imports " "}}|{{join .GoFiles " "}}{{end}}`, "drover/cmd/drover", "drover/cmd/drover-desktop")
	list.Env = append(list.Environ(), "GOOS=windows", "CGO_ENABLED=1")
	output, err := list.Output()
	require.NoError(t, err)

	var libraries []string
	mentions := map[string][]string{}
	for line := range strings.Lines(strings.TrimSpace(string(output))) {
		fields := strings.Split(line, "|")
		if name, ours := strings.CutPrefix(fields[0], "drover/"); ours {
			for _, file := range strings.Fields(fields[3]) {
				readMentions(t, mentions, name, filepath.Join(fields[1], file))
			}
		} else if strings.Contains(fields[2], "os/exec") || strings.Contains(fields[2], "sys/execabs") {
			libraries = append(libraries, fields[0])
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(libraryStarts)), libraries, "read what the library starts on Windows, and list it")

	var starters []string
	for function, names := range mentions {
		// drover.exe always has a console, the user's or a hidden one, and what its commands start shares that.
		if strings.HasPrefix(function, "cmd/internal/local.") {
			continue
		}
		if slices.ContainsFunc(names, func(name string) bool { return makesCommand(function, name) }) {
			starters = append(starters, function)
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(ownStarts)), starters, "use proc.Start or proc.RunTool, or hide the console and list the function")
	for function, start := range ownStarts {
		if start.reason == "" {
			assert.True(t, reaches(mentions, function, start.hiddenBy, 2), "%s does not use %s", function, start.hiddenBy)
			assert.Contains(t, mentions[start.hiddenBy], "windows.CREATE_NO_WINDOW", start.hiddenBy)
		}
	}
}

func makesCommand(function, name string) bool {
	if strings.HasPrefix(function, "agents/proc.") && (name == "launch" || name == "command") {
		return true
	}
	return slices.Contains([]string{
		"exec.Command", "exec.CommandContext", "exec.Cmd{}", "Foreground", "zenity.Notify",
		"os.StartProcess", "syscall.StartProcess", "syscall.CreateProcess", "windows.CreateProcess", "windows.ShellExecute",
	}, name)
}

// reaches reports whether a function calls another of its package, within so many calls.
func reaches(mentions map[string][]string, from, to string, calls int) bool {
	pkg, _, _ := strings.Cut(from, ".")
	return from == to || calls > 0 && slices.ContainsFunc(mentions[from], func(name string) bool { return reaches(mentions, pkg+"."+name, to, calls-1) })
}

// readMentions notes what each function of a file calls, selects from a package or builds.
func readMentions(t *testing.T, mentions map[string][]string, pkg, path string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	require.NoError(t, err)
	qualified := func(node ast.Node) string {
		if selected, ok := node.(*ast.SelectorExpr); ok {
			if from, ok := selected.X.(*ast.Ident); ok {
				return from.Name + "." + selected.Sel.Name
			}
		}
		return ""
	}
	for _, declaration := range file.Decls {
		owner := pkg + ".(variables)"
		if function, ok := declaration.(*ast.FuncDecl); ok {
			owner = pkg + "." + function.Name.Name
		}
		for node := range ast.Preorder(declaration) {
			name := qualified(node)
			switch node := node.(type) {
			case *ast.CompositeLit:
				name = qualified(node.Type) + "{}"
			case *ast.CallExpr:
				switch called := node.Fun.(type) {
				case *ast.Ident:
					name = called.Name
				case *ast.SelectorExpr:
					name = called.Sel.Name
				}
			}
			if name != "" {
				mentions[owner] = append(mentions[owner], name)
			}
		}
	}
}
