//go:build unix

package blocked

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/convoy/task"
)

func TestOnlyWhatTheSandboxKeptClosedIsNamed(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	home := filepath.Join(dir, "home")
	for _, file := range []string{
		"home/data/a.csv", "home/data/b.csv", "home/My Data/2024 (old).csv", "home/work/main.go", "home/sdk-x/lib.py", "home/.nvm/node", "home/.bashrc",
		"home/.ssh/id", "home/.netrc", "home/.npmrc", "home/.config/tool/settings", "home/.kube/config", "srv/fixture", "srv/other/x",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), nil, 0o600))
	}
	require.NoError(t, os.Symlink(home+"/data/a.csv", home+"/work/linked"))
	policy := sandbox.Policy{Write: []string{home + "/work"}, Read: []string{home + "/sdk-x"}}
	finder := Finder{
		View: policy.View(proc.Env{"HOME=" + home, "PATH=" + home + "/.local/bin"}), Home: home, Listed: policy.Read,
		MayList: func(b task.Blocked) bool { return !strings.Contains(b.Target, ".ssh") },
	}
	for output, want := range map[string]string{
		"cat: HOME/data/a.csv: No such file or directory":             "read ~/data/a.csv",
		"cat: HOME/data/a.csv: Datei oder Verzeichnis nicht gefunden": "read ~/data/a.csv",
		"could not open ~/data/a.csv.\r\n":                            "read ~/data/a.csv",
		"import of file://HOME/data/a.csv failed":                     "read ~/data/a.csv",
		"[Errno 2] 'HOME/My Data/2024 (old).csv' is missing":          "read ~/My Data/2024 (old).csv",
		"--fixtures=DIR/srv/fixture:12:3":                             "read DIR/srv/fixture",
		"cat: HOME/work/linked":                                       "read ~/data/a.csv",
		"HOME/data/a.csv\nHOME/data/b.csv":                            "read ~/data",
		"open HOME/.config/tool/settings":                             "read ~/.config/tool/settings",
		"mkdir: cannot create ‘HOME/.tool/x’: Read-only file system":  "write ~/.tool",
		"EROFS: mkdir 'HOME/.config/tool'":                            "write ~/.config/tool",
		"sh: cannot create HOME/data/new.txt: Directory nonexistent":  "read ~/data",
		"cat: HOME/data/mistyped.csv: No such file or directory":      "read ~/data",
		"sh: cannot create HOME/data/new.txt: Permission denied":      "write ~/data",
		"sh: cannot create HOME/sdk-x/new: Read-only file system":     "write ~/sdk-x",
		"open HOME/sdk-x/lib.py: permission denied":                   "write ~/sdk-x",

		"HOME/work/main.go:3: undefined: x":                 "",
		`File "HOME/sdk-x/lib.py", line 3`:                  "",
		"/usr/bin/env: permission denied":                   "",
		"no settings in HOME/.toolrc":                       "",
		"DIR/srv/other/made-inside: no such file":           "",
		"https://example.test DIR/srv":                      "read DIR/srv",
		"https://example.testDIR/srv src/DIR/srv ./DIR":     "",
		"HOME HOME/.config / DIR":                           "",
		"HOME/.ssh/id HOME/.netrc HOME/.npmrc HOME/.kube":   "",
		"HOME/.bashrc: Read-only file system":               "",
		"HOME/.nvm/new: Read-only file system":              "",
		"mkdir HOME/.local/bin/tool: Read-only file system": "",
		"/dev/null /dev/kmsg":                               "",
	} {
		filled := strings.NewReplacer("HOME", home, "/DIR", dir, "DIR", dir)
		var got []string
		for _, block := range finder.In(filled.Replace(output)) {
			got = append(got, string(block.Need)+" "+block.Target)
		}
		assert.Equal(t, filled.Replace(want), strings.Join(got, ", "), output)
	}
	assert.Len(t, finder.In(strings.Repeat(strings.Repeat(" /a b", 1000)+"\n", 1000)+home+"/data"), 1, "a flood is read from its end")
}

func TestACallThatLaterSucceedsIsNoFailure(t *testing.T) {
	call := func(operation task.Operation, target string, status task.ToolStatus) task.Event {
		return task.Event{Kind: task.EventTool, Tool: &task.Tool{Operation: operation, Target: target, Status: status, Output: "said " + string(status)}}
	}
	var failed FailedCalls
	failed.Add([]task.Event{
		call(task.OpRun, "make", task.ToolFailed), call(task.OpRead, "/srv/x", task.ToolFailed), call(task.OpRun, "ls", task.ToolDone),
		call(task.OpRun, "make", task.ToolRunning), call(task.OpRun, "make", task.ToolDone), {Kind: task.EventText},
	})
	assert.Equal(t, "/srv/x: said failed\n", failed.Output())
}
