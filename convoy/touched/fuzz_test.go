package touched_test

import (
	"testing"
	"time"

	"drover/convoy/task"
	"drover/convoy/touched"
)

// The engine reads every command that an agent writes, so none may crash or hang it.
func FuzzReach(f *testing.F) {
	for _, command := range []string{
		"cd $(dirname $(git rev-parse --git-common-dir)) && git -C", "x=a; for i in {1..999999999}; do x=$x$x; done; rm $x",
		"cat <<EOF\nEOF", "echo $((i++)) ${a:=b} ${!c} ${d[@]:1} ${e?} @(f|g) <(rm h)", "find -exec; | xargs", "xargs -I | xargs", "a=(1 2) b+=3; declare -a c",
		"f() { f; }; eval 'eval \"$0\"'", "x='eval $x'; eval $x", "sh -c; sh <<E\nsh\nE", "> $(< a); mv; cp a; sed -i; git stash; cd ''; popd; rm .", "for x; do rm $x; done",
	} {
		f.Add(command)
	}
	root := f.TempDir()
	f.Fuzz(func(_ *testing.T, command string) {
		var calls touched.Calls
		calls.Add([]task.Event{{Kind: task.EventTool, At: time.Now(), Tool: &task.Tool{Operation: task.OpRun, Target: command, Status: task.ToolDone}}})
		calls.Reach(touched.Place{Folder: root + "/wt", Worktree: root + "/wt", Checkout: root + "/co"})
	})
}
