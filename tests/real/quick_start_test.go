//go:build real

package real_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/stretchr/testify/require"

	"drover/tests/harness"
)

// Most of this suite's time goes into starting CLIs. What is here makes a start
// cheaper, and changes nothing that a CLI says or does in a turn.

// shortLivedNode tunes Node.js for a process that ends before optimising
// its code, or collecting its garbage, would have paid off.
const shortLivedNode = "node --liftoff-only --no-opt --min-semi-space-size=64 --max-semi-space-size=64 --initial-old-space-size=512"

// shortLivedBun does the same for Bun.
var shortLivedBun = []string{
	"BUN_JSC_useFTLJIT=0", "BUN_JSC_thresholdForOptimizeAfterWarmUp=10000", "BUN_JSC_thresholdForOptimizeSoon=10000",
	"BUN_JSC_gcMaxHeapSize=400000000", "BUN_JSC_numberOfGCMarkers=1", "BUN_JSC_useWarmUpMarkedBlocks=0",
}

// starter stands before a CLI. It repeats what the CLI first answered to a
// probe in this run, and otherwise becomes the CLI.
const starter = `#!/bin/sh
case "$*" in --help | --version)
	answer='%[3]s'$1
	[ -f "$answer" ] || { %[1]s '%[2]s' "$1" >"$answer.$$" 2>&1 && mv "$answer.$$" "$answer"; } || exit 1
	exec cat "$answer"
esac
exec %[1]s '%[2]s' "$@"
`

// startQuickly shares Node's compiled code among the tests. It also spares a CLI that
// is slow to start its two probes a test, which would cost as much as the test's turn.
func (r *rig) startQuickly() {
	shared := filepath.Dir(harness.Drover(r.t))
	r.Setenv("NODE_COMPILE_CACHE=" + filepath.Join(shared, "node-compile-cache"))
	if !r.hasStarter() {
		return
	}
	r.Write(r.starterPath(), fmt.Sprintf(starter, r.interpreter, r.program(string(r.agent)), filepath.Join(shared, r.name())))
	require.NoError(r.t, os.Chmod(r.starterPath(), 0o700))
	r.Setenv("PATH=" + filepath.Dir(r.starterPath()) + string(os.PathListSeparator) + r.Env.Get("PATH"))
}

func (r *rig) hasStarter() bool { return r.slowStart && runtime.GOOS != "windows" }

func (r *rig) starterPath() string { return filepath.Join(r.Dir, "starter", string(r.agent)) }

// quickProgram is [rig.program] behind its starter, if it has one.
func (r *rig) quickProgram(name string) string {
	if r.hasStarter() {
		return r.starterPath()
	}
	return r.program(name)
}

// asInstalled has the engine find, probe and start the CLI with nothing in
// between and nothing tuned. It must come before the first command.
func (r *rig) asInstalled() {
	require.NoError(r.t, os.RemoveAll(r.starterPath()))
	r.Env = r.Env.Without("NODE_COMPILE_CACHE", "BUN_JSC_*")
	r.withGeminisLauncher()
	r.withOpenCodesCatalog()
}
